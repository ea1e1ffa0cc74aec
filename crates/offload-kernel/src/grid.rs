//! The grid: all the blocks of one launch.

use crate::{Dim3, intrinsics};

/// The size of the grid, in blocks.
#[doc(alias = "gridDim")]
#[inline]
#[must_use]
pub fn size() -> Dim3 {
    intrinsics::grid_size()
}
