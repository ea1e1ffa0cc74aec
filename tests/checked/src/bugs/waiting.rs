//! Threads that wait in the wrong place, or for ever.

use offload_kernel::prelude::*;

#[kernel]
pub fn barrier_in_each_arm(_x: &[u32], y: &[Slot<u32>]) {
    let t = thread::index().x;
    if t < 10 {
        block::sync(); // other
        y[t].set(1);
    } else {
        block::sync(); // here
    }
}

#[kernel]
pub fn barrier_in_uneven_loop(_x: &[u32], _y: &[Slot<u32>]) {
    for _ in 0..1 + thread::index().x / 32 {
        block::sync(); // here
    }
    block::sync(); // other
}

fn publish(value: u32, to: &Slot<u32>) {
    to.set(value);
    block::sync(); // here, other
}

#[kernel]
pub fn helper_in_each_arm(x: &[u32], y: &[Slot<u32>]) {
    let t = thread::index().x;
    if t.is_multiple_of(2) {
        publish(x[t], &y[t]);
    } else {
        publish(0, &y[t]);
    }
}

#[kernel]
pub fn waits_for_a_later_block(_x: &[u32], y: &[Slot<u32>]) {
    y[0].fetch_add(1);
    while (y[0].load() as usize) < grid::size().x * block::size().x {} // here
}

#[kernel]
pub fn lock_never_released(_x: &[u32], y: &[Slot<u32>]) {
    while y[0].ordered(Ordering::Acquire).swap(1) == 1 {} // here
    y[1].set(y[1].get() + 1);
}

#[kernel]
pub fn flag_set_after_the_barrier(_x: &[u32], y: &[Slot<u32>]) {
    if thread::index().x == 5 {
        while y[0].load() == 0 {} // here
    }
    block::sync();
    y[0].store(1);
}
