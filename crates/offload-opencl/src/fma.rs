//! Giving Intel's CPU runtime LLVM's own fused multiply-add in place of OpenCL's.
//!
//! Under a branch, that runtime blends each operand of OpenCL's with a mask, which doubles the time of a polynomial. Its
//! reader of SPIR-V takes an imported function with the name of one of LLVM's for that one. Other functions stay as they
//! are: with LLVM's for them too, its vectoriser crashes on a softmax.

use std::collections::HashMap;
use std::mem;

use rspirv::binary::Assemble;
use rspirv::dr::{self, Builder, Instruction, Operand};
use rspirv::spirv::{
    Capability, Decoration, FunctionControl, LinkageType, Op, OpenclStd100Op as Library, Word,
};

/// Rewrites one of our own modules, if it has any.
pub(crate) fn as_llvm_intrinsic(code: &[u8]) -> Option<Vec<u8>> {
    let mut module = dr::load_bytes(code).ok()?;
    // Declarations must come before these.
    let mut definitions = mem::take(&mut module.functions);
    let floats = module.types_global_values.iter().filter(|it| it.class.opcode == Op::TypeFloat);
    let widths =
        HashMap::<_, _>::from_iter(floats.map(|it| (it.result_id, it.operands[0].clone())));
    let (mut builder, mut imported) = (Builder::new_from_module(module), HashMap::new());

    let blocks = definitions.iter_mut().flat_map(|function| &mut function.blocks);
    for call in blocks.flat_map(|block| &mut block.instructions) {
        if let [_, Operand::LiteralExtInstInteger(number), arguments @ ..] = &call.operands[..]
            && *number == Library::fma as u32
        {
            let name = format!("llvm.fma.f{}", widths.get(&call.result_type)?);
            if !imported.contains_key(&name) {
                imported.insert(name.clone(), import(&mut builder, &name, call.result_type?)?);
            }
            let operands = [&[Operand::IdRef(imported[&name])], arguments].concat();
            *call = Instruction::new(Op::FunctionCall, call.result_type, call.result_id, operands);
        }
    }
    if imported.is_empty() {
        return None;
    }
    builder.capability(Capability::Linkage);
    let mut module = builder.module();
    module.functions.extend(definitions);
    Some(module.assemble().into_iter().flat_map(u32::to_le_bytes).collect())
}

/// Declares a function of three floats.
fn import(builder: &mut Builder, name: &str, ty: Word) -> Option<Word> {
    let signature = builder.type_function(ty, [ty; 3]);
    let function = builder.begin_function(ty, None, FunctionControl::NONE, signature).ok()?;
    (0..3).try_for_each(|_| builder.function_parameter(ty).map(drop)).ok()?;
    builder.end_function().ok()?;
    builder.decorate(
        function,
        Decoration::LinkageAttributes,
        [name.into(), LinkageType::Import.into()],
    );
    Some(function)
}
