//! Fills memory with a pattern of any length, from calls that set one, two or four bytes.
#![allow(unsafe_code)]

use offload_core::Result;
use offload_sys::{self as sys, DevicePointer};

use crate::{Driver, call};

/// Whether one call sets `pattern` at `to`, and with how many of its bytes.
pub(crate) fn short_period(to: DevicePointer, pattern: &[u8]) -> Option<usize> {
    [1, 2, 4].into_iter().find(|&period| {
        to.0.is_multiple_of(period as u64)
            && pattern.len().is_multiple_of(period)
            && pattern.chunks(period).all(|chunk| chunk == &pattern[..period])
    })
}

/// # Safety
///
/// The promises of [`Queue::fill`](offload_core::Queue::fill) must hold, and `bytes` must not be 0.
/// A pattern with no [`short_period`] must stay readable until the work is complete.
pub(crate) unsafe fn enqueue(
    driver: &Driver,
    stream: sys::Stream,
    to: DevicePointer,
    pattern: &[u8],
    bytes: usize,
) -> Result<()> {
    let api = &driver.api;
    // SAFETY: every call stays within the range. A value is set only at its own alignment, and each
    // copy reads what lies before the bytes that it writes.
    unsafe {
        match pattern[..short_period(to, pattern).unwrap_or(0)] {
            [a] => call!(driver, api.set_bytes(to, a, bytes, stream)),
            [a, b] => {
                call!(driver, api.set_pairs(to, u16::from_le_bytes([a, b]), bytes / 2, stream))
            }
            [a, b, c, d] => {
                call!(
                    driver,
                    api.set_words(to, u32::from_le_bytes([a, b, c, d]), bytes / 4, stream)
                )
            }
            _ => {
                call!(driver, api.upload(to, pattern.as_ptr().cast(), pattern.len(), stream))?;
                let mut done = pattern.len();
                while done < bytes {
                    let (next, run) = (DevicePointer(to.0 + done as u64), done.min(bytes - done));
                    driver.vendor.copy(driver, next, to, run, stream).inspect_err(|_| {
                        // A failure must leave nothing in flight.
                        _ = (api.stream_synchronize.call)(stream);
                    })?;
                    done += run;
                }
                Ok(())
            }
        }
    }
}
