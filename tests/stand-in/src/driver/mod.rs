//! The driver. Its functions take the C arguments, and may assume what the documentation demands of
//! a pointer that they cannot check.
#![allow(unsafe_op_in_unsafe_fn, clippy::missing_safety_doc, reason = "see above")]

mod controls;
mod devices;
mod exports;
mod graphs;
mod kernels;
mod memory;
mod modules;
mod ptx;
mod schedule;
mod stack;
mod state;
mod streams;
mod twins;

pub use controls::Controls;
pub(crate) use exports::names;

use std::ffi::c_int;

/// A context, stream, event, module, function, graph or node. None is ever used again.
type Handle = usize;

/// What a call returns, but for success.
type Outcome<T = ()> = Result<T, c_int>;

const INVALID_VALUE: c_int = 1;
const OUT_OF_MEMORY: c_int = 2;
const INVALID_DEVICE: c_int = 101;
const INVALID_IMAGE: c_int = 200;
const NO_BINARY_FOR_GPU: c_int = 209;
const UNSUPPORTED_PTX_VERSION: c_int = 222;
const INVALID_HANDLE: c_int = 400;
const NOT_FOUND: c_int = 500;
const NOT_READY: c_int = 600;
const ILLEGAL_ADDRESS: c_int = 700;
const OUT_OF_RESOURCES: c_int = 701;
const PEER_ALREADY_ENABLED: c_int = 704;

/// Ends the process, because the caller has broken the driver's contract.
macro_rules! violation {
    ($($message:tt)*) => {{
        let call = $crate::driver::state::CALL.get();
        eprintln!("stand-in driver: {call}: {}", format_args!($($message)*));
        std::process::abort()
    }};
}
use violation;

fn require(condition: bool, status: c_int) -> Outcome {
    if condition { Ok(()) } else { Err(status) }
}

/// Returns a value through a pointer.
unsafe fn give<T>(to: *mut T, value: T) -> Outcome {
    require(!to.is_null(), INVALID_VALUE).map(|()| to.write(value))
}
