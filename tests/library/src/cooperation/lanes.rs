//! Lane operations and block-wide ones.

use offload_kernel::lane::Lanes;
use offload_kernel::prelude::*;

use super::number;

/// How many results [`any_block`] gives each thread.
pub const RESULTS: usize = 16;

/// What stands for `None`.
pub const NOTHING: u64 = 0xdead_0000_0000;

/// Follows one map `x * a + b` with another, each packed as `a << 32 | b`. The order matters.
pub fn compose(first: u64, second: u64) -> u64 {
    let split = |map: u64| ((map >> 32) as u32, map as u32);
    let ((a, b), (c, d)) = (split(first), split(second));
    u64::from(a.wrapping_mul(c)) << 32 | u64::from(b.wrapping_mul(c).wrapping_add(d))
}

/// The map that stands for a thread's value.
pub fn map_of(value: u32) -> u64 {
    u64::from(value | 1) << 32 | u64::from(value >> 3)
}

/// Every operation of `lanes`, on one value.
fn survey(lanes: Lanes, value: u32) -> [u64; RESULTS] {
    let or_nothing = |found: Option<u32>| found.map_or(NOTHING, u64::from);
    let [small, odd @ ..] = lanes.last([value as u8, 1, 2, 3, (value >> 8) as u8]);
    [
        lanes.mask(),
        (lanes.rank() << 8 | lanes.size()) as u64,
        lanes.ballot(value & 16 != 0),
        u64::from(lanes.any(value.is_multiple_of(61))) << 1 | u64::from(lanes.all(value % 61 != 1)),
        lanes.first(value).into(),
        u64::from(u32::from_le_bytes(odd)) << 8 | u64::from(small),
        or_nothing(lanes.shuffle_up(value, 3)),
        or_nothing(lanes.shuffle_down(value, 16)),
        or_nothing(lanes.shuffle_xor(value, 5)),
        or_nothing(lanes.shuffle_down(value, value as usize % 40)),
        lanes.match_any(value >> 28).mask(),
        u64::from(lanes.match_all(value >> 31)) << 1 | u64::from(lanes.match_all(7u64)),
        lanes.scan(map_of(value), compose),
        or_nothing(lanes.exclusive_scan(value, u32::wrapping_add)),
        lanes.reduce(f32::from(value as u8), |a, b| a + b) as u64,
        (lane::count() << 8 | lane::index()) as u64,
    ]
}

/// Threads return if their value is a multiple of `leaving`, and the rest form `parts` parts.
fn survey_parts(leaving: u32, parts: u32, values: &[u32], results: &[Slot<[u64; RESULTS]>]) {
    let (value, result) = (values[number()], &results[number()]);
    if leaving != 0 && value.is_multiple_of(leaving) {
        return;
    }
    // Each part leaves the loop at a different time.
    let mut rest = lane::all();
    for part in 0..parts {
        let is_member = value / 7 % parts == part;
        rest = rest.partition(is_member);
        if is_member {
            result.set(survey(rest, value));
            break;
        }
    }
}

/// Runs every operation in parts of each lane group, for a block of any shape.
#[kernel]
pub fn any_block(leaving: u32, parts: u32, values: &[u32], results: &[Slot<[u64; RESULTS]>]) {
    survey_parts(leaving, parts, values, results);
}

/// Gives each thread its lane group's sum, its own index, and its lane.
#[kernel(block = (X, Y, Z), instances(row = <70, 1, 1>, square = <8, 8, 2>, ragged = <5, 3, 7>))]
pub fn declared<const X: usize, const Y: usize, const Z: usize>(
    values: &[u32],
    results: &[Slot<[u32; 5]>],
) {
    let (sum, t) = (lane::all().reduce(values[number()], u32::wrapping_add), thread::index());
    results[number()].set([sum, t.x as u32, t.y as u32, t.z as u32, lane::index() as u32]);
}

/// Reverses each lane group's values through shared memory, with no barrier.
#[kernel(block = 128)]
pub fn reverse_groups(values: &[Slot<u32>]) {
    let (tile, t): (&[Slot<u32>; 128], _) = (block::shared(), thread::rank());
    tile[t].set(values[number()].get());
    lane::all().sync();
    values[number()].set(tile[t ^ (lane::count() - 1)].get());
}

/// Appends the odd values, with one atomic operation for the lanes that are together.
#[kernel]
pub fn keep_odd(values: &[u32], count: &[Slot<u32>], kept: &[Slot<u32>]) {
    for i in grid::stride(values.len()) {
        if values[i] % 2 == 1 {
            let lanes = lane::active();
            let start = if lanes.rank() == 0 { count[0].fetch_add(lanes.size() as u32) } else { 0 };
            kept[lanes.first(start) as usize + lanes.rank()].set(values[i]);
        }
    }
}

/// Each block-wide operation, twice over.
#[kernel]
pub fn block_wide(values: &[u32], results: &[Slot<[u64; 3]>]) {
    for turn in 0..block::size().x.min(2) as u32 {
        let map = map_of(values[number()] ^ turn);
        results[number()].set([
            block::reduce(map, compose),
            block::scan(map, compose),
            block::exclusive_scan(map, compose).unwrap_or(NOTHING),
        ]);
    }
}

/// The size of a lane group.
#[kernel]
pub fn count(count: &[Slot<usize>]) {
    count[0].set(lane::count());
}

/// Its one lane operation is not there on most devices. `slices` have a niche, which an empty one must not fill.
#[kernel(block = (8, 8))]
pub fn only_on_wide_groups(empty: &[u32], out: &[Slot<usize>]) {
    let mut place = thread::index().y * 8 + thread::index().x;
    if lane::count() == 64 {
        place = lane::all().shuffle_xor(place, 0).unwrap_or(0);
    }
    let slices = [Some(empty), None];
    out[place].set(place + slices[place % 2].map_or(100, <[u32]>::len));
}
