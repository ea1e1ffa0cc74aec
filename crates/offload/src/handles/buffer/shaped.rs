//! Buffers and views of two and three dimensions.

use std::ops::Range;

use offload_core::{Error, ErrorKind, Result};
use offload_kernel::signature::Layout;

use super::{Buffer, ConversionError, View, ViewMut};

/// A [`Buffer`], a [`View`] or a [`ViewMut`] with `N` dimensions, which is 2 or 3. A launch passes it for a
/// kernel's `Slice2` or `Slice3`, as it would pass those for a slice.
///
/// The outermost dimension comes first, as in `[height, width]`. A row's elements are adjacent, and in a
/// region the rows are not. For ordering, a region uses all from its first element to its last.
///
/// ```
/// let queue = offload::Device::best()?.queue()?;
/// let image = queue.upload(&[1u8, 2, 3, 4, 5, 6])?.into_shaped([2, 3])?;
/// assert_eq!(queue.download_shaped(image.region([0..2, 1..3])?)?, [2, 3, 5, 6]);
/// # Ok::<(), offload::Error>(())
/// ```
#[doc(alias = "pitch", alias = "strided")]
#[derive(Clone, Copy, Debug)]
pub struct Shaped<B, const N: usize> {
    /// From the first element to the last.
    pub(crate) elements: B,
    /// If there are no elements, its strides are 0.
    pub(crate) layout: Layout<N>,
}

/// The layout of `len` elements that are one row after another.
fn dense<const N: usize>(shape: [usize; N], len: usize) -> Result<Layout<N>> {
    const { assert!(N == 2 || N == 3, "a shape has two or three dimensions") };
    let product =
        |sizes: &[usize]| sizes.iter().fold(1u128, |all, &size| all.saturating_mul(size as u128));
    if product(&shape) != len as u128 {
        let message = format!("{len} elements cannot have the shape {shape:?}");
        return Err(Error::new(ErrorKind::InvalidArgument, message));
    }
    let stride = |axis: usize| if len == 0 { 0 } else { product(&shape[axis + 1..]) as usize };
    Ok(Layout { shape, strides: std::array::from_fn(stride) })
}

/// The elements that a region spans, and its layout in them.
fn region<const N: usize>(
    Layout { shape, strides }: Layout<N>,
    ranges: [Range<usize>; N],
) -> Result<(Range<usize>, Layout<N>)> {
    if ranges.iter().zip(shape).any(|(range, size)| range.start > range.end || range.end > size) {
        let message = format!("the region {ranges:?} is not within the shape {shape:?}");
        return Err(Error::new(ErrorKind::InvalidArgument, message));
    }
    let shape = ranges.each_ref().map(Range::len);
    if shape.contains(&0) {
        return Ok((0..0, Layout { shape, strides: [0; N] }));
    }
    let at = |corner: fn(&Range<usize>) -> usize| -> usize {
        ranges.iter().zip(strides).map(|(range, stride)| corner(range) * stride).sum()
    };
    Ok((at(|range| range.start)..at(|range| range.end - 1) + 1, Layout { shape, strides }))
}

impl<B, const N: usize> Shaped<B, N> {
    /// The size of each dimension.
    pub fn shape(&self) -> [usize; N] {
        self.layout.shape
    }

    /// The number of elements, without those between the rows of a region.
    pub fn len(&self) -> usize {
        if self.is_empty() { 0 } else { self.layout.shape.iter().product() }
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.layout.shape.contains(&0)
    }

    /// The same elements in three dimensions. If there were two, they become the only plane.
    pub fn into_planes(self) -> Shaped<B, 3> {
        let widen =
            |own: [usize; N], outer| [if N == 3 { own[0] } else { outer }, own[N - 2], own[N - 1]];
        let layout =
            Layout { shape: widen(self.layout.shape, 1), strides: widen(self.layout.strides, 0) };
        Shaped { elements: self.elements, layout }
    }
}

impl<T> Buffer<T> {
    /// Takes the elements as rows, one after another. The shape must have just that many.
    pub fn into_shaped<const N: usize>(
        self,
        shape: [usize; N],
    ) -> Result<Shaped<Self, N>, ConversionError<T>> {
        match dense(shape, self.len()) {
            Ok(layout) => Ok(Shaped { elements: self, layout }),
            Err(error) => Err(ConversionError::new(self, error)),
        }
    }
}

impl<T> View<'_, T> {
    /// Like [`Buffer::into_shaped`].
    pub fn shaped<const N: usize>(self, shape: [usize; N]) -> Result<Shaped<Self, N>> {
        Ok(Shaped { layout: dense(shape, self.len())?, elements: self })
    }
}

impl<T> ViewMut<'_, T> {
    /// Like [`Buffer::into_shaped`].
    pub fn shaped<const N: usize>(self, shape: [usize; N]) -> Result<Shaped<Self, N>> {
        Ok(Shaped { layout: dense(shape, self.len())?, elements: self })
    }
}

impl<T, const N: usize> Shaped<Buffer<T>, N> {
    /// The elements, one row after another, to be read.
    pub fn flat(&self) -> View<'_, T> {
        self.elements.view()
    }

    /// The elements, one row after another, to be written.
    pub fn flat_mut(&mut self) -> ViewMut<'_, T> {
        self.elements.view_mut()
    }

    /// The buffer that it was made of.
    pub fn into_buffer(self) -> Buffer<T> {
        self.elements
    }

    /// A range of each dimension, to be read. One that is out of bounds is an error.
    pub fn region(&self, ranges: [Range<usize>; N]) -> Result<Shaped<View<'_, T>, N>> {
        Shaped::<View<'_, T>, N>::from(self).region(ranges)
    }

    /// A range of each dimension, to be written. One that is out of bounds is an error.
    pub fn region_mut(&mut self, ranges: [Range<usize>; N]) -> Result<Shaped<ViewMut<'_, T>, N>> {
        let (span, layout) = region(self.layout, ranges)?;
        Ok(Shaped { elements: self.elements.slice_mut(span)?, layout })
    }
}

impl<T, const N: usize> Shaped<View<'_, T>, N> {
    /// A range of each dimension. One that is out of bounds is an error.
    pub fn region(&self, ranges: [Range<usize>; N]) -> Result<Self> {
        let (span, layout) = region(self.layout, ranges)?;
        Ok(Self { elements: self.elements.slice(span)?, layout })
    }
}

impl<T, const N: usize> Shaped<ViewMut<'_, T>, N> {
    /// A range of each dimension, to be read. One that is out of bounds is an error.
    pub fn region(&self, ranges: [Range<usize>; N]) -> Result<Shaped<View<'_, T>, N>> {
        Shaped::<View<'_, T>, N>::from(self).region(ranges)
    }

    /// A range of each dimension, to be written. One that is out of bounds is an error.
    pub fn region_mut(&mut self, ranges: [Range<usize>; N]) -> Result<Shaped<ViewMut<'_, T>, N>> {
        let (span, layout) = region(self.layout, ranges)?;
        Ok(Shaped { elements: self.elements.slice_mut(span)?, layout })
    }
}

impl<'a, B, T, const N: usize> From<&'a Shaped<B, N>> for Shaped<View<'a, T>, N>
where
    &'a B: Into<View<'a, T>>,
{
    fn from(shaped: &'a Shaped<B, N>) -> Self {
        Self { elements: (&shaped.elements).into(), layout: shaped.layout }
    }
}

impl<'a, B, T, const N: usize> From<&'a mut Shaped<B, N>> for Shaped<ViewMut<'a, T>, N>
where
    &'a mut B: Into<ViewMut<'a, T>>,
{
    fn from(shaped: &'a mut Shaped<B, N>) -> Self {
        Self { elements: (&mut shaped.elements).into(), layout: shaped.layout }
    }
}
