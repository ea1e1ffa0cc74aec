//! Code objects for AMD GPUs.

mod assembly;
mod atomics;
mod metadata;
mod returns;

use offload_core::abi::MAX_BLOCK_THREADS;
use offload_core::image::{self, AMDGPU_TRIPLE, Entry, KernelTable};

use super::common::gpu::{self, GLOBAL, Vendor};
use super::common::workarounds;
use super::{Code, MachineCode, Target, Wish};
use crate::error::Result;
use crate::llvm::{Builder, FileKind, Function, Machine, Module, Op};
use crate::portable;
use crate::portable::assembly::Use;
use crate::portable::questions::{DeviceKind, Identity};
use crate::settings::Settings;
use crate::toolchain::Toolchain;

/// CDNA 2 to 4 and RDNA 2 to 4. `gfx1100` is named too, for drivers that load no generic code.
const DEFAULT_CHIPS: [&str; 7] =
    ["gfx90a", "gfx942", "gfx950", "gfx1100", "gfx10-3-generic", "gfx11-generic", "gfx12-generic"];

#[rustfmt::skip]
const CHIPS: &[&str] = &[
    "gfx900", "gfx906", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1010", "gfx1030", "gfx1031",
    "gfx1032", "gfx1035", "gfx1036", "gfx1100", "gfx1101", "gfx1102", "gfx1103", "gfx1150",
    "gfx1151", "gfx1152", "gfx1153", "gfx1200", "gfx1201", "gfx9-generic", "gfx9-4-generic",
    "gfx10-1-generic", "gfx10-3-generic", "gfx11-generic", "gfx12-generic",
];

const CONSTANT: u32 = 4;

const AMD: Vendor = Vendor {
    name: "AMD",
    convention: llvm_sys::LLVMCallConv::LLVMAMDGPUKERNELCallConv as u32,
    aggregate_attribute: "byref",
    aggregate_space: CONSTANT,
    checks_addresses: false,
    shared_bytes: 64 << 10,
    block_scope: "workgroup",
    device_scope: "agent",
    intrinsics: include_str!("intrinsics.ll"),
    report: gpu::REPORT,
    own_intrinsics: &[returns::HIDE],
    approximations: include_str!("approximations.ll"),
    clobbers: assembly::CLOBBERS,
    claims_at_each_panic: false,
    describe_block,
    finish,
};

/// AMD's GPUs.
pub(super) struct Amdgpu;

impl Target for Amdgpu {
    fn name(&self) -> &'static str {
        "amdgpu"
    }

    fn archs(&self) -> Vec<&'static str> {
        CHIPS.into()
    }

    fn choose(&self, wish: Wish, _: &str) -> Result<Vec<&'static str>> {
        Ok(wish.archs_given_usual(&DEFAULT_CHIPS))
    }

    fn triple<'a>(&self, _: &'a str) -> &'a str {
        AMDGPU_TRIPLE
    }

    fn identity(&self, arch: &str) -> Identity {
        Identity {
            kind: DeviceKind::Amd,
            chip: number_of(arch),
            vector_bytes: 0,
            lanes: Some(lanes_of(arch)),
            matrices: matrices_of(number_of(arch)),
        }
    }

    fn compile(
        &self,
        settings: &Settings,
        module: &Module,
        table: &mut KernelTable,
        chip: &str,
    ) -> Result<Code> {
        let machine = Machine::new(AMDGPU_TRIPLE, chip, "")?;
        machine.adopt(module);
        // Version 5 loads on more drivers, but only 6 has generic chips.
        module.add_flag(
            "amdhsa_code_object_version",
            if chip.ends_with("generic") { 600 } else { 500 },
        );
        let statements = Use::all_in(module, table);
        portable::loops::choose_by_thread(module);
        for kernel in &table.kernels {
            returns::finish_early(module, portable::function_of(module, kernel))?;
        }
        place_variables(module);
        // From gfx942 on, LLVM divides the stack pointer by the wave's size though it counts one lane's bytes.
        portable::stack::measure_by_variables(module);
        gpu::lower(module, table, &AMD, lanes_of(chip), settings.has_lines)?;
        for kernel in table.kernels.iter().filter(|kernel| !kernel.updated_buffers.is_empty()) {
            atomics::add_native_forms(module, portable::function_of(module, kernel), chip);
        }
        let object = gpu::generate(settings, module, &AMD, &machine, chip, FileKind::Object);
        object.map(Code::new).map_err(|error| assembly::blame(&statements, &machine, chip, error))
    }

    fn link(&self, settings: &Settings, parts: &[&Code]) -> Result<Vec<u8>> {
        let mut bytes =
            settings.toolchain.link_for_amdgpu(&super::objects(parts), &settings.work_dir)?;
        if parts.len() > 1 {
            metadata::merge(&mut bytes)?;
        }
        image::omit_dynamic_lds_size(&mut bytes);
        Ok(bytes)
    }

    fn check(&self, _: &Toolchain) -> Result<()> {
        Machine::new(AMDGPU_TRIPLE, DEFAULT_CHIPS[0], "").map(drop)
    }

    fn machine_code<'a>(&self, entry: &Entry<'a>) -> Option<MachineCode<'a>> {
        CHIPS.contains(&entry.arch).then_some(MachineCode { processor: entry.arch, unit_bytes: 4 })
    }
}

fn lanes_of(chip: &str) -> u32 {
    if chip.starts_with("gfx9") { 64 } else { 32 }
}

/// The digits of a chip's name, or those of a family's first chip.
fn number_of(chip: &str) -> u32 {
    let digits = match chip.trim_start_matches("gfx") {
        "9-generic" => "900",
        "9-4-generic" => "942",
        "10-1-generic" => "1010",
        "10-3-generic" => "1030",
        "11-generic" => "1100",
        "12-generic" => "1200",
        digits => digits,
    };
    u32::from_str_radix(digits, 16).expect("targets are checked")
}

fn matrices_of(chip: u32) -> &'static [&'static str] {
    const CDNA: &str = include_str!("matrices/cdna.ll");
    match chip {
        0x90a => &[CDNA, include_str!("matrices/cdna2_bytes.ll")],
        0x942 | 0x950 => &[CDNA, include_str!("matrices/cdna3_bytes.ll")],
        0x1100..0x1200 => &[include_str!("matrices/rdna3.ll")],
        0x1200..0x1250 => &[include_str!("matrices/rdna4.ll")],
        _ => &[],
    }
}

fn finish(module: &Module) -> Result<()> {
    // The code generator would do this by itself, and wrongly.
    module
        .definitions()
        .into_iter()
        .try_for_each(|function| crate::ir::reducible::make(module, function))?;
    workarounds::hide_small_dividends(module)?;
    portable::parts::allow_namesakes(module, module.variables());
    Ok(())
}

/// Moves statics and local variables to their address spaces.
fn place_variables(module: &Module) {
    for variable in module.variables() {
        if let Some(contents) = variable.initialiser() {
            let placed = module.add_variable("", contents, GLOBAL);
            placed.set_read_only(variable.is_read_only());
            if variable.is_externally_initialised() {
                placed.set_externally_initialised();
            }
            if variable.is_exported() {
                placed.protect()
            } else {
                placed.internalise()
            }
            gpu::move_variable(module, variable, placed);
        }
    }
    let mut variables: Vec<_> =
        module.definitions().into_iter().flat_map(Function::instructions).collect();
    variables.retain(|instruction| instruction.op() == Op::Alloca);
    for old in variables {
        let b = Builder::before(module, old);
        let new = b.alloca(old.allocated_type()).aligned(old.align());
        for user in old.users() {
            if let Some(marker) = user.intrinsic().filter(|name| name.starts_with("lifetime.")) {
                Builder::before(module, user).intrinsic(&marker, &[new.ty()], &[new]);
                user.erase();
            }
        }
        old.replace_with(b.to_generic(new));
    }
}

fn describe_block(entry: Function, block: Option<[u32; 3]>) {
    let threads = block.map(|[x, y, z]| x * y * z);
    let (least, most) = (threads.unwrap_or(1), threads.unwrap_or(MAX_BLOCK_THREADS));
    entry.add_text_attribute("amdgpu-flat-work-group-size", &format!("{least},{most}"));
    entry.add_text_attribute("uniform-work-group-size", "true");
}
