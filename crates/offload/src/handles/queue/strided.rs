//! Copies to and from [`Shaped`] buffers and their regions.

use std::array;
use std::ops::Range;

use offload_core::{Address, Error, ErrorKind, Result, Rows, Submission};
use offload_kernel::Element;
use offload_kernel::signature::Layout;

use super::{Queue, check_lengths};
use crate::handles::buffer::shaped::Shaped;
use crate::handles::buffer::{View, ViewMut};
use crate::memory::allocation::Use;
use crate::support::trace::operation;

/// One dimension of a copy: how many steps it has, and the bytes of one on each side.
#[derive(Clone, Copy)]
struct Axis {
    count: usize,
    to: usize,
    from: usize,
}

/// The bytes of a row, and then the rows and the planes. Dimensions that follow on are made one.
fn axes<T, const N: usize>(to: Layout<N>, from: Layout<N>) -> [Axis; 3] {
    let mut axes = [Axis { count: 1, to: 1, from: 1 }; 3];
    axes[0].count = size_of::<T>();
    let mut last = 0;
    for axis in (0..N).rev().filter(|&axis| to.shape[axis] != 1) {
        let [to_bytes, from_bytes] = [to, from].map(|side| side.strides[axis] * size_of::<T>());
        let (count, inner) = (to.shape[axis], &mut axes[last]);
        if (to_bytes, from_bytes) == (inner.to * inner.count, inner.from * inner.count) {
            inner.count *= count;
        } else {
            last += 1;
            axes[last] = Axis { count, to: to_bytes, from: from_bytes };
        }
    }
    axes
}

impl Queue {
    /// Copies elements to others of the same shape, within the device and without waiting.
    ///
    /// ```
    /// let queue = offload::Device::best()?.queue()?;
    /// let column = queue.upload(&[1u8, 2])?.into_shaped([2, 1])?;
    /// let mut image = queue.zeroed(6)?.into_shaped([2, 3])?;
    /// queue.copy_shaped(image.region_mut([0..2, 2..3])?, &column)?;
    /// assert_eq!(queue.download_shaped(&image)?, [0, 0, 1, 0, 0, 2]);
    /// # Ok::<(), offload::Error>(())
    /// ```
    #[doc(alias = "cudaMemcpy2DAsync", alias = "cudaMemcpy3DAsync")]
    pub fn copy_shaped<'a, T: Element, const N: usize>(
        &self,
        to: impl Into<Shaped<ViewMut<'a, T>, N>>,
        from: impl Into<Shaped<View<'a, T>, N>>,
    ) -> Result<()> {
        let (to, from) = (to.into(), from.into());
        let (layouts, to, from) =
            ((to.layout, from.layout), to.elements.writing(), from.elements.reading());
        operation!(
            "copy_shaped",
            [queue = self, to = to, from = from, shape = layouts.1.shape],
            || {
                let sides = [(to.address(), layouts.0), (from.address(), layouts.1)];
                // SAFETY: each is borrowed and spans its rows. Two that are one global variable are refused.
                unsafe { self.copy_elements::<T, N>(&[to, from], sides) }
            }
        )
    }

    /// Copies the region `from` to one of the same shape that starts at `to`, without waiting. The two must
    /// have no element in common.
    ///
    /// ```
    /// let queue = offload::Device::best()?.queue()?;
    /// let mut image = queue.upload(&[0u8, 1, 2, 0, 3, 4])?.into_shaped([2, 3])?;
    /// queue.copy_within_shaped(&mut image, [0..2, 2..3], [0, 0])?; // a periodic edge
    /// assert_eq!(queue.download_shaped(&image)?, [2, 1, 2, 4, 3, 4]);
    /// # Ok::<(), offload::Error>(())
    /// ```
    pub fn copy_within_shaped<'a, T: Element, const N: usize>(
        &self,
        whole: impl Into<Shaped<ViewMut<'a, T>, N>>,
        from: [Range<usize>; N],
        to: [usize; N],
    ) -> Result<()> {
        let whole = whole.into();
        let to: [_; N] = array::from_fn(|axis| to[axis]..to[axis].saturating_add(from[axis].len()));
        let meet =
            to.iter().zip(&from).all(|(to, from)| to.start < from.end && from.start < to.end);
        let side = |ranges: &[Range<usize>; N]| {
            whole.region(ranges.clone()).map(|it| (it.elements.reading().address(), it.layout))
        };
        let sides = side(&from).and_then(|from| Ok([side(&to)?, from]));
        let used = whole.elements.writing();
        operation!("copy_within_shaped", [queue = self, whole = used, from = from, to = to], || {
            let sides = sides?;
            if meet {
                let message = format!("the regions {from:?} and {to:?} overlap");
                return Err(Error::new(ErrorKind::InvalidArgument, message));
            }
            // SAFETY: both are inside what is borrowed, and are apart.
            unsafe { self.copy_elements::<T, N>(&[used], sides) }
        })
    }

    /// # Safety
    ///
    /// `uses` must be borrowed, and take in the destination and the source, which have no element in common.
    unsafe fn copy_elements<T, const N: usize>(
        &self,
        uses: &[Use<'_>],
        [(to, place), (from, layout)]: [(Address, Layout<N>); 2],
    ) -> Result<()> {
        let (uses, shape) = (uses.iter().copied(), layout.shape);
        if place.shape != shape {
            let message =
                format!("cannot copy the shape {shape:?} to a place for {:?}", place.shape);
            return Err(Error::new(ErrorKind::InvalidArgument, message));
        }
        self.check_buffers(uses.clone())?;
        if shape.contains(&0) || size_of::<T>() == 0 {
            return Ok(());
        }
        // SAFETY: the buffers are this device's. The rest is the caller's promise.
        unsafe {
            self.submit(uses, |queue| copy_planes(queue, to, from, axes::<T, N>(place, layout)))
        }
        .map(drop)
        .map_err(|error| error.context(format_args!("copying the shape {shape:?}")))
    }

    /// Like [`fill`](Self::fill).
    pub fn fill_shaped<'a, T: Element, const N: usize>(
        &self,
        to: impl Into<Shaped<ViewMut<'a, T>, N>>,
        value: T,
    ) -> Result<()> {
        let to = to.into();
        if to.len() == to.elements.len() {
            return self.fill(to.elements, value);
        }
        // SAFETY: that fills it.
        let (rows, shape) =
            (unsafe { self.filled_by(to.len(), |rows| self.fill(rows, value)) }?, to.shape());
        self.copy_shaped(to, rows.view().shaped(shape)?)
    }

    /// Like [`download`](Self::download). The result has one row after another.
    pub fn download_shaped<'a, T: Element, const N: usize>(
        &self,
        from: impl Into<Shaped<View<'a, T>, N>>,
    ) -> Result<Vec<T>> {
        let from = from.into();
        if from.len() == from.elements.len() {
            return self.download(from.elements);
        }
        let gather = |to: ViewMut<'_, T>| self.copy_shaped(to.shaped(from.shape())?, from);
        // SAFETY: that copy fills it.
        self.download(&unsafe { self.filled_by(from.len(), gather) }?)
    }

    /// Like [`upload_into`](Self::upload_into). `from` has one row after another.
    pub fn upload_into_shaped<'a, T: Element, const N: usize>(
        &self,
        to: impl Into<Shaped<ViewMut<'a, T>, N>>,
        from: &[T],
    ) -> Result<()> {
        let to = to.into();
        if to.len() == to.elements.len() {
            return self.upload_into(to.elements, from);
        }
        check_lengths(to.len(), from.len())?;
        let rows = self.upload(from)?;
        let shape = to.shape();
        self.copy_shaped(to, rows.view().shaped(shape)?).and_then(|()| self.sync())
    }
}

/// # Safety
///
/// As for [`offload_core::Queue::copy_rows`], for each plane.
unsafe fn copy_planes(
    queue: &dyn offload_core::Queue,
    to: Address,
    from: Address,
    [row, rows, planes]: [Axis; 3],
) -> Result<Submission> {
    let copy = |_, plane: usize| {
        let (to, from) = (to.0 + (plane * planes.to) as u64, from.0 + (plane * planes.from) as u64);
        let (to, from) = (Address(to), Address(from));
        // SAFETY: the caller's promise.
        unsafe {
            if rows.count == 1 {
                return queue.copy(to, from, row.count);
            }
            queue.copy_rows(&Rows::new((to, rows.to), (from, rows.from), row.count, rows.count))
        }
    };
    // A failure must leave nothing in flight.
    (0..planes.count)
        .try_fold(Submission::NONE, copy)
        .inspect_err(|_| _ = queue.wait(queue.submitted()))
}
