//! Keeps track of *gates*: callbacks that hold back a driver's stream for as long as a host function
//! likes. Only a stream that another library uses has any.
//!
//! CUDA waits for all streams when it loads or releases something, and may hold the context's lock
//! meanwhile. The thread that would let the function end may need that lock. So such a call is made
//! only while there is no gate, and no gate is added until it returns.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use offload_core::sync::{Condvar, Mutex};

/// The gates of all devices.
static ALL: AtomicUsize = AtomicUsize::new(0);

/// Whether some stream may be held up for as long as a host function likes.
pub(crate) fn any_closed() -> bool {
    ALL.load(SeqCst) > 0
}

/// Those of one device.
#[derive(Default)]
pub(crate) struct Gates {
    counts: Mutex<Counts>,
    changed: Condvar,
}

/// At most one is not 0.
#[derive(Default)]
struct Counts {
    gates: usize,
    calls: usize,
}

/// Counts one gate until it is dropped, which may be in a callback.
pub(crate) struct Gate(Arc<Gates>);

impl Gates {
    pub(crate) fn add(self: &Arc<Self>) -> Gate {
        let mut counts = self.counts.lock();
        while counts.calls > 0 {
            counts = self.changed.wait(counts);
        }
        counts.gates += 1;
        ALL.fetch_add(1, SeqCst);
        Gate(self.clone())
    }

    /// Makes a call, which does not unwind, while there is no gate.
    pub(crate) fn without_any<T>(&self, call: impl FnOnce() -> T) -> T {
        let mut counts = self.counts.lock();
        while counts.gates > 0 {
            counts = self.changed.wait(counts);
        }
        counts.calls += 1;
        drop(counts);
        let result = call();
        self.counts.lock().calls -= 1;
        self.changed.notify_all();
        result
    }
}

impl Drop for Gate {
    fn drop(&mut self) {
        ALL.fetch_sub(1, SeqCst);
        self.0.counts.lock().gates -= 1;
        self.0.changed.notify_all();
    }
}
