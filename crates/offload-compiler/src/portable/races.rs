//! Keeping a kernel in bounds although its threads race.
//!
//! To LLVM a load that races gives `undef`, which may differ at each use. So it may check an index
//! and then load it again for the access. `freeze` makes all uses agree. It also stands in the way
//! of some optimisations, so only a *deciding* read gets one: a read of memory that other threads
//! can write, whose value may reach an address, a branch, a divisor or another function. Any other
//! value ends in such memory again, where all bytes are valid, or is a `bool`, whose one byte is
//! checked as a slot is read.

use std::collections::{HashMap, HashSet};

use crate::ir::{self, transfer};
use crate::llvm::{Builder, Function, Kind, Module, Op, Place, Value};

pub(super) fn freeze_reads(module: &Module) {
    for function in module.definitions() {
        let copies = deciding_accesses(function).into_iter().filter(|&it| transfer::is_one(it));
        copies.for_each(|copy| transfer::expand(module, copy));
        for load in function.instructions() {
            // With this promise, a race would be undefined behaviour.
            if load.op() == Op::Load && reads_what_may_race(load) {
                load.remove_metadata("noundef");
            }
        }
        for load in deciding_reads(function) {
            let frozen = Builder::after(module, load).freeze(load);
            load.replace_uses_with(frozen);
            frozen.set_operand(0, load);
        }
    }
}

/// The loads that are deciding reads.
pub(crate) fn deciding_reads(function: Function) -> Vec<Value> {
    deciding_accesses(function).into_iter().filter(|access| access.op() == Op::Load).collect()
}

/// The loads and the copies that are deciding reads, in the function's order.
fn deciding_accesses(function: Function) -> Vec<Value> {
    let mut accesses = function.instructions();
    let deciding = Search::of(function, &accesses).finish();
    accesses.retain(|&access| deciding.contains(&access) && reads_what_may_race(access));
    accesses
}

/// Whether this is a plain load or a copy, from memory that another thread may write.
fn reads_what_may_race(access: Value) -> bool {
    let address = match access.op() {
        // No slot holds a pointer.
        Op::Load if access.is_plain_access() && access.ty().kind() != Kind::Pointer => {
            access.operand(0)
        }
        Op::Call if transfer::is_one(access) && is_pointer(access.operand(1)) => access.operand(1),
        _ => return false,
    };
    let function = access.block().function();
    let is_settled = |origin: Value| {
        let param = function.params().iter().position(|&param| param == origin);
        origin.op() == Op::Alloca
            || origin.as_variable().is_some_and(|variable| variable.is_read_only())
            || param.is_some_and(|index| function.has_attribute_at(Place::Param(index), "noalias"))
    };
    !ir::origins(address).into_iter().all(is_settled)
}

fn is_pointer(value: Value) -> bool {
    value.ty().kind() == Kind::Pointer
}

/// Walks back from each decision, through the thread's own memory too, to all that feeds it.
#[derive(Default)]
struct Search {
    /// Instructions whose results decide, or for a write, whose data does.
    waiting: Vec<Value>,
    /// The writes of each local variable that have not been followed yet.
    writes: HashMap<Value, Vec<Value>>,
    /// Those that go through a pointer which may be to any variable whose address has got out.
    blind_writes: Vec<Value>,
}

impl Search {
    fn of(function: Function, instructions: &[Value]) -> Self {
        // A kernel's parameters are never private memory, and any other function's may be.
        let is_kernel = function.global().is_exported();
        let buffers = if is_kernel { function.params() } else { Vec::new() };
        let (mut search, mut given_away) = (Self::default(), Vec::new());
        for &instruction in instructions {
            search.waiting.extend(ir::address_of(instruction));
            match instruction.op() {
                Op::Store => {
                    search.note_write(instruction, instruction.operand(1), &buffers);
                    given_away.extend(Some(instruction.operand(0)).filter(|&it| is_pointer(it)));
                }
                Op::Call if transfer::is_one(instruction) => {
                    let [to, from, bytes] = [0, 1, 2].map(|index| instruction.operand(index));
                    search.note_write(instruction, to, &buffers);
                    search.waiting.extend([to, bytes]);
                    search.waiting.extend(is_pointer(from).then_some(from));
                }
                Op::Call if instruction.callee().is_some_and(Function::has_body) => {
                    given_away.extend(instruction.arguments());
                }
                Op::PtrToInt | Op::Ret => given_away.extend(instruction.operands()),
                Op::InsertValue if is_pointer(instruction.operand(1)) => {
                    given_away.push(instruction.operand(1));
                }
                Op::Br => search.waiting.extend(instruction.condition()),
                Op::Switch => search.waiting.push(instruction.operand(0)),
                op if op.is_division() => search.waiting.extend(instruction.operands()),
                _ => {}
            }
        }
        let mut is_exposed = !is_kernel;
        for value in given_away {
            search.waiting.push(value);
            is_exposed |= is_pointer(value) && search.follow_writes(value);
        }
        if is_exposed {
            search.waiting.append(&mut search.blind_writes);
        }
        search
    }

    fn note_write(&mut self, write: Value, address: Value, buffers: &[Value]) {
        for origin in ir::origins(address) {
            if origin.op() == Op::Alloca {
                self.writes.entry(origin).or_default().push(write);
            } else if !buffers.contains(&origin) && origin.as_variable().is_none() {
                self.blind_writes.push(write);
            }
        }
    }

    /// Takes what is written to the local variables behind a pointer as deciding, and says whether
    /// there are any.
    fn follow_writes(&mut self, pointer: Value) -> bool {
        let mut variables = ir::origins(pointer);
        variables.retain(|origin| origin.op() == Op::Alloca);
        for variable in &variables {
            self.waiting.extend(self.writes.remove(variable).unwrap_or_default());
        }
        !variables.is_empty()
    }

    fn finish(mut self) -> HashSet<Value> {
        let mut found = HashSet::new();
        while let Some(value) = self.waiting.pop() {
            if !value.is_instruction() || !found.insert(value) {
                continue;
            }
            match value.op() {
                Op::Load => _ = self.follow_writes(value.operand(0)),
                Op::Call if transfer::is_one(value) && is_pointer(value.operand(1)) => {
                    self.follow_writes(value.operand(1));
                }
                _ => self.waiting.extend(value.operands()),
            }
        }
        found
    }
}
