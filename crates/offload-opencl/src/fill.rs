//! Fills memory with a pattern of any length. The driver takes only powers of two, at their own alignment.

use offload_core::{Address, Result};

use crate::memory::pointer;
use crate::stream::Stream;

/// The longest pattern that a driver must take.
const MAX_PERIOD: usize = 128;
/// How much of any other is spelled out on the host. Copying that much costs about as much as one more command.
const SEED_BYTES: usize = 16 << 10;

/// The start of `pattern` that one fill can repeat at `to`, if there is one.
pub(crate) fn period(to: Address, pattern: &[u8]) -> Option<&[u8]> {
    let lengths = (0..=MAX_PERIOD.ilog2()).map(|shift| 1 << shift);
    let mut aligned = lengths
        .take_while(|&len| to.0.is_multiple_of(len as u64) && pattern.len().is_multiple_of(len));
    aligned.find(|&len| pattern[len..] == pattern[..pattern.len() - len]).map(|len| &pattern[..len])
}

/// What a fill of `bytes` starts with, for [`spread`].
pub(crate) fn seed(pattern: &[u8], bytes: usize) -> Vec<u8> {
    pattern.repeat((bytes.min(SEED_BYTES) / pattern.len()).max(1))
}

/// Uploads a [`seed`], and doubles what has been written until that is `bytes`.
///
/// # Safety
///
/// The memory and the seed must stay valid until the stream's work is complete, even after an error.
pub(crate) unsafe fn spread(stream: &Stream, to: Address, seed: &[u8], bytes: usize) -> Result<()> {
    let (start, mut done) = (pointer(to), seed.len());
    // SAFETY: the caller's promise. Each copy reads what lies before the bytes that it writes.
    unsafe {
        stream.copy(start, seed.as_ptr().cast(), done)?;
        while done < bytes {
            let run = done.min(bytes - done);
            stream.copy(start.wrapping_byte_add(done), start, run)?;
            done += run;
        }
    }
    Ok(())
}
