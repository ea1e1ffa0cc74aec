//! Reducing a kernel to operations on scalars, which are what lanes can hold.

use crate::error::Result;
use crate::ir::{edit, odds, transfer};
use crate::llvm::{Builder, Function, Module, Op, Value};
use crate::portable;

pub(super) fn kernels(module: &Module, kernels: &[Function]) -> Result<()> {
    for &kernel in kernels {
        let transfers = kernel.instructions().into_iter().filter(|&call| transfer::is_one(call));
        transfers.for_each(|call| transfer::expand(module, call));
        kernel.instructions().into_iter().for_each(|part| separate_from_overflow(module, part));
        module.run_on(kernel, "sroa,early-cse,instcombine<no-verify-fixpoint>")?;
        kernel
            .instructions()
            .into_iter()
            .for_each(|cast| portable::expand_vector_cast(module, cast));
        module.run_on(kernel, "scalarizer<load-store>,instsimplify")?;
        kernel.instructions().into_iter().for_each(|flip| flip_before_scaling(module, flip));
        forget_promises(kernel);
        for instruction in kernel.instructions() {
            let expected = odds::expected(instruction);
            instruction.clear_metadata();
            expected.inspect(|&taken| edit::expect(instruction, taken));
        }
        module.run_on(kernel, "adce")?;
    }
    // LLVM would convert each lane by itself.
    portable::expand_saturating_casts(module, |_| true);
    Ok(())
}

/// What is promised about one thread need not hold for idle lanes, or between threads. LLVM's passes add promises too.
pub(super) fn forget_promises(kernel: Function) {
    let markers = ["assume", "lifetime.start", "lifetime.end", "experimental.noalias.scope.decl"];
    let is_marker = |call: &Value| call.intrinsic().is_some_and(|it| markers.contains(&&*it));
    kernel.instructions().into_iter().filter(is_marker).for_each(Value::erase);
}

/// Computes the result of checked arithmetic apart from its check, so that it keeps its stride.
fn separate_from_overflow(module: &Module, part: Value) {
    if part.op() != Op::ExtractValue || part.indices() != [0] {
        return;
    }
    let call = part.operand(0);
    let op = match call.intrinsic().as_deref() {
        Some("sadd.with.overflow" | "uadd.with.overflow") => Op::Add,
        Some("ssub.with.overflow" | "usub.with.overflow") => Op::Sub,
        Some("smul.with.overflow" | "umul.with.overflow") => Op::Mul,
        _ => return,
    };
    part.replace_with(Builder::before(module, part).binary(op, call.operand(0), call.operand(1)));
}

/// LLVM writes `tile[63 - t]` and `tile[t ^ 16]` as flips of the offset in bytes. As flips of the
/// index, they are seen to permute a row.
fn flip_before_scaling(module: &Module, flip: Value) {
    if flip.op() != Op::Xor || flip.operand(0).op() != Op::Shl {
        return;
    }
    let (index, shift) = (flip.operand(0).operand(0), flip.operand(0).operand(1));
    if let (Some(bits), Some(by @ 1..64)) = (flip.operand(1).as_unsigned(), shift.as_unsigned())
        && u64::from(bits.trailing_zeros()) >= by
    {
        let b = Builder::before(module, flip);
        let flipped = b.binary(Op::Xor, index, index.ty().constant((bits >> by) as i64));
        flip.replace_with(b.binary(Op::Shl, flipped, shift));
    }
}
