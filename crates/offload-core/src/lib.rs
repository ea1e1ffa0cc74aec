//! What Offload's runtime, backends and compiler share.

pub mod abi;
pub mod image;
