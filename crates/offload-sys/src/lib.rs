//! Raw function tables of the CUDA and HIP drivers and of [OpenCL](opencl), loaded at run time.
//!
//! The first two are near twins. A call that has the same ABI and meaning in both is in [`Common`],
//! and the rest are in [`cuda`] and [`hip`]. A table is filled through a closure from names to
//! addresses, which is usually [`Library::symbol`]. Only 64-bit hosts are supported.
//!
//! Each function is looked up by its exact exported name. Where `cuda.h` renames a call by macro,
//! that is the `_v2` name: the plain one is an older ABI.

mod common;
pub mod cuda;
pub mod hip;
mod library;
mod nodes;
pub mod opencl;
mod table;
mod types;

pub use common::{Api, Common, Graphs, Limits};
pub use library::{Library, LoadError};
pub use nodes::*;
pub use table::{Function, Symbols};
pub use types::*;
