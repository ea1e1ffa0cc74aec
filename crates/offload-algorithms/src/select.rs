//! Writing the items that a filter keeps, in their order and in one pass over memory.
//!
//! Each lane group marks what its run keeps. Once the block knows how many came before, it makes those items again from
//! the cache, and writes them.

use bytemuck::Pod;
use offload::{Result, ViewMut};
use offload_kernel::prelude::*;
use offload_kernel::signature::Lent;

use crate::chain::{Source, Steps};
use crate::look_back::{LookBack, Posts};
use crate::results::Deferred;
use crate::tiling::{self, GROUPS, THREADS, Tiling, on_host, turns};
use crate::work::Work;

const HOST_TILE: usize = 1 << 15;
const GPU_TILE: usize = 1 << 13;

/// The items that one word marks.
const MARKS: usize = u64::BITS as usize;

/// Gives the number of items.
pub(crate) fn launch<S: Steps<Item = T>, T: Pod>(
    work: &mut Work<'_>,
    Source { steps, views, len }: Source<'_, S>,
    to: ViewMut<'_, T>,
) -> Result<Deferred<usize>> {
    let tiling =
        Tiling::fixed(len, if tiling::is_host(work.device()) { HOST_TILE } else { GPU_TILE });
    let (mut posts, mut count) = (Posts::new::<usize>(work, tiling.blocks())?, work.scratch(1)?);
    let arguments = (steps, views, tiling, &mut posts.arguments()?, to, &mut count);
    work.launch(select::<S, T>, tiling.grid(), arguments)?;
    Deferred::first_of(work, count)
}

#[kernel(block = THREADS)]
fn select<S: Steps<Item = T>, T: Pod>(
    steps: S,
    buffers: Lent<'_, S::Buffers>,
    tiling: Tiling,
    look_back: LookBack<'_>,
    to: &[Slot<T>],
    count: &[Slot<usize>],
) {
    let Some((lanes, group)) = tiling::own_group() else { return };
    let index = look_back.take_tile();
    let (tile, run) = (tiling.tile(index), tiling.run(index, group));
    let words: &[Slot<u64>; HOST_TILE / MARKS] = block::shared();
    let word = |start: usize| &words[start.wrapping_sub(tile.start) / MARKS % words.len()];

    let mut kept = 0;
    let mut mark = |start: usize, len: usize| {
        let mut marks = 0;
        for turn in 0..MARKS / lane::count() {
            let own = turn * lane::count() + lane::index();
            let keeps = own < len && steps.get(buffers, start.wrapping_add(own)).is_some();
            marks |= lanes.ballot(keeps) << (turn * lane::count());
        }
        if lane::index() == 0 {
            word(start).set(marks);
        }
        kept = marks.count_ones().wrapping_add(kept);
    };
    let (whole, rest) = turns(run.clone(), MARKS);
    whole.for_each(|start| mark(start, MARKS));
    if !rest.is_empty() {
        mark(rest.start, rest.len());
    }

    let (counts, before_tile): (&[Slot<u32>; GROUPS], &Slot<usize>) =
        (block::shared(), block::shared());
    let before_run = |group| (0..group).map(|it: usize| counts[it].get() as usize).sum::<usize>();
    if lane::index() == 0 {
        counts[group].set(kept);
    }
    block::sync();
    if group == 0 {
        let in_tile = before_run(tiling::groups());
        let before = look_back.exchange(lanes, index, in_tile, usize::wrapping_add).unwrap_or(0);
        if lane::index() == 0 {
            let (room, so_far) = (to.len(), before + in_tile);
            assert!(
                so_far <= room,
                "the filter keeps more items than the {room} that there is room for"
            );
            before_tile.set(before);
            if tile.end == tiling.len {
                count[0].set(so_far);
            }
        }
    }
    block::sync();

    let mut next = before_tile.get().wrapping_add(before_run(group));
    for start in run.step_by(MARKS) {
        let marks = word(start).get();
        if on_host() {
            // All lanes do the same, which is scalar code. That is quicker than a scatter.
            let (mut left, mut place) = (marks, next);
            while left != 0 {
                to[place]
                    .set(steps.kept(buffers, start.wrapping_add(left.trailing_zeros() as usize)));
                (left, place) = (left & left.wrapping_sub(1), place.wrapping_add(1));
            }
        } else {
            for turn in 0..MARKS / lane::count() {
                let own = turn * lane::count() + lane::index();
                if marks >> own & 1 == 1 {
                    let earlier = (marks & !(u64::MAX << own)).count_ones() as usize;
                    to[next.wrapping_add(earlier)].set(steps.kept(buffers, start + own));
                }
            }
        }
        next = next.wrapping_add(marks.count_ones() as usize);
    }
}
