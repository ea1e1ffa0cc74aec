//! Code that a device has loaded: a [`program`], and each [`kernel`] that has been looked up in it.

pub(crate) mod kernel;
pub(crate) mod layout;
mod lifecycle;
mod log;
pub(crate) mod program;
pub(crate) mod shown;
