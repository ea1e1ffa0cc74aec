//! AMD's ELF files, which describe their kernels in a MessagePack note.

use offload_core::Result;
use serde::Deserialize;

use crate::bytes::label;
use crate::elf::Elf;
use crate::{Checked, Parameters};

const NT_AMDGPU_METADATA: u32 = 32;
/// The metadata nests five deep.
const MAX_DEPTH: usize = 32;

#[derive(Deserialize)]
struct Metadata<'a> {
    /// Such as `amdgcn-amd-amdhsa--gfx90a:xnack+`. It came with version 4.
    #[serde(rename = "amdhsa.target")]
    target: &'a str,
    #[serde(rename = "amdhsa.kernels", borrow)]
    kernels: Vec<Kernel<'a>>,
}

#[derive(Deserialize)]
struct Kernel<'a> {
    #[serde(rename = ".name")]
    name: &'a str,
    #[serde(rename = ".kernarg_segment_size")]
    argument_bytes: u32,
    #[serde(rename = ".args", default, borrow)]
    arguments: Vec<Argument<'a>>,
}

#[derive(Deserialize)]
struct Argument<'a> {
    #[serde(rename = ".offset")]
    offset: u32,
    #[serde(rename = ".size")]
    size: u32,
    #[serde(rename = ".value_kind")]
    kind: &'a str,
}

fn metadata<'a>(elf: &Elf<'a>) -> Result<Metadata<'a>> {
    let refuse = |reason: &dyn std::fmt::Display| {
        let reason = label(reason.to_string().as_bytes());
        elf.file.damaged(format_args!("it is no AMD code object of version 4 or later: {reason}"))
    };
    let note = elf.note(b"AMDGPU", NT_AMDGPU_METADATA)?.ok_or_else(|| refuse(&"no metadata"))?;
    let mut reader = rmp_serde::Deserializer::from_read_ref(note);
    reader.set_max_depth(MAX_DEPTH);
    Metadata::deserialize(&mut reader).map_err(|error| refuse(&error))
}

pub(crate) fn target(elf: &Elf<'_>) -> Result<String> {
    // Four parts of a triple come first.
    let target = metadata(elf)?.target.splitn(5, '-').last().unwrap_or_default();
    Ok(label(target.as_bytes()))
}

pub(crate) fn check(elf: &Elf<'_>) -> Result<Checked<'static>> {
    elf.check()?;
    let mut checked = Checked::default();
    for Kernel { name, argument_bytes, arguments } in metadata(elf)?.kernels {
        let range = |of: &Argument<'_>| of.offset as usize..of.offset as usize + of.size as usize;
        if !arguments.iter().map(range).is_sorted_by(|a, b| a.end <= b.start)
            || arguments.last().is_some_and(|last| range(last).end > argument_bytes as usize)
        {
            let name = label(name.as_bytes());
            return Err(elf.file.damaged(format_args!("the arguments of `{name}` do not fit")));
        }
        // The runtime fills in the hidden ones.
        let own = arguments.iter().filter(|argument| !argument.kind.starts_with("hidden_"));
        checked.kernels.insert(name.into(), Some(own.map(range).collect::<Parameters>()));
    }
    Ok(checked)
}
