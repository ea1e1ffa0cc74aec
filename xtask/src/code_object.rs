//! What an AMDGPU code object tells the driver about its kernels.

use anyhow::{Result, bail};
use object::LittleEndian;
use object::read::elf::{ElfFile64, ProgramHeader};
use serde::Deserialize;

const NT_AMDGPU_METADATA: u32 = 32;

#[derive(Deserialize)]
struct Metadata {
    #[serde(rename = "amdhsa.kernels")]
    kernels: Vec<Kernel>,
}

#[derive(Deserialize)]
pub(crate) struct Kernel {
    #[serde(rename = ".name")]
    pub(crate) name: String,
    /// The symbol of the kernel's descriptor.
    #[serde(rename = ".symbol")]
    pub(crate) symbol: String,
    #[serde(rename = ".args")]
    pub(crate) arguments: Vec<Argument>,
    #[serde(rename = ".max_flat_workgroup_size")]
    pub(crate) max_threads: u32,
    #[serde(rename = ".group_segment_fixed_size")]
    pub(crate) shared_bytes: usize,
    #[serde(rename = ".private_segment_fixed_size")]
    pub(crate) stack_bytes: u32,
    #[serde(rename = ".vgpr_count")]
    pub(crate) registers: u32,
}

#[derive(Deserialize)]
pub(crate) struct Argument {
    #[serde(rename = ".offset")]
    pub(crate) offset: usize,
    #[serde(rename = ".size")]
    pub(crate) size: usize,
    #[serde(rename = ".value_kind")]
    pub(crate) kind: String,
}

pub(crate) fn kernels(code: &[u8]) -> Result<Vec<Kernel>> {
    let file = ElfFile64::<LittleEndian>::parse(code)?;
    for segment in file.elf_program_headers() {
        for note in segment.notes(LittleEndian, file.data())?.into_iter().flatten() {
            let note = note?;
            if note.name() == b"AMDGPU" && note.n_type(LittleEndian) == NT_AMDGPU_METADATA {
                return Ok(rmp_serde::from_slice::<Metadata>(note.desc())?.kernels);
            }
        }
    }
    bail!("the code object has no metadata")
}
