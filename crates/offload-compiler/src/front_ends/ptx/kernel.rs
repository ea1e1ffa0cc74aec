//! What the table says about a kernel.

use std::collections::{HashMap, HashSet};

use offload_core::abi::MAX_BLOCK_THREADS;
use offload_core::image::{KernelInfo, Param, ParamKind, TypeInfo};

use super::program::{Program, check_alignment};
use super::syntax::{self, Class, Fault, Operand, Space, Statement, Variable};
use crate::llvm::Function;
use crate::portable;

/// What every NVIDIA driver takes.
const MAX_ARGUMENT_BYTES: usize = 4096;

/// Gives a kernel's description, its function with no body yet, and its statements.
pub(super) fn declare<'s>(
    program: &Program<'_>,
    kernel: &syntax::Function<'s>,
    name: &str,
    symbol: &str,
) -> Result<(KernelInfo, Function, Vec<Statement<'s>>), Fault> {
    let (code, fault) = (syntax::statements(kernel)?, |reason| Fault { line: kernel.line, reason });
    let (mut info, pointers) = (KernelInfo::new(name, symbol), pointer_params(kernel, &code));
    let mut end = 0usize;
    for param in &kernel.signature.params {
        check_alignment(param).map_err(fault)?;
        if param.ty.is_none() {
            return Err(fault("textures and surfaces are left out".into()));
        }
        let (size, align) = (param.bytes as usize, param.align as usize);
        let name = if pointers.contains(param.name) {
            portable::C_POINTER.into()
        } else {
            type_name(param)
        };
        let offset = end.next_multiple_of(align);
        info.params.push(Param::new(
            param.name,
            ParamKind::Value,
            offset,
            TypeInfo::new(name, size, align, 0),
        ));
        end = offset + size;
    }
    let threads = kernel.block.iter().flatten().fold(1u32, |all, &size| all.saturating_mul(size));
    let is_in_register = |param: &Variable<'_>| param.space == Space::Register;
    let reason = if end > MAX_ARGUMENT_BYTES {
        format!("it takes {end} bytes of arguments, and the limit is {MAX_ARGUMENT_BYTES}")
    } else if !(1..=MAX_BLOCK_THREADS).contains(&threads) {
        format!("its block must have 1 to {MAX_BLOCK_THREADS} threads")
    } else if !kernel.signature.results.is_empty()
        || kernel.signature.params.iter().any(is_in_register)
    {
        "a kernel has no results, and its parameters are in `.param`".into()
    } else {
        (info.block, info.max_block_threads) =
            (kernel.block, kernel.max_threads.filter(|&it| it > 0));
        let function = portable::declare_kernel(program.module, &info);
        return Ok((info, function, code));
    };
    Err(fault(reason))
}

fn type_name(param: &Variable<'_>) -> String {
    match param.scalar() {
        Some(ty) if ty.class == Class::Float && ty.parts == 1 => format!("f{}", ty.bits),
        // Compilers do not say whether an integer has a sign.
        Some(ty) => format!("i{}", ty.width()),
        None => format!("[u8; {}]", param.bytes),
    }
}

/// The parameters that say they are pointers, or that go straight to a `cvta.to.global`. To miss one
/// costs only speed.
pub(super) fn pointer_params<'s>(
    kernel: &syntax::Function<'s>,
    code: &[Statement<'s>],
) -> HashSet<&'s str> {
    let (mut holders, mut converted) = (HashMap::new(), HashSet::new());
    for statement in code {
        let Statement::Instruction(instruction) = statement else { continue };
        match (instruction.opcode, &instruction.modifiers[..], instruction.operands.as_deref()) {
            ("ld", ["param", _], Ok([Operand::Name(to, _), Operand::Address(Some(param), 0)])) => {
                holders.insert(*to, *param);
            }
            ("cvta", ["to", "global", _], Ok([_, Operand::Name(from, _)])) => {
                converted.extend(holders.get(from).copied());
            }
            (_, _, Ok([Operand::Name(to, _), ..])) => _ = holders.remove(to),
            _ => {}
        }
    }
    let is_word =
        |param: &&Variable<'_>| param.scalar().is_some() && [param.bytes, param.align] == [8; 2];
    let words = kernel.signature.params.iter().filter(is_word);
    words.filter(|it| it.is_pointer || converted.contains(it.name)).map(|it| it.name).collect()
}
