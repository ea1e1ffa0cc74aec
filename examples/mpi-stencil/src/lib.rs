//! One step of heat's spread over a plate whose opposite edges are joined.

use offload_kernel::prelude::*;

/// Steps the rows of `new`. `old` has them too, and one more above and below.
#[kernel]
pub fn spread(width: usize, old: &[f32], new: &[Slot<f32>]) {
    let (x, y) = (thread::global_index().x, thread::global_index().y);
    if x < width && y * width < new.len() {
        let row = |offset: usize| &old[(y + offset) * width..][..width];
        new[y * width + x].set(next([row(0), row(1), row(2)], x));
    }
}

/// The next temperature at column `x` of the middle row.
pub fn next([above, row, below]: [&[f32]; 3], x: usize) -> f32 {
    let left = if x == 0 { row.len() - 1 } else { x - 1 };
    let right = if x + 1 == row.len() { 0 } else { x + 1 };
    0.2 * (row[x] + row[left] + row[right] + above[x] + below[x])
}
