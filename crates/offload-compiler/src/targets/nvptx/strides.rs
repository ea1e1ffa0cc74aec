//! Unrolling loops as nvcc does, with one instruction for each step of a pointer.
//!
//! NVIDIA's assembler makes one of `pointer + mul.wide(stride, size)`. Left to itself, LLVM keeps
//! several multiples of a 64-bit stride in registers, and takes two or three.

use crate::error::Result;
use crate::ir;
use crate::ir::nest::{Loop, Nest};
use crate::ir::terms::Terms;
use crate::llvm::{Block, Builder, Module, Op, Predicate, Value};
use crate::portable::loops::{self, Countable};

/// How many turns are made one. The assembler unrolls the smallest loops further.
const TURNS: u32 = 4;

/// The most instructions of a loop that is unrolled unasked.
const MAX_UNROLLED: usize = 60;

/// A pointer that moves on by `stride * size` bytes in each turn.
struct Cursor {
    /// Its `getelementptr`.
    next: Value,
    stride: Value,
    size: u32,
}

pub(super) fn unroll(module: &Module) -> Result<()> {
    let unroll = |Countable { nest, own, mut turns, asked }: Countable<'_>| {
        let usual = if own.instructions().count() <= MAX_UNROLLED { TURNS } else { 1 };
        let size @ 2.. = asked.unwrap_or(usual) else { return };
        let cursors = add_cursors(module, nest, own, &mut turns.conditions);
        for copy in loops::in_batches(module, own, &turns, size) {
            for &Cursor { next, stride, size } in &cursors {
                let (next, size) = (copy.value(next), module.cx.i32(size));
                next.set_operand(
                    1,
                    hidden(&Builder::before(module, next), "stride", &[stride, size]),
                );
            }
        }
    };
    for function in module.definitions() {
        loops::unroll(module, function, |all| all.into_iter().for_each(unroll))?;
    }
    define_hidden(module)
}

/// Calls a function of `strides.ll`.
fn hidden(b: &Builder<'_>, name: &str, arguments: &[Value]) -> Value {
    let types = Vec::from_iter(arguments.iter().map(|argument| argument.ty()));
    b.call(b.module.declare(&format!("__offload_{name}"), b.cx.int(64).function(&types)), arguments)
}

fn define_hidden(module: &Module) -> Result<()> {
    module.link_text(include_str!("strides.ll"))?;
    module.run("always-inline,globaldce", None)
}

/// Gives the accesses of buffers whose stride is no constant their own pointers. `conditions` gains
/// that the strides fit 32 bits.
fn add_cursors(
    module: &Module,
    nest: &Nest,
    own: &Loop,
    conditions: &mut Vec<Value>,
) -> Vec<Cursor> {
    let (b, mut cursors) = (Builder::before(module, own.before.terminator()), Vec::new());
    let mut pointers: Vec<(Terms, i64, Value, Block)> = Vec::new();
    for access in own.instructions().filter(|it| matches!(it.op(), Op::Load | Op::Store)) {
        let (side, size) = (access.operands().len() - 1, access.align().min(16));
        let address = access.operand(side);
        let is_global =
            !ir::origins(address).into_iter().any(|it| it.op() == Op::Alloca || it.is_constant());
        let Some((_, step)) = own.progression(&b, address, &mut Some) else { continue };
        if step.is_constant() || size == 1 || !is_global {
            continue;
        }
        let (terms, offset) = Terms::of(address);
        // The address of an access that is skipped may be poison.
        let has_run = |block: Block| nest.dominators(access.block()).any(|it| it == block);
        let (at, pointer) = pointers
            .iter()
            .find(|it| it.0 == terms && has_run(it.3))
            .map(|it| (it.1, it.2))
            .unwrap_or_else(|| {
                let (step, size_value) = (b.freeze(step), b.cx.i64(size));
                let stride = b.resize(
                    b.binary(Op::AShr, step, b.cx.i64(size.ilog2().into())),
                    b.cx.int(32),
                    true,
                );
                conditions.push(b.compare(
                    Predicate::Eq,
                    b.mul(b.resize(stride, step.ty(), true), size_value),
                    step,
                ));
                let pointer = Builder::at_start(module, own.header)
                    .phi(address.ty(), &[(own.first_value(&b, address), own.before)]);
                let next = Builder::before(module, own.latch.terminator()).offset(pointer, step);
                pointer.add_incoming(next, own.latch);
                cursors.push(Cursor { next, stride, size: size as u32 });
                (offset, pointer)
            });
        pointers.push((terms, at, pointer, access.block()));
        access.set_operand(
            side,
            Builder::before(module, access)
                .offset(pointer, b.cx.i64(offset.wrapping_sub(at).cast_unsigned())),
        );
    }
    cursors
}

/// Comes after the optimiser.
pub(super) fn finish(module: &Module) -> Result<()> {
    for function in module.definitions() {
        function.instructions().into_iter().for_each(|shift| scale_loaded_index(module, shift));
        for latch in
            function.blocks().into_iter().filter(|&block| loops::closes_checked_copy(block))
        {
            latch
                .successors()
                .into_iter()
                .flat_map(Block::phis)
                .for_each(|phi| hide_counter(module, phi));
        }
    }
    define_hidden(module)
}

/// LLVM makes no wide product of an index whose extension a panic uses too.
fn scale_loaded_index(module: &Module, shift: Value) {
    let name = match (shift.op() == Op::Shl).then(|| shift.operand(0).op()) {
        Some(Op::SExt) => "signed_product",
        Some(Op::ZExt) => "unsigned_product",
        _ => return,
    };
    let (index, cx) = (shift.operand(0).operand(0), module.cx);
    if let Some(by @ ..31) = shift.operand(1).as_unsigned()
        && (index.ty(), shift.ty()) == (cx.int(32), cx.int(64))
        && ir::origins(index).iter().all(|origin| origin.op() == Op::Load)
    {
        shift.replace_with(hidden(
            &Builder::before(module, shift),
            name,
            &[index, cx.i32(1 << by)],
        ));
    }
}

/// LLVM would give each index and address of a loop's checked copy a counter of its own, and the whole
/// kernel would pay for those registers.
fn hide_counter(module: &Module, phi: Value) {
    let start = phi.block().instructions().into_iter().find(|it| it.op() != Op::Phi);
    if let Some(start) = start.filter(|_| phi.ty() == module.cx.int(64)) {
        let same = hidden(&Builder::before(module, start), "hidden_counter", &[phi]);
        phi.replace_uses_with(same);
        same.set_operand(0, phi);
    }
}
