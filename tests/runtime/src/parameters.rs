//! Kernels with each kind of parameter.
#![allow(missing_docs, reason = "the tests say what each is for")]

use bytemuck::Pod;
use offload_kernel::prelude::*;

#[derive(Clone, Copy, Debug, ByValue)]
pub enum Law<T> {
    Free,
    Spring(T),
    Wall { at: T, side: Side, soft: Option<bool> },
}

#[derive(Clone, Copy, Debug, ByValue)]
#[repr(i8)]
pub enum Side {
    Low = -3,
    High = 1 << 6,
}

#[derive(Clone, Copy, Debug, ByValue)]
pub struct Pair<A, B, const N: usize>(pub A, pub [B; N]);

/// Values with niches, padding and reordered fields.
pub type Values = (u8, Option<char>, Pair<Law<f32>, (u16, u64), 2>, Option<Option<Side>>);

/// Numbers that depend on every part of the values.
pub fn digest(law: Law<f64>, (byte, letter, Pair(inner, pairs), side): Values) -> [i64; 6] {
    fn of_law<T: Into<f64>>(law: Law<T>) -> i64 {
        match law {
            Law::Free => -1,
            Law::Spring(stiffness) => stiffness.into() as i64,
            Law::Wall { at, side, soft } => {
                1000 * at.into() as i64 + side as i64 + soft.map_or(200, i64::from)
            }
        }
    }
    let side = side.map_or(-100, |side| side.map_or(-200, |side| side as i64));
    let pairs =
        pairs.iter().fold(0, |all, &(small, large)| 7 * all + i64::from(small) + 3 * large as i64);
    [
        of_law(law),
        byte.into(),
        letter.map_or(-1, |letter| letter as i64),
        of_law(inner),
        pairs,
        side,
    ]
}

#[kernel]
pub fn values(law: Law<f64>, digests: &[Slot<[i64; 6]>], values: Values) {
    digests[thread::global_index().x].set(digest(law, values));
}

/// `out = x + bias`, or `-x` with no bias. It also tells how long the bias is.
#[kernel]
pub fn biased(
    x: &[i32],
    bias: Option<&[i32]>,
    out: &[Slot<i32>],
    bias_len: Option<&[Slot<usize>]>,
) {
    for i in grid::stride(out.len()) {
        out[i].set(bias.map_or(-x[i], |bias| x[i] + bias[i]));
    }
    if let (Some(len), 0) = (bias_len, thread::global_index().x) {
        len[0].set(bias.map_or(usize::MAX, <[_]>::len));
    }
}

#[kernel]
pub fn toggle(mask: &[bool], flags: &[Slot<bool>]) {
    grid::stride(flags.len()).filter(|&i| mask[i]).for_each(|i| flags[i].update(|flag| !flag));
}

/// Each thread adds to one part of one total.
#[kernel]
pub fn parts(totals: &[Slot<[u32; 3]>]) {
    let i = thread::global_index().x;
    totals[i % 2].as_array_of_slots()[i % 3].fetch_add(i as u32);
}

#[derive(Clone, Copy, Parameter)]
pub struct Csr<'a, T: Pod> {
    pub starts: &'a [u32],
    pub columns: &'a [u16],
    pub scale: T,
    pub values: &'a [T],
    pub is_negated: bool,
}

#[derive(Parameter)]
pub struct System<'s> {
    pub matrix: Csr<'s, i64>,
    pub x: &'s [i64],
    pub offsets: Option<&'s [i64]>,
    /// Its first column is written.
    pub y: Slice2<'s, Slot<i64>>,
    pub side: Side,
}

fn row_times<T: Pod + Into<i64>>(matrix: Csr<'_, T>, row: usize, x: &[i64]) -> i64 {
    let entries = matrix.starts[row] as usize..matrix.starts[row + 1] as usize;
    let sum: i64 =
        entries.map(|at| matrix.values[at].into() * x[usize::from(matrix.columns[at])]).sum();
    matrix.scale.into() * if matrix.is_negated { -sum } else { sum }
}

/// Its last parameter has padding at its end.
#[kernel(instances(multiply_i8 = <i8>))]
pub fn multiply<T: Pod + Into<i64>>(x: &[i64], y: &[Slot<i64>], matrix: Csr<'_, T>) {
    grid::stride(y.len()).for_each(|row| y[row].set(row_times(matrix, row, x)));
}

#[kernel]
pub fn solve(first: u8, System { matrix, x, offsets, y, side }: System<'_>, last: u8) {
    for row in grid::stride(y.height()) {
        let offset = offsets.map_or(side as i64, |offsets| offsets[row]);
        y[row][0].set(row_times(matrix, row, x) + offset + i64::from(first) * i64::from(last));
    }
}

#[kernel(block = (8, 4))]
pub fn transpose(from: Slice2<'_, u16>, to: Slice2<'_, Slot<u16>>) {
    let tile: &[Slot<u16>; 32] = block::shared();
    let (tile, t, at) = (Slice2::new(tile, [4, 8]), thread::index(), thread::global_index());
    tile[t.y][t.x].set(from.get(at.y, at.x).copied().unwrap_or(0));
    if at.y < from.height() && at.x < from.width() {
        to[at.x][at.y].set(tile[t.y][t.x].get());
    }
}

/// Each element of `to` is the sum of two that are neighbours along `z`.
#[kernel]
pub fn pair_planes(from: Slice3<'_, u32>, to: Slice3<'_, Slot<u32>>) {
    let at = thread::global_index();
    if let Some(sum) = to.get(at.z, at.y, at.x) {
        sum.set(from[at.z][at.y][at.x] + from.plane(at.z + 1)[at.y][at.x]);
    }
}

/// The line of the indexing in [`pick`].
pub const PICKING_LINE: u32 = line!() + 4;

#[kernel]
pub fn pick(from: Slice3<'_, u32>, [z, y, x]: [usize; 3], to: &[Slot<u32>]) {
    to[0].set(from[z][y][x]);
}

/// Its fields change places in the device build.
#[derive(Parameter)]
pub struct Swapped<'a> {
    #[cfg(offload_device)]
    pub low: u32,
    pub high: u32,
    #[cfg(not(offload_device))]
    pub low: u32,
    pub out: &'a [Slot<u32>],
}

#[kernel]
pub fn swapped(range: Swapped<'_>) {
    range.out[0].set(range.high - range.low);
}
