//! Kernels that show what the runtime did: which arguments arrived, in what shape and in what order.

pub mod parameters;

use bytemuck::{Pod, Zeroable};
use offload_kernel::prelude::*;

/// Does nothing.
#[kernel]
pub fn nothing() {}

/// `to = 3 * from + add`, wrapping.
#[kernel]
pub fn step(add: u32, from: &[u32], to: &[Slot<u32>]) {
    let i = thread::global_index().x;
    if i < to.len() {
        to[i].set(from[i].wrapping_mul(3).wrapping_add(add));
    }
}

/// Counts `turns[who]` up, if it is `turn`.
#[kernel(block = 1)]
pub fn take_turn(who: usize, turn: u32, turns: &[Slot<u32>]) {
    if turns[who].get() == turn {
        turns[who].set(turn + 1);
    }
}

/// Writes the grid's size and then the block's.
#[kernel]
pub fn shape(sizes: &[Slot<[usize; 3]>]) {
    write_shape(sizes);
}

/// Like [`shape`], with a declared block.
#[kernel(block = (8, 4, 2))]
pub fn declared_shape(sizes: &[Slot<[usize; 3]>]) {
    write_shape(sizes);
}

fn write_shape(sizes: &[Slot<[usize; 3]>]) {
    let at = thread::global_index();
    if (at.x, at.y, at.z) == (0, 0, 0) {
        let (grid, block) = (grid::size(), block::size());
        sizes[0].set([grid.x, grid.y, grid.z]);
        sizes[1].set([block.x, block.y, block.z]);
    }
}

/// The threads from `first` on write their own indices.
#[kernel]
pub fn far_indices(first: usize, indices: &[Slot<usize>]) {
    let i = thread::global_index().x;
    if let Some(slot) = indices.get(i.wrapping_sub(first)) {
        slot.set(i);
    }
}

/// Writes the lengths of its slices.
#[kernel(block = 1)]
pub fn lengths(a: &[u64], b: &[Slot<u16>], c: &[()], found: &[Slot<[usize; 3]>]) {
    found[0].set([a.len(), b.len(), c.len()]);
}

/// More aligned than any built-in type.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct Aligned(pub [u64; 4]);

/// Its second field is not aligned.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
pub struct Packed(pub u8, pub u32);

/// It ends in padding.
#[derive(Clone, Copy, ByValue)]
#[repr(C)]
pub struct Padded(pub *const u8, pub u16);

/// Writes out each of its arguments.
#[kernel(block = 1)]
pub fn echo(
    flag: bool,
    wide: u128,
    packed: Packed,
    aligned: Aligned,
    seen: &[Slot<u64>],
    padded: Padded,
    last: u8,
) {
    seen[0].set(flag.into());
    seen[1].set((wide >> 64) as u64);
    seen[2].set(wide as u64);
    seen[3].set(packed.0.into());
    seen[4].set({ packed.1 }.into());
    seen[5].set(aligned.0[3]);
    seen[6].set(padded.0.addr() as u64);
    seen[7].set(padded.1.into());
    seen[8].set(last.into());
}

/// Copies from an argument that nearly fills the argument struct.
#[kernel]
pub fn unpack(to: &[Slot<u32>], table: [u32; 1012]) {
    let i = thread::global_index().x;
    if i < to.len() {
        to[i].set(table[i]);
    }
}

/// The line on which [`gather`] indexes.
pub const GATHER_LINE: u32 = line!() + 6;

/// `to[i] = from[indices[i]]`.
#[kernel(block = 64)]
pub fn gather(indices: &[u32], from: &[u32], to: &[Slot<u32>]) {
    let i = thread::global_index().x;
    to[i].set(from[indices[i] as usize]);
}

/// Panics in the thread at `place`.
#[kernel]
pub fn panic_at(place: [usize; 3]) {
    let at = thread::global_index();
    if at.x == place[0] && at.y == place[1] && at.z == place[2] {
        panic!("this is the place");
    }
}

/// Writes the sum of two ends of its dynamic shared memory and of 40 KiB that is static, and the
/// number of words in the former.
#[kernel(block = 1)]
pub fn share_much(found: &[Slot<u32>]) {
    let (fixed, words) = (block::shared::<[Slot<u32>; 10_240]>(), block::dynamic_shared::<u32>());
    let last = words.len() - 1;
    words[0].set(1);
    words[last].set(20);
    fixed[last % 10_240].set(300);
    block::sync();
    found[0].set(words[0].get() + words[last].get() + fixed[found[0].get() as usize].get());
    found[1].set(words.len() as u32);
}

/// What [`weigh`] reads and counts in.
#[global]
pub static WEIGHTS: [[Slot<u32>; 2]; 2] =
    [[Slot::new(1), Slot::new(2)], [Slot::new(3), Slot::new(4)]];

/// Writes the sum of [`WEIGHTS`], and then adds 1 to the first.
#[kernel(block = 1)]
pub fn weigh(sum: &[Slot<u32>]) {
    sum[0].set(WEIGHTS.as_flattened().iter().map(Slot::get).sum());
    WEIGHTS[0][0].set(WEIGHTS[0][0].get() + 1);
}

/// Adds 1 to every byte.
#[kernel]
pub fn bump(bytes: &[Slot<u8>]) {
    if let Some(byte) = bytes.get(thread::global_index().x) {
        byte.set(byte.get() + 1);
    }
}

/// Prints its value, unless that is 0.
#[kernel(block = 1)]
pub fn say(value: u32) {
    if value != 0 {
        kprintln!("the kernel says {value}");
    }
}

/// The number of rows in each large table.
pub const ROWS: usize = 1 << 17;

/// A large table with padding in its rows. Only the second and the last but one are not zeros.
pub static TABLE: [(u8, f32); ROWS] = {
    let mut table = [(0, 0.0); ROWS];
    (table[1], table[ROWS - 2]) = ((1, 1.5), (2, 2.5));
    table
};

/// A large variable.
#[global]
pub static TOTALS: [Slot<f64>; ROWS] = [const { Slot::new(100.0) }; ROWS];

/// Adds each of some rows of the table to its total, and with it a number from a fixed row.
#[kernel]
pub fn add_rows(rows: &[usize]) {
    for row in grid::stride(rows.len()).map(|at| rows[at]) {
        let (small, large) = TABLE[row];
        TOTALS[row].update(|total| total + f64::from(small) + f64::from(large + TABLE[1].1));
    }
}

/// Thread `chosen` panics, after a call that keeps its way there from being a plain check. The others return.
#[kernel(block = 64, instances(fail_if_chosen = <true>, fail_unless_spared = <false>))]
pub fn fail_late<const IS_FIRST: bool>(chosen: usize, depth: u32, marks: &[Slot<u32>]) {
    fn steps(n: u32) -> u32 {
        if n < 2 { n } else { steps(n - 1).wrapping_add(steps(n - 2)) }
    }
    let t = thread::index().x;
    if if IS_FIRST { t == chosen } else { t >= chosen } {
        panic!("after {}", steps(depth));
    }
    marks[t].set(1);
}

/// Like [`fail_late`], after a loop and with no call.
#[kernel(block = 64)]
pub fn fail_after_loop(chosen: usize, turns: u32, marks: &[Slot<u32>]) {
    let t = thread::index().x;
    if t < chosen {
        return marks[t].set(1);
    }
    let (mut sum, mut next) = (0u32, 1u32);
    for _ in 0..turns {
        (sum, next) = (next, sum.wrapping_add(next));
    }
    panic!("after {sum}");
}
