//! A call's line for `OFFLOAD_TRACE`, and how its arguments and its place are shown.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char};
use std::fmt::{self, Debug};
use std::io::{self, Write};
use std::time::Instant;

use crate::error::Error;
use crate::types::CodeLocation;

#[cold]
pub(crate) fn print(
    name: &str,
    inputs: &str,
    place: &str,
    start: Instant,
    result: Result<&dyn Debug, &Error>,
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
/// `location` must be null or valid, and so must each of its strings.
#[cold]
pub(crate) unsafe fn place(location: *const CodeLocation) -> String {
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
