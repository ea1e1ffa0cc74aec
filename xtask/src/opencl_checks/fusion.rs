//! Finding fused multiply-adds that the source did not ask for.
//!
//! The compiler makes its own for a division, a root and some conversions. So those, and the ones that were asked for, are
//! first replaced by operations that need none. Any that is left in the machine code has fused a product with a sum.

use anyhow::{Result, anyhow};
use rspirv::binary::Assemble;
use rspirv::dr::{Module, Operand};
use rspirv::grammar::INSTRUCTION_TABLE;
use rspirv::spirv::{ExecutionMode, Op, OpenclStd100Op as Library};

/// A module in which no operation takes a fused multiply-add, if it has a product and a sum of floats.
pub(super) fn without_reasons(code: &[u8]) -> Result<Option<Vec<u8>>> {
    let mut module = read(code)?;
    let has = |ops: &[Op]| module.all_inst_iter().any(|it| ops.contains(&it.class.opcode));
    if !has(&[Op::FMul]) || !has(&[Op::FAdd, Op::FSub]) {
        return Ok(None);
    }
    for instruction in module.all_inst_iter_mut() {
        let plain = match instruction.class.opcode {
            Op::FDiv => Op::FSub,
            Op::UDiv | Op::SDiv | Op::UMod | Op::SRem => Op::BitwiseXor,
            op => op,
        };
        instruction.class = INSTRUCTION_TABLE.get(plain);
        if let [_, Operand::LiteralExtInstInteger(function), ..] = &mut instruction.operands[..] {
            *function = match Library::from_u32(*function) {
                Some(Library::fma) => Library::fclamp as u32,
                Some(Library::sqrt | Library::round) => Library::fabs as u32,
                Some(Library::fmod) => Library::fmin as u32,
                _ => *function,
            };
        }
    }
    Ok(Some(write(&module)))
}

/// A module that lets the compiler fuse what it likes.
pub(super) fn with_leave(code: &[u8]) -> Result<Vec<u8>> {
    let mut module = read(code)?;
    module
        .execution_modes
        .retain(|mode| !mode.operands.contains(&ExecutionMode::ContractionOff.into()));
    Ok(write(&module))
}

/// The first instruction that fuses floats, such as `mad (16|M0) r4.0<1>:f ...`.
pub(super) fn first_in(assembly: &str) -> Option<&str> {
    assembly.lines().find(|line| {
        let mut rest =
            line.split_whitespace().skip_while(|word| !["mad", "mac", "madm"].contains(word));
        rest.find(|word| word.contains(':'))
            .is_some_and(|result| result.ends_with(":f") || result.ends_with(":df"))
    })
}

fn read(code: &[u8]) -> Result<Module> {
    rspirv::dr::load_bytes(code).map_err(|why| anyhow!("{why}"))
}

fn write(module: &Module) -> Vec<u8> {
    module.assemble().into_iter().flat_map(u32::to_le_bytes).collect()
}
