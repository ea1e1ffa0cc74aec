//! Unified Runtime's ABI, as the supported [release](crate::release) has it, and the crossing from C to safe Rust.

#[cfg(test)]
mod checks;
pub(crate) mod entry;
mod handle;
pub(crate) mod numbers;
mod pointers;
pub(crate) mod structs;

pub(crate) use handle::{Handle, Object, Shared};
pub(crate) use pointers::{In, Out, Unused};
