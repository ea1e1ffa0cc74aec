//! What the pool and the histories synchronise with. The loom model puts its own in their place.

pub(crate) use std::sync::atomic::{AtomicU64, AtomicUsize};
pub(crate) use std::thread;

pub(crate) use offload_core::sync::{Condvar, Mutex, MutexGuard};
