//! Chains of steps that become one kernel. See [`Chain`].

mod ends;
mod source;
mod steps;

use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;

use offload::{In, Pod, Result, View};
use offload_kernel::signature::Lent;

pub(crate) use source::Source;
pub use steps::{Elements, Enumerate, Filter, FilterWith, Map, MapWith, Numbers, Steps, Zip};

use crate::operands::{Inputs, ReadOnly};
use crate::results::Now;
use crate::work::{Work, invalid};

/// Items on a device, and what is to be done with each. [`iter`](crate::Algorithms::iter) and
/// [`range`](crate::Algorithms::range) start one.
///
/// Nothing runs until a call ends the chain, and then all its closures are one kernel. Those must own what they
/// capture, so write `move`. They run in no order, and may run more than once for an item.
///
/// `L` is [`Exact`] or [`Filtered`], and `D` is the [`Delivery`](crate::Delivery) of its result.
#[must_use = "a chain does nothing until a call ends it"]
pub struct Chain<'a, S: Steps, L = Exact, D = Now> {
    work: Work<'a>,
    /// A mistake in a step is kept for the end to return.
    source: Result<Source<'a, S>>,
    kind: PhantomData<(L, D)>,
}

/// Marks a [`Chain`] that has an item at every position.
#[derive(Debug)]
#[non_exhaustive]
pub enum Exact {}

/// Marks a [`Chain`] that has a filter. As in rayon, it cannot be zipped or enumerated after that.
#[derive(Debug)]
#[non_exhaustive]
pub enum Filtered {}

type Views<'a, S> = <<S as Steps>::Buffers as ReadOnly>::Views<'a>;

impl<'a, T: Pod, D> Chain<'a, Elements<T>, Exact, D> {
    pub(crate) fn of_elements(work: Work<'a>, views: View<'a, T>) -> Self {
        let source = Source { steps: Elements { element: PhantomData }, len: views.len(), views };
        Self { work, source: Ok(source), kind: PhantomData }
    }
}

impl<'a, D> Chain<'a, Numbers, Exact, D> {
    pub(crate) fn of_numbers(work: Work<'a>, range: Range<usize>) -> Self {
        let source = Source { steps: Numbers { start: range.start }, views: (), len: range.len() };
        Self { work, source: Ok(source), kind: PhantomData }
    }
}

impl<'a, S: Steps, L, D> Chain<'a, S, L, D> {
    fn then<Next: Steps, M>(
        self,
        add: impl FnOnce(S, Views<'a, S>) -> (Next, Views<'a, Next>),
    ) -> Chain<'a, Next, M, D> {
        let source = self.source.map(|Source { steps, views, len }| {
            let (steps, views) = add(steps, views);
            Source { steps, views, len }
        });
        Chain { work: self.work, source, kind: PhantomData }
    }

    /// Replaces each item with what `change` makes of it.
    #[doc(alias = "transform")]
    pub fn map<U, F: Fn(S::Item) -> U + Copy>(self, change: F) -> Chain<'a, Map<S, F>, L, D> {
        self.then(|before, views| (Map { before, change }, views))
    }

    /// Like [`map`](Self::map), and the closure also gets `inputs` as slices, as in
    /// `map_with((&a, &b), |i, (a, b)| a[i] + b[i + 1])`.
    pub fn map_with<I: Inputs<'a>, U, F: Fn(S::Item, Lent<'_, I::Buffers>) -> U + Copy>(
        self,
        inputs: I,
        change: F,
    ) -> Chain<'a, MapWith<S, I::Buffers, F>, L, D> {
        self.then(|before, views| {
            (MapWith { before, change, buffers: PhantomData }, (views, inputs.into_views()))
        })
    }

    /// Keeps the items for which `keeps` is true, in their order.
    #[doc(alias = "copy_if", alias = "select", alias = "compact")]
    pub fn filter<F: Fn(&S::Item) -> bool + Copy>(
        self,
        keeps: F,
    ) -> Chain<'a, Filter<S, F>, Filtered, D> {
        self.then(|before, views| (Filter { before, keeps }, views))
    }

    /// Like [`filter`](Self::filter), and the closure also gets `inputs` as slices.
    pub fn filter_with<I: Inputs<'a>, F: Fn(&S::Item, Lent<'_, I::Buffers>) -> bool + Copy>(
        self,
        inputs: I,
        keeps: F,
    ) -> Chain<'a, FilterWith<S, I::Buffers, F>, Filtered, D> {
        self.then(|before, views| {
            (FilterWith { before, keeps, buffers: PhantomData }, (views, inputs.into_views()))
        })
    }
}

impl<'a, S: Steps, D> Chain<'a, S, Exact, D> {
    /// Pairs each item with the element of a buffer or a view. If their lengths differ, the chain's end is an error.
    pub fn zip<T: Pod>(
        mut self,
        other: impl Inputs<'a, Buffers = In<T>>,
    ) -> Chain<'a, Zip<S, T>, Exact, D> {
        let other = other.into_views();
        self.source = self.source.and_then(|source| match (source.len, other.len()) {
            (items, elements) if items == elements => Ok(source),
            (items, elements) => {
                Err(invalid(format!("cannot zip {items} items with {elements} elements")))
            }
        });
        self.then(|before, views| (Zip { before, element: PhantomData }, (views, other)))
    }

    /// Pairs each item's position with it.
    pub fn enumerate(self) -> Chain<'a, Enumerate<S>, Exact, D> {
        self.then(|before, views| (Enumerate { before }, views))
    }
}

impl<S: Steps, L, D> fmt::Debug for Chain<'_, S, L, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let len = self.source.as_ref().map(|source| source.len);
        f.debug_struct("Chain").field("len", &len).finish_non_exhaustive()
    }
}
