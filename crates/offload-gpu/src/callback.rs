//! Runs host functions in a stream's order.
//!
//! They go through `cuStreamAddCallback`, which runs its callback even after a fault. The newer
//! `cuLaunchHostFunc` does not, and would leak the function.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use offload_core::{HostFunction, Result};
use offload_sys::{self as sys, Status};

use crate::{Driver, call};

/// The functions that any stream has yet to finish.
static PENDING: AtomicUsize = AtomicUsize::new(0);

/// Whether some stream may be held up for as long as a host function likes.
pub(crate) fn any_pending() -> bool {
    PENDING.load(SeqCst) > 0
}

/// # Safety
///
/// `stream` must be live, and its device current.
pub(crate) unsafe fn add(
    driver: &Driver,
    stream: sys::Stream,
    function: HostFunction,
) -> Result<()> {
    PENDING.fetch_add(1, SeqCst);
    let data = Box::into_raw(Box::new(function)).cast();
    // SAFETY: `run` takes the box back, once: from the driver if it accepts it, and else from here.
    unsafe {
        call!(driver, driver.api.stream_add_callback(stream, run, data, 0))
            .inspect_err(|_| run(stream, Status::NOT_READY, data))
    }
}

/// # Safety
///
/// `data` must be a box from [`add`], which this consumes.
unsafe extern "C" fn run(_: sys::Stream, status: Status, data: *mut c_void) {
    // SAFETY: the caller's promise.
    let function = unsafe { Box::from_raw(data.cast::<HostFunction>()) };
    if status == Status::SUCCESS {
        function();
    }
    PENDING.fetch_sub(1, SeqCst);
}
