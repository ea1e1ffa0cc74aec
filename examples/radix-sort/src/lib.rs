//! One pass of a radix sort, in three kernels. It orders keys by one digit, and keeps the order of
//! those whose digit is the same. Each block has a tile of the keys.

use std::array;

use offload_kernel::prelude::*;

/// The bits in a digit.
pub const BITS: u32 = 4;
/// The values that a digit can have.
pub const DIGITS: usize = 1 << BITS;
/// The threads in a block.
pub const THREADS: usize = 256;
/// The keys in a tile.
pub const TILE: usize = RUN * THREADS;
/// Each thread's share of them.
const RUN: usize = 16;

/// Counts each digit in each tile. `counts` has a row for each digit, and a column for each tile.
#[kernel(block = THREADS)]
pub fn count(shift: u32, keys: &[u32], counts: &[Slot<u32>]) {
    let (t, tile) = (thread::index().x, block::index().x);
    let found: &[Slot<u32>; DIGITS] = block::shared();
    if t < DIGITS {
        found[t].set(0);
    }
    block::sync();
    for row in 0..RUN {
        if let Some(&key) = keys.get(tile * TILE + row * THREADS + t) {
            found[digit(key, shift)].fetch_add(1);
        }
    }
    block::sync();
    if t < DIGITS {
        counts[t * grid::size().x + tile].set(found[t].get());
    }
}

/// Replaces each count with the sum of those before it, which is where its keys start. One block.
#[kernel(block = THREADS)]
pub fn scan(counts: &[Slot<u32>]) {
    let mut carried = 0;
    for row in 0..counts.len().div_ceil(THREADS) {
        let slot = counts.get(row * THREADS + thread::index().x);
        let own = slot.map_or(0, Slot::get);
        let before = block::exclusive_scan(own, |a, b| a + b).unwrap_or(0);
        if let Some(slot) = slot {
            slot.set(carried + before);
        }
        carried += block::reduce(own, |a, b| a + b);
    }
}

/// Moves each key to the start for its digit and tile, plus the number of such keys before it.
#[kernel(block = THREADS)]
pub fn scatter(shift: u32, keys: &[u32], starts: &[u32], sorted: &[Slot<u32>]) {
    // A thread has a run of neighbouring keys. Past the end it has padding, which comes after them.
    let first = thread::global_index().x * RUN;
    let run: [u32; RUN] = array::from_fn(|i| keys.get(first + i).copied().unwrap_or(0));

    let own = run.iter().fold(Tally::default(), |tally, &key| add(tally, one(digit(key, shift))));
    let mut before = block::exclusive_scan(own, add).unwrap_or_default();

    for (i, &key) in run.iter().enumerate() {
        let digit = digit(key, shift);
        let start = starts[digit * grid::size().x + block::index().x];
        if first + i < keys.len() {
            sorted[start as usize + read(before, digit)].set(key);
        }
        before = add(before, one(digit));
    }
}

/// A count of each digit in 16 bits, so that one scan ranks all digits at once.
type Tally = [u32; DIGITS / 2];

fn one(digit: usize) -> Tally {
    array::from_fn(|word| if word == digit / 2 { 1 << (digit % 2 * 16) } else { 0 })
}

fn add(a: Tally, b: Tally) -> Tally {
    array::from_fn(|word| a[word] + b[word])
}

/// Choosing the word, where indexing would do, keeps the tally in registers.
fn read(tally: Tally, digit: usize) -> usize {
    let word =
        (0..tally.len()).fold(0, |found, word| if word == digit / 2 { tally[word] } else { found });
    usize::from((word >> (digit % 2 * 16)) as u16)
}

fn digit(key: u32, shift: u32) -> usize {
    (key >> shift) as usize % DIGITS
}
