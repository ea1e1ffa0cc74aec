//! Fetches as much of a program's log as its kernels have filled.

use offload_core::image::Log;
use offload_core::{Address, Result};

use crate::memory::pointer;
use crate::stream::Stream;

/// Empties the log through an idle stream, and waits. The result has no words if the log was empty.
///
/// # Safety
///
/// `log` must be a log of `bytes` on the stream's device, which nothing else uses meanwhile.
pub(crate) unsafe fn take(stream: &Stream, log: Address, bytes: usize) -> Result<Vec<u64>> {
    let fetch = |count: usize| {
        let mut words = vec![0u64; count];
        // SAFETY: the log has that many words, and the copy is waited for.
        unsafe { stream.copy(words.as_mut_ptr().cast(), pointer(log), 8 * count) }?;
        stream.finish().map(|()| words)
    };
    let header = fetch(Log::HEADER)?;
    if header == [0; Log::HEADER] {
        return Ok(Vec::new());
    }
    let words = fetch((header[0] as usize).saturating_add(Log::HEADER).min(bytes / 8))?;
    // SAFETY: the log starts with its header, and the fill is waited for.
    unsafe { stream.fill(pointer(log), &[0], 8 * Log::HEADER) }?;
    stream.finish().map(|()| words)
}
