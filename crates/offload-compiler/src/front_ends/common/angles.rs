//! Reducing an angle once for its sine and its cosine.
//!
//! The reduction has a branch, so LLVM merges two only while they are calls that touch no memory.

use crate::error::Result;
use crate::llvm::{Builder, Function, Module, Place};
use crate::symbols::path_of;

const PURE: &str = "__offload_reduced_angle";

/// Runs `inline` with the reductions held back, and then for them.
pub(super) fn share_reductions(module: &Module, inline: impl Fn() -> Result<()>) -> Result<()> {
    let is_reduction = |function: &Function| {
        let path = Some(*function).filter(|it| it.name().contains("quadrant")).map(path_of);
        path.is_some_and(|path| {
            path.starts_with("offload_math::") && path.ends_with("::quadrant::reduce")
        })
    };
    module.definitions().into_iter().filter(is_reduction).for_each(|it| make_pure(module, it));
    inline()?;
    let held =
        Vec::from_iter(module.definitions().into_iter().filter(|it| it.name().starts_with(PURE)));
    held.iter().for_each(|function| function.remove_attributes(&["noinline"]));
    if held.is_empty() { Ok(()) } else { inline() }
}

/// rustc has it write its result, which is three words, through a pointer.
fn make_pure(module: &Module, reduction: Function) {
    let (&[_, angle], calls) = (&reduction.params()[..], reduction.calls()) else { return };
    let words = module.cx.int(module.bits_of(angle.ty()) as u32).array(3);
    let pure = module.add_function(PURE, words.function(&[angle.ty()]));
    pure.set_pure().add_attributes(Place::Function, &["noinline"]).global().internalise();
    let b = Builder::at_end(module, pure.add_block("entry"));
    let result = b.alloca(words);
    b.call(reduction, &[result, pure.params()[0]]);
    b.ret(b.load(words, result));
    for call in calls {
        let b = Builder::before(module, call);
        b.store(b.call(pure, &[call.operand(1)]), call.operand(0));
        call.erase();
    }
}
