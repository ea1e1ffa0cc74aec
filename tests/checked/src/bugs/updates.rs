//! Races that no barrier cures, and some that look like them and that a barrier does cure.

use offload_kernel::prelude::*;

#[kernel]
pub fn increment(_x: &[u32], y: &[Slot<u32>]) {
    y[0].set(y[0].get() + 1);
}

#[kernel]
pub fn shared_histogram(x: &[u32], _y: &[Slot<u32>]) {
    let (bins, t): (&[Slot<u32>; 64], _) = (block::shared(), thread::index().x);
    bins[t].set(0);
    block::sync();
    for i in grid::stride(x.len()) {
        let bin = &bins[(x[i] / 3) as usize];
        bin.set(bin.get() + 1);
    }
}

#[kernel]
pub fn maximum(x: &[u32], y: &[Slot<u32>]) {
    let own = x[thread::index().x] + 1;
    if own > y[0].get() {
        y[0].set(own);
    }
}

#[kernel]
pub fn sum_of_outputs(_x: &[u32], y: &[Slot<u32>]) {
    y[0].set(y[0].get() + y[1 + thread::index().x].get());
}

#[kernel]
pub fn sums_of_outputs(_x: &[u32], y: &[Slot<u32>]) {
    for bin in &y[..4] {
        bin.set(bin.get() + y[4 + thread::index().x].get());
    }
}

#[kernel]
pub fn scattered_sums(_x: &[u32], y: &[Slot<u32>]) {
    for i in grid::stride(120) {
        y[i % 3].set(y[i % 3].get() + y[3 + i].get());
    }
}

#[kernel]
pub fn update_around_a_lane_operation(x: &[u32], y: &[Slot<u32>]) {
    let old = y[0].get();
    y[0].set(old + lane::all().reduce(x[thread::index().x], |a, b| a + b));
}

#[kernel]
pub fn update_in_each_arm(x: &[u32], y: &[Slot<u32>]) {
    if thread::index().x.is_multiple_of(2) {
        y[0].set(y[0].get() + 1);
    } else {
        y[0].set(y[0].get() * x[3]);
    }
}

#[kernel]
pub fn half_atomic_increment(_x: &[u32], y: &[Slot<u32>]) {
    y[0].store(y[0].get() + 1);
}

#[kernel]
pub fn atomic_in_another_block(_x: &[u32], y: &[Slot<u32>]) {
    match (block::index().x, thread::index().x) {
        (0, 0) => y[0].set(0),
        (0, _) => {}
        _ => _ = y[0].fetch_add(1),
    }
}

#[kernel]
pub fn one_thread_updates_what_all_read(_x: &[u32], y: &[Slot<u32>]) {
    let (t, old) = (thread::index().x, y[0].get());
    y[1 + t].set(old);
    if t == 0 {
        y[0].set(old + 1);
    }
}

/// Each step pairs the elements anew, so several threads write each of them at one line.
#[kernel]
pub fn butterflies(_x: &[u32], y: &[Slot<u32>]) {
    let t = thread::index().x;
    for power in 0..7 {
        let low = t + (t >> power << power);
        let (low, high) = (&y[low], &y[low + (1 << power)]);
        let (a, b) = (low.get(), high.get());
        low.set(a.wrapping_add(b));
        high.set(a.wrapping_sub(b));
    }
}

/// Several threads add to an element at one line, each on a turn of its own.
#[kernel]
pub fn strided_sum(_x: &[u32], y: &[Slot<u32>]) {
    for step in [1, 2, 4, 8, 16, 32, 64] {
        let low = 2 * step * thread::index().x;
        if low < 128 {
            y[low].set(y[low].get() + y[low + step].get());
        }
    }
}

fn wait_for_ever(flag: &Slot<u32>, depth: u32) {
    if depth > 0 {
        wait_for_ever(flag, depth - 1);
    }
    while flag.load() == 0 {}
}

/// A recursive function never pauses.
#[kernel]
pub fn race_and_then_no_end(x: &[u32], y: &[Slot<u32>]) {
    if thread::index().x == 0 {
        return y[0].set(1);
    }
    y[1].set(y[0].get());
    wait_for_ever(&y[2], x[3]);
}
