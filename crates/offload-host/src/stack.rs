//! The stack on which a thread that waits runs kernels, since its own may have no room left.
#![allow(unsafe_code)]

use std::cell::RefCell;
use std::ptr;

use corosensei::stack::{DefaultStack, Stack};

/// The stack of every thread that runs kernels. The compiler's guard counts 1 MiB of variables, and
/// the rest is for spills and for calls that do not recurse. Pages that are not reached cost nothing.
pub(crate) const STACK_BYTES: usize = 64 << 20;

thread_local! {
    static SPARE: RefCell<Option<DefaultStack>> = const { RefCell::new(None) };
}

/// Runs `work` on this thread's spare stack. Says whether it did, which it cannot when there is no
/// room for a stack or the thread is ending.
#[inline]
pub(crate) fn on_spare(work: impl FnOnce()) -> bool {
    let switch = |spare: &RefCell<Option<DefaultStack>>| {
        let Ok(mut spare) = spare.try_borrow_mut() else { return false };
        if spare.is_none() {
            *spare = allocate();
        }
        spare.as_mut().map(|stack| corosensei::on_stack(stack, work)).is_some()
    };
    SPARE.try_with(switch).unwrap_or(false)
}

#[cold]
fn allocate() -> Option<DefaultStack> {
    let stack = DefaultStack::new(STACK_BYTES).ok()?;
    let (start, end) = (stack.limit().get(), stack.base().get());
    // With a huge page, each thread that has waited would keep 2 MiB.
    // SAFETY: the range is the stack's, and the advice changes no contents. It may be refused.
    unsafe {
        libc::madvise(ptr::without_provenance_mut(start), end - start, libc::MADV_NOHUGEPAGE)
    };
    Some(stack)
}
