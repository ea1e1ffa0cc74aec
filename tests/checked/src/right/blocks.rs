//! Kernels that synchronise with barriers, or not at all.
#![allow(unsafe_code)]

use offload_kernel::prelude::*;

#[kernel]
pub fn saxpy(a: f32, x: &[f32], y: &[Slot<f32>]) {
    let i = thread::global_index().x;
    if i < y.len() {
        y[i].set(a.mul_add(x[i], y[i].get()));
    }
}

#[kernel]
pub fn tree_sums(x: &[u32], y: &[Slot<u32>]) {
    let tile: &[Slot<u32>; 64] = block::shared();
    let (t, mut step) = (thread::index().x, 32);
    tile[t].set(x[thread::global_index().x]);
    while step > 0 {
        block::sync();
        if t < step {
            tile[t].set(tile[t].get() + tile[t + step].get());
        }
        step /= 2;
    }
    if t == 0 {
        y[block::index().x].set(tile[0].get());
    }
}

#[kernel]
pub fn scan_between_two_tiles(x: &[u32], y: &[Slot<u32>]) {
    let mut from: &[Slot<u32>; 64] = block::shared();
    let mut to: &[Slot<u32>; 64] = block::shared();
    let (t, i) = (thread::index().x, thread::global_index().x);
    from[t].set(x[i]);
    for power in 0..6 {
        block::sync();
        let before = t.checked_sub(1 << power).map_or(0, |at| from[at].get());
        to[t].set(from[t].get() + before);
        (from, to) = (to, from);
    }
    y[i].set(from[t].get());
}

#[kernel]
pub fn transpose(x: &[u32], y: &[Slot<u32>]) {
    let tile: &[[Slot<u32>; 8]; 8] = block::shared();
    let (t, rank) = (thread::index(), thread::rank());
    tile[t.y][t.x].set(x[rank]);
    block::sync();
    y[rank].set(tile[t.x][t.y].get());
}

#[kernel]
pub fn writers_return_early(x: &[u32], y: &[Slot<u32>]) {
    let tile: &[Slot<u32>; 64] = block::shared();
    let t = thread::index().x;
    tile[t].set(x[t]);
    if t < 32 {
        block::sync();
        y[t].set(tile[63 - t].get());
    }
}

#[kernel]
pub fn neighbouring_bytes(_x: &[u32], y: &[Slot<u32>]) {
    let (bytes, t) = (block::dynamic_shared::<u8>(), thread::index().x);
    bytes[t].set(t as u8);
    block::sync();
    if t < 16 {
        y[t].set(block::dynamic_shared::<u32>()[t].get());
    }
}

#[kernel]
pub fn barrier_orders_global_memory(x: &[u32], y: &[Slot<u32>]) {
    let i = thread::global_index().x;
    y[i].set(x[i]);
    block::sync();
    let neighbour = y[i ^ 1].get();
    block::sync();
    y[i].set(neighbour);
}

#[global]
pub static OWNED: Slot<u32> = Slot::new(0);

/// A compiler may read a global on both sides of a branch, and the source does not.
#[kernel]
pub fn guarded_read_of_a_global(x: &[u32], y: &[Slot<u32>]) {
    let i = thread::global_index().x;
    if i == 3 {
        OWNED.set(x[9]);
    }
    y[i].set(if x[i] == 3 { OWNED.get() } else { 1 });
}

#[kernel]
pub fn private_arrays_across_barriers(x: &[u32], y: &[Slot<u32>]) {
    let i = thread::global_index().x;
    let mut values: [u32; 9] = core::array::from_fn(|k| x[(i * 7 + k * 31) % x.len()]);
    block::sync();
    values.sort_unstable();
    block::sync();
    y[i].set(values[i % 9]);
}

static WORDS: [&[u8]; 3] = [b"one", b"three", b"eleven"];

fn count_down(depth: u32, total: &mut u32, word: &[u8]) {
    if depth > 0 {
        let mut inner = u32::from(word[depth as usize % word.len()]);
        count_down(depth - 1, &mut inner, word);
        *total = total.wrapping_mul(3).wrapping_add(inner);
    }
}

/// Its pointers lead to a frame, to the stack and to constants, and the compiler cannot tell which.
#[kernel]
pub fn deep_recursion(x: &[u32], y: &[Slot<u32>]) {
    let (i, mut total) = (thread::global_index().x, 1);
    count_down(x[i] * 15, &mut total, WORDS[i % 3]);
    y[i].set(total);
}

#[kernel]
pub fn long_loop(x: &[u32], y: &[Slot<u32>]) {
    let i = thread::global_index().x;
    let (mut a, mut b) = (x[i], 1u32);
    for _ in 0..10_000 {
        (a, b) = (b, a.wrapping_add(b));
    }
    y[i].set(a);
}

/// Each turn leaves the threads as they were, and only memory tells how far the block is.
#[kernel]
pub fn progress_only_in_memory(_x: &[u32], y: &[Slot<u32>]) {
    while y[0].get() < 100 {
        block::sync();
        if thread::index().x == 0 {
            y[0].set(y[0].get() + 1);
        }
        block::sync();
    }
}

#[kernel]
pub fn unaligned_and_unchecked(x: &[u32], y: &[Slot<u32>]) {
    let t = thread::index().x;
    // SAFETY: the test has 64 threads, and both slices are longer than that.
    unsafe { y.get_unchecked(t).set(x.as_ptr().byte_add(t).read_unaligned()) };
}

#[kernel]
pub fn index_from_input(x: &[u32], y: &[Slot<u32>]) {
    let i = thread::global_index().x;
    block::sync();
    y[x[i] as usize * 3].set(1);
}
