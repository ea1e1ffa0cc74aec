//! Runs of equal neighbours.

use offload::{Buffer, Pod, Result, View};

use crate::Algorithms;
use crate::results::Delivery;
use crate::segments::Segments;
use crate::work::Work;

/// Gives each run's first key, and what `summarise` makes of the runs.
#[allow(clippy::type_complexity, reason = "it is two buffers")]
pub(crate) fn summarise<K: Pod + PartialEq, T, D: Delivery>(
    work: &mut Work<'_>,
    keys: View<'_, K>,
    summarise: impl FnOnce(&mut Work<'_>, Segments<'_, usize>) -> Result<Buffer<T>>,
) -> Result<D::Trimmed<(Buffer<K>, Buffer<T>)>> {
    let mut offsets = work.scratch(keys.len() + 1)?;
    let (first, ends) = offsets.split_at_mut(1)?;
    work.fill(first, 0)?;
    let count = work
        .range(1..keys.len() + 1)
        .filter_with(keys, |&end, keys| keys.get(end).is_none_or(|next| *next != keys[end - 1]))
        .write(ends)?;
    D::trimmed(count, keys.len(), |count, room| {
        let (offsets, mut firsts) = (offsets.slice(..=room)?, work.scratch(room)?);
        let operands = (keys, offsets, count, &mut firsts);
        work.range(0..room).for_each_with(operands, |run, (keys, offsets, count, firsts)| {
            if run < count[0] {
                firsts[run].set(keys[offsets[run]]);
            }
        })?;
        Ok((firsts, summarise(work, Segments { offsets, count })?))
    })
}

pub(crate) fn lengths(work: &mut Work<'_>, runs: Segments<'_, usize>) -> Result<Buffer<usize>> {
    let length = |run: usize, offsets: &[usize]| offsets[run + 1].wrapping_sub(offsets[run]);
    work.range(0..runs.offsets.len() - 1).map_with(runs.offsets, length).collect()
}
