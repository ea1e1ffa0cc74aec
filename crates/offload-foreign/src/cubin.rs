//! NVIDIA's ELF files. What is particular to them is not documented, and is as `ptxas` writes it.

use std::collections::HashMap;

use object::LittleEndian as Le;
use offload_core::Result;

use crate::bytes::Reader;
use crate::elf::Elf;
use crate::{Checked, Parameters};

/// From this ABI version on, the chip is in the second byte of the flags and not in the first.
const SECOND_BYTE_SINCE: u8 = 8;
/// The bit of a symbol's `st_other` that makes it a kernel.
const IS_KERNEL: u8 = 0x10;

/// An attribute whose 16-bit field is the size of a value that follows, and not the value itself.
const FORMAT_SIZED: u64 = 4;
const ATTRIBUTE_PARAMETER: u64 = 0x17;
const ATTRIBUTE_PARAMETER_BYTES: u64 = 0x19;

pub(crate) fn target(elf: &Elf<'_>) -> String {
    let byte = usize::from(elf.header.e_ident.abi_version >= SECOND_BYTE_SINCE);
    format!("sm_{}", elf.header.e_flags.get(Le).to_le_bytes()[byte])
}

/// Whether a section is uninitialised global, local or shared memory, under a type of NVIDIA's own.
pub(crate) fn takes_no_room(section_type: u32) -> bool {
    matches!(section_type, 0x7000_0007 | 0x7000_0009 | 0x7000_000a | 0x7000_0015)
}

pub(crate) fn check(elf: &Elf<'_>) -> Result<Checked<'static>> {
    let (contents, mut checked) = (elf.check()?, Checked::default());
    let attributes: HashMap<_, _> = (contents.sections.iter())
        .filter_map(|&(name, bytes)| Some((name.strip_prefix(b".nv.info.")?, bytes)))
        .collect();
    for (name, other) in contents.symbols {
        checked.note_variable(name);
        if other & IS_KERNEL != 0 {
            let bytes = attributes.get(name);
            elf.spend(bytes.map_or(0, |bytes| bytes.len()))?;
            let found =
                bytes.map(|bytes| parameters(Reader { what: "cubin", bytes })).transpose()?;
            checked.kernels.insert(String::from_utf8_lossy(name).into(), found.flatten());
        }
    }
    Ok(checked)
}

/// Reads a kernel's attributes. The result is `None` unless they account for all of its arguments.
fn parameters(mut rest: Reader<'_>) -> Result<Option<Parameters>> {
    let (mut found, mut total) = (Vec::new(), 0);
    while !rest.bytes.is_empty() {
        let (format, attribute, field) =
            (rest.number(0, 1)?, rest.number(1, 1)?, rest.number(2, 2)?);
        let value = rest.range(4, if format == FORMAT_SIZED { field } else { 0 })?;
        match attribute {
            ATTRIBUTE_PARAMETER => {
                let (offset, size) = (value.number(6, 2)?, value.number(8, 4)? >> 18);
                found.push(offset as usize..(offset + size) as usize);
            }
            ATTRIBUTE_PARAMETER_BYTES => total = field as usize,
            _ => {}
        }
        rest = rest.rest(4 + value.len())?;
    }
    found.sort_by_key(|parameter| parameter.start);
    let is_ordered = found.is_sorted_by(|a, b| a.end <= b.start);
    Ok((is_ordered && found.last().map_or(0, |last| last.end) == total).then_some(found))
}
