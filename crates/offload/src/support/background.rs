//! The runtime's threads that block so that a caller need not.

use offload_core::sync::Threads;

/// A thread that waits for the host device runs kernels, which may recurse.
const STACK_BYTES: usize = 64 << 20;

/// Each user bounds its own tasks, so none waits for a thread.
static THREADS: Threads = Threads::new("offload-wait", usize::MAX, STACK_BYTES);

/// Starts a task, and says whether there was a thread for it. If not, it is dropped.
pub(crate) fn start(task: impl FnOnce() + Send + 'static) -> bool {
    THREADS.start(task).is_ok()
}
