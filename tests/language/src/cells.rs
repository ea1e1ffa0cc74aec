//! Kernels that read a cell and then write it, in only some of a group's lanes.

use bytemuck::Pod;
use offload_kernel::prelude::*;

/// Empties the cells whose pick is odd. A result is what the cell held, or else stays as it is.
///
/// With `IS_SCATTERED`, half of a pick says which cell is the thread's.
#[kernel(instances(
    take_u8 = <u8, false>,
    take_u32 = <u32, false>,
    take_f64 = <f64, false>,
    take_scattered_u32 = <u32, true>,
    take_scattered_f64 = <f64, true>,
))]
pub fn take<T: Pod, const IS_SCATTERED: bool>(
    picks: &[u32],
    cells: &[Slot<T>],
    results: &[Slot<T>],
) {
    let i = thread::global_index().x;
    let at = if IS_SCATTERED { picks[i] as usize / 2 } else { i };
    let (cell, result) = (&cells[at], &results[i]);
    let mut old = result.get();
    if picks[i] % 2 == 1 {
        old = cell.get();
        cell.set(T::zeroed());
    }
    result.set(old);
}

/// Where a pick is odd, turns the first three words of a record, and leaves its fourth.
#[kernel]
pub fn turn_records(picks: &[u32], records: &[[u32; 3]], results: &[Slot<u32>]) {
    let at = thread::global_index();
    let i = at.y * grid::size().x * block::size().x + at.x;
    if picks.get(i).is_some_and(|pick| pick % 2 == 1) {
        let ([a, b, c], result) = (records[i], &results[4 * i..][..3]);
        result[0].set(b);
        result[1].set(c);
        result[2].set(a);
    }
}
