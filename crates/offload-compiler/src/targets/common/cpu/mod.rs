//! What the targets that run on the host's processor share.

mod bfloat;
mod isa;
pub(crate) mod pauses;

use offload_core::image::Entry;

pub(crate) use isa::Isa;

use crate::error::{Error, Result};
use crate::llvm::{FileKind, Machine, Module};
use crate::settings::Settings;
use crate::targets::MachineCode;

/// Generates a module's code, and links it as a shared object.
pub(crate) fn shared_object(
    settings: &Settings,
    machine: &Machine,
    module: &Module,
) -> Result<Vec<u8>> {
    bfloat::supply_conversions(module)?;
    let object = machine.emit(module, FileKind::Object).map_err(Error::Internal)?;
    settings.toolchain.link_for_host(&object, &settings.work_dir)
}

pub(crate) fn machine_code(entry: &Entry<'_>) -> Option<MachineCode<'static>> {
    let best = *Isa::of(entry.triple).ok()?.first()?;
    let (processor, _) = best.processor();
    Some(MachineCode { processor, unit_bytes: if best == Isa::Neon { 4 } else { 1 } })
}
