//! What C's `__bf16` needs where there are no instructions for it.

use crate::error::Result;
use crate::llvm::{Function, Kind, Module, Type};

pub(crate) fn is_one(module: &Module, ty: Type) -> bool {
    ty.kind() == Kind::Float && module.bits_of(ty) == 16 && ty.to_string() == "bfloat"
}

/// Links the conversions if the module can need them. A pass may drop them until they have calls, which on the host
/// only code generation makes.
pub(crate) fn supply_conversions(module: &Module) -> Result<()> {
    let has_one =
        |ty: Type| is_one(module, if ty.kind() == Kind::Vector { ty.element() } else { ty });
    let mut instructions = module.definitions().into_iter().flat_map(Function::instructions);
    if instructions.any(|instruction| has_one(instruction.ty())) {
        module.link_text(include_str!("bfloat.ll"))?;
    }
    Ok(())
}

/// The conversion that has been supplied for `float` or `double`.
pub(crate) fn rounding_of(module: &Module, from: Type) -> Function {
    let name = if from == module.cx.float() { "__truncsfbf2" } else { "__truncdfbf2" };
    module.function(name).expect("the module has a `bfloat`")
}
