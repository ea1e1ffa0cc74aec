//! One function for each entry of the description, which is given checked arguments.

mod device;
mod event;
mod init;
mod launch;
mod memory;
mod pinning;
mod prefetch;
mod program;
mod queue;
mod transfer;

pub(crate) use device::*;
pub(crate) use event::*;
pub(crate) use init::*;
pub(crate) use launch::*;
pub(crate) use memory::*;
pub(crate) use pinning::*;
pub(crate) use prefetch::*;
pub(crate) use program::*;
pub(crate) use queue::*;
pub(crate) use transfer::*;
