//! Reducing a chain in one launch. Each block reduces a tile, and the last to finish joins their totals in order.

use std::ops::Range;

use offload::{Device, Result};
use offload_kernel::lane::Lanes;
use offload_kernel::prelude::*;
use offload_kernel::signature::Lent;

use crate::chain::{Source, Steps};
use crate::folds::Fold;
use crate::results::Deferred;
use crate::tiling::{self, GROUPS, THREADS, Tiling, join_lanes, join_slots};
use crate::work::Work;

/// The words of `progress`: the number of blocks that have finished, and whether the result is known.
const FINISHED: usize = 0;
const SETTLED: usize = 1;

/// The host's does not depend on its cores, so that all hosts round a sum alike.
fn tiling<S: Steps>(device: &Device, source: &Source<'_, S>) -> Tiling {
    if tiling::is_host(device) {
        Tiling::new(source.len, source.host_tile(1 << 15), 1024)
    } else {
        Tiling::new(source.len, 2048, 16 * device.info().compute_units as usize)
    }
}

pub(crate) fn launch<S: Steps, F: Fold<S::Item>>(
    work: &mut Work<'_>,
    source: Source<'_, S>,
    fold: F,
) -> Result<Deferred<F::Total>> {
    let tiling = tiling(work.device(), &source);
    let mut totals = work.scratch(tiling.blocks())?;
    let mut progress = (tiling.blocks() > 1).then(|| work.zeroed(2)).transpose()?;
    let arguments = (source.steps, source.views, tiling, fold, &mut totals, progress.as_mut());
    work.launch(reduce::<S, F, F::Total>, tiling.grid(), arguments)?;
    Deferred::first_of(work, totals)
}

/// Leaves the result in the first of `totals`. One block alone has no `progress`.
#[kernel(block = THREADS)]
fn reduce<S: Steps, F: Fold<S::Item, Total = T>, T: bytemuck::Pod>(
    steps: S,
    buffers: Lent<'_, S::Buffers>,
    tiling: Tiling,
    fold: F,
    totals: &[Slot<T>],
    progress: Option<&[Slot<u32>]>,
) {
    let Some((lanes, group)) = tiling::own_group() else { return };
    let join = |earlier, later| fold.join(earlier, later);
    let (run, item) = (tiling.run(block::index().x, group), |at| steps.get(buffers, at));
    let settled = progress.map(|progress| &progress[SETTLED]);
    let own = if F::CAN_STOP {
        until_settled(&fold, lanes, run, item, settled)
    } else {
        fold.run(lanes, run, item)
    };
    let total = join_block(lanes, group, own, join);
    if let Some(total) = total {
        totals[block::index().x].set(total);
    }

    let Some(progress) = progress else { return };
    let is_last: &Slot<u32> = block::shared();
    if total.is_some() {
        let earlier = progress[FINISHED].ordered(Ordering::AcqRel).fetch_add(1);
        is_last.set((earlier as usize + 1 == totals.len()).into());
    }
    block::sync();
    if is_last.get() != 0 {
        let share = totals.len().div_ceil(tiling::groups() * lane::count());
        let own = totals.get(thread::index().x * share..).unwrap_or(&[]);
        let own = join_slots(fold.empty(), &own[..share.min(own.len())], join);
        if let Some(total) = join_block(lanes, group, own, join) {
            totals[0].set(total);
        }
    }
}

/// Goes through a run in pieces, until the result is known here or in another run.
fn until_settled<Item, F: Fold<Item>>(
    fold: &F,
    lanes: Lanes,
    mut run: Range<usize>,
    item: impl Fn(usize) -> Option<Item>,
    settled: Option<&Slot<u32>>,
) -> F::Total {
    const PIECE: usize = 1 << 13;
    let mut own = fold.empty();
    while !run.is_empty()
        && !lanes.any(fold.is_final(own) || settled.is_some_and(|it| it.load() != 0))
    {
        let end = run.start + run.len().min(PIECE);
        own = fold.join(own, fold.run(lanes, run.start..end, &item));
        run.start = end;
    }
    if let Some(settled) = settled.filter(|_| fold.is_final(own)) {
        settled.store(1);
    }
    own
}

/// Joins every thread's value in order, and gives the total to the first thread.
fn join_block<T: bytemuck::Pod>(
    lanes: Lanes,
    group: usize,
    own: T,
    join: impl Fn(T, T) -> T,
) -> Option<T> {
    let totals = &block::shared::<[Slot<T>; GROUPS]>()[..tiling::groups()];
    let in_group = join_lanes(lanes, own, &join);
    if lane::index() == 0 {
        totals[group].set(in_group);
    }
    block::sync();
    (group == 0 && lane::index() == 0).then(|| join_slots(totals[0].get(), &totals[1..], join))
}
