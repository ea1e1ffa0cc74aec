//! Gathers, scatters and searches.
//!
//! A closure's type has all its function's generic parameters. Those here have few, so that callers share their kernels.

use offload::{Buffer, Pod, Result, View, ViewMut};

use crate::work::{Work, invalid};
use crate::{Algorithms, Index, Key};

pub(crate) fn gather<T: Pod, I: Index>(
    work: &mut Work<'_>,
    values: View<'_, T>,
    indices: View<'_, I>,
) -> Result<Buffer<T>> {
    work.iter(indices).map_with(values, |index, values| values[index.to_usize()]).collect()
}

pub(crate) fn scatter<T: Pod, I: Index>(
    work: &mut Work<'_>,
    to: ViewMut<'_, T>,
    values: View<'_, T>,
    indices: View<'_, I>,
) -> Result<()> {
    if values.len() != indices.len() {
        return Err(invalid(format!(
            "cannot scatter {} values by {} indices",
            values.len(),
            indices.len()
        )));
    }
    work.iter(indices)
        .zip(values)
        .for_each_with(to, |(index, value), to| to[index.to_usize()].set(value))
}

/// For each wanted key, counts those of `sorted` that are less, and perhaps those that are equal.
pub(crate) fn search<K: Key, const WITH_EQUAL: bool>(
    work: &mut Work<'_>,
    sorted: View<'_, K>,
    wanted: View<'_, K>,
) -> Result<Buffer<usize>> {
    let is_before = |key: K, wanted: K| {
        if WITH_EQUAL { key.bits() <= wanted.bits() } else { key.bits() < wanted.bits() }
    };
    work.iter(wanted)
        .map_with(sorted, move |wanted, sorted| {
            sorted.partition_point(|&key| is_before(key, wanted))
        })
        .collect()
}
