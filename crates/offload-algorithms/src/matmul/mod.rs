//! Matrix products.
//!
//! Both kernels multiply [tiles](offload_kernel::tile) out of shared memory. They differ in how they fill it.

mod factors;
mod gpu;
mod host;

use std::fmt;
use std::ops::Add;

use offload::{Pod, Result, Shaped, Tuple, View, ViewMut};
use offload_kernel::Slot;
use offload_kernel::signature::Lent;
pub use offload_kernel::tile::Factor;

use factors::Factors;

use crate::operands::{Inputs, ReadOnly};
use crate::work::{Submit, Work, invalid};

/// Matrix products, on a queue or in a graph.
pub trait Matmul<'q>: Submit<'q> {
    /// The product of two matrices, or of two batches of them. Nothing runs until it is written somewhere.
    ///
    /// Each factor is a shaped buffer or view: `[rows, columns]`, or `[batch, rows, columns]`. A factor that is one
    /// matrix meets every matrix of the other.
    ///
    /// ```ignore
    /// queue.matmul(&x, &weights)
    ///     .transpose_right()
    ///     .map_with(&bias, |sum, at, bias| (sum + bias[at.column]).max(0.0))
    ///     .write(&mut y)?;
    /// ```
    #[doc(alias = "gemm", alias = "sgemm", alias = "dot")]
    fn matmul<'a, T: Factor, const L: usize, const R: usize>(
        self,
        left: impl Into<Shaped<View<'a, T>, L>>,
        right: impl Into<Shaped<View<'a, T>, R>>,
    ) -> Product<'q, 'a, T, Sums> {
        let factors = Factors::new(left.into().into_planes(), right.into().into_planes());
        Product { work: self.into_work(), factors, epilogue: Sums(()) }
    }
}

impl<'q, S: Submit<'q>> Matmul<'q> for S {}

/// A product that has not run yet. `E` says what becomes of each sum.
#[must_use = "a product does nothing until `write` or `add_to` is called"]
pub struct Product<'q, 'a, T, E> {
    work: Work<'q>,
    factors: Factors<'a, T>,
    epilogue: E,
}

/// Where an element of a product is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// Which matrix of the batch.
    pub batch: usize,
    /// Its row.
    pub row: usize,
    /// Its column.
    pub column: usize,
}

/// Says that a [`Product`]'s elements are its sums.
#[derive(Debug)]
pub struct Sums(());

/// Says that a [`Product`]'s elements are what a closure makes of its sums.
pub struct Mapped<'a, B: ReadOnly, F> {
    change: F,
    views: B::Views<'a>,
}

impl<T, E> Product<'_, '_, T, E> {
    /// Takes each matrix of the left factor as its transpose. Nothing is copied for that.
    pub fn transpose_left(mut self) -> Self {
        self.factors.transpose(0);
        self
    }

    /// Takes each matrix of the right factor as its transpose, as for weights that have a row for each output.
    pub fn transpose_right(mut self) -> Self {
        self.factors.transpose(1);
        self
    }
}

/// No buffers.
type Nothing = Tuple<()>;

impl<'q, 'a, T: Factor> Product<'q, 'a, T, Sums> {
    /// Replaces each sum with what `change` makes of it, in the same kernel.
    #[doc(alias = "epilogue")]
    #[allow(clippy::type_complexity, reason = "an alias cannot hold the closure")]
    pub fn map<U: Pod>(
        self,
        change: impl Fn(T::Sum, Place) -> U + Copy,
    ) -> Product<'q, 'a, T, Mapped<'a, Nothing, impl Fn(T::Sum, Place, ()) -> U + Copy>> {
        self.map_with((), move |sum, place, ()| change(sum, place))
    }

    /// Like [`map`](Self::map), and the closure also gets `inputs` as slices.
    pub fn map_with<
        I: Inputs<'a>,
        U: Pod,
        F: Fn(T::Sum, Place, Lent<'_, I::Buffers>) -> U + Copy,
    >(
        self,
        inputs: I,
        change: F,
    ) -> Product<'q, 'a, T, Mapped<'a, I::Buffers, F>> {
        let epilogue = Mapped { change, views: inputs.into_views() };
        Product { work: self.work, factors: self.factors, epilogue }
    }

    /// Writes the sums to `to`, which must have the product's shape.
    pub fn write<'o, const N: usize>(
        self,
        to: impl Into<Shaped<ViewMut<'o, T::Sum>, N>>,
    ) -> Result<()> {
        self.map_with((), same::<T::Sum>).write(to)
    }

    /// Adds the sums to the elements of `to`, which must have the product's shape.
    pub fn add_to<'o, const N: usize>(
        self,
        to: impl Into<Shaped<ViewMut<'o, T::Sum>, N>>,
    ) -> Result<()>
    where
        T::Sum: Add<Output = T::Sum>,
    {
        self.map_with((), same::<T::Sum>).add_to(to)
    }
}

fn same<S>(sum: S, _: Place, (): ()) -> S {
    sum
}

impl<'a, T: Factor, B: ReadOnly, U: Pod, F> Product<'_, 'a, T, Mapped<'a, B, F>>
where
    F: Fn(T::Sum, Place, Lent<'_, B>) -> U + Copy,
{
    /// Writes the elements to `to`, which must have the product's shape.
    pub fn write<'o, const N: usize>(self, to: impl Into<Shaped<ViewMut<'o, U>, N>>) -> Result<()> {
        self.run(to.into().into_planes(), set::<U>)
    }

    /// Adds the elements to those of `to`, which must have the product's shape.
    pub fn add_to<'o, const N: usize>(self, to: impl Into<Shaped<ViewMut<'o, U>, N>>) -> Result<()>
    where
        U: Add<Output = U>,
    {
        self.run(to.into().into_planes(), add::<U>)
    }

    fn run(self, to: Shaped<ViewMut<'_, U>, 3>, put: impl Fn(&Slot<U>, U) + Copy) -> Result<()> {
        let Self { mut work, factors, epilogue: Mapped { change, views } } = self;
        let (shape, wanted) = (factors.shape_of_product()?, to.shape());
        if shape != wanted {
            let [shape, wanted] = [shape, wanted].map(factors::describe);
            return Err(invalid(format!(
                "the product is {shape}, and its destination is {wanted}"
            )));
        }
        let finish = move |sum, place, inputs: Lent<'_, B>, slot: &Slot<U>| {
            put(slot, change(sum, place, inputs))
        };
        if to.is_empty() {
            Ok(())
        } else if crate::tiling::is_host(work.device()) {
            host::launch::<T, B, U>(&mut work, factors, views, finish, to)
        } else {
            gpu::launch::<T, B, U>(&mut work, factors, views, finish, to)
        }
    }
}

fn set<U: Pod>(slot: &Slot<U>, value: U) {
    slot.set(value);
}

fn add<U: Pod + Add<Output = U>>(slot: &Slot<U>, value: U) {
    slot.update(|old| old + value);
}

impl<T, E> fmt::Debug for Product<'_, '_, T, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Product").field("shapes", &self.factors.shapes()).finish_non_exhaustive()
    }
}
