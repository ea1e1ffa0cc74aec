//! PTX for NVIDIA GPUs.

use offload_core::image::{KernelTable, NVPTX_TRIPLE};

use super::{Vendor, atomics, cycles};
use crate::llvm::{FileKind, Function, Machine, Module};
use crate::{Code, Compiler, Result, workarounds};

/// The first chip whose threads wait at barriers independently. The driver compiles its PTX for
/// every later one.
pub(crate) const DEFAULT_CHIP: &str = "sm_70";

/// Each chip with the oldest PTX version that has it, so that old drivers load the code.
const CHIPS: [(&str, u32); 13] = [
    ("sm_70", 63),
    ("sm_72", 63),
    ("sm_75", 63),
    ("sm_80", 70),
    ("sm_86", 71),
    ("sm_87", 74),
    ("sm_89", 78),
    ("sm_90", 78),
    ("sm_100", 86),
    ("sm_103", 88),
    ("sm_110", 90),
    ("sm_120", 87),
    ("sm_121", 88),
];

/// The first PTX version in which a thread can read its stack pointer.
const STACK_POINTER_SINCE: u32 = 73;

const NVIDIA: Vendor = Vendor {
    name: "NVIDIA",
    convention: llvm_sys::LLVMCallConv::LLVMPTXKernelCallConv as u32,
    aggregate: ("byval", 0),
    shared_bytes: 48 << 10,
    scopes: ("block", "device"),
    intrinsics: include_str!("nvptx.ll"),
    approximations: include_str!("nvptx_fast.ll"),
    describe_block,
    finish,
};

pub(crate) fn chips() -> impl Iterator<Item = &'static str> {
    CHIPS.into_iter().map(|(chip, _)| chip)
}

pub(crate) fn compile(
    compiler: &Compiler,
    module: &Module,
    table: &KernelTable,
    chip: &str,
) -> Result<Code> {
    let &(_, mut version) =
        CHIPS.iter().find(|(name, _)| *name == chip).expect("targets are checked");
    if table.stack_before_recursion.is_some() {
        version = version.max(STACK_POINTER_SINCE);
    }
    let machine = Machine::new(NVPTX_TRIPLE, chip, &format!("+ptx{version}"))?;
    machine.adopt(module);
    atomics::avoid_local_memory(module, table);
    super::lower(module, table, &NVIDIA, 32)?;
    let ptx = super::generate(compiler, module, &NVIDIA, &machine, chip, FileKind::Assembly)?;
    Ok(Code { bytes: cycles::join(ptx), warnings: Vec::new() })
}

fn finish(module: &Module) -> Result<()> {
    atomics::read_once(module, &NVIDIA);
    workarounds::drop_promises_of_top_shifts(module);
    cycles::cut(module);
    Ok(())
}

fn describe_block(entry: Function, block: Option<[u32; 3]>) {
    if let Some([x, y, z]) = block {
        entry.add_text_attribute("nvvm.maxntid", &format!("{x},{y},{z}"));
    }
}
