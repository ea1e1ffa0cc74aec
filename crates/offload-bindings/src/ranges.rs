//! Values that are found by any address in their ranges.

use std::collections::BTreeMap;
use std::ops::Range;

/// No range is empty, and no two overlap.
pub(crate) struct Ranges<T>(BTreeMap<usize, (usize, T)>);

impl<T> Ranges<T> {
    pub(crate) const fn new() -> Self {
        Self(BTreeMap::new())
    }

    pub(crate) fn insert(&mut self, range: Range<usize>, value: T) {
        self.0.insert(range.start, (range.end, value));
    }

    pub(crate) fn remove(&mut self, start: usize) -> Option<T> {
        self.0.remove(&start).map(|(_, value)| value)
    }

    pub(crate) fn holding(&self, address: usize) -> Option<(Range<usize>, &T)> {
        let (&start, (end, value)) = self.0.range(..=address).next_back()?;
        (address < *end).then_some((start..*end, value))
    }

    /// The last of those that overlap `range`.
    pub(crate) fn overlapping(&mut self, range: &Range<usize>) -> Option<(Range<usize>, &mut T)> {
        let (&start, (end, value)) = self.0.range_mut(..range.end).next_back()?;
        (range.start < *end).then_some((start..*end, value))
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (Range<usize>, &T)> {
        self.0.iter().map(|(&start, (end, value))| (start..*end, value))
    }
}

impl<T> Default for Ranges<T> {
    fn default() -> Self {
        Self::new()
    }
}
