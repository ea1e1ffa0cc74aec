//! NVIDIA's fatbin. Its entries are not documented, so the driver is given the whole of it and makes
//! its own choice. This layout is that of the files that `nvcc` writes.
//!
//! ```text
//! header   magic u32, version u16, header size u16, payload size u64
//! entry    0: kind u16   4: header size u32   8: code size u64   16: compressed size u32
//!          28: chip u32   40: flags u64   56: plain size u64
//! ```

use offload_core::Result;

use crate::bytes::{Reader, check_count};
use crate::compression::Method;
use crate::{Format, Module};

pub(crate) const MAGIC: &[u8] = &0xBA55_ED50u32.to_le_bytes();
const HEADER_BYTES: u64 = 16;
const ENTRY_BYTES: u64 = 64;

const KIND_PTX: u64 = 1;
const KIND_CUBIN: u64 = 2;
const FLAG_LZ4: u64 = 0x2000;
const FLAG_ZSTD: u64 = 0x8000;

pub(crate) fn modules(bytes: &[u8]) -> Result<Vec<Module<'_>>> {
    let fatbin = Reader { what: "fatbin", bytes };
    let header = fatbin.range(0, fatbin.number(6, 2)?)?;
    header.range(0, HEADER_BYTES)?;
    let (mut rest, mut modules) = (fatbin.range(header.len(), header.number(8, 8)?)?, Vec::new());
    let image = fatbin.range(0, header.len() + rest.len())?.bytes;
    while !rest.bytes.is_empty() {
        let entry = rest.range(0, rest.number(4, 4)?)?;
        entry.range(0, ENTRY_BYTES)?;
        let mut code = rest.range(entry.len(), entry.number(8, 8)?)?;
        rest = rest.rest(entry.len() + code.len())?;

        let format = match entry.number(0, 2)? {
            KIND_PTX => Format::Ptx,
            KIND_CUBIN => Format::Cubin,
            _ => Format::Other,
        };
        let (flags, mut packing) = (entry.number(40, 8)?, None);
        if flags & (FLAG_LZ4 | FLAG_ZSTD) != 0 {
            let method = if flags & FLAG_ZSTD != 0 { Method::Zstd } else { Method::Lz4 };
            code = code.range(0, entry.number(16, 4)?)?;
            packing = Some((method, entry.number(56, 8)?));
        }
        let module = Module::new(format, format!("sm_{}", entry.number(28, 4)?), code.bytes);
        modules.push(Module { image, packing, ..module });
        check_count(modules.len() as u64)?;
    }
    Ok(modules)
}
