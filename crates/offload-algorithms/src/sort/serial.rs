//! What one thread does alone in several sorts.

use bytemuck::Pod;
use offload_kernel::Slot;

pub(super) fn copy<T: Pod>(to: &[Slot<T>], from: &[Slot<T>]) {
    for (to, from) in to.iter().zip(from) {
        to.set(from.get());
    }
}

/// Sorts stably, unless that takes more than `budget` moves. Says whether it did.
pub(super) fn insertion_sort<T: Pod>(
    elements: &[Slot<T>],
    budget: usize,
    is_less: impl Fn(&T, &T) -> bool,
) -> bool {
    insert_all(
        elements.len(),
        budget,
        |at| elements[at].get(),
        |at, it| elements[at].set(it),
        is_less,
    )
}

/// The same, for elements that `get` and `set` reach.
pub(super) fn insert_all<T: Copy>(
    len: usize,
    mut budget: usize,
    get: impl Fn(usize) -> T,
    set: impl Fn(usize, T),
    is_less: impl Fn(&T, &T) -> bool,
) -> bool {
    for unsorted in 1..len {
        let (element, mut place) = (get(unsorted), unsorted);
        if !is_less(&element, &get(place - 1)) {
            continue;
        }
        while place > 0 && is_less(&element, &get(place - 1)) {
            set(place, get(place - 1));
            place -= 1;
        }
        set(place, element);
        let Some(left) = budget.checked_sub(unsorted - place) else { return false };
        budget = left;
    }
    true
}
