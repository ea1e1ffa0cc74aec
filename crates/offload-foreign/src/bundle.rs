//! Clang's offload bundle, which `hipcc --genco` writes.
//!
//! ```text
//! plain        magic [24], count u64, then for each: offset u64, size u64, id length u64, id
//! compressed   magic [4], version u16, method u16, whole size, plain size, hash u64, data
//! ```
//!
//! The two sizes have 64 bits in version 3 and 32 before. Version 1 has no whole size.

use offload_core::Result;

use crate::Entry;
use crate::bytes::{Reader, check_count, label};
use crate::compression::{self, Method};

pub(crate) const MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
pub(crate) const COMPRESSED_MAGIC: &[u8] = b"CCOB";

pub(crate) fn entries(bytes: &[u8]) -> Result<Vec<Entry<'_>>> {
    let bundle = Reader { what: "offload bundle", bytes };
    let count = bundle.number(MAGIC.len() as u64, 8)?;
    check_count(count)?;
    let mut at = MAGIC.len() as u64 + 8;
    let entry = |_| {
        let code = bundle.range(bundle.number(at, 8)?, bundle.number(at + 8, 8)?)?.bytes;
        let id = bundle.range(at + 24, bundle.number(at + 16, 8)?)?;
        at += 24 + id.len();
        Ok(Entry { label: label(id.bytes), code })
    };
    (0..count).map(entry).collect()
}

pub(crate) fn decompress(bytes: &[u8]) -> Result<Vec<u8>> {
    let bundle = Reader { what: "compressed offload bundle", bytes };
    let method = match bundle.number(6, 2)? {
        0 => Method::Zlib,
        1 => Method::Zstd,
        other => return Err(bundle.damaged(format_args!("its method {other} is unknown"))),
    };
    let (whole, plain, data_at) = match bundle.number(4, 2)? {
        1 => (bundle.len(), bundle.number(8, 4)?, 20),
        2 => (bundle.number(8, 4)?, bundle.number(12, 4)?, 24),
        3 => (bundle.number(8, 8)?, bundle.number(16, 8)?, 32),
        other => return Err(bundle.damaged(format_args!("its version {other} is unknown"))),
    };
    compression::decompress(method, bundle.range(0, whole)?.rest(data_at)?.bytes, plain)
}
