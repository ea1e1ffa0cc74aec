//! LLVM's `OffloadBinary`. Offsets are counted from each container's first byte.
//!
//! ```text
//! header   magic [4], version u32, size u64, entries offset u64, entry count u64
//! entry    kinds and flags [8], strings offset u64, string count u64, code offset u64, code size u64
//! string   key offset u64, value offset u64, value size u64
//! ```
//!
//! Version 1 has one entry whatever the count says, and its strings have no size.

use offload_core::Result;

use crate::Entry;
use crate::bytes::{Reader, check_count, label};

pub(crate) const MAGIC: &[u8] = &[0x10, 0xFF, 0x10, 0xAD];
const HEADER_BYTES: u64 = 32;
const ENTRY_BYTES: u64 = 40;
const MAX_STRINGS: u64 = 1024;

pub(crate) fn entries(bytes: &[u8]) -> Result<Vec<Entry<'_>>> {
    let (mut rest, mut entries) = (Reader { what: "OffloadBinary", bytes }, Vec::new());
    while !rest.bytes.is_empty() {
        if !rest.bytes.starts_with(MAGIC) {
            return Err(rest.damaged("other bytes follow it"));
        }
        let container = rest.range(0, rest.number(8, 8)?.max(HEADER_BYTES))?;
        let (count, has_sizes) = match container.number(4, 4)? {
            1 => (1, false),
            2 => (container.number(24, 8)?, true),
            other => return Err(rest.damaged(format_args!("its version {other} is unknown"))),
        };
        check_count(count.saturating_add(entries.len() as u64))?;
        let table = container.range(container.number(16, 8)?, count * ENTRY_BYTES)?;
        for index in 0..count {
            let fields = table.rest(index * ENTRY_BYTES)?;
            let code = container.range(fields.number(24, 8)?, fields.number(32, 8)?)?.bytes;
            entries.push(Entry { label: target(container, fields, has_sizes)?, code });
        }
        // A linker pads between the containers of one section.
        rest = rest.rest(container.len())?;
        rest = rest.rest(rest.bytes.iter().take_while(|&&byte| byte == 0).count() as u64)?;
    }
    Ok(entries)
}

/// An entry's triple and architecture.
fn target(container: Reader<'_>, fields: Reader<'_>, has_sizes: bool) -> Result<String> {
    let (count, stride) = (fields.number(16, 8)?, if has_sizes { 24 } else { 16 });
    if count > MAX_STRINGS {
        return Err(container.damaged(format_args!("an entry claims {count} strings")));
    }
    let strings = container.range(fields.number(8, 8)?, count * stride)?;
    let (mut triple, mut arch) = (&[][..], &[][..]);
    for at in (0..count).map(|index| index * stride) {
        let key = container.rest(strings.number(at, 8)?)?.bytes;
        let mut value = container.rest(strings.number(at + 8, 8)?)?;
        if has_sizes {
            value = value.range(0, strings.number(at + 16, 8)?)?;
        }
        if key.starts_with(b"triple\0") {
            triple = value.bytes;
        } else if key.starts_with(b"arch\0") {
            arch = value.bytes;
        }
    }
    Ok(format!("{} {}", label(triple), label(arch)).trim().into())
}
