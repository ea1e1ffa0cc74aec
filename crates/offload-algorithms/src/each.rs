//! Calling a closure for each item.

use offload::{Grid, Pod, Result, ViewMut};
use offload_kernel::prelude::*;
use offload_kernel::signature::{Buffers, Lent};

use crate::chain::{Enumerate, Source, Steps};
use crate::operands::Operands;
use crate::tiling::THREADS;
use crate::work::Work;

/// A grid that every device takes. Beyond it each thread has several items.
const MOST_THREADS: usize = 1 << 31;

#[kernel(block = THREADS)]
fn for_each<S: Steps, B: Buffers, F: Fn(S::Item, Lent<'_, B>)>(
    steps: S,
    buffers: Lent<'_, S::Buffers>,
    len: usize,
    operands: Lent<'_, B>,
    action: F,
) {
    for at in grid::stride(len) {
        if let Some(item) = steps.get(buffers, at) {
            action(item, operands);
        }
    }
}

pub(crate) fn launch<S: Steps, O: Operands, F: Fn(S::Item, Lent<'_, O::Buffers>) + Copy>(
    work: &mut Work<'_>,
    Source { steps, views, len }: Source<'_, S>,
    operands: O,
    action: F,
) -> Result<()> {
    let arguments = (steps, views, len, operands.into_argument(), action);
    work.launch(for_each::<S, O::Buffers, F>, Grid::cover(len.min(MOST_THREADS)), arguments)
}

/// Writes the items of steps that have no filter.
pub(crate) fn write<S: Steps<Item: Pod>>(
    work: &mut Work<'_>,
    Source { steps, views, len }: Source<'_, S>,
    to: ViewMut<'_, S::Item>,
) -> Result<()> {
    let source = Source { steps: Enumerate { before: steps }, views, len };
    launch(work, source, to, |(at, item), to| to[at].set(item))
}
