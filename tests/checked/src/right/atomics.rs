//! Kernels that synchronise through atomic operations and fences.

use offload_kernel::atomic::Ordering::{AcqRel, Acquire, Release};
use offload_kernel::prelude::*;

#[kernel]
pub fn histogram(x: &[u32], y: &[Slot<u32>]) {
    let bins: &[Slot<u32>; 5] = block::shared();
    let t = thread::index().x;
    bins.get(t).inspect(|bin| bin.set(0));
    block::sync();
    bins[x[thread::global_index().x] as usize % 5].fetch_add(1);
    block::sync();
    bins.get(t).inspect(|bin| _ = y[t].fetch_add(bin.get()));
}

#[kernel]
pub fn exchange_loop(x: &[u32], y: &[Slot<u32>]) {
    let value = x[thread::global_index().x];
    let _ = y[0].fetch_update(|old| Some(old + 2 * value));
}

#[kernel]
pub fn append(x: &[u32], y: &[Slot<u32>]) {
    if x[thread::global_index().x].is_multiple_of(4) {
        y[1 + y[0].fetch_add(1) as usize].set(1);
    }
}

#[kernel]
pub fn lock(x: &[u32], y: &[Slot<u32>]) {
    while y[0].ordered(Acquire).compare_exchange(0, 1).is_err() {}
    y[1].set(y[1].get() + x[thread::global_index().x]);
    y[0].ordered(Release).store(0);
}

/// The first thread has to wait for all the others.
#[kernel]
pub fn turns_from_the_last_thread(_x: &[u32], y: &[Slot<u32>]) {
    let turn = (block::size().x - 1 - thread::index().x) as u32;
    while y[0].ordered(Acquire).load() != turn {}
    y[1].set(y[1].get().wrapping_mul(3).wrapping_add(turn));
    y[0].ordered(Release).store(turn + 1);
}

/// Only one thread of each block touches the counter, and barriers carry the order to the others.
#[kernel]
pub fn last_block_sums(x: &[u32], y: &[Slot<u32>]) {
    let is_last: &Slot<u32> = block::shared();
    let (t, i) = (thread::index().x, thread::global_index().x);
    y[2 + i].set(x[i]);
    block::sync();
    if t == 0 {
        is_last.set((y[0].ordered(AcqRel).fetch_add(1) as usize + 1 == grid::size().x).into());
    }
    block::sync();
    if is_last.get() == 1 {
        y[1].fetch_add((0..grid::size().x).map(|b| y[2 + b * block::size().x + t].get()).sum());
    }
}

#[kernel]
pub fn last_thread_sums_after_fences(x: &[u32], y: &[Slot<u32>]) {
    let (i, count) = (thread::global_index().x, grid::size().x * block::size().x);
    y[2 + i].set(x[i]);
    grid::fence();
    if y[0].fetch_add(1) as usize == count - 1 {
        grid::fence();
        y[1].set(y[2..2 + count].iter().map(Slot::get).sum());
    }
}

#[kernel]
pub fn block_fences_within_a_block(x: &[u32], y: &[Slot<u32>]) {
    let (t, at) = (thread::index().x, 3 * block::index().x);
    if t == 40 {
        y[at + 1].set(x[t]);
        block::fence();
        y[at].store(1);
    } else if t == 0 {
        while y[at].load() == 0 {}
        block::fence();
        y[at + 2].set(y[at + 1].get());
    }
}

#[kernel]
pub fn release_sequence(_x: &[u32], y: &[Slot<u32>]) {
    let b = block::index().x;
    if b == 0 {
        y[1].set(42);
        y[0].ordered(Release).store(1);
    } else if b == 1 {
        y[0].fetch_add(1);
    } else if y[0].ordered(Acquire).load() == 2 {
        y[2].set(y[1].get());
    }
}

/// Each block waits for the one before, and reads what all earlier ones wrote.
#[kernel]
pub fn chain_of_blocks(x: &[u32], y: &[Slot<u32>]) {
    let b = block::index().x;
    while b > 0 && y[100 + b - 1].ordered(Acquire).load() == 0 {}
    y[b].set(x[b] + y[..b].iter().map(Slot::get).max().unwrap_or(0));
    y[100 + b].ordered(Release).store(1);
}

#[kernel]
pub fn count_in_order(count: &[Slot<u32>]) {
    count[0].ordered(AcqRel).fetch_add(1);
}

#[kernel]
pub fn float_sum(x: &[u32], y: &[Slot<u32>]) {
    let sum: &Slot<f32> = block::shared();
    let t = thread::index().x;
    if t == 0 {
        sum.set(0.0);
    }
    block::sync();
    sum.fetch_add(x[t] as f32);
    block::sync();
    y[t].set(sum.get() as u32);
}
