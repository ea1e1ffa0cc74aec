//! The block: threads that share memory and can wait for each other.

use bytemuck::Pod;

pub use crate::collective::{exclusive_scan, reduce, scan};
use crate::signature::MAX_ALIGN;
use crate::{Dim3, Slot, intrinsics};

/// This block's index in the grid.
#[doc(alias = "blockIdx")]
#[inline]
#[must_use]
pub fn index() -> Dim3 {
    intrinsics::block_index()
}

/// The size of each block, in threads.
#[doc(alias = "blockDim")]
#[inline]
#[must_use]
pub fn size() -> Dim3 {
    intrinsics::block_size()
}

/// Waits for every thread of the block, and makes their earlier writes visible to each other.
///
/// A thread that has returned or panicked counts as arrived. If threads wait at different calls,
/// the values that they go on to read are unspecified.
#[doc(alias = "__syncthreads", alias = "barrier")]
#[inline]
pub fn sync() {
    intrinsics::sync_threads();
}

/// Like [`grid::fence`](crate::grid::fence), but only as the threads of this block see it.
#[doc(alias = "__threadfence_block")]
#[inline]
pub fn fence() {
    // The kernel compiler gives this fence the scope of a block.
    core::sync::atomic::compiler_fence(core::sync::atomic::Ordering::SeqCst);
}

/// Memory that the threads of this block share. Its contents start unspecified.
///
/// Each call site is one allocation, the same on every turn of a loop. In a kernel, a helper that
/// calls this gets an allocation for each place that it is called from. Called on the host, it gets
/// one for each OS thread, which is never freed.
///
/// ```
/// use offload_kernel::prelude::*;
///
/// let tile: &[[Slot<f32>; 16]; 16] = block::shared();
/// let t = thread::index();
/// tile[t.y][t.x].set(1.5);
/// block::sync();
/// assert_eq!(tile[t.x][t.y].get(), 1.5);
/// ```
#[doc(alias = "__shared__")]
#[cfg_attr(not(offload_device), track_caller)]
#[inline]
#[must_use]
pub fn shared<T: Shared>() -> &'static T {
    const { assert!(align_of::<T>() <= MAX_ALIGN, "shared memory is aligned to at most 256 bytes") };
    intrinsics::shared()
}

/// The shared memory whose size the launch chooses, as the whole elements that fit in it. Its
/// contents start unspecified.
///
/// Every call gives the same memory, so split one slice to have several. Called on the host, this
/// is empty.
#[doc(alias = "extern __shared__")]
#[inline]
#[must_use]
pub fn dynamic_shared<T: Pod>() -> &'static [Slot<T>] {
    const { assert!(align_of::<T>() <= 16, "dynamic shared memory is aligned to 16 bytes") };
    const { assert!(size_of::<T>() > 0, "the elements of dynamic shared memory need a size") };
    intrinsics::dynamic_shared()
}

/// What [`shared`] can give, and a [`Global`](crate::Global) can hold: a [`Slot`], or nested arrays of them.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be in shared memory or in a global",
    label = "not a `Slot` or an array of them",
    note = "ask for a type such as `&Slot<u32>`, `&[Slot<f32>; 256]` or `&[[Slot<f32>; 16]; 16]`"
)]
pub trait Shared: sealed::Sealed + 'static {
    /// What each slot holds.
    type Element: Pod;
    /// How many slots there are.
    const LEN: usize;
}

impl<T: Pod> Shared for Slot<T> {
    type Element = T;
    const LEN: usize = 1;
}

impl<T: Shared, const N: usize> Shared for [T; N] {
    type Element = T::Element;
    const LEN: usize = N * T::LEN;
}

mod sealed {
    /// Unsafe code relies on these types being valid with any contents, and not `Sync`.
    pub trait Sealed {}
    impl<T> Sealed for crate::Slot<T> {}
    impl<T: Sealed, const N: usize> Sealed for [T; N] {}
}
