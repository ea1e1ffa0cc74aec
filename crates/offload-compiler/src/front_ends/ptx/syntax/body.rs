//! The statements of a function.

use super::file::{Function, Signature};
use super::number::Number;
use super::tokens::{Token, Tokens};
use super::variable::Variable;
use super::{Fault, MAX_DEPTH};

#[derive(Debug)]
pub(crate) enum Statement<'s> {
    /// The braces of a scope. Those of the function itself are the first and the last statement.
    Open,
    Close,
    Declare(Vec<Variable<'s>>),
    Label(&'s str),
    /// A label for the signature of an indirect call.
    Prototype(&'s str, Signature<'s>),
    /// A label for the labels of an indirect branch, or for the functions of an indirect call.
    Targets(&'s str, Vec<&'s str>),
    /// The source of what follows, and the call that it was inlined at.
    Locate(Line, Option<Line>),
    Instruction(Instruction<'s>),
}

/// A place in a source file, which has a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Line {
    pub(crate) file: u32,
    pub(crate) number: u32,
    pub(crate) column: u32,
}

#[derive(Debug)]
pub(crate) struct Instruction<'s> {
    pub(crate) line: u32,
    /// The predicate after `@`.
    pub(crate) guard: Option<Operand<'s>>,
    pub(crate) opcode: &'s str,
    pub(crate) modifiers: Vec<&'s str>,
    /// Instructions that are left out have forms of their own, so a fault here waits for the opcode's.
    pub(crate) operands: Result<Vec<Operand<'s>>, String>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Operand<'s> {
    /// A name, and what is added to its address.
    Name(&'s str, i64),
    /// A name and a selector, as in `%tid.x`.
    Part(&'s str, &'s str),
    /// `!p`
    Not(&'s str),
    Number(Number),
    /// `[name+offset]` or `[offset]`
    Address(Option<&'s str>, i64),
    /// `{a, b}`, or `(a, b)` in a call.
    List(Vec<Operand<'s>>),
    /// `a|b`
    Both(Box<[Operand<'s>; 2]>),
    /// `_`
    Sink,
}

pub(crate) fn statements<'s>(function: &Function<'s>) -> Result<Vec<Statement<'s>>, Fault> {
    function.fault.clone().map_or(Ok(()), Err)?;
    let (mut all, mut depth) = (Vec::new(), 0);
    let Some(mut tokens) = function.body.clone() else { return Ok(all) };
    loop {
        let Some(statement) = tokens.statement()? else { continue };
        match statement {
            Statement::Open if depth == MAX_DEPTH => {
                return Err(tokens.fault(format!("scopes are more than {MAX_DEPTH} levels deep")));
            }
            Statement::Open => depth += 1,
            Statement::Close => depth -= 1,
            _ => {}
        }
        all.push(statement);
        if depth == 0 {
            return Ok(all);
        }
    }
}

impl<'s> Tokens<'s> {
    /// It is `None` if the statement says nothing.
    fn statement(&mut self) -> Result<Option<Statement<'s>>, Fault> {
        Ok(Some(match self.next {
            Token::Mark('{') => self.expect('{').map(|()| Statement::Open)?,
            Token::Mark('}') => self.expect('}').map(|()| Statement::Close)?,
            Token::Mark(';') | Token::Dotted("pragma") => {
                return self.skip_statement().map(|()| None);
            }
            Token::Dotted("loc") => self.location()?,
            Token::Dotted(_) => Statement::Declare(self.variables()?),
            _ => {
                let line = self.line;
                let guard = if self.skip_mark('@') { Some(self.predicate()?) } else { None };
                let name = self.name()?;
                if guard.is_none() && self.skip_mark(':') {
                    self.labelled(name)?
                } else {
                    Statement::Instruction(self.instruction(line, guard, name)?)
                }
            }
        }))
    }

    fn location(&mut self) -> Result<Statement<'s>, Fault> {
        self.take();
        let (line, mut inlined_at) = (self.source_line()?, None);
        while self.skip_mark(',') {
            if self.name()? == "inlined_at" {
                inlined_at = Some(self.source_line()?);
            } else {
                self.take();
                self.offset()?;
            }
        }
        Ok(Statement::Locate(line, inlined_at))
    }

    fn source_line(&mut self) -> Result<Line, Fault> {
        Ok(Line { file: self.count()?, number: self.count()?, column: self.count()? })
    }

    fn labelled(&mut self, label: &'s str) -> Result<Statement<'s>, Fault> {
        if self.skip(Token::Dotted("callprototype")) {
            let (_, signature) = self.signature()?;
            self.skip_statement().map(|()| Statement::Prototype(label, signature))
        } else if self.skip(Token::Dotted("branchtargets"))
            || self.skip(Token::Dotted("calltargets"))
        {
            let names = self.list(Self::name)?;
            self.expect(';').map(|()| Statement::Targets(label, names))
        } else {
            Ok(Statement::Label(label))
        }
    }

    fn instruction(
        &mut self,
        line: u32,
        guard: Option<Operand<'s>>,
        opcode: &'s str,
    ) -> Result<Instruction<'s>, Fault> {
        let modifiers = std::iter::from_fn(|| self.dotted()).collect();
        let operands = match self.next {
            Token::Mark(';') => Ok(Vec::new()),
            _ => self.list(|tokens| tokens.operand(opcode == "call")),
        };
        let operands = operands.and_then(|operands| self.expect(';').map(|()| operands));
        if operands.is_err() && self.skip_statement().is_err() {
            return Err(Fault { line, reason: "this instruction has no `;`".into() });
        }
        let operands = operands.map_err(|fault| fault.reason);
        Ok(Instruction { line, guard, opcode, modifiers, operands })
    }

    fn operand(&mut self, is_in_call: bool) -> Result<Operand<'s>, Fault> {
        let end = match self.next {
            Token::Mark('[') => return self.memory_operand(),
            Token::Mark('{') => '}',
            Token::Mark('(') if is_in_call => ')',
            _ => {
                let first = self.scalar()?;
                let second = if self.skip_mark('|') { self.scalar()? } else { return Ok(first) };
                return Ok(Operand::Both(Box::new([first, second])));
            }
        };
        self.take();
        let items =
            if self.next == Token::Mark(end) { Vec::new() } else { self.list(Self::scalar)? };
        self.expect(end).map(|()| Operand::List(items))
    }

    fn memory_operand(&mut self) -> Result<Operand<'s>, Fault> {
        self.expect('[')?;
        let address = match self.next {
            Token::Name(_) => Operand::Address(Some(self.name()?), self.offset()?),
            _ => Operand::Address(None, self.integer()?),
        };
        self.expect(']').map(|()| address)
    }

    fn predicate(&mut self) -> Result<Operand<'s>, Fault> {
        let is_negated = self.skip_mark('!');
        self.name().map(|name| if is_negated { Operand::Not(name) } else { Operand::Name(name, 0) })
    }

    fn scalar(&mut self) -> Result<Operand<'s>, Fault> {
        match self.next {
            Token::Mark('!') => self.predicate(),
            Token::Name("_") => self.name().map(|_| Operand::Sink),
            Token::Name(name) if name != "WARP_SZ" => {
                self.take();
                match self.dotted() {
                    Some(selector) => Ok(Operand::Part(name, selector)),
                    None => Ok(Operand::Name(name, self.offset()?)),
                }
            }
            _ => self.number().map(Operand::Number),
        }
    }
}
