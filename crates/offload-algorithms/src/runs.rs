//! Runs of equal neighbours.

use offload::{Buffer, Pod, Result, View};

use crate::Algorithms;
use crate::chain::Chain;
use crate::results::{Deferred, Delivery};
use crate::segments::Segments;
use crate::work::Work;

pub(crate) fn unique<T: Pod + PartialEq, D: Delivery>(
    work: Work<'_>,
    elements: View<'_, T>,
) -> Result<D::Trimmed<Buffer<T>>> {
    let positions = Chain::<_, _, D>::of_numbers(work, 0..elements.len());
    positions.filter_with(elements, starts_run).map_with(elements, element).collect()
}

fn starts_run<T: PartialEq>(&at: &usize, elements: &[T]) -> bool {
    at == 0 || elements.get(at).is_none_or(|element| *element != elements[at - 1])
}

fn element<T: Copy>(at: usize, elements: &[T]) -> T {
    elements[at]
}

/// Gives each run's first key, and what `summarise` makes of the runs.
#[allow(clippy::type_complexity, reason = "it is two buffers")]
pub(crate) fn summarise<K: Pod + PartialEq, T, D: Delivery>(
    work: &mut Work<'_>,
    keys: View<'_, K>,
    summarise: impl FnOnce(&mut Work<'_>, Segments<'_, usize>) -> Result<Buffer<T>>,
) -> Result<D::Trimmed<(Buffer<K>, Buffer<T>)>> {
    let (offsets, count) = find(work, keys)?;
    D::trimmed(count, keys.len(), |count, room| {
        let runs = Segments { offsets: offsets.slice(..=room)?, count };
        Ok((firsts(work, keys, &runs)?, summarise(work, runs)?))
    })
}

/// Gives the runs' offsets, and their number.
fn find<K: Pod + PartialEq>(
    work: &mut Work<'_>,
    keys: View<'_, K>,
) -> Result<(Buffer<usize>, Deferred<usize>)> {
    let mut offsets = work.scratch(keys.len().saturating_add(1))?;
    let (first, ends) = offsets.split_at_mut(1)?;
    work.fill(first, 0)?;
    let count = work.range(1..ends.len() + 1).filter_with(keys, starts_run).write(ends)?;
    Ok((offsets, count))
}

fn firsts<K: Pod>(
    work: &mut Work<'_>,
    keys: View<'_, K>,
    runs: &Segments<'_, usize>,
) -> Result<Buffer<K>> {
    let mut firsts = work.scratch(runs.offsets.len() - 1)?;
    let (all, operands) = (0..firsts.len(), (keys, runs.offsets, runs.count, &mut firsts));
    work.range(all).for_each_with(operands, |run, (keys, offsets, count, firsts)| {
        if run < count[0] {
            firsts[run].set(keys[offsets[run]]);
        }
    })?;
    Ok(firsts)
}

pub(crate) fn lengths(work: &mut Work<'_>, runs: Segments<'_, usize>) -> Result<Buffer<usize>> {
    let length = |run: usize, offsets: &[usize]| offsets[run + 1].wrapping_sub(offsets[run]);
    work.range(0..runs.offsets.len() - 1).map_with(runs.offsets, length).collect()
}
