//! What a kernel does to get a chain's item: the chain's closures, nested in one value.

use std::marker::PhantomData;

use offload::{In, Pod, Tuple};
use offload_kernel::signature::Lent;

use crate::operands::ReadOnly;

/// The steps of a [`Chain`](super::Chain). Name it to write a function that takes or returns one.
pub trait Steps: Copy + sealed::Sealed {
    /// What they give.
    type Item;
    /// What stands for the buffers that they read.
    type Buffers: ReadOnly;

    /// Whether they only pass over buffers, and so are likely to do little for each item.
    #[doc(hidden)]
    const IS_LIGHT: bool;

    /// The item at a position, unless a filter drops it.
    #[doc(hidden)]
    fn get(&self, buffers: Lent<'_, Self::Buffers>, at: usize) -> Option<Self::Item>;

    /// The same for one that no filter drops, without asking them.
    #[doc(hidden)]
    fn kept(&self, buffers: Lent<'_, Self::Buffers>, at: usize) -> Self::Item;
}

mod sealed {
    pub trait Sealed {}
}

/// Defines each step, which is `Copy` whatever its markers are.
macro_rules! steps {
    ($(#[$doc:meta] $Step:ident<$($P:ident),*> { $($field:ident: $Field:ty),* })*) => {$(
        #[$doc]
        pub struct $Step<$($P),*> {
            $(pub(crate) $field: $Field),*
        }

        impl<$($P),*> sealed::Sealed for $Step<$($P),*> {}

        impl<$($P),*> Clone for $Step<$($P),*> where $($Field: Copy),* {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<$($P),*> Copy for $Step<$($P),*> where $($Field: Copy),* {}
    )*};
}

steps! {
    /// The elements of a buffer.
    Elements<T> { element: PhantomData<T> }
    /// A range of numbers.
    Numbers<> { start: usize }
    /// Pairs of an item and an element.
    Zip<S, T> { before: S, element: PhantomData<T> }
    /// Pairs of a position and an item.
    Enumerate<S> { before: S }
    /// What a closure makes of each item.
    Map<S, F> { before: S, change: F }
    /// The same, with buffers.
    MapWith<S, B, F> { before: S, change: F, buffers: PhantomData<B> }
    /// The items that a closure keeps.
    Filter<S, F> { before: S, keeps: F }
    /// The same, with buffers.
    FilterWith<S, B, F> { before: S, keeps: F, buffers: PhantomData<B> }
}

impl<T: Pod> Steps for Elements<T> {
    type Item = T;
    type Buffers = In<T>;
    const IS_LIGHT: bool = true;

    fn get(&self, elements: &[T], at: usize) -> Option<T> {
        Some(elements[at])
    }

    fn kept(&self, elements: &[T], at: usize) -> T {
        elements[at]
    }
}

impl Steps for Numbers {
    type Item = usize;
    type Buffers = Tuple<()>;
    const IS_LIGHT: bool = false;

    fn get(&self, (): (), at: usize) -> Option<usize> {
        Some(self.kept((), at))
    }

    fn kept(&self, (): (), at: usize) -> usize {
        self.start.wrapping_add(at)
    }
}

impl<S: Steps, T: Pod> Steps for Zip<S, T> {
    type Item = (S::Item, T);
    type Buffers = Tuple<(S::Buffers, In<T>)>;
    const IS_LIGHT: bool = S::IS_LIGHT;

    fn get(&self, buffers: Lent<'_, Self::Buffers>, at: usize) -> Option<Self::Item> {
        Some(self.kept(buffers, at))
    }

    fn kept(&self, (earlier, own): Lent<'_, Self::Buffers>, at: usize) -> Self::Item {
        (self.before.kept(earlier, at), own[at])
    }
}

impl<S: Steps> Steps for Enumerate<S> {
    type Item = (usize, S::Item);
    type Buffers = S::Buffers;
    const IS_LIGHT: bool = S::IS_LIGHT;

    fn get(&self, buffers: Lent<'_, S::Buffers>, at: usize) -> Option<Self::Item> {
        Some(self.kept(buffers, at))
    }

    fn kept(&self, buffers: Lent<'_, S::Buffers>, at: usize) -> Self::Item {
        (at, self.before.kept(buffers, at))
    }
}

impl<S: Steps, U, F: Fn(S::Item) -> U + Copy> Steps for Map<S, F> {
    type Item = U;
    type Buffers = S::Buffers;
    const IS_LIGHT: bool = S::IS_LIGHT;

    fn get(&self, buffers: Lent<'_, S::Buffers>, at: usize) -> Option<U> {
        self.before.get(buffers, at).map(&self.change)
    }

    fn kept(&self, buffers: Lent<'_, S::Buffers>, at: usize) -> U {
        (self.change)(self.before.kept(buffers, at))
    }
}

impl<S: Steps, B: ReadOnly, U, F: Fn(S::Item, Lent<'_, B>) -> U + Copy> Steps for MapWith<S, B, F> {
    type Item = U;
    type Buffers = Tuple<(S::Buffers, B)>;
    const IS_LIGHT: bool = false;

    fn get(&self, (earlier, own): Lent<'_, Self::Buffers>, at: usize) -> Option<U> {
        Some((self.change)(self.before.get(earlier, at)?, own))
    }

    fn kept(&self, (earlier, own): Lent<'_, Self::Buffers>, at: usize) -> U {
        (self.change)(self.before.kept(earlier, at), own)
    }
}

impl<S: Steps, F: Fn(&S::Item) -> bool + Copy> Steps for Filter<S, F> {
    type Item = S::Item;
    type Buffers = S::Buffers;
    const IS_LIGHT: bool = S::IS_LIGHT;

    fn get(&self, buffers: Lent<'_, S::Buffers>, at: usize) -> Option<S::Item> {
        self.before.get(buffers, at).filter(&self.keeps)
    }

    fn kept(&self, buffers: Lent<'_, S::Buffers>, at: usize) -> S::Item {
        self.before.kept(buffers, at)
    }
}

impl<S: Steps, B: ReadOnly, F: Fn(&S::Item, Lent<'_, B>) -> bool + Copy> Steps
    for FilterWith<S, B, F>
{
    type Item = S::Item;
    type Buffers = Tuple<(S::Buffers, B)>;
    const IS_LIGHT: bool = false;

    fn get(&self, (earlier, own): Lent<'_, Self::Buffers>, at: usize) -> Option<S::Item> {
        let item = self.before.get(earlier, at)?;
        (self.keeps)(&item, own).then_some(item)
    }

    fn kept(&self, (earlier, _): Lent<'_, Self::Buffers>, at: usize) -> S::Item {
        self.before.kept(earlier, at)
    }
}

/// A first item, and then all but the last of others. Their inclusive scan is the others' exclusive one.
#[derive(Clone, Copy)]
pub(crate) struct Delayed<S, T> {
    pub(crate) before: S,
    pub(crate) first: T,
}

impl<S, T> sealed::Sealed for Delayed<S, T> {}

impl<S: Steps<Item = T>, T: Copy> Steps for Delayed<S, T> {
    type Item = T;
    type Buffers = S::Buffers;
    const IS_LIGHT: bool = S::IS_LIGHT;

    fn get(&self, buffers: Lent<'_, S::Buffers>, at: usize) -> Option<T> {
        Some(self.kept(buffers, at))
    }

    fn kept(&self, buffers: Lent<'_, S::Buffers>, at: usize) -> T {
        if at == 0 { self.first } else { self.before.kept(buffers, at - 1) }
    }
}
