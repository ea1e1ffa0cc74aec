//! Which work comes after which.
//!
//! A [`timeline`] numbers one queue's work, and reports its panics. A [`history`] remembers which of that
//! work uses which bytes of one allocation, and makes a queue follow whatever conflicts with a new use.

pub(crate) mod history;
mod host_function;
pub(crate) mod panics;
pub(crate) mod timeline;
