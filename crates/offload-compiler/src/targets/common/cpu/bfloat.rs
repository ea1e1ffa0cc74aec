//! What C's `__bf16` needs on the host's processor.

use crate::error::Result;
use crate::llvm::{Function, Kind, Module, Type};

/// Links the conversions if the module can need them. No pass may run after this, or it would drop
/// them: only code generation makes the calls.
pub(crate) fn supply_conversions(module: &Module) -> Result<()> {
    let is_bfloat = |ty: Type| {
        let ty = if ty.kind() == Kind::Vector { ty.element() } else { ty };
        ty.kind() == Kind::Float && module.bits_of(ty) == 16 && ty.to_string() == "bfloat"
    };
    let mut instructions = module.definitions().into_iter().flat_map(Function::instructions);
    if instructions.any(|instruction| is_bfloat(instruction.ty())) {
        module.link_text(include_str!("bfloat.ll"))?;
    }
    Ok(())
}
