//! Has the driver call a function when a stream reaches it.
//!
//! This goes through `cuStreamAddCallback`, which runs its callback even after a fault. The newer
//! `cuLaunchHostFunc` does not, and would leak the function.
#![allow(unsafe_code)]

use std::ffi::c_void;

use offload_core::Result;
use offload_sys::{self as sys, Status};

use crate::call;
use crate::stream::Stream;

/// It is told whether the stream's earlier work was done, and may not call the driver.
type Callback = Box<dyn FnOnce(bool) + Send>;

/// If this fails, `callback` is dropped.
pub(crate) fn add(stream: &Stream, callback: impl FnOnce(bool) + Send + 'static) -> Result<()> {
    stream.session.enter(|driver| {
        let data = Box::into_raw(Box::<Callback>::new(Box::new(callback)));
        // SAFETY: the stream is live. The box is taken back once: by `run` if the driver accepts
        // it, and else here.
        unsafe {
            call!(driver, driver.api.stream_add_callback(stream.handle, run, data.cast(), 0))
                .inspect_err(|_| drop(Box::from_raw(data)))
        }
    })
}

/// # Safety
///
/// `data` must be a box from [`add`], which this consumes.
unsafe extern "C" fn run(_: sys::Stream, status: Status, data: *mut c_void) {
    // SAFETY: the caller's promise.
    let callback = unsafe { Box::from_raw(data.cast::<Callback>()) };
    callback(status == Status::SUCCESS);
}
