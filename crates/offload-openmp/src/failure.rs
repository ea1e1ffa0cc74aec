//! What surrounds every call. OpenMP gives a construct no way to fail, so an error ends the program.
#![allow(unsafe_code)]

use std::fmt::Arguments;
use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};
use std::ptr;

use anyhow::{Result, anyhow};
use offload::unmanaged;

use crate::abi::Source;

/// Runs `body`, and lets no panic out.
#[inline]
pub(crate) fn guarded<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    let result = panic::catch_unwind(AssertUnwindSafe(|| {
        unmanaged::check_thread()?;
        body()
    }));
    result.unwrap_or_else(|_| Err(anyhow!("the library has a bug, and panicked")))
}

/// For a construct, or a routine with no result for an error.
#[inline]
pub(crate) fn or_exit<T>(source: Source, body: impl FnOnce() -> Result<T>) -> T {
    guarded(body).unwrap_or_else(|error| exit(source, &error))
}

/// For a routine that tells the program, which is given no reason.
pub(crate) fn or_else<T>(routine: &str, failed: T, body: impl FnOnce() -> Result<T>) -> T {
    guarded(body).unwrap_or_else(|error| {
        _ = writeln!(io::stderr(), "offload: warning: {routine}: {error:#}");
        failed
    })
}

/// A line for `OFFLOAD_TRACE`.
#[inline]
pub(crate) fn trace(line: Arguments<'_>) {
    if unmanaged::is_tracing() {
        _ = io::stderr().write_all(format!("offload: {line}\n").as_bytes());
    }
}

/// Has what the program has printed come before what follows.
pub(crate) fn flush_c_streams() {
    // SAFETY: a null stream stands for all.
    unsafe { libc::fflush(ptr::null_mut()) };
}

#[cold]
fn exit(source: Source, error: &anyhow::Error) -> ! {
    flush_c_streams();
    _ = io::stderr().write_all(format!("offload: error: {source}{error:#}\n").as_bytes());
    // SAFETY: these have no preconditions. libomp's exit handler would wait for ever for its own helper thread.
    unsafe {
        if crate::libomp::is_initial_task() {
            libc::exit(libc::EXIT_FAILURE)
        }
        libc::_exit(libc::EXIT_FAILURE)
    }
}
