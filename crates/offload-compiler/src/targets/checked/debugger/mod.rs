//! What lets a debugger stop a thread at a line, step through it and show its variables.
//!
//! A thread returns at each pause, and its values are in no fixed place. So [`locals`] copies each variable to the thread's
//! frame as it changes. Once the code is complete, [`lines`] leaves it only the user's own calls.

mod lines;
mod locals;

use std::collections::{HashMap, HashSet};
use std::mem::offset_of;

use offload_core::abi::checked::Thread;
use offload_core::image::KernelTable;

use lines::Lines;
use locals::Locals;

use crate::ir::edit;
use crate::llvm::{Builder, Content, DebugInfo, Function, Module, Op, Record, Step, Value};
use crate::portable::marks;

pub(super) struct Debugger<'m> {
    module: &'m Module,
    lines: Lines<'m>,
    /// By the symbol of their function, which later steps replace.
    locals: HashMap<String, Locals>,
}

impl<'m> Debugger<'m> {
    /// Must come before anything moves an instruction, which would leave its records behind.
    pub(super) fn keep_variables(module: &'m Module, table: &KernelTable) -> Self {
        let (mut lines, mut locals) = (Lines::new(module), HashMap::new());
        for function in module.definitions() {
            let kernel = table.kernels.iter().find(|kernel| kernel.symbol == function.name());
            kernel.inspect(|kernel| lines.name_kernel(function, &kernel.name));
            locals.insert(function.name(), Locals::keep(module, function, &mut lines));
        }
        Self { module, lines, locals }
    }

    /// Describes the finished code.
    pub(super) fn describe(mut self, table: &KernelTable) {
        let (module, debug) = (self.module, DebugInfo::extending(self.module));
        for function in module.definitions() {
            let is_kernel = table.kernels.iter().any(|kernel| kernel.symbol == function.name());
            if !is_kernel {
                edit::sort_blocks(function);
            }
            if !self.lines.simplify(function) {
                continue;
            }
            if let Some(locals) = self.locals.get(&function.name()) {
                locals.declare(&debug, function);
            }
            if is_kernel {
                declare_indices(&debug, function);
            }
        }
        hide_hooks(module);
        give_marks_code(module);
    }
}

/// Has a line take an instruction even if nothing else is left of it.
fn give_marks_code(module: &Module) {
    let mut targets = HashMap::new();
    for mark in marks::all(module) {
        let b = Builder::before(module, mark);
        let new_target = || edit::variable(&b, b.cx.int(8));
        let target = *targets.entry(mark.block().function()).or_insert_with(new_target);
        b.store(b.cx.int(8).zero(), target).set_volatile(true);
        mark.erase();
    }
}

/// Calls each hook through a function that has no lines, which a debugger does not step into.
fn hide_hooks(module: &Module) {
    let instructions = module.definitions().into_iter().flat_map(Function::instructions);
    let mut relays = HashMap::new();
    for call in instructions.filter(|it| it.op() == Op::Call) {
        // All other calls are direct.
        let Some(hook) = call.called().filter(|it| it.is_instruction()) else { continue };
        let arguments = [call.arguments(), vec![hook]].concat();
        let relay = *relays.entry(call.called_type()).or_insert_with(|| {
            let types = Vec::from_iter(arguments.iter().map(|it| it.ty()));
            let relay = module.add_function("offload_check", call.ty().function(&types));
            relay.global().internalise();
            let (b, mut params) = (Builder::at_end(module, relay.add_block("")), relay.params());
            let hook = params.pop().expect("it was put last");
            b.ret(b.call_pointer(call.called_type(), hook, &params));
            relay
        });
        call.replace_with(Builder::before(module, call).call(relay, &arguments));
    }
}

/// A place on the stack that holds a pointer all through a function. Only such a place can be described for good.
fn hold(module: &Module, function: Function, pointer: Value) -> Value {
    let holder = Builder::at_start(module, function.entry()).alloca(pointer.ty());
    Builder::after(module, if pointer.is_instruction() { pointer } else { holder })
        .store(pointer, holder);
    holder
}

/// A debugger does not look beyond an inlined function for a variable, so each has these.
fn declare_indices(debug: &DebugInfo<'_>, kernel: Function) {
    const INDICES: [(&str, usize); 2] = [
        ("block_index", offset_of!(Thread, block_index)),
        ("thread_index", offset_of!(Thread, index)),
    ];
    let (thread, cx) = (hold(debug.module, kernel, kernel.params()[0]), debug.module.cx);
    let (mut locations, mut calls) = (HashSet::new(), HashSet::new());
    for location in
        kernel.instructions().into_iter().filter_map(Value::location).flat_map(|it| it.chain())
    {
        if !locations.insert(location) {
            continue;
        }
        let function = location.scope().function(cx);
        if !calls.insert((function, location.caller())) {
            continue;
        }
        for (name, offset) in INDICES {
            let record = Record {
                variable: debug.index_variable(function, name),
                location: debug.location(function, 0, 0, location.caller()),
                part: None,
                content: Content::Memory(thread, vec![Step::Follow, Step::Add(offset as u64)]),
            };
            debug.insert(&record, kernel.entry().terminator());
        }
    }
}
