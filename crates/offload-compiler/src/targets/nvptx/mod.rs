//! PTX for NVIDIA GPUs.

mod accesses;
mod alignment;
mod cycles;
mod indices;
mod lines;
mod linking;
mod narrow_stores;
mod strides;

use offload_core::image::{KernelTable, NVPTX_TRIPLE};

use super::common::gpu::{self, Vendor};
use super::common::workarounds;
use super::{Code, Target, Wish};
use crate::error::Result;
use crate::ir;
use crate::llvm::{FileKind, Function, Global, Kind, Machine, Module, Type, Value};
use crate::portable::assembly::Use;
use crate::portable::loops;
use crate::portable::questions::{DeviceKind, Identity};
use crate::settings::Settings;
use crate::toolchain::Toolchain;

/// The first chip whose threads wait at barriers independently. The driver compiles its PTX for
/// every later one.
const DEFAULT_CHIP: &str = "sm_70";

/// The first whose tensor cores take every type of a tile.
const LATER_CHIP: &str = "sm_80";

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

/// The first in which an initialiser can give an address byte by byte. Before it, LLVM aborts.
const BYTES_OF_ADDRESSES_SINCE: u32 = 71;

const NVIDIA: Vendor = Vendor {
    name: "NVIDIA",
    convention: llvm_sys::LLVMCallConv::LLVMPTXKernelCallConv as u32,
    aggregate_attribute: "byval",
    aggregate_space: 0,
    checks_addresses: false,
    shared_bytes: 48 << 10,
    block_scope: "block",
    device_scope: "device",
    intrinsics: include_str!("intrinsics.ll"),
    // The record is in the host's memory, where a card behind PCIe has no atomics at the system's scope.
    report: gpu::Report { claim_scope: Some("device"), ..gpu::REPORT },
    own_intrinsics: &[],
    approximations: include_str!("approximations.ll"),
    clobbers: "",
    claims_at_each_panic: true,
    describe_block,
    finish,
};

/// NVIDIA's GPUs.
pub(super) struct Nvptx;

impl Target for Nvptx {
    fn name(&self) -> &'static str {
        "cuda"
    }

    fn archs(&self) -> Vec<&'static str> {
        CHIPS.map(|(chip, _)| chip).into()
    }

    fn choose(&self, wish: Wish, _: &str) -> Result<Vec<&'static str>> {
        Ok(wish.archs_given_usual(&[DEFAULT_CHIP]))
    }

    fn later_arch(&self) -> Option<&'static str> {
        Some(LATER_CHIP)
    }

    fn triple<'a>(&self, _: &'a str) -> &'a str {
        NVPTX_TRIPLE
    }

    fn identity(&self, arch: &str) -> Identity {
        let chip = arch.trim_start_matches("sm_").parse().expect("targets are checked");
        let matrices: &[_] = if chip >= 80 { &[include_str!("matrices.ll")] } else { &[] };
        Identity { kind: DeviceKind::Nvidia, chip, vector_bytes: 0, lanes: Some(32), matrices }
    }

    fn compile(
        &self,
        settings: &Settings,
        module: &Module,
        table: &mut KernelTable,
        chip: &str,
    ) -> Result<Code> {
        let &(_, mut version) =
            CHIPS.iter().find(|(name, _)| *name == chip).expect("targets are checked");
        if table.stack_before_recursion.is_some() {
            version = version.max(STACK_POINTER_SINCE);
        }
        if module.variables().into_iter().any(|it| has_odd_address(module, it)) {
            version = version.max(BYTES_OF_ADDRESSES_SINCE);
        }
        version = Use::all_in(module, table)
            .iter()
            .fold(version, |most, it| most.max(it.assembly.version));
        let machine = Machine::new(NVPTX_TRIPLE, chip, &format!("+ptx{version}"))?;
        machine.adopt(module);
        table.kernels.iter().for_each(|kernel| alignment::assume_more(module, kernel));
        strides::unroll(module)?;
        loops::choose_by_thread(module);
        accesses::avoid_local_memory(module, table);
        gpu::lower(module, table, &NVIDIA, 32, settings.has_lines)?;
        accesses::widen_narrow_updates(module, &machine, &NVIDIA)?;
        let ptx = gpu::generate(settings, module, &NVIDIA, &machine, chip, FileKind::Assembly)?;
        let ptx = narrow_stores::copy_floats(&ptx);
        Ok(Code::new(cycles::join(if settings.has_lines {
            lines::without_sections(ptx)
        } else {
            ptx
        })))
    }

    fn link(&self, _: &Settings, parts: &[&Code]) -> Result<Vec<u8>> {
        linking::join(&super::objects(parts))
    }

    fn check(&self, _: &Toolchain) -> Result<()> {
        Machine::new(NVPTX_TRIPLE, DEFAULT_CHIP, "").map(drop)
    }
}

/// Whether a variable holds an address, and is not made of whole words.
fn has_odd_address(module: &Module, variable: Global) -> bool {
    let is_odd = |(index, member): (usize, Value), whole: Type| {
        !ir::globals_in(member).is_empty()
            && !(module.offset_of(whole, index) | module.size_of(whole)).is_multiple_of(8)
    };
    let contents = variable.initialiser().filter(|contents| contents.ty().kind() == Kind::Struct);
    contents
        .is_some_and(|all| all.operands().into_iter().enumerate().any(|it| is_odd(it, all.ty())))
}

fn finish(module: &Module) -> Result<()> {
    accesses::read_once(module, &NVIDIA);
    indices::read_again(module)?;
    strides::finish(module)?;
    workarounds::drop_promises_of_top_shifts(module);
    linking::name_apart(module);
    cycles::cut(module);
    Ok(())
}

fn describe_block(entry: Function, block: Option<[u32; 3]>) {
    if let Some([x, y, z]) = block {
        entry.add_text_attribute("nvvm.maxntid", &format!("{x},{y},{z}"));
    }
}
