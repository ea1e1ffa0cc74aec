//! What one core does in the [host's radix sort](super::radix_host).

use std::ops::Range;

use bytemuck::Pod;
use offload_kernel::prelude::*;

use super::key::Key;
use super::serial::{copy, insert_all};

/// The widest digit. Wider ones have more streams than the caches hold.
pub(super) const MOST_BITS: u32 = 11;
pub(super) const MOST_DIGITS: usize = 1 << MOST_BITS;

/// With this many bits more than it takes to number a bucket's elements, few of them tie.
const SPARE_BITS: u32 = 4;

/// Up to this many elements are only inserted.
const FEW: usize = 24;

/// Some bits of a key.
#[derive(Clone, Copy)]
pub(super) struct Digit {
    pub(super) shift: u32,
    pub(super) bits: u32,
}

impl Digit {
    /// The one that has the highest of the `differences`.
    pub(super) fn highest(differences: u128, bits: u32) -> Self {
        Self { shift: (u128::BITS - differences.leading_zeros()).saturating_sub(bits), bits }
    }

    /// How many values it has.
    pub(super) fn count(self) -> usize {
        1 << self.bits
    }

    pub(super) fn varies(self, differences: u128) -> bool {
        !(differences.wrapping_shr(self.shift) as usize).is_multiple_of(self.count())
    }

    fn of(self, key: impl Key) -> usize {
        key.bits_from(self.shift) as usize & (self.count().wrapping_sub(1) % MOST_DIGITS)
    }
}

/// The bits in which some key differs from that of `first`.
pub(super) fn differences<T: Pod, K: Key>(
    elements: &[Slot<T>],
    first: T,
    key: impl Fn(&T) -> K,
) -> u128 {
    let (first, mut found) = (key(&first).bits(), K::Bits::default());
    for element in elements {
        found = found | (key(&element.get()).bits() ^ first);
    }
    found.into()
}

/// It stops at the first pair that is out of order, so it costs other elements nothing.
pub(super) fn is_sorted<T: Pod, K: Key>(elements: &[Slot<T>], key: impl Fn(&T) -> K) -> bool {
    elements.is_sorted_by_key(|element| key(&element.get()).bits())
}

/// Elements and their values. Values of no size may be missing.
#[derive(Clone, Copy, Parameter)]
pub(super) struct Records<'a, T: Pod, V: Pod> {
    pub(super) elements: &'a [Slot<T>],
    pub(super) values: &'a [Slot<V>],
}

impl<T: Pod, V: Pod> Records<'_, T, V> {
    pub(super) fn part(self, part: Range<usize>) -> Self {
        let values = if size_of::<V>() == 0 { &[] } else { &self.values[part.clone()] };
        Self { elements: &self.elements[part], values }
    }

    fn get(self, at: usize) -> (T, V) {
        (
            self.elements[at].get(),
            if size_of::<V>() == 0 { V::zeroed() } else { self.values[at].get() },
        )
    }

    fn set(self, at: usize, (element, value): (T, V)) {
        self.elements[at].set(element);
        if size_of::<V>() > 0 {
            self.values[at].set(value);
        }
    }

    pub(super) fn copy_to(self, to: Self) {
        copy(to.elements, self.elements);
        copy(to.values, self.values);
    }

    pub(super) fn count<K: Key>(
        self,
        digit: Digit,
        key: impl Fn(&T) -> K,
        counts: &[Slot<usize>; MOST_DIGITS],
    ) {
        counts[..digit.count()].iter().for_each(|count| count.set(0));
        for element in self.elements {
            counts[digit.of(key(&element.get()))].update(|count| count.wrapping_add(1));
        }
    }

    /// Moves each record to the next of the `places` for its digit.
    pub(super) fn scatter<K: Key>(
        self,
        to: Self,
        digit: Digit,
        key: impl Fn(&T) -> K,
        places: &[Slot<usize>; MOST_DIGITS],
    ) {
        let (from, to) = (self.part(0..self.elements.len()), to.part(0..to.elements.len()));
        for at in 0..from.elements.len() {
            let record = from.get(at);
            let next = &places[digit.of(key(&record.0))];
            let place = next.get();
            next.set(place.wrapping_add(1));
            to.set(place, record);
        }
    }
}

/// Sorts the records of `from`. They end there, or `to_other` side.
///
/// Random keys differ in their highest few bits. So it sorts by just those, and inserts the few ties. If there are too many,
/// it sorts again by all the bits.
pub(super) fn sort_bucket<'a, T: Pod, V: Pod, K: Key>(
    mut from: Records<'a, T, V>,
    mut other: Records<'a, T, V>,
    mut to_other: bool,
    key: impl Fn(&T) -> K,
    places: &[Slot<usize>; MOST_DIGITS],
) {
    if is_sorted(from.elements, &key) {
        return from.copy_to(if to_other { other } else { other.part(0..0) });
    }
    let first = &from.elements[0];
    let (len, differences) = (from.elements.len(), differences(from.elements, first.get(), &key));
    let (end, lowest) = (u128::BITS - differences.leading_zeros(), differences.trailing_zeros());
    let (all_bits, widest) = (end.saturating_sub(lowest), len.ilog2().clamp(4, MOST_BITS));
    let mut wanted = if len <= FEW {
        0
    } else {
        (len.ilog2() + SPARE_BITS).next_multiple_of(widest).min(all_bits)
    };
    loop {
        let passes = wanted.div_ceil(widest);
        for pass in 0..passes {
            let bits = wanted.div_ceil(passes);
            let digit = Digit { shift: end - wanted + pass * bits, bits };
            if digit.varies(differences) {
                from.count(digit, &key, places);
                places[..digit.count()].iter().fold(0, |next: usize, place| {
                    let count = place.get();
                    place.set(next);
                    next.wrapping_add(count)
                });
                from.scatter(other, digit, &key, places);
                (from, other, to_other) = (other, from, !to_other);
            }
        }
        let is_less = |one: &(T, V), other: &(T, V)| key(&one.0).bits() < key(&other.0).bits();
        let budget = if len <= FEW { usize::MAX } else { len };
        if wanted == all_bits
            || insert_all(len, budget, |at| from.get(at), |at, it| from.set(at, it), is_less)
        {
            break;
        }
        wanted = all_bits;
    }
    if to_other {
        from.copy_to(other);
    }
}
