//! The public types. Each checks what it is given, and leaves the rest to the layers below.

pub(crate) mod arguments;
pub(crate) mod buffer;
mod device;
pub(crate) mod event;
pub(crate) mod graph;
pub(crate) mod kernel;
pub(crate) mod pending;
pub(crate) mod program;
pub(crate) mod queue;
