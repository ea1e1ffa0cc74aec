//! The calls that users make.

use std::cmp::Ordering;
use std::ops::Range;

use offload::{Buffer, Pod, Result, View, ViewMut};

use crate::chain::{Chain, Elements, Exact, Numbers};
use crate::index::Index;
use crate::results::Delivery;
use crate::segments::{self, Segments};
use crate::sort::key::Key;
use crate::sort::{self, check_pairs};
use crate::work::Submit;
use crate::{lookups, runs};

/// Buffers whose length the work decides, as `S` [delivers](Delivery) them. From a queue they are just `B`.
type Trimmed<'q, S, B> = <<S as Submit<'q>>::Delivery as Delivery>::Trimmed<B>;

/// The algorithms of a `&Queue`, of a [deferring](crate::Defer::deferred) one, and of a graph's `&mut Recorder`.
///
/// Each takes views as well as buffers, and is ordered like a launch. A call waits only for a length or a value that it
/// returns. A panic in a closure or an index out of range is an error from the next call that waits, and then what the
/// work writes is unspecified.
pub trait Algorithms<'q>: Submit<'q> {
    /// Starts a [`Chain`] of the elements of a buffer or a view.
    #[doc(alias = "par_iter")]
    fn iter<'a, T: Pod>(
        self,
        elements: impl Into<View<'a, T>>,
    ) -> Chain<'a, Elements<T>, Exact, Self::Delivery>
    where
        'q: 'a,
    {
        Chain::of_elements(self.into_work(), elements.into())
    }

    /// Starts a [`Chain`] of numbers.
    #[doc(alias = "iota", alias = "tabulate")]
    fn range<'a>(self, numbers: Range<usize>) -> Chain<'a, Numbers, Exact, Self::Delivery>
    where
        'q: 'a,
    {
        Chain::of_numbers(self.into_work(), numbers)
    }

    /// Replaces each element with what `change` makes of it.
    #[doc(alias = "par_iter_mut", alias = "map_in_place")]
    fn update<'a, T: Pod>(
        self,
        elements: impl Into<ViewMut<'a, T>>,
        change: impl Fn(T) -> T + Copy,
    ) -> Result<()> {
        let elements = elements.into();
        self.range(0..elements.len())
            .for_each_with(elements, move |at, elements| elements[at].update(change))
    }

    /// Sorts numbers, the least first. Floats get the order of [`f32::total_cmp`].
    ///
    /// Like every sort here it is stable, and takes scratch memory as large as its elements.
    #[doc(alias = "radix_sort", alias = "sort_unstable")]
    fn sort<'a, K: Key>(self, keys: impl Into<ViewMut<'a, K>>) -> Result<()> {
        self.sort_by_key(keys, K::clone)
    }

    /// Sorts elements by a number that `key` gives, which is several times quicker than by a comparison.
    fn sort_by_key<'a, T: Pod, K: Key>(
        self,
        elements: impl Into<ViewMut<'a, T>>,
        key: impl Fn(&T) -> K + Copy,
    ) -> Result<()> {
        let mut work = self.into_work();
        let mut no_values = work.scratch::<()>(0)?;
        sort::by_key(&mut work, elements.into(), no_values.view_mut(), key)
    }

    /// Sorts numbers, and moves each one's value with it.
    fn sort_pairs<'a, K: Key, V: Pod>(
        self,
        keys: impl Into<ViewMut<'a, K>>,
        values: impl Into<ViewMut<'a, V>>,
    ) -> Result<()> {
        let (keys, values) = (keys.into(), values.into());
        check_pairs(keys.len(), values.len())?;
        sort::by_key(&mut self.into_work(), keys, values, K::clone)
    }

    /// The positions of the keys in their sorted order. [`gather`](Self::gather) applies that to any buffer.
    fn argsort<'a, K: Key>(self, keys: impl Into<View<'a, K>>) -> Result<Buffer<usize>> {
        let (mut work, keys) = (self.into_work(), keys.into());
        let (mut sorted, mut order) =
            (work.scratch(keys.len())?, work.range(0..keys.len()).collect()?);
        work.copy(sorted.view_mut(), keys)?;
        work.sort_pairs(&mut sorted, &mut order).map(|()| order)
    }

    /// Sorts elements by a comparison. If that is no order, they end in some order, and none is lost.
    #[doc(alias = "merge_sort", alias = "stable_sort")]
    fn sort_by<'a, T: Pod>(
        self,
        elements: impl Into<ViewMut<'a, T>>,
        compare: impl Fn(&T, &T) -> Ordering + Copy,
    ) -> Result<()> {
        sort::merge::sort(&mut self.into_work(), elements.into(), compare)
    }

    /// The elements for which `is_first` is true, and then the others, each in their order.
    #[allow(clippy::type_complexity, reason = "it is two buffers")]
    fn partition<'a, T: Pod>(
        self,
        elements: impl Into<View<'a, T>>,
        is_first: impl Fn(&T) -> bool + Copy,
    ) -> Result<(Trimmed<'q, Self, Buffer<T>>, Trimmed<'q, Self, Buffer<T>>)> {
        let (mut work, elements) = (self.into_work(), elements.into());
        let mut side = |wanted: bool| {
            let all = Chain::<_, _, Self::Delivery>::of_elements(work.reborrow(), elements);
            all.filter(move |element| is_first(element) == wanted).collect()
        };
        Ok((side(true)?, side(false)?))
    }

    /// The first of each run of equal neighbours. After a sort, those are the distinct elements.
    #[doc(alias = "dedup")]
    fn unique<'a, T: Pod + PartialEq>(
        self,
        elements: impl Into<View<'a, T>>,
    ) -> Result<Trimmed<'q, Self, Buffer<T>>> {
        runs::unique::<T, Self::Delivery>(self.into_work(), elements.into())
    }

    /// The first element of each run of equal neighbours, and each run's length.
    #[doc(alias = "run_length_encode")]
    #[allow(clippy::type_complexity, reason = "it is two buffers")]
    fn run_lengths<'a, T: Pod + PartialEq>(
        self,
        elements: impl Into<View<'a, T>>,
    ) -> Result<Trimmed<'q, Self, (Buffer<T>, Buffer<usize>)>> {
        runs::summarise::<_, _, Self::Delivery>(
            &mut self.into_work(),
            elements.into(),
            runs::lengths,
        )
    }

    /// The first key of each run of equal neighbours, and each run's values combined in their order.
    ///
    /// `combine` must be associative, and need not commute.
    #[allow(clippy::type_complexity, reason = "it is two buffers")]
    fn reduce_by_key<'a, K: Pod + PartialEq, V: Pod>(
        self,
        keys: impl Into<View<'a, K>>,
        values: impl Into<View<'a, V>>,
        combine: impl Fn(V, V) -> V + Copy,
    ) -> Result<Trimmed<'q, Self, (Buffer<K>, Buffer<V>)>> {
        let (keys, values) = (keys.into(), values.into());
        check_pairs(keys.len(), values.len())?;
        runs::summarise::<_, _, Self::Delivery>(&mut self.into_work(), keys, |work, runs| {
            segments::reduce(work, values, runs, V::zeroed(), combine)
        })
    }

    /// Combines `values[offsets[i]..offsets[i + 1]]` for each `i`, on the terms of [`Chain::reduce`].
    ///
    /// Segments may be empty, and of very different lengths.
    #[doc(alias = "segmented_reduce")]
    fn reduce_segments<'a, T: Pod, I: Index>(
        self,
        values: impl Into<View<'a, T>>,
        offsets: impl Into<View<'a, I>>,
        identity: T,
        combine: impl Fn(T, T) -> T + Copy,
    ) -> Result<Buffer<T>> {
        let mut work = self.into_work();
        let no_count = work.scratch(0)?;
        let segments = Segments { offsets: offsets.into(), count: no_count.view() };
        segments::reduce(&mut work, values.into(), segments, identity, combine)
    }

    /// `values[index]` for each index.
    #[doc(alias = "take", alias = "permute")]
    fn gather<'a, T: Pod, I: Index>(
        self,
        values: impl Into<View<'a, T>>,
        indices: impl Into<View<'a, I>>,
    ) -> Result<Buffer<T>> {
        lookups::gather(&mut self.into_work(), values.into(), indices.into())
    }

    /// Sets `to[index]` to the value at each index's position. Two equal indices race, as the checked device will say.
    fn scatter<'a, T: Pod, I: Index>(
        self,
        to: impl Into<ViewMut<'a, T>>,
        values: impl Into<View<'a, T>>,
        indices: impl Into<View<'a, I>>,
    ) -> Result<()> {
        lookups::scatter(&mut self.into_work(), to.into(), values.into(), indices.into())
    }

    /// For each wanted key, how many of `sorted` are less, in the order of [`sort`](Self::sort).
    #[doc(alias = "searchsorted", alias = "binary_search")]
    fn lower_bounds<'a, K: Key>(
        self,
        sorted: impl Into<View<'a, K>>,
        wanted: impl Into<View<'a, K>>,
    ) -> Result<Buffer<usize>> {
        lookups::search::<K, false>(&mut self.into_work(), sorted.into(), wanted.into())
    }

    /// For each wanted key, how many of `sorted` are not greater.
    fn upper_bounds<'a, K: Key>(
        self,
        sorted: impl Into<View<'a, K>>,
        wanted: impl Into<View<'a, K>>,
    ) -> Result<Buffer<usize>> {
        lookups::search::<K, true>(&mut self.into_work(), sorted.into(), wanted.into())
    }
}

impl<'q, S: Submit<'q>> Algorithms<'q> for S {}
