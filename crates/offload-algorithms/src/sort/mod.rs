//! Stable sorts: by the bits of a key, and by a comparison.

pub(crate) mod key;
pub(crate) mod merge;
mod merge_gpu;
mod merge_host;
mod radix_core;
mod radix_gpu;
mod radix_host;
mod serial;

use offload::{Pod, Result, ViewMut};

use crate::tiling::is_host;
use crate::work::{Work, invalid};
use key::Key;

/// Elements, and scratch memory of the same length. Each pass moves them from one to the other.
struct Sides<'a, T> {
    own: ViewMut<'a, T>,
    spare: ViewMut<'a, T>,
}

impl<T> Sides<'_, T> {
    /// Where they are after this many passes, and the other side.
    fn after(&mut self, passes: u32) -> (offload::View<'_, T>, ViewMut<'_, T>) {
        let Self { own, spare } = self;
        if passes.is_multiple_of(2) {
            ((&*own).into(), spare.into())
        } else {
            ((&*spare).into(), own.into())
        }
    }
}

/// Sorts elements by their keys, and moves `values` with them. Values of no size may have any length.
pub(crate) fn by_key<T: Pod, V: Pod, K: Key>(
    work: &mut Work<'_>,
    mut elements: ViewMut<'_, T>,
    mut values: ViewMut<'_, V>,
    key: impl Fn(&T) -> K + Copy,
) -> Result<()> {
    let (mut spare_elements, mut spare_values) =
        (work.scratch(elements.len())?, work.scratch(values.len())?);
    let elements = Sides { own: (&mut elements).into(), spare: spare_elements.view_mut() };
    let values = Sides { own: (&mut values).into(), spare: spare_values.view_mut() };
    if is_host(work.device()) {
        radix_host::sort(work, elements, values, key)
    } else {
        radix_gpu::sort(work, elements, values, key)
    }
}

pub(crate) fn check_pairs(keys: usize, values: usize) -> Result<()> {
    if keys == values {
        Ok(())
    } else {
        Err(invalid(format!("there are {keys} keys and {values} values")))
    }
}
