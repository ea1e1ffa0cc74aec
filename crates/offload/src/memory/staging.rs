//! The host's memory, as a stop between two devices that cannot reach each other.

use std::ops::Range;

use offload_core::{Error, ErrorKind, Result};

/// How much of a copy is in the host's memory at once.
const STAGE_BYTES: usize = 16 << 20;

/// Calls `pass` with each piece of `0..bytes` in turn, and with room for that piece.
pub(crate) fn in_pieces(
    bytes: usize,
    mut pass: impl FnMut(Range<usize>, *mut u8) -> Result<()>,
) -> Result<()> {
    let mut stage = room_for::<u8>(bytes.min(STAGE_BYTES))?;
    let mut starts = (0..bytes).step_by(STAGE_BYTES);
    starts.try_for_each(|start| pass(start..bytes.min(start + STAGE_BYTES), stage.as_mut_ptr()))
}

pub(crate) fn room_for<T>(len: usize) -> Result<Vec<T>> {
    let mut data = Vec::new();
    data.try_reserve_exact(len).map_err(|_| {
        Error::new(ErrorKind::OutOfMemory, format!("the host has no room for {len} elements"))
    })?;
    Ok(data)
}
