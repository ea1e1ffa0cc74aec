//! What surrounds every call: the stop for panics, the trace, and turning an error into a pointer.
#![allow(unsafe_code)]

use std::any::Any;
use std::fmt::Debug;
use std::panic::{self, AssertUnwindSafe};
use std::ptr;
use std::time::Instant;

use offload::unmanaged;

use crate::error::{Error, Result};
use crate::store::STORE;
use crate::trace;
use crate::types::{CodeLocation, Errc, ErrorStruct};

/// Runs the `body` of the function `name`. Its output and its `inputs` are only for the trace.
///
/// # Safety
///
/// `location` must be null or valid, and so must each of its strings.
#[inline]
pub(crate) unsafe fn run<T: Debug>(
    name: &str,
    location: *const CodeLocation,
    inputs: impl FnOnce() -> String,
    body: impl FnOnce() -> Result<T>,
) -> *const ErrorStruct {
    // The inputs are read first, since the call may overwrite or free what they point to.
    let traced = unmanaged::is_tracing().then(|| (inputs(), Instant::now()));
    let result = panic::catch_unwind(AssertUnwindSafe(|| {
        unmanaged::check_thread()?;
        body()
    }));
    let result = result.unwrap_or_else(|payload| Err(explain_panic(&*payload)));
    // SAFETY: the caller's promise.
    let place = || unsafe { trace::place(location) };
    if let Some((inputs, start)) = traced {
        let result = result.as_ref().map(|output| output as &dyn Debug);
        trace::print(name, &inputs, &place(), start, result);
    }
    match result {
        Ok(_) => ptr::null(),
        Err(error) => keep(name, &place(), &error),
    }
}

#[cold]
fn keep(name: &str, place: &str, error: &Error) -> *const ErrorStruct {
    STORE.keep(error.code(), &format!("{name}{place}: {error}"))
}

#[cold]
fn explain_panic(payload: &(dyn Any + Send)) -> Error {
    let text = payload.downcast_ref::<String>().map(|text| &**text);
    let text = text.or(payload.downcast_ref().copied()).unwrap_or("with no message");
    Error::new(Errc::Unknown, format_args!("the library has a bug, and panicked: {text}"))
}
