//! The declarations of a file.

use std::collections::HashMap;

use super::tokens::{Token, Tokens};
use super::variable::Variable;
use super::{Fault, quote};

/// The most functions, parameters, variables and names of source files, together.
const MAX_DECLARATIONS: usize = 500_000;

/// The most tokens in one function, which is about 300,000 instructions.
const MAX_TOKENS: usize = 4_000_000;

#[derive(Debug, Default)]
pub(crate) struct File<'s> {
    /// One for each name: its definition, if it has one.
    pub(crate) functions: Vec<Function<'s>>,
    pub(crate) variables: Vec<Variable<'s>>,
    /// The path that each `.file` directive gives its number.
    pub(crate) sources: HashMap<u32, String>,
    names: HashMap<&'s str, Named>,
    declarations: usize,
}

/// An index among the functions or the variables.
#[derive(Clone, Copy, Debug)]
enum Named {
    Function(usize),
    Variable(usize),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Signature<'s> {
    pub(crate) results: Vec<Variable<'s>>,
    pub(crate) params: Vec<Variable<'s>>,
}

#[derive(Debug)]
pub(crate) struct Function<'s> {
    pub(crate) name: &'s str,
    pub(crate) line: u32,
    pub(crate) is_kernel: bool,
    pub(crate) signature: Signature<'s>,
    /// What `.reqntid` says.
    pub(crate) block: Option<[u32; 3]>,
    /// What `.maxntid` says, in all.
    pub(crate) max_threads: Option<u32>,
    /// Why it cannot be built, whatever its body has.
    pub(super) fault: Option<Fault>,
    /// Whether it has an `isspacep` or a `stacksave`.
    pub(crate) asks_about_frames: bool,
    /// Where the brace that opens its body is.
    pub(super) body: Option<Tokens<'s>>,
}

impl<'s> File<'s> {
    pub(crate) fn parse(text: &'s str) -> Result<Self, Fault> {
        let (mut file, mut tokens) = (Self::default(), Tokens::new(text));
        tokens.header()?;
        while tokens.next != Token::End {
            file.directive(&mut tokens)?;
            if file.declarations > MAX_DECLARATIONS {
                return Err(tokens.fault(format!("it has over {MAX_DECLARATIONS} declarations")));
            }
        }
        Ok(file)
    }

    pub(crate) fn function(&self, name: &str) -> Option<usize> {
        if let Named::Function(index) = self.names.get(name)? { Some(*index) } else { None }
    }

    pub(crate) fn variable(&self, name: &str) -> Option<usize> {
        if let Named::Variable(index) = self.names.get(name)? { Some(*index) } else { None }
    }

    fn directive(&mut self, tokens: &mut Tokens<'s>) -> Result<(), Fault> {
        self.declarations += 1;
        let mut ahead = tokens.clone();
        let is_linkage = |word: &&str| ["visible", "extern", "weak"].contains(word);
        match std::iter::from_fn(|| ahead.dotted()).find(|word| !is_linkage(word)) {
            Some(kind @ ("entry" | "func")) => {
                let function = ahead.function(kind == "entry")?;
                self.add_function(function)?;
            }
            Some("file") => {
                let (number, path) = ahead.source_file()?;
                self.sources.insert(number, path);
            }
            Some("section") => {
                ahead.take();
                ahead.skip_braces(|_| {})?;
            }
            Some("pragma") => ahead.skip_statement()?,
            Some("alias") => {
                let (alias, (), name) = (ahead.name()?, ahead.expect(',')?, ahead.name()?);
                let unknown = || ahead.fault(format!("{} is not a function", quote(name)));
                let function = self.function(name).ok_or_else(unknown)?;
                self.names.insert(alias, Named::Function(function));
                ahead.expect(';')?;
            }
            _ => return tokens.variables()?.into_iter().try_for_each(|it| self.add_variable(it)),
        }
        *tokens = ahead;
        Ok(())
    }

    fn add_function(&mut self, function: Function<'s>) -> Result<(), Fault> {
        self.declarations += function.signature.params.len() + function.signature.results.len();
        match *self.names.entry(function.name).or_insert(Named::Function(self.functions.len())) {
            Named::Function(index) if index == self.functions.len() => {
                self.functions.push(function)
            }
            Named::Function(_) if !function.has_body() => {}
            Named::Function(index) if !self.functions[index].has_body() => {
                self.functions[index] = function;
            }
            _ => return Err(defined_twice(function.name, function.line)),
        }
        Ok(())
    }

    fn add_variable(&mut self, variable: Variable<'s>) -> Result<(), Fault> {
        self.declarations += 1;
        match *self.names.entry(variable.name).or_insert(Named::Variable(self.variables.len())) {
            Named::Variable(index) if index == self.variables.len() => {
                self.variables.push(variable)
            }
            Named::Variable(_) if variable.is_extern => {}
            Named::Variable(index) if self.variables[index].is_extern => {
                self.variables[index] = variable;
            }
            _ => return Err(defined_twice(variable.name, variable.line)),
        }
        Ok(())
    }
}

fn defined_twice(name: &str, line: u32) -> Fault {
    Fault { line, reason: format!("{} is defined twice", quote(name)) }
}

impl Function<'_> {
    pub(crate) fn has_body(&self) -> bool {
        self.body.is_some()
    }

    pub(crate) fn is_callable(&self) -> bool {
        self.has_body() && !self.is_kernel
    }
}

impl<'s> Tokens<'s> {
    fn header(&mut self) -> Result<(), Fault> {
        if !self.skip(Token::Dotted("version")) {
            return Err(self.fault("it is not PTX in ASCII or UTF-8, which starts with `.version`"));
        }
        self.number()?;
        if !self.skip(Token::Dotted("target")) {
            return Err(self.wanted("`.target`"));
        }
        self.list(Self::name)?;
        if self.skip(Token::Dotted("address_size")) && self.skip(Token::Number("64")) {
            return Ok(());
        }
        Err(self.wanted("`.address_size 64`, as only addresses of 64 bits are taken"))
    }

    /// What follows `.file`. The path's escapes are C's.
    fn source_file(&mut self) -> Result<(u32, String), Fault> {
        let number = self.count()?;
        let Token::Text(mut text) = self.next else { return Err(self.wanted("a path")) };
        self.take();
        while self.skip_mark(',') {
            self.number()?;
        }
        let mut path = Vec::new();
        while let Some((plain, escape)) = text.split_once('\\') {
            let octal = escape.get(..3).and_then(|digits| u8::from_str_radix(digits, 8).ok());
            let (byte, len) = match escape.as_bytes() {
                [byte @ (b'\\' | b'"'), ..] => (*byte, 1),
                _ => octal.map_or((b'\\', 0), |byte| (byte, 3)),
            };
            path.extend(plain.bytes().chain([byte]));
            text = &escape[len..];
        }
        path.extend(text.bytes());
        Ok((number, String::from_utf8_lossy(&path).into()))
    }

    /// The lists of results and parameters, and the name between them.
    pub(super) fn signature(&mut self) -> Result<(&'s str, Signature<'s>), Fault> {
        let (results, name, params) = (self.parameters()?, self.name()?, self.parameters()?);
        Ok((name, Signature { results, params }))
    }

    fn parameters(&mut self) -> Result<Vec<Variable<'s>>, Fault> {
        if !self.skip_mark('(') || self.skip_mark(')') {
            return Ok(Vec::new());
        }
        let all = self.list(Self::parameter)?;
        self.expect(')').map(|()| all)
    }

    fn function(&mut self, is_kernel: bool) -> Result<Function<'s>, Fault> {
        if self.skip(Token::Dotted("attribute")) {
            self.skip_attribute()?;
        }
        let (line, (name, signature)) = (self.line, self.signature()?);
        let (block, max_threads, fault, asks_about_frames, body) = Default::default();
        let mut function = Function {
            name,
            line,
            is_kernel,
            signature,
            block,
            max_threads,
            fault,
            asks_about_frames,
            body,
        };
        while let (line, Some(word)) = (self.line, self.dotted()) {
            let has_numbers = matches!(self.next, Token::Number(_));
            let numbers: Vec<u32> = if has_numbers { self.list(Self::count)? } else { Vec::new() };
            match word {
                "reqntid" => {
                    function.block = Some([0, 1, 2].map(|at| *numbers.get(at).unwrap_or(&1)))
                }
                "pragma" => self.skip_statement()?,
                "maxntid" => function.max_threads = numbers.into_iter().reduce(u32::saturating_mul),
                "minnctapersm" | "maxnctapersm" | "maxnreg" | "maxclusterrank" => {}
                "noreturn" | "abi_preserve" | "abi_preserve_control" | "explicitcluster" => {}
                // It comes with the size of a cluster.
                "blocksareclusters" => {}
                "reqnctapercluster" if numbers.iter().all(|&blocks| blocks == 1) => {}
                "reqnctapercluster" => {
                    let reason = format!("`.{word}`: clusters are left out");
                    function.fault = Some(Fault { line, reason });
                }
                _ => return Err(self.fault(format!("{} says nothing of a function", quote(word)))),
            }
        }
        if !self.skip_mark(';') {
            function.body = Some(self.clone());
            let mut count = 0;
            self.skip_braces(|token| {
                function.asks_about_frames |=
                    matches!(token, Token::Name("isspacep" | "stacksave"));
                count += 1;
            })?;
            if count > MAX_TOKENS {
                let reason = format!("{} has more than {MAX_TOKENS} tokens", quote(name));
                function.fault = Some(Fault { line, reason });
            }
        }
        Ok(function)
    }
}
