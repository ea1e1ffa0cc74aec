//! Counting the items of each value. A block counts in shared memory if the bins fit there, and adds its counts at the end.

use std::ops::Range;

use offload::{Buffer, Result};
use offload_kernel::lane::Lanes;
use offload_kernel::prelude::*;
use offload_kernel::signature::Lent;
use offload_kernel::unroll;

use crate::chain::{Source, Steps};
use crate::index::Index;
use crate::index::sealed::Sealed as _;
use crate::tiling::{self, THREADS, Tiling, for_each_in, on_host};
use crate::work::Work;

/// The most bins in shared memory.
const HOST_BINS: usize = 4_000_000;
const GPU_BINS: usize = 10_000;

/// The items whose bins the host finds before it counts them.
const BATCH: usize = 256;

/// The most items of a block, whose counts have 32 bits.
const MOST_ITEMS: usize = 1 << 31;

pub(crate) fn launch<S: Steps<Item: Index>>(
    work: &mut Work<'_>,
    source: Source<'_, S>,
    bins: usize,
) -> Result<Buffer<usize>> {
    let len = source.len;
    let (most_bins, least_items) = if tiling::is_host(work.device()) {
        (HOST_BINS, source.host_tile(1 << 14))
    } else {
        (GPU_BINS, 1 << 12)
    };
    // With few items for each bin, clearing and adding a block's own costs more than it saves.
    let own_bins = if bins <= most_bins && bins <= 4 * len.min(MOST_ITEMS) { bins + 1 } else { 0 };
    let blocks = (4 * work.device().info().compute_units as usize).max(len / MOST_ITEMS + 1);
    let tiling = Tiling::new(len, least_items.max(4 * own_bins), blocks);
    let mut counts = work.zeroed(bins)?;
    let grid = tiling.grid().dynamic_shared_bytes(own_bins * size_of::<u32>());
    work.launch(histogram::<S>, grid, (source.steps, source.views, tiling, &mut counts))?;
    Ok(counts)
}

#[kernel(block = THREADS)]
fn histogram<S: Steps<Item: Index>>(
    steps: S,
    buffers: Lent<'_, S::Buffers>,
    tiling: Tiling,
    counts: &[Slot<usize>],
) {
    let Some((lanes, group)) = tiling::own_group() else { return };
    let run = tiling.run(block::index().x, group);
    let (bins, fetch) = (counts.len(), |at| steps.get(buffers, at));
    let bin = |item: S::Item| {
        let bin = item.to_usize();
        assert!(bin < bins, "an item is {item}, and the histogram has {bins} bins");
        bin
    };
    // The last is for items that are in no bin.
    let own = block::dynamic_shared::<u32>();
    if own.len() <= bins {
        return for_each_in(run, |at| _ = fetch(at).map(|item| counts[bin(item)].fetch_add(1)));
    }
    for_each_bin(own.len(), |bin| own[bin].set(0));
    block::sync();
    if on_host() {
        count_in_batches(lanes, run, |at| fetch(at).map_or(bins, bin) as u32, own);
    } else {
        // A check in the loop would keep its loads from being in flight together.
        let mut stray = None;
        for_each_in(run, |at| {
            let Some(item) = fetch(at) else { return };
            stray = if item.to_usize() < bins { stray } else { Some(item) };
            own[item.to_usize().min(bins)].fetch_add(1);
        });
        _ = stray.map(bin);
    }
    block::sync();
    for_each_bin(counts.len(), |bin| match own[bin].get() as usize {
        count if grid::size().x == 1 => counts[bin].set(count),
        0 => {}
        count => _ = counts[bin].fetch_add(count),
    });
}

fn for_each_bin(bins: usize, action: impl Fn(usize)) {
    let threads = tiling::groups() * lane::count();
    for turn in 0..bins.div_ceil(threads) {
        unroll::by::<1>();
        let bin = turn * threads + thread::index().x;
        if bin < bins {
            action(bin);
        }
    }
}

/// The lanes find a batch's bins together. Then they all do the same, which on the host is scalar code, and count those.
fn count_in_batches(
    lanes: Lanes,
    run: Range<usize>,
    bin: impl Fn(usize) -> u32,
    counts: &[Slot<u32>],
) {
    let bins: &[Slot<u32>; BATCH] = block::shared();
    let count = |bin: u32| counts[bin as usize].update(|count| count.wrapping_add(1));
    for start in run.clone().step_by(BATCH) {
        let len = BATCH.min(run.end - start);
        for_each_in(0..len, |at| bins[at].set(bin(start.wrapping_add(at))));
        lanes.sync();
        let (fours, rest) = bins[..len].as_chunks::<4>();
        fours.iter().for_each(|four| four.each_ref().map(Slot::get).into_iter().for_each(count));
        rest.iter().map(Slot::get).for_each(count);
        lanes.sync();
    }
}
