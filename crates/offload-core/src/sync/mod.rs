//! The locks and the threads of Offload's own crates. This is no part of the public API.
//!
//! Two rules keep the runtime free of deadlock, and debug builds check both:
//!
//! - A thread takes locks in the order of their [`rank`]s.
//! - A call that can wait for a device's work, a host function or another thread starts with
//!   [`may_block`]. No lock is held across it, but those whose waiters need its outcome anyway.

mod mutex;
pub mod rank;
mod threads;

pub use mutex::{Condvar, Mutex, MutexGuard, RwLock};
pub use rank::may_block;
pub use threads::Threads;
