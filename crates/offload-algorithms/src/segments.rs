//! Reducing segments of any lengths, with bounded work for each thread.
//!
//! A tree over the values has the total of each aligned span of 32, 32², and so on, that lies within one segment. A thread
//! then joins the largest spans that make up its segment, which are at most 62 of each size.

use bytemuck::Pod;
use offload::{Buffer, Result, View};

use crate::Algorithms;
use crate::index::Index;
use crate::work::Work;

/// Each level has 2 to this power times fewer totals.
const LEVEL_BITS: u32 = 5;

/// Where a level starts in the tree, which is also how many totals it has.
fn level_start(values: usize, level: u32) -> usize {
    values >> (LEVEL_BITS * level)
}

/// The segments of some values.
pub(crate) struct Segments<'a, I> {
    /// Where each starts, and then where the last ends.
    pub(crate) offsets: View<'a, I>,
    /// One element with their number, if that is less than the offsets allow. Otherwise it is empty.
    pub(crate) count: View<'a, usize>,
}

fn used<'a, I>(offsets: &'a [I], count: &[usize]) -> &'a [I] {
    count.first().map_or(offsets, |count| &offsets[..=*count])
}

/// Gives a total for each pair of offsets. An empty segment has `empty`.
pub(crate) fn reduce<T: Pod, I: Index>(
    work: &mut Work<'_>,
    values: View<'_, T>,
    Segments { offsets, count }: Segments<'_, I>,
    empty: T,
    join: impl Fn(T, T) -> T + Copy,
) -> Result<Buffer<T>> {
    let len = values.len();
    let mut tree = work.scratch::<T>(2 * level_start(len, 1))?;
    for level in 1..=len.max(1).ilog2() / LEVEL_BITS {
        let spans = level_start(len, level);
        let (mut upper, lower) = tree.split_at_mut(2 * spans)?;
        let parts = if level == 1 {
            values
        } else {
            lower.slice(level_start(len, level - 1) - 2 * spans..)?
        };
        let operands = (parts, offsets, count, upper.slice_mut(spans..)?);
        work.range(0..spans).for_each_with(
            operands,
            move |span, (parts, offsets, count, totals)| {
                let (start, end) =
                    (span << (LEVEL_BITS * level), (span + 1) << (LEVEL_BITS * level));
                let offsets = used(offsets, count);
                let next = offsets.partition_point(|offset| offset.to_usize() <= start);
                if next > 0 && offsets.get(next).is_some_and(|offset| offset.to_usize() >= end) {
                    let own = &parts[span << LEVEL_BITS..][..1 << LEVEL_BITS];
                    totals[span].set(own[1..].iter().copied().fold(own[0], join));
                }
            },
        )?;
    }

    let mut totals = work.scratch(offsets.len().saturating_sub(1))?;
    let (segments, operands) = (0..totals.len(), (values, &tree, offsets, count, &mut totals));
    work.range(segments).for_each_with(
        operands,
        move |segment, (values, tree, offsets, count, totals)| {
            if let Some(&[start, end]) = used(offsets, count).get(segment..segment + 2) {
                let total = total_of(values, tree, start.to_usize(), end.to_usize(), join);
                totals[segment].set(total.unwrap_or(empty));
            }
        },
    )?;
    Ok(totals)
}

fn total_of<T: Pod>(
    values: &[T],
    tree: &[T],
    start: usize,
    end: usize,
    join: impl Fn(T, T) -> T,
) -> Option<T> {
    let len = values.len();
    assert!(start <= end && end <= len, "the segment {start}..{end} is not within {len} values");
    let (mut at, mut total) = (start, None);
    while at < end {
        let level = at.trailing_zeros().min((end - at).ilog2()) / LEVEL_BITS;
        let span = at >> (LEVEL_BITS * level);
        let part = if level == 0 { values[at] } else { tree[level_start(len, level) + span] };
        total = Some(total.map_or(part, |total| join(total, part)));
        at += 1 << (LEVEL_BITS * level);
    }
    total
}
