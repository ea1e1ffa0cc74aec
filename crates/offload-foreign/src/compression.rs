//! The three compressors that containers use.

use std::io::Read;

use offload_core::Result;

use crate::bytes::{check_size, invalid};

/// No LZ4 block grows by more than this.
const LZ4_MAX_RATIO: usize = 255;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Method {
    Zlib,
    Zstd,
    Lz4,
}

/// Memory is taken in proportion to what `packed` really holds, whatever `size` claims.
pub(crate) fn decompress(method: Method, packed: &[u8], size: u64) -> Result<Vec<u8>> {
    let size = check_size(size)?;
    let plain = match method {
        Method::Zlib => miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(packed, size).ok(),
        Method::Zstd => ruzstd::decoding::StreamingDecoder::new(packed).ok().and_then(|decoder| {
            let mut plain = Vec::new();
            decoder.take(size as u64 + 1).read_to_end(&mut plain).ok().map(|_| plain)
        }),
        Method::Lz4 => {
            let mut plain = vec![0; size.min(packed.len().saturating_mul(LZ4_MAX_RATIO))];
            let written = lz4_flex::block::decompress_into(packed, &mut plain);
            written.is_ok_and(|written| written == size).then_some(plain)
        }
    };
    plain.filter(|plain| plain.len() == size).ok_or_else(|| {
        invalid(format!("the code is damaged: its {method:?} data does not give {size} bytes"))
    })
}
