//! Marks, which keep a kernel's lines and variables for a debugger while it is inlined.
//!
//! Inlining goes with passes that would drop a line, or compute its value later. A mark is a use of a value that LLVM
//! takes to have an effect. The checked device's code is made with them, and [`finish`](super::finish) erases them.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::{KERNEL_ONLY, TIDY};
use crate::error::Result;
use crate::ir;
use crate::llvm::{
    Builder, Content, Function, Kind, Module, Op, Place, Scope, Type, Value, Variable,
};

/// `void (...)`. LLVM's own `fake.use` is dropped when its function is inlined.
pub(crate) const MARK: &str = "__offload_mark";

/// The `memory` attribute of a function that changes only what the module cannot reach.
const INACCESSIBLE_MEMORY: u64 = 0b11 << 2;

/// The most instructions of a function that gets marks. With them, one of 2,000 statements takes over twice as long to build.
const LONGEST: usize = 10_000;

/// Remembers which scopes the user wrote.
#[derive(Default)]
pub(crate) struct UsersScopes(HashMap<Scope, bool>);

impl UsersScopes {
    pub(crate) fn contains(&mut self, module: &Module, scope: Scope) -> bool {
        *self.0.entry(scope).or_insert_with(|| scope.frame(module.cx).is_users())
    }
}

pub(crate) fn all(module: &Module) -> Vec<Value> {
    module.calls_to(MARK)
}

/// Marks the start of each of the user's lines, and each value that is given to one of their variables.
pub(crate) fn insert(module: &Module) {
    let mark = module.declare(MARK, module.cx.void().variadic_function());
    mark.add_attributes(Place::Function, &["nounwind", "willreturn", "nomerge"]);
    mark.add_number_attribute(Place::Function, "memory", INACCESSIBLE_MEMORY);
    for function in module.definitions() {
        let frame = function.scope().map(|scope| scope.frame(module.cx));
        // A formatter is never run as it is written.
        let is_users = frame.is_some_and(|it| it.is_users() && !it.function.ends_with("::fmt"));
        if is_users && function.instructions().len() <= LONGEST {
            insert_in(module, function, mark);
        }
    }
}

fn insert_in(module: &Module, function: Function, mark: Function) {
    let mut variables = HashMap::new();
    for record in function.instructions().into_iter().flat_map(|it| it.records(|_| true)) {
        if let Content::Memory(address, steps) = record.content
            && steps.is_empty()
        {
            variables.insert(address, scalars_of(module, record.variable));
        }
    }
    let mark_all = |b: Builder<'_>, address: Value| {
        for &(offset, ty) in &variables[&address] {
            b.call(mark, &[b.load(ty, b.field(address, offset as usize)).aligned(1)]);
        }
    };
    for block in function.blocks() {
        let mut last_line = 0;
        for instruction in block.instructions() {
            let line = line_of(instruction);
            if line != 0 && line != last_line && starts_line(instruction) {
                Builder::before(module, instruction).call(mark, &[nothing(module)]);
            }
            last_line = line;
            for address in may_write(instruction) {
                let Some(scalars) = variables.get(&address) else { continue };
                let is_one = |value: &Value| {
                    scalars.is_empty() || scalars.iter().any(|it| it.1 == value.ty())
                };
                let stored = (instruction.op() == Op::Store).then(|| instruction.operand(0));
                let b = Builder::after(module, instruction);
                match stored.filter(is_one) {
                    Some(scalar) => _ = b.call(mark, &[scalar]),
                    None => mark_all(b, address),
                }
            }
        }
    }
    for address in function.params().into_iter().filter(|it| variables.contains_key(it)) {
        mark_all(Builder::at_start(module, function.entry()), address);
    }
}

/// Its numbers and pointers, of which no two overlap. A large variable has none, and usually stays in memory.
pub(crate) fn scalars_of(module: &Module, variable: Variable) -> Vec<(u64, Type)> {
    /// It only bounds the time to compile. A matrix of 4 by 4 fits.
    const MOST: usize = 24;
    let mut all = variable.ty().and_then(|ty| ty.scalars(MOST)).unwrap_or_default();
    // A pointer that was read as an integer would lose its origin.
    all.sort_by_key(|&(_, ty)| Reverse((ty.kind() == Kind::Pointer, module.size_of(ty))));
    let mut kept = Vec::<(u64, Type)>::new();
    for (start, ty) in all {
        let is_apart = |&(at, other): &(u64, Type)| {
            at + module.size_of(other) <= start || start + module.size_of(ty) <= at
        };
        kept.extend(kept.iter().all(is_apart).then_some((start, ty)));
    }
    kept
}

fn line_of(instruction: Value) -> u32 {
    instruction.location().map_or(0, |it| it.line())
}

/// A jump into a loop does not, since a breakpoint at the loop's first line should stop each turn.
fn starts_line(instruction: Value) -> bool {
    let is_last = instruction.next().is_none();
    match (instruction.op(), &instruction.block().successors()[..]) {
        (Op::Phi | Op::Alloca | Op::Unreachable, _) => false,
        (_, [next]) if is_last => next.first().is_none_or(|it| line_of(it) != line_of(instruction)),
        _ => true,
    }
}

/// The starts of the memory that an instruction may change, if its thread goes on.
fn may_write(instruction: Value) -> Vec<Value> {
    let addresses = match instruction.op() {
        _ if instruction.next().is_none_or(|next| next.op() == Op::Unreachable) => Vec::new(),
        Op::Store => vec![instruction.operand(1)],
        Op::Call if instruction.intrinsic().is_some() => {
            instruction.arguments().into_iter().take(1).collect()
        }
        Op::Call => instruction.arguments(),
        _ => Vec::new(),
    };
    addresses.into_iter().flat_map(ir::origins).collect()
}

fn nothing(module: &Module) -> Value {
    module.cx.i32(0)
}

/// Lets go of each value that must have no other use. Says whether there was any.
pub(super) fn release(module: &Module) -> bool {
    // A mark would keep that variable in memory, or that function from being dropped.
    let is_address =
        |origin: Value| origin.op() == Op::Alloca || !ir::globals_in(origin).is_empty();
    let is_handle =
        |origin: Value| origin.callee().is_some_and(|it| it.name().starts_with(KERNEL_ONLY));
    release_if(module, |value| {
        ir::origins(value).into_iter().any(|it| is_address(it) || is_handle(it))
    })
}

/// Lets go of each pointer that is read from a variable which inlining has left in memory. It may yet be another's address.
pub(super) fn release_reads(module: &Module) {
    let is_private = |address| ir::origins(address).iter().any(|it| it.op() == Op::Alloca);
    let is_pointer = |value: Value| value.op() == Op::Load && value.ty().kind() == Kind::Pointer;
    release_if(module, |value| is_pointer(value) && is_private(value.operand(0)));
}

fn release_if(module: &Module, test: impl Fn(Value) -> bool) -> bool {
    let mut marks = all(module);
    marks.retain(|mark| test(mark.operand(0)));
    for &mark in &marks {
        Builder::before(module, mark)
            .call(mark.callee().expect("it is direct"), &[nothing(module)]);
        mark.erase();
    }
    !marks.is_empty()
}

/// Leaves the module as inlining would have with no marks and no variables.
pub(crate) fn erase(module: &Module) -> Result<()> {
    module.definitions().into_iter().for_each(|function| ir::edit::drop_records(module, function));
    let marks = all(module);
    marks.iter().for_each(|mark| mark.erase());
    if marks.is_empty() { Ok(()) } else { module.run(TIDY, None) }
}
