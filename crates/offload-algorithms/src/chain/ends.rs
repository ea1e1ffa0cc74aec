//! The calls that end a chain, and submit its kernel.

use std::ops::Add;

use offload::{Buffer, Pod, Result, ViewMut};
use offload_kernel::signature::Lent;

use super::steps::{Delayed, Steps};
use super::{Chain, Exact, Filtered};
use crate::folds::{Any, Best, Count, Extreme, InOrder, Sum};
use crate::index::Index;
use crate::operands::Operands;
use crate::results::{Delivery, Now};
use crate::work::invalid;
use crate::{Algorithms, each, histogram, reduce, scan, select};

impl<S: Steps, L, D: Delivery> Chain<'_, S, L, D> {
    /// Calls `action` with each item, for its checks or its messages.
    pub fn for_each(self, action: impl Fn(S::Item) + Copy) -> Result<()> {
        self.for_each_with((), move |item, ()| action(item))
    }

    /// Calls `action` once with each item and with `operands` as slices, as in
    /// `for_each_with(&mut out, |i, out| out[i].set(0.0))`.
    ///
    /// As in any kernel, two items that use one element need [atomic operations](offload_kernel::atomic).
    pub fn for_each_with<O: Operands>(
        mut self,
        operands: O,
        action: impl Fn(S::Item, Lent<'_, O::Buffers>) + Copy,
    ) -> Result<()> {
        each::launch(&mut self.work, self.source?, operands, action)
    }

    /// Adds the items, in any order and grouping. The sum of none has bytes that are all zero.
    ///
    /// That order depends only on the chain, its length and the model of device, so floats give the same bits on each run.
    /// All hosts agree, and other devices may differ in the last bits. Signed integers may overflow on the way, though their
    /// sum fits: `reduce(0, i32::wrapping_add)` allows that.
    pub fn sum(mut self) -> Result<D::Value<S::Item, S::Item>>
    where
        S::Item: Pod + Add<Output = S::Item>,
    {
        D::deliver(reduce::launch(&mut self.work, self.source?, Sum)?)
    }

    /// Combines the items in their order. `combine` must be associative and need not commute, and `identity` must change
    /// nothing that it is combined with.
    #[doc(alias = "fold")]
    pub fn reduce(
        mut self,
        identity: S::Item,
        combine: impl Fn(S::Item, S::Item) -> S::Item + Copy,
    ) -> Result<D::Value<S::Item, S::Item>>
    where
        S::Item: Pod,
    {
        D::deliver(reduce::launch(&mut self.work, self.source?, InOrder { identity, combine })?)
    }

    /// Counts the items.
    pub fn count(mut self) -> Result<D::Value<usize, usize>> {
        D::deliver(reduce::launch(&mut self.work, self.source?, Count)?)
    }

    /// Whether `holds` is true of some item. On the device that is 0 or 1. It may skip items once it knows.
    pub fn any(mut self, holds: impl Fn(S::Item) -> bool + Copy) -> Result<D::Value<u32, bool>> {
        let found = reduce::launch(&mut self.work, self.source?, Any::<_, 1>(holds))?;
        D::deliver(found.decoded(|bytes| bytes != [0; 4]))
    }

    /// Whether `holds` is true of every item, on the terms of [`any`](Self::any).
    pub fn all(mut self, holds: impl Fn(S::Item) -> bool + Copy) -> Result<D::Value<u32, bool>> {
        let found = reduce::launch(&mut self.work, self.source?, Any::<_, 0>(holds))?;
        D::deliver(found.decoded(|bytes| bytes != [0; 4]))
    }

    /// Counts the items that equal each of `0..bins`. Any other item is a panic in the kernel.
    #[doc(alias = "bincount")]
    pub fn histogram(mut self, bins: usize) -> Result<Buffer<usize>>
    where
        S::Item: Index,
    {
        histogram::launch(&mut self.work, self.source?, bins)
    }
}

/// An item and its position.
type Placed<T> = Option<(usize, T)>;

/// A NaN loses to any number, as with [`f32::min`]. On the device each result is the item alone.
impl<S: Steps<Item = T>, T: Pod + PartialOrd, L, D: Delivery> Chain<'_, S, L, D> {
    /// A least item, if there is any.
    pub fn min(mut self) -> Result<D::Value<T, Option<T>>> {
        let best = reduce::launch(&mut self.work, self.source?, Extreme::<false, u32>::NEW)?;
        D::deliver(best.decoded(Best::<T, u32>::item_in))
    }

    /// A greatest item, if there is any.
    pub fn max(mut self) -> Result<D::Value<T, Option<T>>> {
        let best = reduce::launch(&mut self.work, self.source?, Extreme::<true, u32>::NEW)?;
        D::deliver(best.decoded(Best::<T, u32>::item_in))
    }

    /// The first least item, after its position. That counts the items which a filter dropped too.
    #[doc(alias = "position_min", alias = "min_element")]
    pub fn argmin(mut self) -> Result<D::Value<T, Placed<T>>> {
        let best = reduce::launch(&mut self.work, self.source?, Extreme::<false, usize>::NEW)?;
        D::deliver(best.decoded(Best::placed_in))
    }

    /// The first greatest item, after its position, as for [`argmin`](Self::argmin).
    #[doc(alias = "position_max", alias = "max_element")]
    pub fn argmax(mut self) -> Result<D::Value<T, Placed<T>>> {
        let best = reduce::launch(&mut self.work, self.source?, Extreme::<true, usize>::NEW)?;
        D::deliver(best.decoded(Best::placed_in))
    }
}

impl<S: Steps<Item = T>, T: Pod, D> Chain<'_, S, Exact, D> {
    /// Writes the items to a new buffer, without waiting.
    pub fn collect(self) -> Result<Buffer<T>> {
        self.filling(|chain, to| chain.write(to))
    }

    /// Writes the items to a buffer or a view of their length, without waiting.
    #[doc(alias = "collect_into")]
    pub fn write<'to>(mut self, to: impl Into<ViewMut<'to, T>>) -> Result<()> {
        let (source, to) = (self.source?, to.into());
        check_room(source.len, to.len())?;
        each::write(&mut self.work, source, to)
    }

    /// Combines each item with all before it, into a new buffer. `combine` must be associative, and need not commute.
    ///
    /// Floats give the same bits on each run, on the terms of [`sum`](Self::sum).
    #[doc(alias = "inclusive_scan", alias = "prefix_sum", alias = "cumsum")]
    pub fn scan(self, combine: impl Fn(T, T) -> T + Copy) -> Result<Buffer<T>> {
        self.filling(|chain, to| chain.scan_into(to, combine))
    }

    /// Like [`scan`](Self::scan), into a buffer or a view of the items' length.
    pub fn scan_into<'to>(
        mut self,
        to: impl Into<ViewMut<'to, T>>,
        combine: impl Fn(T, T) -> T + Copy,
    ) -> Result<()> {
        let (source, to) = (self.source?, to.into());
        check_room(source.len, to.len())?;
        scan::launch(&mut self.work, source, combine, to)
    }

    /// For each item, combines `first` with all the items before it, on the terms of [`scan`](Self::scan).
    ///
    /// No result has the last item, so no closure is called for it.
    pub fn exclusive_scan(self, first: T, combine: impl Fn(T, T) -> T + Copy) -> Result<Buffer<T>> {
        self.filling(|chain, to| chain.exclusive_scan_into(to, first, combine))
    }

    /// Like [`exclusive_scan`](Self::exclusive_scan), into a buffer or a view of the items' length.
    pub fn exclusive_scan_into<'to>(
        self,
        to: impl Into<ViewMut<'to, T>>,
        first: T,
        combine: impl Fn(T, T) -> T + Copy,
    ) -> Result<()> {
        self.then::<_, Exact>(|before, views| (Delayed { before, first }, views))
            .scan_into(to, combine)
    }

    fn filling(
        self,
        fill: impl for<'to> FnOnce(Self, &'to mut Buffer<T>) -> Result<()>,
    ) -> Result<Buffer<T>> {
        let mut buffer = self.work.scratch(self.source.as_ref().map_or(0, |source| source.len))?;
        fill(self, &mut buffer).map(|()| buffer)
    }
}

impl<S: Steps<Item = T>, T: Pod, D: Delivery> Chain<'_, S, Filtered, D> {
    /// Writes the items to a new buffer, in their order. It needs room for them all, as if none were dropped.
    pub fn collect(mut self) -> Result<D::Trimmed<Buffer<T>>> {
        let source = self.source?;
        let most = source.len;
        let mut room = self.work.scratch(most)?;
        let count = select::launch(&mut self.work, source, room.view_mut())?;
        D::trimmed(count, most, |_, len| self.work.shortened(room, len))
    }

    /// Writes the items to the start of a buffer or a view, and gives their number. Too little room is a panic in the kernel.
    #[doc(alias = "collect_into")]
    pub fn write<'to>(mut self, to: impl Into<ViewMut<'to, T>>) -> Result<D::Value<usize, usize>> {
        D::deliver(select::launch(&mut self.work, self.source?, to.into())?)
    }
}

impl<S: Steps<Item = T>, T: Pod> Chain<'_, S, Filtered, Now> {
    /// Collects the items, and takes their scan as a chain with no filter does. It waits in between.
    pub fn scan(self, combine: impl Fn(T, T) -> T + Copy) -> Result<Buffer<T>> {
        let queue = self.work.queue().clone();
        queue.iter(&self.collect()?).scan(combine)
    }

    /// Collects the items, and takes their exclusive scan in the same way.
    pub fn exclusive_scan(self, first: T, combine: impl Fn(T, T) -> T + Copy) -> Result<Buffer<T>> {
        let queue = self.work.queue().clone();
        queue.iter(&self.collect()?).exclusive_scan(first, combine)
    }
}

fn check_room(items: usize, elements: usize) -> Result<()> {
    if items == elements {
        return Ok(());
    }
    Err(invalid(format!("cannot write {items} items to {elements} elements")))
}
