//! Code objects for AMD GPUs.

use offload_core::abi::MAX_BLOCK_THREADS;
use offload_core::image::{self, AMDGPU_TRIPLE, KernelTable};

use super::{GLOBAL, Vendor, returns};
use crate::llvm::{Builder, FileKind, Function, Machine, Module, Op};
use crate::{Code, Compiler, Result, portable, workarounds};

/// CDNA 2 to 4 and RDNA 2 to 4. `gfx1100` is named too, for drivers that load no generic code.
pub(crate) const DEFAULT_CHIPS: [&str; 7] =
    ["gfx90a", "gfx942", "gfx950", "gfx1100", "gfx10-3-generic", "gfx11-generic", "gfx12-generic"];

#[rustfmt::skip]
pub(crate) const CHIPS: &[&str] = &[
    "gfx900", "gfx906", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1010", "gfx1030", "gfx1031",
    "gfx1032", "gfx1035", "gfx1036", "gfx1100", "gfx1101", "gfx1102", "gfx1103", "gfx1150",
    "gfx1151", "gfx1152", "gfx1153", "gfx1200", "gfx1201", "gfx9-generic", "gfx9-4-generic",
    "gfx10-1-generic", "gfx10-3-generic", "gfx11-generic", "gfx12-generic",
];

const CONSTANT: u32 = 4;

const AMD: Vendor = Vendor {
    name: "AMD",
    convention: llvm_sys::LLVMCallConv::LLVMAMDGPUKERNELCallConv as u32,
    aggregate: ("byref", CONSTANT),
    shared_bytes: 64 << 10,
    scopes: ("workgroup", "agent"),
    intrinsics: include_str!("amdgpu.ll"),
    approximations: include_str!("amdgpu_fast.ll"),
    describe_block,
    finish: workarounds::hide_small_dividends,
};

pub(crate) fn compile(
    compiler: &Compiler,
    module: &Module,
    table: &KernelTable,
    chip: &str,
) -> Result<Code> {
    let machine = Machine::new(AMDGPU_TRIPLE, chip, "")?;
    machine.adopt(module);
    // Version 5 loads on more drivers, but only 6 has generic chips.
    module
        .add_flag("amdhsa_code_object_version", if chip.ends_with("generic") { 600 } else { 500 });
    for kernel in &table.kernels {
        returns::finish_early(module, portable::function_of(module, kernel))?;
    }
    place_variables(module);
    // From gfx942 on, LLVM divides the stack pointer by the wave's size though it counts one lane's bytes.
    portable::stack::measure_by_variables(module);
    super::lower(module, table, &AMD, if chip.starts_with("gfx9") { 64 } else { 32 })?;
    let object = super::generate(compiler, module, &AMD, &machine, chip, FileKind::Object)?;
    let mut bytes = compiler.toolchain.link_for_amdgpu(&object, &compiler.work_dir)?;
    image::omit_dynamic_lds_size(&mut bytes);
    Ok(Code { bytes, warnings: Vec::new() })
}

/// Moves statics and local variables to their address spaces.
fn place_variables(module: &Module) {
    for variable in module.variables() {
        if let Some(contents) = variable.initialiser() {
            let placed = module.add_variable("", contents, GLOBAL);
            placed.set_read_only(variable.is_read_only());
            if variable.is_exported() {
                placed.protect()
            } else {
                placed.internalise()
            }
            super::move_variable(module, variable, placed);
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
