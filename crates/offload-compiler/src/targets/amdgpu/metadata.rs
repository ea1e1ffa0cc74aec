//! Making one note of those that the parts of a code object bring, as a compiler of one file would write it.
//!
//! Each is MessagePack: a map whose first key has the list of kernels, and whose others are the same in all.

use std::mem::offset_of;

use object::elf::{FileHeader64, ProgramHeader64, SectionHeader64};
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader};
use object::{LittleEndian as Le, elf};

use crate::error::{Error, Result};

const OWNER: &[u8] = b"AMDGPU";
const NT_AMDGPU_METADATA: u32 = 32;

const BEFORE_KERNELS: &[u8] = b"\x83\xaeamdhsa.kernels";
const AFTER_KERNELS: &[u8] = b"\xadamdhsa.target";

/// What starts a list whose length follows in two bytes, and in four. A short one has it in the low bits.
const LIST_16: u8 = 0xdc;
const LIST_32: u8 = 0xdd;
const SHORT_LIST: u8 = 0x90;

/// The merged note is the shorter, so it takes their place.
pub(super) fn merge(code: &mut [u8]) -> Result<()> {
    try_merge(code).ok_or_else(|| Error::Internal("AMD metadata has an unknown form".into()))
}

fn try_merge(code: &mut [u8]) -> Option<()> {
    let file = FileHeader64::<Le>::parse(&*code).ok()?;
    let (segments, sections) =
        (file.program_headers(Le, &*code).ok()?, file.section_headers(Le, &*code).ok()?);
    let segment = segments.iter().position(|it| it.p_type(Le) == elf::PT_NOTE)?;
    let section = sections.iter().position(|it| it.sh_type(Le) == elf::SHT_NOTE)?;
    let notes = segments[segment].notes(Le, &*code).ok()??;
    let note = note_of(&merged(notes.map(|note| Some(note.ok()?.desc())))?);

    let (start, room) = segments[segment].file_range(Le);
    let segment = file.e_phoff(Le) as usize + segment * size_of::<ProgramHeader64<Le>>();
    let section = file.e_shoff(Le) as usize + section * size_of::<SectionHeader64<Le>>();
    let room = code.get_mut(start as usize..)?.get_mut(..room as usize)?;
    room.fill(0);
    room.get_mut(..note.len())?.copy_from_slice(&note);
    for size in [
        segment + offset_of!(ProgramHeader64<Le>, p_filesz),
        segment + offset_of!(ProgramHeader64<Le>, p_memsz),
        section + offset_of!(SectionHeader64<Le>, sh_size),
    ] {
        code[size..][..8].copy_from_slice(&(note.len() as u64).to_le_bytes());
    }
    Some(())
}

fn merged<'a>(maps: impl Iterator<Item = Option<&'a [u8]>>) -> Option<Vec<u8>> {
    let (mut count, mut kernels, mut end) = (0, Vec::new(), &[][..]);
    for map in maps {
        let (len, rest) = match *map?.strip_prefix(BEFORE_KERNELS)? {
            [LIST_16, a, b, ref rest @ ..] => (u16::from_be_bytes([a, b]).into(), rest),
            [short, ref rest @ ..] if short & 0xf0 == SHORT_LIST => (u32::from(short & 0xf), rest),
            _ => return None,
        };
        let own;
        (own, end) =
            rest.split_at(rest.windows(AFTER_KERNELS.len()).rposition(|it| it == AFTER_KERNELS)?);
        kernels.extend_from_slice(own);
        count += len;
    }
    Some([BEFORE_KERNELS, &[LIST_32], &count.to_be_bytes(), &kernels, end].concat())
}

fn note_of(map: &[u8]) -> Vec<u8> {
    let head = [OWNER.len() as u32 + 1, map.len() as u32, NT_AMDGPU_METADATA];
    let mut note = [head.map(u32::to_le_bytes).as_flattened(), OWNER, b"\0\0", map].concat();
    note.resize(note.len().next_multiple_of(4), 0);
    note
}
