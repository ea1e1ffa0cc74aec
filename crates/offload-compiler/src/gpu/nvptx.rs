//! PTX for NVIDIA GPUs.

use std::collections::HashSet;

use offload_core::image::{KernelTable, NVPTX_TRIPLE};

use super::{Vendor, atomics};
use crate::llvm::{FileKind, Function, Global, Machine, Module};
use crate::{Code, Compiler, Error, Result, ir, symbols};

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

const NVIDIA: Vendor = Vendor {
    name: "NVIDIA",
    convention: llvm_sys::LLVMCallConv::LLVMPTXKernelCallConv as u32,
    aggregate: ("byval", 0),
    shared_bytes: 48 << 10,
    scopes: ("block", "device"),
    intrinsics: include_str!("nvptx.ll"),
    approximations: include_str!("nvptx_fast.ll"),
    describe_block,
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
    let (_, version) = CHIPS.iter().find(|(name, _)| *name == chip).expect("targets are checked");
    let machine = Machine::new(NVPTX_TRIPLE, chip, &format!("+ptx{version}"))?;
    machine.adopt(module);
    refuse_cycles(module, table)?;
    atomics::avoid_local_memory(module, table);
    super::lower(module, table, &NVIDIA, 32)?;
    let bytes = super::generate(compiler, module, &machine, chip, FileKind::Assembly)?;
    Ok(Code { bytes, warnings: Vec::new() })
}

/// In PTX an initialiser can name only earlier variables, and LLVM ends the process on a cycle.
fn refuse_cycles(module: &Module, table: &KernelTable) -> Result<()> {
    let named = |variable: Global| {
        let all = variable.initialiser().map(ir::globals_in).unwrap_or_default();
        all.into_iter().filter_map(|global| global.0.as_variable())
    };
    for variable in module.variables() {
        let (mut seen, mut waiting) = (HashSet::new(), Vec::from_iter(named(variable)));
        while let Some(next) = waiting.pop() {
            if seen.insert(next) {
                waiting.extend(named(next));
            }
        }
        if seen.contains(&variable) {
            let symbol = variable.0.name();
            let name = symbols::variable_name(table, &symbol).unwrap_or(symbol);
            return Err(Error::Target(format!(
                "the initialiser of `{name}` leads back to its own address, which PTX cannot say; use \
                 an index, or set the pointer when the program runs"
            )));
        }
    }
    Ok(())
}

fn describe_block(entry: Function, block: Option<[u32; 3]>) {
    if let Some([x, y, z]) = block {
        entry.add_text_attribute("nvvm.maxntid", &format!("{x},{y},{z}"));
    }
}
