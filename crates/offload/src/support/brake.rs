//! Slows down a thread that runs ahead of its work, and never stops it.
//!
//! The work may be behind a host function that waits for this very thread. So another thread makes
//! the backend's wait, and the caller gives up on that one once it has taken too long.

use std::sync::Arc;
use std::time::{Duration, Instant};

use offload_core::sync::{Condvar, Mutex};

use crate::support::background;

/// Longer than most kernels, and than a busy machine takes to start a thread.
const PATIENCE: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(crate) struct Brake {
    /// When the other thread's wait began, if it has one.
    since: Mutex<Option<Instant>>,
    ended: Condvar,
}

impl Brake {
    /// Waits for a call that blocks, or else for the one that an earlier call was given. Says whether it ended.
    pub(crate) fn wait(self: &Arc<Self>, outlast: impl FnOnce() + Send + 'static) -> bool {
        let mut since = self.since.lock();
        let (is_first, began) = (since.is_none(), *since.get_or_insert_with(Instant::now));
        drop(since);
        let this = self.clone();
        let task = move || {
            outlast();
            this.end();
        };
        if is_first && !background::start(task) {
            self.end();
            return false;
        }
        let mut since = self.since.lock();
        while *since == Some(began) {
            let Some(left) = PATIENCE.checked_sub(began.elapsed()) else { return false };
            since = self.ended.wait_for(since, left);
        }
        true
    }

    fn end(&self) {
        *self.since.lock() = None;
        self.ended.notify_all();
    }
}
