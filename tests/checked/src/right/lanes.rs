//! Kernels with lane operations, which are right for either size of group.

use offload_kernel::prelude::*;

#[kernel]
pub fn lane_scan(x: &[u32], y: &[Slot<u32>]) {
    let t = thread::index().x;
    y[t].set(lane::all().scan(x[t], |a, b| a + b));
}

#[kernel]
pub fn block_scan(x: &[u32], y: &[Slot<u32>]) {
    let t = thread::index().x;
    let total = block::reduce(x[t], |a, b| a + b);
    y[t].set(total - block::scan(x[t], |a, b| a + b));
}

#[kernel]
pub fn partitions(x: &[u32], y: &[Slot<u32>]) {
    let t = thread::index().x;
    if t % 7 == 6 {
        return;
    }
    let part = lane::all().partition(x[t].is_multiple_of(2));
    if x[t].is_multiple_of(2) {
        y[t].set(part.reduce(x[t], |a, b| a + b));
    } else {
        y[t].set(part.size() as u32);
    }
}

#[kernel]
pub fn lanes_share_a_tile(x: &[u32], y: &[Slot<u32>]) {
    let tile: &[Slot<u32>; 128] = block::shared();
    let (t, lanes) = (thread::index().x, lane::all());
    tile[t].set(x[t]);
    for bit in [1, 2, 4] {
        lanes.sync();
        let other = tile[t ^ bit].get();
        lanes.sync();
        tile[t].set(tile[t].get() + other);
    }
    y[t].set(tile[t].get());
}

/// The order passes from one pair of lanes to another through the lane that is in both.
#[kernel]
pub fn pairs_pass_a_value_on(x: &[u32], y: &[Slot<u32>]) {
    let (t, lanes) = (thread::index().x, lane::all());
    y[128 + t].set(x[t]);
    lanes.match_any(t / 2).sync();
    lanes.match_any(t & !2).sync();
    y[t].set(y[128 + (t ^ 3)].get());
}

/// Lanes that skip the branch on one turn must not meet those that take it on the next.
#[kernel]
pub fn active_in_a_loop(x: &[u32], y: &[Slot<u32>]) {
    let (t, mut digest) = (thread::index().x, 0);
    for turn in 0..x[4] {
        if (x[t] + turn).is_multiple_of(3) {
            digest = digest * 100 + lane::active().size() as u32;
        }
    }
    y[t].set(digest * 100 + lane::active().size() as u32);
}
