//! Marks, which keep a kernel's lines and variables for a debugger while it is inlined.
//!
//! Inlining goes with passes that would drop a line, or compute its value later. A mark is a use of a value that LLVM
//! takes to have an effect. The checked device's code is made with them, and [`finish`](super::finish) erases them.

use std::collections::{HashMap, HashSet};

use super::{KERNEL_ONLY, TIDY};
use crate::error::Result;
use crate::ir;
use crate::llvm::{Builder, Content, Function, Module, Op, Place, Scope, Value};

/// `void (...)`. LLVM's own `fake.use` is dropped when its function is inlined.
pub(crate) const MARK: &str = "__offload_mark";

/// The `memory` attribute of a function that changes only what the module cannot reach.
const INACCESSIBLE_MEMORY: u64 = 0b11 << 2;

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
        if frame.is_some_and(|frame| frame.is_users() && !frame.function.ends_with("::fmt")) {
            insert_in(module, function, mark);
        }
    }
}

fn insert_in(module: &Module, function: Function, mark: Function) {
    let mut variables = HashSet::new();
    for record in function.instructions().into_iter().flat_map(|it| it.records(|_| true)) {
        if let Content::Memory(address, _) = record.content {
            variables.extend((address.op() == Op::Alloca).then_some(address));
        }
    }
    let is_variable = |address| ir::origins(address).iter().any(|it| variables.contains(it));
    for block in function.blocks() {
        let mut last_line = 0;
        for instruction in block.instructions() {
            let line = instruction.location().map_or(0, |it| it.line());
            let is_in_body = !matches!(instruction.op(), Op::Phi | Op::Alloca | Op::Unreachable);
            let mark = |value| Builder::before(module, instruction).call(mark, &[value]);
            if instruction.op() == Op::Store && is_variable(instruction.operand(1)) {
                mark(instruction.operand(0));
            } else if line != 0 && line != last_line && is_in_body {
                mark(nothing(module));
            }
            last_line = line;
        }
    }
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
    let mut marks = all(module);
    marks.retain(|mark| {
        ir::origins(mark.operand(0)).into_iter().any(|it| is_address(it) || is_handle(it))
    });
    for &mark in &marks {
        Builder::before(module, mark)
            .call(mark.callee().expect("it is direct"), &[nothing(module)]);
        mark.erase();
    }
    !marks.is_empty()
}

/// Leaves the module as inlining would have without them.
pub(super) fn erase(module: &Module) -> Result<()> {
    let marks = all(module);
    marks.iter().for_each(|mark| mark.erase());
    if marks.is_empty() { Ok(()) } else { module.run(TIDY, None) }
}
