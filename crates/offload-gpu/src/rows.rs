//! Copies rows, in one call if the driver can.
#![allow(unsafe_code)]

use offload_core::{Result, Rows};
use offload_sys::{self as sys, DevicePointer};

use crate::Driver;

/// Both drivers give their greatest pitch as an `int`.
const MAX_PITCH: usize = i32::MAX as usize;

/// # Safety
///
/// The promises of [`Queue::copy_rows`](offload_core::Queue::copy_rows) must hold.
pub(crate) unsafe fn enqueue(driver: &Driver, stream: sys::Stream, rows: &Rows) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe {
        if rows.to_pitch.max(rows.from_pitch) <= MAX_PITCH
            && let Some(outcome) = driver.vendor.copy_rows(driver, rows, stream)
        {
            return outcome;
        }
        let outcome = (0..rows.count).map(|index| rows.row(index)).try_for_each(|(to, from)| {
            driver.vendor.copy(
                driver,
                DevicePointer(to.0),
                DevicePointer(from.0),
                rows.bytes,
                stream,
            )
        });
        // A failure must leave nothing in flight.
        outcome.inspect_err(|_| _ = (driver.api.stream_synchronize.call)(stream))
    }
}
