//! Block-wide operations that only some threads call.

use offload_kernel::prelude::*;

#[kernel]
pub fn reduce_after_an_early_return(x: &[u32], y: &[Slot<u32>]) {
    let t = thread::index().x;
    if t >= 48 {
        return;
    }
    y[t].set(block::reduce(x[t], |a, b| a + b)); // here
}

#[kernel]
pub fn reduce_in_one_lane_group(x: &[u32], y: &[Slot<u32>]) {
    let t = thread::index().x;
    if t < 32 {
        y[t].set(block::reduce(x[t], |a, b| a + b)); // here
    }
}

#[kernel]
pub fn scan_in_odd_threads(x: &[u32], y: &[Slot<u32>]) {
    let t = thread::index().x;
    if t % 2 == 1 {
        y[t].set(block::scan(x[t], |a, b| a + b)); // here
    }
}

#[kernel]
pub fn scan_in_an_uneven_loop(x: &[u32], y: &[Slot<u32>]) {
    for i in grid::stride(100) {
        y[i].set(block::exclusive_scan(x[i], |a, b| a + b).unwrap_or(0)); // here
    }
}

#[kernel]
pub fn reduce_before_a_barrier(x: &[u32], y: &[Slot<u32>]) {
    let t = thread::index().x;
    if t >= 8 {
        y[t].set(block::reduce(x[t], |a, b| a + b)); // here
    }
    block::sync(); // other
}

#[kernel]
pub fn reduce_in_each_arm(x: &[u32], y: &[Slot<u32>]) {
    let t = thread::index().x;
    if t < 40 {
        y[t].set(block::reduce(x[t], |a, b| a + b)); // here
    } else {
        y[t].set(block::reduce(x[t], u32::max)); // other
    }
}
