//! The checks. Each is named for the promise that it tests.
#![allow(unsafe_code, missing_docs)]

mod launches;
mod memory;
mod order;

pub use launches::*;
pub use memory::*;
pub use order::*;
