//! Writing the items that a filter keeps, in their order and in one pass over memory.
//!
//! On a GPU each lane group packs small items in shared memory, until the block knows how many came before. Otherwise it
//! only marks them, and makes them again from the cache.

use std::ops::Range;

use bytemuck::Pod;
use offload::{Result, ViewMut};
use offload_kernel::lane::Lanes;
use offload_kernel::prelude::*;
use offload_kernel::signature::Lent;

use crate::chain::{Source, Steps};
use crate::look_back::{LookBack, Posts};
use crate::results::Deferred;
use crate::tiling::{
    self, GROUPS, THREADS, Tiling, earlier_in, for_each_fetched, for_each_in, join_slots, on_host,
    turns,
};
use crate::work::Work;

const HOST_TILE: usize = 1 << 15;

/// The items that one word marks.
const MARKS: usize = u64::BITS as usize;

/// Gives the number of items.
pub(crate) fn launch<S: Steps<Item = T>, T: Pod>(
    work: &mut Work<'_>,
    source: Source<'_, S>,
    to: ViewMut<'_, T>,
) -> Result<Deferred<usize>> {
    let tiling = Tiling::fixed(
        source.len,
        if tiling::is_host(work.device()) {
            source.host_tile(HOST_TILE)
        } else {
            tiling::staged_tile::<T>(work.device(), source.len)
        },
    );
    let (mut posts, mut count) = (Posts::new::<usize>(work, tiling.blocks())?, work.scratch(1)?);
    let arguments = (source.steps, source.views, tiling, &mut posts.arguments()?, to, &mut count);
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
    let room_for = |kept: usize| {
        let (before, total) = count_before((lanes, group), look_back, index, kept);
        let room = to.len();
        assert!(
            total <= room,
            "the filter keeps more items than the {room} that there is room for"
        );
        if tile.end == tiling.len && thread::index().x == 0 {
            count[0].set(total);
        }
        &to[before..][..kept]
    };

    if let Some(stage) = tiling::stage::<T>() {
        let (first, mut kept) = ((run.start - tile.start) as u32, 0u32);
        let staged = |at: u32| &stage[first.wrapping_add(at) as usize % stage.len()];
        for_each_fetched(
            run,
            |at| steps.get(buffers, at),
            |item| {
                let ballot = lanes.ballot(item.is_some());
                if let Some(item) = item {
                    staged(kept.wrapping_add(earlier_in(ballot))).set(item);
                }
                kept = kept.wrapping_add(ballot.count_ones());
            },
        );
        let to = room_for(kept as usize);
        return for_each_in(0..to.len(), |at| to[at].set(staged(at as u32).get()));
    }

    let marks =
        &block::shared::<[Slot<u64>; HOST_TILE / MARKS]>()[(run.start - tile.start) / MARKS..];
    let to = room_for(mark(lanes, run.clone(), |at| steps.get(buffers, at).is_some(), marks));
    let mut next = 0usize;
    for (word, marks) in marks[..run.len().div_ceil(MARKS)].iter().enumerate() {
        let item =
            |bit: u32| steps.kept(buffers, run.start.wrapping_add(word * MARKS + bit as usize));
        write_marked(marks.get(), |rank, bit| to[next.wrapping_add(rank as usize)].set(item(bit)));
        next = next.wrapping_add(marks.get().count_ones() as usize);
    }
}

/// Sets a bit for each item of a run that is kept, and gives their number.
fn mark(
    lanes: Lanes,
    run: Range<usize>,
    keeps: impl Fn(usize) -> bool,
    marks: &[Slot<u64>],
) -> usize {
    let (first, mut kept) = (run.start, 0usize);
    let mut mark_word = |start: usize, len: usize| {
        let mut word = 0;
        for turn in 0..MARKS / lane::count() {
            let own = turn * lane::count() + lane::index();
            word |=
                lanes.ballot(own < len && keeps(start.wrapping_add(own))) << (turn * lane::count());
        }
        if lane::index() == 0 {
            marks[start.wrapping_sub(first) / MARKS].set(word);
        }
        kept = kept.wrapping_add(word.count_ones() as usize);
    };
    let (whole, rest) = turns(run, MARKS);
    whole.for_each(|start| mark_word(start, MARKS));
    if !rest.is_empty() {
        mark_word(rest.start, rest.len());
    }
    kept
}

/// Has a lane group call `write` with the rank and the number of each bit that is set.
fn write_marked(mut word: u64, write: impl Fn(u32, u32)) {
    if on_host() {
        // All lanes do the same, which is scalar code. That is quicker than a scatter.
        for rank in 0..word.count_ones() {
            write(rank, word.trailing_zeros());
            word &= word.wrapping_sub(1);
        }
        return;
    }
    for turn in 0..MARKS / lane::count() {
        let bit = (turn * lane::count() + lane::index()) as u32;
        if word >> bit & 1 == 1 {
            write((word & !(u64::MAX << bit)).count_ones(), bit);
        }
    }
}

/// Given what each run has `kept`, counts the items before this one, and those up to the tile's end.
fn count_before(
    (lanes, group): (Lanes, usize),
    look_back: LookBack<'_>,
    tile: usize,
    kept: usize,
) -> (usize, usize) {
    let (counts, before_tile): (&[Slot<usize>; GROUPS], &Slot<usize>) =
        (block::shared(), block::shared());
    if lane::index() == 0 {
        counts[group].set(kept);
    }
    block::sync();
    let [before_run, in_tile] =
        [group, tiling::groups()].map(|runs| join_slots(0, &counts[..runs], usize::wrapping_add));
    if group == 0 {
        let before = look_back.exchange(lanes, tile, in_tile, usize::wrapping_add);
        if lane::index() == 0 {
            before_tile.set(before.unwrap_or(0));
        }
    }
    block::sync();
    (before_tile.get().wrapping_add(before_run), before_tile.get().wrapping_add(in_tile))
}
