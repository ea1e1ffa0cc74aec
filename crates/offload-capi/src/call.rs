//! What surrounds every call: the stop for panics, the trace, and turning an error into a pointer.
#![allow(unsafe_code)]

use std::any::Any;
use std::ffi::{CStr, c_char};
use std::fmt::{self, Debug};
use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};
use std::ptr;
use std::time::Instant;

use offload::unmanaged;

use crate::error::{Error, Result};
use crate::store::STORE;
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
    let trace = unmanaged::is_tracing().then(|| (inputs(), Instant::now()));
    let result = panic::catch_unwind(AssertUnwindSafe(|| {
        unmanaged::check_thread()?;
        body()
    }));
    let result = result.unwrap_or_else(|payload| Err(explain_panic(&*payload)));
    // SAFETY: the caller's promise.
    let place = || unsafe { place(location) };
    if let Some((inputs, start)) = trace {
        print(name, &inputs, &place(), start, result.as_ref().map(|output| output as &dyn Debug));
    }
    match result {
        Ok(_) => ptr::null(),
        Err(error) => keep(name, &place(), &error),
    }
}

#[inline]
pub(crate) fn refuse_if(fault: bool, code: Errc, message: &str) -> Result<()> {
    if fault { Err(Error::new(code, message)) } else { Ok(()) }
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

#[cold]
fn print(
    name: &str,
    inputs: &str,
    place: &str,
    start: Instant,
    result: std::result::Result<&dyn Debug, &Error>,
) {
    let elapsed = start.elapsed();
    let outcome = match result.map(|output| format!("{output:?}")) {
        Ok(output) if output == "()" => format!("ok in {elapsed:.1?}"),
        Ok(output) => format!("{output} in {elapsed:.1?}"),
        Err(error) => format!("{error:?}"),
    };
    let line = format!("offload: {name}({inputs}){place} -> {outcome}\n");
    let _ = io::stderr().write_all(line.as_bytes());
}

/// Text such as ` at main.c:12:5 in main`, on one line, or none.
///
/// # Safety
///
/// As for [`run`].
#[cold]
unsafe fn place(location: *const CodeLocation) -> String {
    // SAFETY: the caller's promise.
    let Some(location) = (unsafe { read(location) }) else { return String::new() };
    let [file, function] = [location.source_file, location.function_name].map(|text| {
        // SAFETY: the caller's promise.
        let text = (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy());
        text.map_or("?".into(), |text| text.replace(char::is_control, "\u{fffd}"))
    });
    format!(" at {file}:{}:{} in {function}", location.line_number, location.column_number)
}

/// # Safety
///
/// `pointer` must be null or readable.
unsafe fn read<T: Copy>(pointer: *const T) -> Option<T> {
    // SAFETY: the caller's promise.
    (!pointer.is_null()).then(|| unsafe { pointer.read_unaligned() })
}

#[cold]
pub(crate) fn show(inputs: &[(&str, &dyn Debug)]) -> String {
    Vec::from_iter(inputs.iter().map(|(name, value)| format!("{name}: {value:?}"))).join(", ")
}

/// Shows a string, quoted.
///
/// # Safety
///
/// `text` must be null or a C string.
pub(crate) unsafe fn text(text: *const c_char) -> impl Debug {
    // SAFETY: the caller's promise.
    or_null((!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_owned()))
}

/// Shows what a pointer points to.
///
/// # Safety
///
/// `pointer` must be null or readable.
pub(crate) unsafe fn pointee<T: Copy + Debug>(pointer: *const T) -> impl Debug {
    // SAFETY: the caller's promise.
    or_null(unsafe { read(pointer) })
}

fn or_null(value: Option<impl Debug>) -> impl Debug {
    fmt::from_fn(move |f| match &value {
        Some(value) => value.fmt(f),
        None => f.write_str("0x0"),
    })
}
