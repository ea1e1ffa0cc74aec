//! LLVM's `OffloadBinary` container, version 1.
//!
//! Little-endian, with offsets counted from the container's first byte:
//!
//! ```text
//! header   magic [4], version u32, size u64, entry offset u64, entry size u64
//! entry    image kind u16, offload kind u16, flags u32,
//!          strings offset u64, string count u64, code offset u64, code size u64
//! strings  (key offset u64, value offset u64), each pointing at NUL-terminated text
//! ```

use std::ffi::CStr;

use super::{AMDGPU_TRIPLE, ImageError, NVPTX_TRIPLE};

pub(super) const MAGIC: [u8; 4] = [0x10, 0xFF, 0x10, 0xAD];
const VERSION: u32 = 1;
const HEADER_BYTES: usize = 32;
const ENTRY_BYTES: usize = 40;
const STRING_BYTES: usize = 16;
const ALIGN: usize = 8;
/// Far more than any producer writes. It bounds the time spent on a hostile string table.
const MAX_STRINGS: usize = 64;

const IMAGE_OBJECT: u16 = 1;
const IMAGE_PTX: u16 = 5;
const OFFLOAD_NONE: u16 = 0;
const OFFLOAD_CUDA: u16 = 2;
const OFFLOAD_HIP: u16 = 4;

pub(super) struct Container<'a> {
    pub(super) strings: Vec<(&'a str, &'a str)>,
    pub(super) code: &'a [u8],
}

impl<'a> Container<'a> {
    /// Takes one container off the front of `input`.
    pub(super) fn read(input: &mut &'a [u8]) -> Result<Self, ImageError> {
        if !input.starts_with(&MAGIC) {
            return Err(ImageError::NotAnImage);
        }
        if range(input, 4, 4)? != VERSION.to_le_bytes() {
            return Err(ImageError::NotAnImage);
        }
        let bytes = range(input, 0, word(input, 8)?)?;
        let entry = range(bytes, word(bytes, 16)?, ENTRY_BYTES)?;
        let count = word(entry, 16)?;
        if count > MAX_STRINGS {
            return Err(ImageError::Damaged(format!("an entry claims {count} strings")));
        }
        let strings = range(bytes, word(entry, 8)?, count * STRING_BYTES)?
            .chunks_exact(STRING_BYTES)
            .map(|pair| Ok((text(bytes, word(pair, 0)?)?, text(bytes, word(pair, 8)?)?)))
            .collect::<Result<_, _>>()?;
        let code = range(bytes, word(entry, 24)?, word(entry, 32)?)?;
        *input = &input[bytes.len()..];
        Ok(Self { strings, code })
    }

    pub(super) fn string(&self, key: &str) -> Result<&'a str, ImageError> {
        let found = self.strings.iter().find(|(name, _)| *name == key);
        found
            .map(|(_, value)| *value)
            .ok_or_else(|| ImageError::Damaged(format!("an entry has no `{key}`")))
    }

    pub(super) fn write(&self, triple: &str, out: &mut Vec<u8>) {
        let strings_at = HEADER_BYTES + ENTRY_BYTES;
        let text_at = strings_at + self.strings.len() * STRING_BYTES;
        let (mut offsets, mut text) = (Vec::new(), Vec::new());
        for string in self.strings.iter().flat_map(|&(key, value)| [key, value]) {
            offsets.push(text_at + text.len());
            text.extend(string.bytes().chain([0]));
        }
        let code_at = (text_at + text.len()).next_multiple_of(ALIGN);
        let size = (code_at + self.code.len()).next_multiple_of(ALIGN);
        let (image_kind, offload_kind) = match triple {
            NVPTX_TRIPLE => (IMAGE_PTX, OFFLOAD_CUDA),
            AMDGPU_TRIPLE => (IMAGE_OBJECT, OFFLOAD_HIP),
            _ => (IMAGE_OBJECT, OFFLOAD_NONE),
        };

        let start = out.len();
        out.extend(MAGIC);
        out.extend(VERSION.to_le_bytes());
        put_words(out, &[size, HEADER_BYTES, ENTRY_BYTES]);
        out.extend(image_kind.to_le_bytes());
        out.extend(offload_kind.to_le_bytes());
        out.extend(0u32.to_le_bytes());
        put_words(out, &[strings_at, self.strings.len(), code_at, self.code.len()]);
        put_words(out, &offsets);
        out.extend(text);
        out.resize(start + code_at, 0);
        out.extend(self.code);
        out.resize(start + size, 0);
    }
}

fn put_words(out: &mut Vec<u8>, words: &[usize]) {
    out.extend(words.iter().flat_map(|&word| (word as u64).to_le_bytes()));
}

fn range(bytes: &[u8], start: usize, len: usize) -> Result<&[u8], ImageError> {
    bytes.get(start..).and_then(|rest| rest.get(..len)).ok_or_else(|| {
        let have = bytes.len();
        ImageError::Damaged(format!("it needs {len} bytes at offset {start}, and ends at {have}"))
    })
}

fn word(bytes: &[u8], at: usize) -> Result<usize, ImageError> {
    let word = range(bytes, at, 8)?.try_into().expect("eight bytes were asked for");
    Ok(usize::try_from(u64::from_le_bytes(word)).unwrap_or(usize::MAX))
}

fn text(bytes: &[u8], at: usize) -> Result<&str, ImageError> {
    bytes
        .get(at..)
        .and_then(|rest| CStr::from_bytes_until_nul(rest).ok()?.to_str().ok())
        .ok_or_else(|| ImageError::Damaged(format!("there is no text at offset {at}")))
}
