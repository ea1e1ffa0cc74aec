//! The inclusive scan, in one pass over memory.
//!
//! Each lane group scans its run alone. Once the block knows what came before each run, it joins that to the results, which
//! are still in shared memory or in a cache.

use std::array;

use bytemuck::Pod;
use offload::{Result, ViewMut};
use offload_kernel::lane::Lanes;
use offload_kernel::prelude::*;
use offload_kernel::signature::Lent;
use offload_kernel::unroll;

use crate::chain::{Source, Steps};
use crate::look_back::{LookBack, Posts};
use crate::tiling::{
    self, GRAIN, GROUPS, THREADS, Tiling, for_each_in, in_a_row, join_slots, on_host, scan_lanes,
    turns,
};
use crate::work::Work;

/// The bytes of a tile on the host, which stay in the second level of cache.
const HOST_TILE_BYTES: usize = 128 << 10;

pub(crate) fn launch<S: Steps<Item = T>, T: Pod, F: Fn(T, T) -> T + Copy>(
    work: &mut Work<'_>,
    source: Source<'_, S>,
    join: F,
    to: ViewMut<'_, T>,
) -> Result<()> {
    let on_host = source.host_tile((HOST_TILE_BYTES / size_of::<T>().max(4)).max(GRAIN));
    let on_gpu = tiling::staged_tile::<T>(work.device(), source.len);
    let tiling =
        Tiling::fixed(source.len, if tiling::is_host(work.device()) { on_host } else { on_gpu });
    let mut posts = Posts::new::<T>(work, tiling.blocks())?;
    let arguments = (source.steps, source.views, tiling, join, &mut posts.arguments()?, to);
    work.launch(scan::<S, T, F>, tiling.grid(), arguments)
}

#[kernel(block = THREADS)]
fn scan<S: Steps<Item = T>, T: Pod, F: Fn(T, T) -> T>(
    steps: S,
    buffers: Lent<'_, S::Buffers>,
    tiling: Tiling,
    join: F,
    look_back: LookBack<'_>,
    to: &[Slot<T>],
) {
    let Some((lanes, group)) = tiling::own_group() else { return };
    let index = look_back.take_tile();
    let (tile, run) = (tiling.tile(index), tiling.run(index, group));
    let stage = tiling::stage::<T>();
    let (is_staged, partial) = (stage.is_some(), stage.unwrap_or_else(|| &to[tile.clone()]));
    let partial = |at: usize| {
        let at = at.wrapping_sub(tile.start);
        &partial[if is_staged { at % partial.len() } else { at }]
    };
    if is_staged {
        // A loop that only copies has many loads in flight.
        for_each_in(run.clone(), |at| partial(at).set(steps.kept(buffers, at)));
        lanes.sync();
    }
    let item = |at| if is_staged { partial(at).get() } else { steps.kept(buffers, at) };

    // The host would have to transpose rows twice.
    let row = if on_host() { 1 } else { in_a_row::<T>() };
    let (whole, rest) = turns(run.clone(), row * lane::count());
    let mut total = None;
    for start in whole {
        total = Some(if row == 4 {
            scan_turn::<T, 4>((lanes, lane::count()), start, total, item, partial, &join)
        } else {
            scan_turn::<T, 1>((lanes, lane::count()), start, total, item, partial, &join)
        });
    }
    for start in rest.clone().step_by(lane::count()) {
        let count = lane::count().min(rest.end - start);
        total = Some(scan_turn::<T, 1>((lanes, count), start, total, item, partial, &join));
    }

    let befores = totals_before_runs((lanes, group), look_back, tiling, index, total, &join);
    if index > 0 || group > 0 {
        if !run.is_empty() {
            let before = befores[group].get();
            for_each_in(run, |at| to[at].set(join(before, partial(at).get())));
        }
    } else if is_staged {
        for_each_in(run, |at| to[at].set(partial(at).get()));
    }
}

/// Scans `ROW` items for each of the first `count` lanes, after what is `carried` from earlier turns. Gives the total so far.
fn scan_turn<'a, T: Pod, const ROW: usize>(
    (lanes, count): (Lanes, usize),
    start: usize,
    carried: Option<T>,
    item: impl Fn(usize) -> T,
    place: impl Fn(usize) -> &'a Slot<T>,
    join: impl Fn(T, T) -> T,
) -> T {
    let (first, has_items) = (start.wrapping_add(ROW * lane::index()), lane::index() < count);
    let mut row = [T::zeroed(); ROW];
    if has_items {
        row = array::from_fn(|at| item(first.wrapping_add(at)));
        (1..ROW).for_each(|at| row[at] = join(row[at - 1], row[at]));
    }
    let in_turn = scan_lanes(lanes, count, row[ROW - 1], &join);
    let after_carried = |value| carried.map_or(value, |carried| join(carried, value));
    let so_far = if has_items { after_carried(in_turn) } else { in_turn };
    let before =
        if ROW > 1 { lanes.shuffle(so_far, lane::index().saturating_sub(1)) } else { so_far };
    let before = if lane::index() == 0 { carried } else { Some(before) };
    if has_items {
        for (at, &own) in row[..ROW - 1].iter().enumerate() {
            place(first.wrapping_add(at)).set(before.map_or(own, |before| join(before, own)));
        }
        place(first.wrapping_add(ROW - 1)).set(so_far);
    }
    after_carried(lanes.shuffle(in_turn, count - 1))
}

/// Takes each run's `total` from its first lane. Gives the total before each run, but for the very first.
fn totals_before_runs<T: Pod>(
    (lanes, group): (Lanes, usize),
    look_back: LookBack<'_>,
    tiling: Tiling,
    tile: usize,
    total: Option<T>,
    join: impl Fn(T, T) -> T,
) -> &'static [Slot<T>; GROUPS] {
    let [totals, befores]: &[[Slot<T>; GROUPS]; 2] = block::shared();
    let runs = tiling.tile(tile).len().div_ceil(tiling.run_len());
    if let Some(total) = total.filter(|_| lane::index() == 0) {
        totals[group].set(total);
    }
    block::sync();
    if group == 0 && runs > 0 {
        let in_tile = join_slots(totals[0].get(), &totals[1..runs], &join);
        let mut before = look_back.exchange(lanes, tile, in_tile, &join);
        for run in 0..runs {
            unroll::by::<1>();
            if let Some(before) = before.filter(|_| lane::index() == 0) {
                befores[run].set(before);
            }
            before =
                Some(before.map_or(totals[run].get(), |before| join(before, totals[run].get())));
        }
    }
    block::sync();
    befores
}
