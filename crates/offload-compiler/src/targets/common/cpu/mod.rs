//! What the targets that run on the host's processor share.

mod isa;
pub(crate) mod pauses;

use offload_core::image::Entry;

pub(crate) use isa::Isa;

use super::bfloat;
use crate::error::{Error, Result};
use crate::ir::edit;
use crate::llvm::{Builder, FileKind, Function, Machine, Module, Op};
use crate::portable;
use crate::targets::MachineCode;

/// Generates a module's code.
pub(crate) fn object(machine: &Machine, module: &Module) -> Result<Vec<u8>> {
    bfloat::supply_conversions(module)?;
    portable::data::make_fillable(module);
    module.definitions().into_iter().for_each(|function| split_long_blocks(module, function));
    portable::parts::share_constants(module);
    portable::parts::allow_namesakes(module, module.globals());
    machine.emit(module, FileKind::Object).map_err(Error::Internal)
}

/// LLVM's scheduler takes time that grows with the square of a block's length. Unsplit, one unrolled
/// matrix product of 7,000 instructions takes over four times as long to build.
fn split_long_blocks(module: &Module, function: Function) {
    const LONGEST: usize = 1500;
    const PIECE: usize = 200;
    for block in function.blocks() {
        let all = block.instructions();
        let fixed = all.iter().rposition(|it| matches!(it.op(), Op::Phi | Op::Alloca));
        let rest = &all[fixed.map_or(0, |last| last + 1)..];
        for piece in rest.chunks(PIECE).skip(1).rev().filter(|_| rest.len() > LONGEST) {
            let after = edit::split_before(module, piece[0]);
            Builder::at_end(module, block).jump(after);
            after.keep_apart();
        }
    }
}

pub(crate) fn machine_code(entry: &Entry<'_>) -> Option<MachineCode<'static>> {
    let best = *Isa::of(entry.triple).ok()?.first()?;
    let (processor, _) = best.processor();
    Some(MachineCode { processor, unit_bytes: if best == Isa::Neon { 4 } else { 1 } })
}
