//! Loom's primitives, in place of the crate's own.
//!
//! Loom takes a `SeqCst` access for an acquiring or releasing one, so each is given a fence too.

use std::io;
use std::sync::atomic::Ordering::{self, SeqCst};

pub(crate) use loom::sync::MutexGuard;
use loom::sync::atomic::{self, fence};

pub(crate) use atomic::AtomicPtr;

/// Small enough for a model to fill a stream.
pub(crate) const BATCH_COMMANDS: usize = 2;
/// Two streams are enough for one to lose its slot.
pub(crate) const WATCH_SLOTS: usize = 1;
pub(crate) const MAX_CHAIN: u32 = 1;

#[derive(Default)]
pub(crate) struct Mutex<T>(loom::sync::Mutex<T>);

impl<T> Mutex<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(loom::sync::Mutex::new(value))
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap()
    }
}

#[derive(Default)]
pub(crate) struct Condvar(loom::sync::Condvar);

impl Condvar {
    pub(crate) fn new() -> Self {
        Self::default()
    }

    pub(crate) fn wait<'a, T>(&self, guard: MutexGuard<'a, T>) -> MutexGuard<'a, T> {
        self.0.wait(guard).unwrap()
    }

    pub(crate) fn notify_one(&self) {
        self.0.notify_one();
    }

    pub(crate) fn notify_all(&self) {
        self.0.notify_all();
    }
}

fn fenced<T>(order: Ordering, access: impl FnOnce() -> T) -> T {
    let result = access();
    if order == SeqCst {
        fence(SeqCst);
    }
    result
}

macro_rules! atomics {
    ($($name:ident($ty:ty): $($change:ident)*;)*) => {$(
        #[derive(Default)]
        pub(crate) struct $name(atomic::$name);

        #[allow(dead_code, reason = "no type is used in every way")]
        impl $name {
            pub(crate) fn new(value: $ty) -> Self {
                Self(atomic::$name::new(value))
            }

            pub(crate) fn load(&self, order: Ordering) -> $ty {
                fenced(order, || ());
                self.0.load(order)
            }

            pub(crate) fn store(&self, value: $ty, order: Ordering) {
                // Loom orders a plain store too loosely against another thread's update.
                self.swap(value, order);
            }

            pub(crate) fn compare_exchange(&self, old: $ty, new: $ty, set: Ordering, get: Ordering) -> Result<$ty, $ty> {
                fenced(set, || self.0.compare_exchange(old, new, set, get))
            }

            pub(crate) fn fetch_update(&self, set: Ordering, get: Ordering, change: impl FnMut($ty) -> Option<$ty>) -> Result<$ty, $ty> {
                fenced(get, || ());
                fenced(set, || self.0.fetch_update(set, get, change))
            }

            $(pub(crate) fn $change(&self, value: $ty, order: Ordering) -> $ty {
                fenced(order, || self.0.$change(value, order))
            })*
        }
    )*};
}

atomics! {
    AtomicBool(bool): swap;
    AtomicU64(u64): swap fetch_add fetch_sub fetch_and;
    AtomicUsize(usize): swap fetch_add fetch_sub;
}

pub(crate) fn spawn(_: String, run: impl FnOnce() + Send + 'static) -> io::Result<()> {
    loom::thread::Builder::new().stack_size(1 << 15).spawn(run).map(drop)
}

pub(crate) fn lend_thread(work: impl FnOnce()) -> bool {
    work();
    true
}

pub(crate) fn wait_for_functions() {
    loom::thread::yield_now();
}

/// Two looks are the fewest in which a worker takes up a stream.
pub(crate) fn poll_until_quiet(_has_own_core: bool, mut search: impl FnMut() -> bool) {
    while search() | search() {}
    loom::thread::yield_now();
}

/// It never spins, so a wake-up that is lost is a deadlock.
pub(crate) fn spin_until(ready: impl Fn() -> bool) -> bool {
    ready()
}
