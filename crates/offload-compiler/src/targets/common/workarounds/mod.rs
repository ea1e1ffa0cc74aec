//! Steering clear of what LLVM 22 compiles wrongly.
//!
//! Users bring their own rustc, so a fix in a later LLVM does not make one of these dead. A number
//! is from the tracker of llvm-project. All but the first run after the optimiser.

use crate::error::Result;
use crate::llvm::{Builder, Function, Kind, Module, Op, Value};

/// Gives the result of a masked load or gather, in a form that keeps the access where it is.
///
/// InstCombine rebuilds `select(mask, masked.load(mask), other)` as one load at the `select`, past
/// any store between them (215453).
pub(crate) fn keep_in_place(b: &Builder<'_>, masked_load: Value) -> Value {
    b.freeze(masked_load)
}

/// The code generator turns a choice of two loads into a load from a chosen address, which is wild
/// if the condition is poison (208611).
pub(crate) fn freeze_choices_of_loads(module: &Module) {
    fn is_loaded(value: Value) -> bool {
        value.op() == Op::Load
            || (value.op().is_cast() || value.op() == Op::Freeze) && is_loaded(value.operand(0))
    }
    for select in instructions(module).filter(|select| select.op() == Op::Select) {
        let [condition, yes, no] = [0, 1, 2].map(|index| select.operand(index));
        if condition.ty().is_scalar() && is_loaded(yes) && is_loaded(no) {
            select.set_operand(0, Builder::before(module, select).freeze(condition));
        }
    }
}

/// With AVX-512, a late pass replaces a move of sign bits to a mask register and on to an integer.
/// It loses a mask that is still needed (198197), and names the wrong one of the upper 16 vector
/// registers (191304). It leaves alone any mask register that a second block reads, so each function
/// that has vectors gets a block that reads them all, and never runs.
pub(crate) fn keep_mask_registers(module: &Module) -> Result<()> {
    let has_vectors = |function: &Function| {
        function.instructions().iter().any(|instruction| instruction.ty().kind() == Kind::Vector)
    };
    let read_masks = module.declare("__offload_read_masks", module.cx.void().function(&[]));
    for function in module.definitions().into_iter().filter(has_vectors) {
        Builder::before(module, function.entry().terminator()).call(read_masks, &[]);
    }
    module.link_text(include_str!("read_masks.ll"))?;
    module.run("always-inline", None)
}

/// With AVX-512, a masked access of 8 bytes becomes one of 16, and a `kmovb` clears the mask's upper
/// half. The register allocator takes that for a plain copy, and leaves it out if it spills the result.
/// No other access needs such a move, and the allocator cannot drop one in inline assembly.
pub(crate) fn widen_accesses_of_eight_bytes(module: &Module) -> Result<()> {
    for access in ["load", "store"] {
        if let Some(narrow) = module.function(&format!("llvm.masked.{access}.v8i8.p0")) {
            let wide = module.declare(&format!("__offload_masked_{access}"), narrow.signature());
            narrow.0.replace_uses_with(wide.0);
        }
    }
    module.link_text(include_str!("eight_bytes.ll"))?;
    module.run("always-inline", None)
}

/// For NVIDIA, `sext(shl nsw x, 31)` becomes a multiplication by 2^31 as a signed number, which has
/// the wrong sign (200924).
pub(crate) fn drop_promises_of_top_shifts(module: &Module) {
    for shift in instructions(module).filter(|shift| shift.op() == Op::Shl) {
        let (value, by) = (shift.operand(0), shift.operand(1));
        if shift.ty().int_bits().is_some_and(|bits| by.as_unsigned() == Some(u64::from(bits) - 1)) {
            shift.replace_with(Builder::before(module, shift).binary(Op::Shl, value, by));
        }
    }
}

/// For AMD, numbers that are known to fit 24 bits are divided as floats. That is off by one for some
/// of more than 22 bits (201186, 202753), and also takes unsigned numbers that only look small as
/// signed ones (194829). So nothing is left known about the low half of a dividend.
pub(crate) fn hide_small_dividends(module: &Module) -> Result<()> {
    const EXACT_BITS: u32 = 22;
    let zero = module.declare("__offload_hidden_zero", module.cx.int(32).function(&[]));
    for division in instructions(module).filter(|division| division.op().is_division()) {
        let (dividend, ty) = (division.operand(0), division.ty());
        if ty.int_bits() > Some(EXACT_BITS) && !division.operand(1).is_constant() {
            let b = Builder::before(module, division);
            let zero = b.resize(b.call(zero, &[]), ty, false);
            division.set_operand(0, b.binary(Op::Xor, dividend, zero));
        }
    }
    module.link_text(include_str!("hidden_zero.ll"))?;
    module.run("always-inline,globaldce", None)
}

fn instructions(module: &Module) -> impl Iterator<Item = Value> {
    module.definitions().into_iter().flat_map(Function::instructions)
}
