//! The atomic instructions that work only in the card's own memory.
//!
//! Over PCIe a float addition, a minimum or a bitwise operation is lost, so LLVM makes each a loop of
//! compare-exchanges. The runtime knows where a launch's buffers are, and tells the kernel.

use offload_core::abi::PanicSink;

use crate::ir::edit;
use crate::llvm::{Builder, Function, Module, Op, Predicate, Update, Value};
use crate::portable::UPDATES_BUFFER;

/// Some chips flush subnormal numbers as they add. Beside an operand of this size those change no sum,
/// and no sum is one.
const LARGE_ENOUGH: f64 = 1.0 / (1u128 << 100) as f64;

const CHIPS_THAT_FLUSH: [&str; 2] = ["gfx908", "gfx90a"];

/// Gives each marked update in an entry point a native form, for when the runtime allows that.
pub(super) fn add_native_forms(module: &Module, entry: Function, chip: &str) {
    let last_word = entry.params().pop().expect("a `PanicSink` ends the parameters");
    for update in
        entry.instructions().into_iter().filter(|it| it.metadata(UPDATES_BUFFER).is_some())
    {
        let flushes = CHIPS_THAT_FLUSH.contains(&chip)
            && update.update() == Some(Update::Binary(Op::FAdd))
            && update.ty() == module.cx.float();
        edit::expand(module, update, |b| {
            let mut is_allowed =
                b.compare(Predicate::Uge, last_word, b.cx.i64(PanicSink::OWN_MEMORY));
            if flushes {
                let size = b.intrinsic("fabs", &[update.ty()], &[update.operand(1)]);
                is_allowed =
                    b.and(is_allowed, b.float_at_least(size, size.ty().float(LARGE_ENOUGH)));
            }
            edit::usually(
                b,
                is_allowed,
                || Some(native(b, update, flushes)),
                || Some(portable(b, update)),
            )
        });
    }
}

fn native(b: &Builder<'_>, update: Value, flushes: bool) -> Value {
    let copy = b.copy(update, |operand| operand);
    let promises = ["amdgpu.no.fine.grained.memory", "amdgpu.no.remote.memory"];
    for promise in promises.into_iter().chain(flushes.then_some("amdgpu.ignore.denormal.mode")) {
        copy.set_metadata(promise, None, &[]);
    }
    copy
}

/// Its scope is the system, which also keeps LLVM from merging it with the native one.
fn portable(b: &Builder<'_>, update: Value) -> Value {
    b.copy(update, |operand| operand).scoped("")
}
