//! The grid: all the blocks of one launch.

use crate::{Dim3, Slot, block, intrinsics, thread};

/// The size of the grid, in blocks.
#[doc(alias = "gridDim")]
#[inline]
#[must_use]
pub fn size() -> Dim3 {
    intrinsics::grid_size()
}

/// Orders this thread's earlier memory accesses before its later ones, as the whole device sees them.
///
/// Like [`core::sync::atomic::fence`], it works together with [atomic operations](crate::atomic).
#[doc(alias = "__threadfence")]
#[inline]
pub fn fence() {
    core::sync::atomic::fence(core::sync::atomic::Ordering::SeqCst);
}

/// Has any thread of this launch that panics store 1 in `flag[0]`, atomically.
///
/// A block that waits for another would wait for ever after that one's panic, so its loop also loads the flag. The slice
/// must be a parameter of the kernel itself, and the call counts wherever it stands.
#[inline]
pub fn flag_panics(flag: &[Slot<u32>]) {
    intrinsics::flag_panics(flag.as_ptr());
}

/// This thread's share of `0..len`, for a grid of any size along `x`.
///
/// It starts at `thread::global_index().x`, and steps by the number of threads along that axis.
///
/// ```
/// use offload_kernel::prelude::*;
///
/// fn clear(values: &[Slot<f32>]) {
///     for i in grid::stride(values.len()) {
///         values[i].set(0.0);
///     }
/// }
/// ```
#[doc(alias = "grid-stride")]
#[inline]
pub fn stride(len: usize) -> Stride {
    Stride {
        next: thread::global_index().x,
        step: size().x.wrapping_mul(block::size().x),
        end: len,
    }
}

/// Like [`stride`], along `y`. Nest the two to cover a rectangle.
#[inline]
pub fn stride_y(len: usize) -> Stride {
    Stride {
        next: thread::global_index().y,
        step: size().y.wrapping_mul(block::size().y),
        end: len,
    }
}

/// Like [`stride`], along `z`.
#[inline]
pub fn stride_z(len: usize) -> Stride {
    Stride {
        next: thread::global_index().z,
        step: size().z.wrapping_mul(block::size().z),
        end: len,
    }
}

/// The indices of a grid-stride loop, from [`stride`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Stride {
    next: usize,
    step: usize,
    end: usize,
}

impl Iterator for Stride {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let index = self.next;
        if index >= self.end {
            return None;
        }
        // Wrapping keeps neighbouring threads a fixed distance apart. It would take 2^22 turns of
        // the largest grid to happen.
        self.next = index.wrapping_add(self.step);
        Some(index)
    }
}
