//! Copies to and from the arrays of `ndarray`.

use ndarray::{Array, AsArray, Dim, Dimension};
use offload_core::{Error, ErrorKind, Result};
use offload_kernel::Element;

use super::Queue;
use crate::handles::buffer::shaped::Shaped;
use crate::handles::buffer::{Buffer, View};
use crate::memory::staging::room_for;

impl Queue {
    /// Like [`upload`](Self::upload), for an array or a view of two or three dimensions, with any strides.
    /// It needs the feature `ndarray`.
    pub fn upload_array<'a, T: Element, const N: usize>(
        &self,
        array: impl AsArray<'a, T, Dim<[usize; N]>>,
    ) -> Result<Shaped<Buffer<T>, N>>
    where
        Dim<[usize; N]>: Dimension,
    {
        let array = array.into();
        let buffer = if let Some(rows) = array.as_slice() {
            self.upload(rows)
        } else {
            let mut rows = room_for(array.len())?;
            array.iter().for_each(|&element| rows.push(element));
            self.upload(&rows)
        };
        Ok(buffer?.into_shaped(std::array::from_fn(|axis| array.shape()[axis]))?)
    }

    /// Like [`download_shaped`](Self::download_shaped), into an array of the same shape. It needs the feature `ndarray`.
    pub fn download_array<'a, T: Element, const N: usize>(
        &self,
        from: impl Into<Shaped<View<'a, T>, N>>,
    ) -> Result<Array<T, Dim<[usize; N]>>>
    where
        Dim<[usize; N]>: Dimension,
    {
        let (from, mut shape) = (from.into(), Dim::<[usize; N]>::default());
        (0..N).for_each(|axis| shape[axis] = from.shape()[axis]);
        Array::from_shape_vec(shape, self.download_shaped(from)?).map_err(|error| {
            let message = format!("no array can have the shape {:?}: {error}", from.shape());
            Error::new(ErrorKind::InvalidArgument, message)
        })
    }
}
