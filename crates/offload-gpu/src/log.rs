//! Fetches as much of a program's log as its kernels have filled.
#![allow(unsafe_code)]

use offload_core::image::Log;
use offload_core::{Address, Result};
use offload_sys::DevicePointer;

use crate::call;
use crate::stream::Stream;

/// Waits for the stream, and empties the log. The result has no words if the log was empty.
///
/// # Safety
///
/// `log` must be a log of `bytes` on the stream's device, which no other stream uses.
pub(crate) unsafe fn take(stream: &Stream, log: Address, bytes: usize) -> Result<Vec<u64>> {
    let log = DevicePointer(log.0);
    let fetch = |words: &mut [u64]| {
        let (to, bytes) = (words.as_mut_ptr().cast(), size_of_val(words));
        // SAFETY: the log has that many words, and the copy is waited for.
        stream.session.enter(|driver| unsafe {
            call!(driver, driver.api.download(to, log, bytes, stream.handle))
        })?;
        stream.synchronize()
    };
    let mut header = [0; Log::HEADER];
    fetch(&mut header)?;
    if header == [0; _] {
        return Ok(Vec::new());
    }
    let [claimed, _] = header;
    let mut words = vec![0; (claimed as usize).saturating_add(Log::HEADER).min(bytes / 8)];
    fetch(&mut words)?;
    // SAFETY: the log starts with its header.
    stream.session.enter(|driver| unsafe {
        call!(driver, driver.api.set_bytes(log, 0, size_of_val(&header), stream.handle))
    })?;
    Ok(words)
}
