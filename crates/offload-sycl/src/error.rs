//! Errors. SYCL's runtime acts on a few codes. For any other fault it fetches a message, and puts that in its exception.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::fmt::{self, Display};
use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};

use offload::ErrorKind;

use crate::abi::numbers::error::{ADAPTER_SPECIFIC, OUT_OF_DEVICE_MEMORY};
use crate::abi::numbers::result::SUCCESS;
use crate::abi::{Out, Unused};

pub(crate) type Result<T = ()> = std::result::Result<T, Error>;

#[derive(Debug)]
pub(crate) enum Error {
    Code(u32),
    Message(String),
}

thread_local!(static LAST: RefCell<CString> = RefCell::default());

impl Error {
    pub(crate) fn new(message: impl Display) -> Self {
        Self::Message(message.to_string())
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Code(OUT_OF_DEVICE_MEMORY) => f.write_str("the device is out of memory"),
            Self::Code(code) => write!(f, "error {code} of Unified Runtime"),
            Self::Message(message) => f.write_str(message),
        }
    }
}

impl From<u32> for Error {
    fn from(code: u32) -> Self {
        Self::Code(code)
    }
}

impl From<offload::Error> for Error {
    #[cold]
    fn from(error: offload::Error) -> Self {
        if error.kind() == ErrorKind::OutOfMemory {
            Self::Code(OUT_OF_DEVICE_MEMORY)
        } else {
            Self::new(error)
        }
    }
}

pub(crate) fn print(error: impl Display) {
    _ = io::stderr().write_all(format!("offload: error: {error}\n").as_bytes());
}

/// Runs a call, and lets no panic out.
#[inline]
pub(crate) fn guard(call: impl FnOnce() -> Result) -> u32 {
    match panic::catch_unwind(AssertUnwindSafe(call)) {
        Ok(Ok(())) => SUCCESS,
        Ok(Err(Error::Code(code))) => code,
        Ok(Err(Error::Message(message))) => remember(&message),
        Err(_) => remember("Offload's adapter has a bug, and panicked"),
    }
}

/// It is printed too. The runtime drops the message of a command that it had deferred, and a destructor drops any exception.
#[cold]
fn remember(message: &str) -> u32 {
    print(message);
    // The runtime adds to it.
    let message = format!("{message}\n");
    _ = LAST.try_with(|last| {
        last.replace(CString::new(message.replace('\0', " ")).unwrap_or_default())
    });
    ADAPTER_SPECIFIC
}

/// Were this to succeed, the runtime would take the message for a warning.
pub(crate) fn last(_adapter: Unused, message: Out<*const c_char>, number: Out<i32>) -> Result {
    message.put(LAST.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr()))?;
    number.offer(0);
    Err(ADAPTER_SPECIFIC.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_an_error_with_a_message() {
        assert_eq!(guard(|| panic!("on purpose")), ADAPTER_SPECIFIC);
        LAST.with_borrow(|last| assert!(last.to_string_lossy().contains("panicked")));
    }
}
