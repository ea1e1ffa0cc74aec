//! The two places from which no backend may be called: a host function, which may run inside a
//! driver's callback, and a forked child, which has none of the runtime's threads.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::mem::{self, ManuallyDrop};
use std::ops::Deref;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Once};

use offload_core::{Error, ErrorKind, Result};

use crate::support::chores::Chores;

static FORKED: AtomicBool = AtomicBool::new(false);
/// What host functions have dropped.
static DROPPED: LazyLock<Arc<Chores>> = LazyLock::new(Arc::default);

thread_local! {
    static CALLED_BACK: Cell<bool> = const { Cell::new(false) };
}

/// Makes [`check`] fail in any child that is forked from now on.
pub(crate) fn watch_for_forks() {
    static WATCH: Once = Once::new();
    extern "C" fn in_child() {
        FORKED.store(true, Relaxed);
    }
    // SAFETY: the handler only stores to an atomic, which is allowed after a fork.
    WATCH.call_once(|| _ = unsafe { libc::pthread_atfork(None, None, Some(in_child)) });
}

pub(crate) fn is_forked() -> bool {
    FORKED.load(Relaxed)
}

/// Whether this thread may use the runtime.
#[inline]
pub(crate) fn check() -> Result<()> {
    if FORKED.load(Relaxed) || CALLED_BACK.get() { Err(forbidden()) } else { Ok(()) }
}

#[cold]
fn forbidden() -> Error {
    let message = if FORKED.load(Relaxed) {
        "this process was forked after its parent used Offload; fork before that, or exec"
    } else {
        "the runtime cannot be used inside a function that a queue calls"
    };
    Error::new(ErrorKind::Forbidden, message)
}

/// Runs a user's function, which must not unwind, with [`check`] failing.
pub(crate) fn call_back<T>(function: impl FnOnce() -> T) -> T {
    let outer = CALLED_BACK.replace(true);
    let result = function();
    CALLED_BACK.set(outer);
    result
}

/// Runs a destructor's work here if that is allowed, and else on another thread or never.
#[inline]
pub(crate) fn clean_up(work: impl FnOnce() + Send + 'static) {
    if FORKED.load(Relaxed) {
        mem::forget(work);
    } else if CALLED_BACK.get() {
        DROPPED.add(work);
        DROPPED.start();
    } else {
        work();
    }
}

/// Drops values whose destructors may wait for a whole device.
pub(crate) trait Dispose: Sync {
    fn dispose(&self, value: Box<dyn Send>);
}

/// Something whose destructor calls a backend, and so goes through [`clean_up`].
pub(crate) struct Guarded<T: Send + 'static> {
    value: ManuallyDrop<T>,
    disposer: Option<&'static dyn Dispose>,
}

impl<T: Send> Guarded<T> {
    pub(crate) fn new(value: T) -> Self {
        Self { value: ManuallyDrop::new(value), disposer: None }
    }

    /// For something that holds code or memory on a device.
    pub(crate) fn disposed_by(disposer: &'static dyn Dispose, value: T) -> Self {
        Self { value: ManuallyDrop::new(value), disposer: Some(disposer) }
    }
}

impl<T: Send> Deref for Guarded<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: Send> Drop for Guarded<T> {
    fn drop(&mut self) {
        // SAFETY: the value is not used again.
        let value = unsafe { ManuallyDrop::take(&mut self.value) };
        match self.disposer {
            Some(disposer) => clean_up(|| disposer.dispose(Box::new(value))),
            None => clean_up(|| drop(value)),
        }
    }
}
