//! What `#[kernel(math = ...)]` does to float arithmetic.
//!
//! It is done before any target is known, so that all fuse the same operations. The maths library
//! rests on each rounding that it writes, and is left alone.

use std::collections::BTreeMap;

use crate::error::Result;
use crate::front_ends::common::MATH;
use crate::llvm::{Builder, Function, Module, Op, Place, Value};

/// The kernels that have asked for something. Functions go by their symbols.
#[derive(Default)]
pub(super) struct Wishes {
    pub(super) fused: Vec<String>,
    pub(super) fast: Vec<String>,
    /// What stands for each exact function in a fast kernel, by its C name.
    pub(super) approximations: BTreeMap<String, String>,
}

fn among<'a>(module: &Module, symbols: impl IntoIterator<Item = &'a String>) -> Vec<Function> {
    symbols.into_iter().filter_map(|symbol| module.function(symbol)).collect()
}

impl Wishes {
    /// Exports the function, so that it outlives its description.
    pub(super) fn add_approximation(&mut self, c_name: String, function: Function) {
        function.global().export();
        self.approximations.insert(c_name, function.name());
    }

    /// Replaces the exact operations of fast kernels. Helpers are shared with other kernels, so it
    /// first has `inline` bring in all but those operations.
    pub(super) fn approximate(
        &self,
        module: &Module,
        inline: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let fast = among(module, &self.fast);
        if fast.is_empty() {
            return Ok(());
        }
        let exact = || {
            self.approximations.keys().filter_map(|name| module.function(&format!("{MATH}{name}")))
        };
        exact().for_each(|function| _ = function.add_attributes(Place::Function, &["noinline"]));
        inline()?;
        exact().for_each(|function| function.remove_attributes(&["noinline"]));
        // Backwards, so that a division is seen before its square root.
        for operation in fast.iter().flat_map(|kernel| kernel.instructions()).rev() {
            if let Some((name, arguments)) = as_c_function(operation)
                && let Some(function) =
                    self.approximations.get(&name).and_then(|it| module.function(it))
                && is_users(operation)
            {
                operation
                    .replace_with(Builder::before(module, operation).call(function, &arguments));
            }
        }
        among(module, self.approximations.values())
            .iter()
            .for_each(|function| function.global().internalise());
        Ok(())
    }

    /// Fuses products with their sums, in kernels that are inlined.
    pub(super) fn fuse(&self, module: &Module) {
        let is_product = |value: Value| value.op() == Op::FMul && is_users(value);
        for sum in among(module, &self.fused).iter().flat_map(|kernel| kernel.instructions()) {
            if !matches!(sum.op(), Op::FAdd | Op::FSub) || !is_users(sum) {
                continue;
            }
            let products = (0..2).filter(|&side| is_product(sum.operand(side)));
            let Some(side) = products.min_by_key(|&side| sum.operand(side).users().len()) else {
                continue;
            };
            let (b, product) = (Builder::before(module, sum), sum.operand(side));
            let mut operands = [product.operand(0), product.operand(1), sum.operand(1 - side)];
            if sum.op() == Op::FSub {
                let subtracted = if side == 0 { 2 } else { 0 };
                operands[subtracted] = b.fneg(operands[subtracted]);
            }
            sum.replace_with(b.intrinsic("fma", &[sum.ty()], &operands));
        }
    }
}

/// The C name and the arguments of an operation on `f32`.
fn as_c_function(operation: Value) -> Option<(String, Vec<Value>)> {
    let is_root = |value: Value| value.intrinsic().as_deref() == Some("sqrt");
    let float = operation.ty().context().float();
    Some(match operation.op() {
        _ if operation.ty() != float => return None,
        Op::FDiv if operation.operand(0) == float.float(1.0) && is_root(operation.operand(1)) => {
            ("rsqrtf".into(), operation.operand(1).arguments())
        }
        Op::FDiv => ("divf".into(), operation.operands()),
        _ if is_root(operation) => ("sqrtf".into(), operation.arguments()),
        _ => (operation.callee()?.name().strip_prefix(MATH)?.into(), operation.arguments()),
    })
}

/// Whether an instruction is known not to be the maths library's.
fn is_users(instruction: Value) -> bool {
    let is_maths = |path: &str| ["offload_math::", "libm::"].iter().any(|it| path.starts_with(it));
    let frames = instruction.frames();
    frames.first().is_some_and(|own| own.line != 0)
        && !frames.iter().any(|frame| is_maths(&frame.function))
}
