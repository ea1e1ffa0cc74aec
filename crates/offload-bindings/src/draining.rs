//! Queues that their program has destroyed, and that may still have work. To drop one would wait for that.

use std::collections::VecDeque;
use std::mem;

use offload::Queue;
use offload_core::sync::Mutex;

/// A search for those that have drained gives up after this many that have not.
const PATIENCE: usize = 4;

/// Keeps such queues until they are idle.
#[derive(Default)]
pub struct Draining(Mutex<VecDeque<Queue>>);

impl Draining {
    /// It has no queue.
    pub const fn new() -> Self {
        Self(Mutex::new(VecDeque::new()))
    }

    /// Takes a queue, without waiting.
    pub fn add(&self, queue: Queue) {
        self.0.lock().push_front(queue);
    }

    /// Gives `finish` the queues that it finds idle.
    pub fn collect(&self, mut finish: impl FnMut(Queue)) {
        let patience = PATIENCE.min(self.0.lock().len());
        let mut busy = 0;
        while busy < patience {
            let Some(queue) = self.0.lock().pop_front() else { break };
            if queue.is_idle().unwrap_or(true) {
                finish(queue);
            } else {
                self.0.lock().push_back(queue);
                busy += 1;
            }
        }
    }

    /// Waits for them all.
    pub fn clear(&self) {
        let all = mem::take(&mut *self.0.lock());
        drop(all);
    }
}
