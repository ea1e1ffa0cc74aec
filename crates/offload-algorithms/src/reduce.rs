//! Reducing a chain in one launch. Each block reduces a tile, and the last to finish joins their totals in order.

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
fn tiling(device: &Device, len: usize) -> Tiling {
    if tiling::is_host(device) {
        Tiling::new(len, 1 << 15, 1024)
    } else {
        Tiling::new(len, 2048, 16 * device.info().compute_units as usize)
    }
}

pub(crate) fn launch<S: Steps, F: Fold<S::Item>>(
    work: &mut Work<'_>,
    Source { steps, views, len }: Source<'_, S>,
    fold: F,
) -> Result<Deferred<F::Total>> {
    let tiling = tiling(work.device(), len);
    let mut totals = work.scratch(tiling.blocks())?;
    let mut progress = (tiling.blocks() > 1).then(|| work.zeroed(2)).transpose()?;
    let arguments = (steps, views, tiling, fold, &mut totals, progress.as_mut());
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
    let mut run = tiling.run(block::index().x, group);
    if F::CAN_STOP && lanes.any(progress.is_some_and(|it| it[SETTLED].load() != 0)) {
        run.end = run.start;
    }
    let total = join_block(lanes, group, fold.run(lanes, run, |at| steps.get(buffers, at)), join);
    if let Some(total) = total {
        totals[block::index().x].set(total);
    }

    let Some(progress) = progress else { return };
    let is_last: &Slot<u32> = block::shared();
    if let Some(total) = total {
        if fold.is_final(total) {
            progress[SETTLED].store(1);
        }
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
