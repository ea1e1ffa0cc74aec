//! The C suite's kernels in Rust, for where there is no clang. `kernels/kernels.c` has their twins.
#![allow(unsafe_code, reason = "the kernels take pointers, as their twins do")]

use bytemuck::{Pod, Zeroable};
use offload_kernel::prelude::*;

/// An element of an array that the suite has allocated.
fn at<T>(array: *mut T, index: usize) -> &'static Slot<T> {
    // SAFETY: the suite launches each kernel within its arrays, and a `Slot` has its value's layout.
    unsafe { &*array.add(index).cast() }
}

/// Does nothing.
#[kernel]
pub fn nothing() {}

/// `to = 3 * from + add`.
#[kernel]
pub fn triple_and_add(from: *mut u32, to: *mut u32, add: u32, len: u32) {
    let i = thread::global_index().x;
    if i < len as usize {
        at(to, i).set(at(from, i).get().wrapping_mul(3).wrapping_add(add));
    }
}

/// Its arguments end in padding.
#[kernel]
pub fn store_short(to: *mut u32, value: u16) {
    at(to, 0).set(value.into());
}

/// A struct that is passed by value.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Triple(pub [u32; 3]);

/// Writes out each of its arguments, which have padding between them.
#[kernel]
pub fn echo(byte: u8, wide: u64, half: u16, triple: Triple, real: f64, seen: *mut u64) {
    let [a, b, c] = triple.0.map(u64::from);
    for (i, value) in [byte.into(), wide, half.into(), a, b, c, real as u64].into_iter().enumerate()
    {
        at(seen, i).set(value);
    }
}

/// Each thread writes its place in the grid as the digits `zzyyxx`, with `x` fastest in `places`.
#[kernel]
pub fn write_places(places: *mut u32) {
    let (place, grid, block) = (thread::global_index(), grid::size(), block::size());
    let index = (place.z * grid.y * block.y + place.y) * grid.x * block.x + place.x;
    at(places, index).set((10_000 * place.z + 100 * place.y + place.x) as u32);
}

/// Reverses each block's 64 values, through static shared memory.
#[kernel]
pub fn reverse(values: *mut u32) {
    reverse_through(block::shared::<[Slot<u32>; 64]>(), values);
}

/// Reverses each block's values, through the end of `words` words of dynamic shared memory.
#[kernel]
pub fn reverse_dynamic(values: *mut u32, words: u32) {
    reverse_through(&block::dynamic_shared()[words as usize - block::size().x..], values);
}

fn reverse_through(tile: &[Slot<u32>], values: *mut u32) {
    let (t, value) = (thread::index().x, at(values, thread::global_index().x));
    tile[t].set(value.get());
    block::sync();
    value.set(tile[block::size().x - 1 - t].get());
}

/// Every thread adds 1.
#[kernel]
pub fn count(counter: *mut u32) {
    at(counter, 0).fetch_add(1);
}

/// Counts up, if the counter is at `turn`.
#[kernel]
pub fn take_turn(counter: *mut u32, turn: u32) {
    if at(counter, 0).get() == turn {
        at(counter, 0).set(turn + 1);
    }
}

/// What [`weigh`] reads and counts in.
#[global]
pub static WEIGHTS: [Slot<u32>; 4] = [Slot::new(1), Slot::new(2), Slot::new(3), Slot::new(4)];

/// Writes the sum of [`WEIGHTS`], and then adds 1 to the first.
#[kernel]
pub fn weigh(sum: *mut u32) {
    at(sum, 0).set(WEIGHTS.iter().map(Slot::get).sum());
    WEIGHTS[0].set(WEIGHTS[0].get() + 1);
}

/// Panics in one thread.
#[kernel]
pub fn fail_in(culprit: u32) {
    assert!(thread::global_index().x != culprit as usize, "this is the culprit");
}
