//! Which thread is running.

use crate::{Dim3, block, intrinsics};

/// This thread's index in its block.
#[doc(alias = "threadIdx")]
#[inline]
#[must_use]
pub fn index() -> Dim3 {
    intrinsics::thread_index()
}

/// This thread's index in the grid: `block::index() * block::size() + thread::index()`.
#[doc(alias = "get_global_id")]
#[inline]
#[must_use]
pub fn global_index() -> Dim3 {
    let (block, size, thread) = (block::index(), block::size(), index());
    // A 32-bit block index times at most 1024 cannot wrap, so no overflow check is needed.
    Dim3 {
        x: block.x.wrapping_mul(size.x).wrapping_add(thread.x),
        y: block.y.wrapping_mul(size.y).wrapping_add(thread.y),
        z: block.z.wrapping_mul(size.z).wrapping_add(thread.z),
    }
}

/// This thread's number in its block, counting along `x` first and then `y` and `z`.
#[doc(alias = "thread_rank", alias = "get_local_linear_id")]
#[inline]
#[must_use]
pub fn rank() -> usize {
    let (size, thread) = (block::size(), index());
    thread.z.wrapping_mul(size.y).wrapping_add(thread.y).wrapping_mul(size.x).wrapping_add(thread.x)
}

/// Hints that this thread will soon use the memory at an address, which need not be valid. It changes no result.
///
/// The host acts on it where neighbouring threads name neighbouring elements. A GPU runs other threads instead.
#[inline]
pub fn prefetch<T>(address: *const T) {
    if crate::target::kind() == crate::target::Kind::Host {
        intrinsics::prefetch(address.cast());
    }
}
