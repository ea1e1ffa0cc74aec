//! Building one function: its scopes and what they declare, its labels, and its statements in turn.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;

use super::expr::Emitter;
use super::instructions::{self, Outcome};
use super::kernel::pointer_params;
use super::lines::Lines;
use super::program::{Program, check_alignment};
use super::syntax::{self, Fault, Instruction, Signature, Space, Statement, Ty, Variable, quote};
use crate::llvm::{Block, Builder, Function, Type, Value};
use crate::portable;

/// Where a variable is.
#[derive(Clone, Copy, Debug)]
pub(super) enum Memory {
    At(Space, Value),
    /// One of the program's shared variables, whose address a block must ask for.
    Shared {
        number: u32,
        align: u64,
    },
}

/// A variable of LLVM's that holds a register, or the elements of a vector.
#[derive(Clone, Copy)]
pub(super) struct Register {
    pub(super) slot: Value,
    pub(super) ty: Type,
    pub(super) lanes: u32,
}

/// What a name in a function stands for.
#[derive(Clone, Copy)]
pub(super) enum Symbol<'a> {
    Register(Register),
    /// A variable, and its size if it is a function's own.
    Memory(Memory, Option<u64>),
    Label(Block),
    Prototype(&'a Signature<'a>),
    Targets(&'a [&'a str]),
}

#[derive(Default)]
struct Scope<'a> {
    names: HashMap<&'a str, Symbol<'a>>,
    /// Each `%r<N>`, by its `%r`. A register of it joins `names` when it is first used.
    numbered: HashMap<&'a str, &'a Variable<'a>>,
}

/// What a device function is told of its callers' frames.
#[derive(Clone, Copy)]
pub(super) struct Callers {
    /// A list of their `.local` variables. Each link has the next one's address, a start and a size.
    pub(super) variables: Value,
    pub(super) stack_pointer: Value,
}

pub(super) struct Body<'a> {
    pub(super) program: &'a Program<'a>,
    pub(super) source: &'a syntax::Function<'a>,
    /// It builds the current instruction.
    pub(super) e: &'a Emitter<'a>,
    /// It builds in the entry block, which comes before every use.
    pub(super) entry: &'a Builder<'a>,
    /// The function's `.local` variables so far, with their sizes.
    pub(super) locals: RefCell<Vec<(Value, u64)>>,
    pub(super) callers: Option<Callers>,
    /// The value of each of a kernel's parameters that is a pointer, by its address.
    pub(super) pointers: HashMap<Value, Value>,
    /// The address of each shared variable that has been asked for.
    pub(super) shared: RefCell<HashMap<u32, Value>>,
    /// The carry flag.
    pub(super) carry: OnceCell<Value>,
    scopes: RefCell<Vec<Scope<'a>>>,
}

pub(super) fn build(
    program: &Program<'_>,
    source: &syntax::Function<'_>,
    function: Function,
    code: &[Statement<'_>],
) -> Result<(), Fault> {
    let (module, mut lines) = (program.module, Lines::new(program, source, function));
    let (entry, first) = (function.add_block("entry"), function.add_block(""));
    Builder::at_end(module, entry).jump(first);
    let builder = Builder::at_end(module, first);
    let e = Emitter::new(&builder);
    let entry = Builder::before(module, entry.terminator());
    let (locals, callers, pointers, shared, carry) = Default::default();
    let scopes = RefCell::new(vec![Scope::default()]);
    let mut body = Body {
        program,
        source,
        e: &e,
        entry: &entry,
        locals,
        callers,
        pointers,
        shared,
        carry,
        scopes,
    };
    body.take_params(function, code).map_err(|reason| Fault { line: source.line, reason })?;

    let mut labels = labels_by_scope(code).into_iter();
    for statement in code {
        match statement {
            Statement::Open => body.open(&labels.next().unwrap_or_default()),
            Statement::Close => _ = body.scopes.borrow_mut().pop(),
            Statement::Declare(variables) => variables.iter().try_for_each(|variable| {
                body.declare(variable).map_err(|reason| Fault { line: variable.line, reason })
            })?,
            Statement::Label(name) => {
                body.enter(name).map_err(|reason| Fault { line: source.line, reason })?
            }
            Statement::Prototype(..) | Statement::Targets(..) => {}
            &Statement::Locate(line, inlined_at) => lines.state(line, inlined_at),
            Statement::Instruction(instruction) => {
                let location = lines.at(instruction.line);
                e.locate(location);
                entry.locate(location);
                body.instruction(instruction).map_err(|fault| lines.add_source(fault))?;
            }
        }
    }
    e.ret_void();
    program.budget.update(|budget| budget.saturating_sub(e.count()));
    Ok(())
}

/// The statements that have a label, for each scope in the order in which they open.
fn labels_by_scope<'a>(code: &'a [Statement<'a>]) -> Vec<Vec<&'a Statement<'a>>> {
    let (mut scopes, mut open) = (Vec::<Vec<_>>::new(), Vec::new());
    for statement in code {
        match statement {
            Statement::Open => {
                open.push(scopes.len());
                scopes.push(Vec::new());
            }
            Statement::Close => _ = open.pop(),
            Statement::Label(_) | Statement::Prototype(..) | Statement::Targets(..) => {
                open.last().inspect(|&&scope| scopes[scope].push(statement));
            }
            _ => {}
        }
    }
    scopes
}

impl<'a> Body<'a> {
    fn take_params(&mut self, function: Function, code: &[Statement<'a>]) -> Outcome {
        let (Signature { results, params }, b) = (&self.source.signature, self.entry);
        let mut given = function.params().into_iter();
        let mut next = || given.next().expect("the function has the signature's parameters");
        if self.source.is_kernel {
            let pointers = pointer_params(self.source, code);
            for param in params {
                let address = if param.bytes > 0 { next() } else { b.alloca(b.cx.bytes(0)) };
                self.pointers.extend(
                    pointers.contains(param.name).then(|| (address, b.load(b.cx.ptr(), address))),
                );
                self.name_memory(param, address);
            }
            return Ok(());
        }
        results.iter().for_each(|result| self.name_memory(result, next()));
        for param in params {
            let (passed, copy) = (next(), self.allocate(param)?);
            match param.scalar() {
                Some(_) => _ = b.store(passed, copy).aligned(param.align),
                None => b.copy_memory(copy, passed, param.bytes, 1),
            }
            // An array of no stated size holds the arguments of a variadic function.
            self.name_memory(param, if param.bytes == 0 { passed } else { copy });
        }
        self.callers = self
            .program
            .tracks_frames
            .then(|| Callers { variables: next(), stack_pointer: next() });
        Ok(())
    }

    fn allocate(&self, variable: &Variable<'_>) -> Outcome<Value> {
        const MAX_BYTES: u64 = portable::MAX_PRIVATE_BYTES;
        check_alignment(variable)?;
        let others = self.locals.borrow().iter().map(|&(_, bytes)| bytes).sum::<u64>();
        if others + variable.bytes > MAX_BYTES {
            return Err(format!("a function may have {MAX_BYTES} bytes of local variables"));
        }
        Ok(self.entry.alloca(self.e.cx.bytes(variable.bytes)).aligned(variable.align))
    }

    fn name(&self, name: &'a str, symbol: Symbol<'a>) {
        self.scopes.borrow_mut().last_mut().map(|scope| scope.names.insert(name, symbol));
    }

    /// Makes a parameter or a local variable stand for what is at `address`.
    fn name_memory(&self, variable: &'a Variable<'a>, address: Value) {
        let symbol = match (variable.space, variable.ty) {
            (Space::Register, Some(ty)) => {
                Symbol::Register(Register { slot: address, ty: self.held_as(ty), lanes: 1 })
            }
            (space, _) => Symbol::Memory(Memory::At(space, address), Some(variable.bytes)),
        };
        self.name(variable.name, symbol);
    }

    fn held_as(&self, ty: Ty) -> Type {
        match ty.width() {
            32 if ty.is_native_float() => self.e.cx.float(),
            64 if ty.is_native_float() => self.e.cx.double(),
            width => self.e.cx.int(width),
        }
    }

    fn add_register(&self, variable: &Variable<'_>) -> Symbol<'a> {
        let (ty, lanes) = (self.held_as(variable.ty.unwrap_or(Ty::U64)), variable.lanes);
        let slot = self.entry.alloca(if lanes == 1 { ty } else { ty.array(lanes.into()) });
        Symbol::Register(Register { slot, ty, lanes })
    }

    fn declare(&self, variable: &'a Variable<'a>) -> Outcome {
        match variable.space {
            Space::Register if variable.numbered.is_some() => {
                self.scopes
                    .borrow_mut()
                    .last_mut()
                    .map(|it| it.numbered.insert(variable.name, variable));
            }
            Space::Register => self.name(variable.name, self.add_register(variable)),
            Space::Param | Space::Local if variable.has_initialiser() => {
                return Err(format!("{} cannot have an initialiser", quote(variable.name)));
            }
            Space::Param => self.name_memory(variable, self.allocate(variable)?),
            Space::Local => {
                let address = self.allocate(variable)?;
                self.locals
                    .borrow_mut()
                    .extend((variable.bytes > 0).then_some((address, variable.bytes)));
                self.name_memory(variable, address);
            }
            _ => self.name(variable.name, Symbol::Memory(self.program.add_static(variable)?, None)),
        }
        Ok(())
    }

    /// Opens a scope. Its labels can be used before they stand.
    fn open(&self, labelled: &[&'a Statement<'a>]) {
        self.scopes.borrow_mut().push(Scope::default());
        for statement in labelled {
            match statement {
                Statement::Label(name) => self.name(name, Symbol::Label(self.e.new_block(""))),
                Statement::Prototype(name, signature) => {
                    self.name(name, Symbol::Prototype(signature))
                }
                Statement::Targets(name, targets) => self.name(name, Symbol::Targets(targets)),
                _ => {}
            }
        }
    }

    fn enter(&self, label: &'a str) -> Outcome {
        match self.find(label)? {
            Some(Symbol::Label(block)) if block.first().is_none() && block != self.e.block() => {
                self.e.jump(block);
                self.e.move_to(block);
                Ok(())
            }
            _ => Err(format!("{} is defined twice", quote(label))),
        }
    }

    /// What a name stands for, in the innermost scope that has it or else among the file's variables.
    pub(super) fn find(&self, name: &'a str) -> Outcome<Option<Symbol<'a>>> {
        for scope in self.scopes.borrow_mut().iter_mut().rev() {
            if let Some(&symbol) = scope.names.get(name) {
                return Ok(Some(symbol));
            }
            let digits = name.bytes().rev().take(10).take_while(u8::is_ascii_digit).count();
            let holds = |(start, number): (&str, &str)| {
                let variable = *scope.numbered.get(start)?;
                let is_plain = number == "0" || !number.starts_with('0');
                (is_plain && number.parse::<u32>().ok()? < variable.numbered?).then_some(variable)
            };
            if let Some(variable) =
                (1..=digits).map(|count| name.split_at(name.len() - count)).find_map(holds)
            {
                return Ok(Some(*scope.names.entry(name).or_insert(self.add_register(variable))));
            }
        }
        Ok(self.program.variable(name).transpose()?.map(|memory| Symbol::Memory(memory, None)))
    }

    fn instruction(&self, instruction: &'a Instruction<'a>) -> Result<(), Fault> {
        let guarded = || {
            if self.e.count() > self.program.budget.get() {
                self.program.budget.set(0);
                return Err(
                    "the file's code is too large; build fewer of its kernels at once".into()
                );
            }
            let Some(guard) = &instruction.guard else {
                return instructions::build(self, instruction);
            };
            let (holds, then, after) =
                (self.bits(guard, Ty::PRED)?, self.e.new_block(""), self.e.new_block(""));
            self.e.branch(holds.value, then, after);
            self.e.move_to(then);
            instructions::build(self, instruction)?;
            self.e.jump(after);
            self.e.move_to(after);
            Ok(())
        };
        guarded().map_err(|reason| {
            let words = Vec::from_iter(
                [instruction.opcode].into_iter().chain(instruction.modifiers.iter().copied()),
            );
            Fault {
                line: instruction.line,
                reason: format!("{}: {reason}", quote(&words.join("."))),
            }
        })
    }
}
