//! Lane operations whose lanes do not all take part, and assumptions about lane groups.

use offload_kernel::prelude::*;

#[kernel]
pub fn shuffle_from_a_returned_lane(x: &[u32], y: &[Slot<u32>]) {
    let t = thread::index().x;
    if t < 20 {
        y[t].set(lane::all().shuffle(x[t], 31)); // here
    }
}

#[kernel]
pub fn shuffle_in_a_partial_group(x: &[u32], y: &[Slot<u32>]) {
    let t = thread::index().x;
    y[t].set(lane::all().shuffle(x[t], lane::count() - 1)); // here
}

#[kernel]
pub fn shuffle_across_a_partition(x: &[u32], y: &[Slot<u32>]) {
    let t = thread::index().x;
    let half = lane::all().partition(t.is_multiple_of(2));
    y[t].set(half.shuffle(x[t], 0)); // here
}

#[kernel]
pub fn reduce_in_a_branch(x: &[u32], y: &[Slot<u32>]) {
    let (t, lanes) = (thread::index().x, lane::all());
    if t < 8 {
        y[t].set(lanes.reduce(x[t], u32::max)); // here
    }
    block::sync(); // other
}

#[kernel]
pub fn ballot_in_each_arm(x: &[u32], y: &[Slot<u32>]) {
    let (t, lanes) = (thread::index().x, lane::all());
    if t.is_multiple_of(2) {
        y[t].set(lanes.ballot(x[t] > 3) as u32); // here
    } else {
        y[t + 64].set(lanes.ballot(x[t] > 5).count_ones()); // other
    }
}

#[kernel]
pub fn shuffle_is_no_barrier(x: &[u32], y: &[Slot<u32>]) {
    let tile: &[Slot<u32>; 64] = block::shared();
    let t = thread::index().x;
    tile[t].set(x[t]); // other
    let first = lane::all().first(x[t]);
    y[t].set(first + tile[t ^ 1].get()); // here
}

#[kernel]
pub fn sync_of_the_wrong_lanes(x: &[u32], y: &[Slot<u32>]) {
    let tile: &[Slot<u32>; 64] = block::shared();
    let t = thread::index().x;
    tile[t].set(x[t]); // other
    lane::all().partition(t.is_multiple_of(2)).sync();
    y[t].set(tile[t ^ 1].get()); // here
}

/// It is right with 64 lanes.
#[kernel]
pub fn assumes_64_lanes(x: &[u32], y: &[Slot<u32>]) {
    let tile: &[Slot<u32>; 64] = block::shared();
    let t = thread::index().x;
    tile[t].set(x[t]); // other
    lane::all().sync();
    y[t].set(tile[t ^ 32].get()); // here
}

/// It is right with 32 lanes.
#[kernel]
pub fn assumes_32_lanes(x: &[u32], y: &[Slot<u32>]) {
    let sums: &[Slot<u32>; 2] = block::shared();
    let t = thread::index().x;
    let sum = lane::all().reduce(x[t], |a, b| a + b);
    if lane::index() == 0 {
        sums[t / 32].set(sum);
    }
    block::sync();
    y[t].set(sums[0].get() + sums[1].get()); // here
}
