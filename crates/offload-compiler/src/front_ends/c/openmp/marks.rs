//! The calls that stand for what is known only once a kernel is whole. Each [pins](crate::portable::KERNEL_ONLY) its
//! caller into the kernel. `runtime/state.h` declares them too.

use crate::llvm::{Function, Value};

/// `ptr ()`: the thread's variables of the runtime.
pub(super) const STATE: &str = "__offload_pinned_omp_state";

/// `i1 ()`: whether the call has been inlined into a kernel, as that of a recursive function is not.
pub(super) const IS_IN_KERNEL: &str = "__offload_pinned_omp_is_in_kernel";

/// `i1 ()`: whether the kernel's threads may wait for each other in a loop.
pub(super) const MAY_WAIT: &str = "__offload_pinned_omp_may_wait";

/// `ptr ()`: the dynamic shared memory.
pub(super) const SHARED_RECORDS: &str = "__offload_pinned_omp_shared_records";

/// `void (i32 lane, ptr block's memory)`: every thread runs what comes before this, and only a team's first what follows.
pub(super) const START: &str = "__offload_pinned_omp_start";

/// `i32 (i32 threads, i32 lanes)`: all lanes go on from here, each with its own number, and with the first's values.
/// Those beyond `threads` go straight to the [`JOIN`].
pub(super) const FORK: &str = "__offload_pinned_omp_fork";

/// `void ()`: the first thread goes on alone, once all have come.
pub(super) const JOIN: &str = "__offload_pinned_omp_join";

/// `void ()`: a barrier for the threads of a fork.
pub(super) const BARRIER: &str = "__offload_pinned_omp_barrier";

/// `void (ptr)`: keeps a variable in memory, since the threads of a fork may share it.
pub(super) const KEEP: &str = "__offload_pinned_omp_keep";

pub(super) const BARRIERS: [&str; 3] = [FORK, JOIN, BARRIER];

/// The calls of a mark in one function.
pub(super) fn within(function: Function, mark: &str) -> Vec<Value> {
    function.instructions().into_iter().filter(|call| call.is_call_to(mark)).collect()
}
