//! Slices of two and three dimensions.

#![allow(unsafe_code)]
#![allow(clippy::transmute_ptr_to_ref, reason = "`&*` adds pointer checks to debug builds")]

use core::mem::transmute;
use core::ops::Index;
use core::{fmt, ptr};

/// Rows of elements, indexed as `image[y][x]`. Each index is checked against its own dimension.
///
/// As a kernel's parameter, `Slice2<'_, T>` is read and `Slice2<'_, Slot<T>>` is written. A launch passes
/// an `offload::Shaped`, whose rows need not be adjacent.
///
/// ```
/// use offload_kernel::prelude::*;
///
/// let image = Slice2::new(&[1, 2, 3, 4, 5, 6], [2, 3]);
/// assert_eq!((image.height(), image.width(), image[1][0]), (2, 3, 4));
/// assert_eq!(image[0], [1, 2, 3]);
/// ```
#[doc(alias = "matrix", alias = "mdspan", alias = "pitch")]
pub struct Slice2<'a, E> {
    /// Every row is inside these.
    elements: &'a [E],
    height: usize,
    width: usize,
    /// From the start of one row to that of the next.
    stride: usize,
}

/// Planes of rows of elements, indexed as `volume[z][y][x]`. It is like a [`Slice2`] in all else.
///
/// ```
/// use offload_kernel::prelude::*;
///
/// let volume = Slice3::new(&[1, 2, 3, 4, 5, 6, 7, 8], [2, 2, 2]);
/// assert_eq!(volume[1][0][1], 6);
/// assert_eq!(volume.plane(1)[1], [7, 8]);
/// ```
pub struct Slice3<'a, E> {
    /// Its elements take in all the other planes.
    first: Slice2<'a, E>,
    depth: usize,
    /// From the start of one plane to that of the next.
    stride: usize,
}

/// What `volume[z]` is, on the way to `volume[z][y]`. [`Slice3::plane`] gives one to keep.
#[repr(C)]
pub struct Plane<'a, E> {
    volume: Slice3<'a, E>,
    /// Its length is the plane's index. Indexing must give a reference, which has room for no more.
    index: [()],
}

impl<'a, E> Slice2<'a, E> {
    /// Takes elements as `[height, width]`, one row after another.
    ///
    /// # Panics
    ///
    /// If the shape has another number of elements.
    #[inline]
    #[track_caller]
    pub fn new(elements: &'a [E], shape @ [height, width]: [usize; 2]) -> Self {
        check_len(height.checked_mul(width), elements.len());
        // SAFETY: the rows are just those elements.
        unsafe { Self::strided(elements, shape, width) }
    }

    /// # Safety
    ///
    /// Every row, even an empty one, must be inside `elements`.
    #[inline]
    pub(crate) unsafe fn strided(
        elements: &'a [E],
        [height, width]: [usize; 2],
        stride: usize,
    ) -> Self {
        Self { elements, height, width, stride }
    }

    /// The number of rows.
    #[inline]
    pub fn height(&self) -> usize {
        self.height
    }

    /// The number of elements in a row.
    #[inline]
    pub fn width(&self) -> usize {
        self.width
    }

    /// The element at `[y][x]`, if there is one.
    #[inline]
    pub fn get(&self, y: usize, x: usize) -> Option<&'a E> {
        if y < self.height { self.row(y).get(x) } else { None }
    }

    /// `&self[y]`, for as long as the elements are borrowed.
    #[inline]
    #[track_caller]
    pub fn row(&self, y: usize) -> &'a [E] {
        check_index(y, self.height);
        // SAFETY: every row is inside the elements.
        unsafe { part(self.elements, y.unchecked_mul(self.stride), self.width) }
    }
}

impl<'a, E> Slice3<'a, E> {
    /// Takes elements as `[depth, height, width]`, one plane after another.
    ///
    /// # Panics
    ///
    /// If the shape has another number of elements.
    #[inline]
    #[track_caller]
    pub fn new(elements: &'a [E], shape @ [depth, height, width]: [usize; 3]) -> Self {
        check_len(
            height.checked_mul(width).and_then(|area| area.checked_mul(depth)),
            elements.len(),
        );
        // SAFETY: the planes are just those elements.
        unsafe { Self::strided(elements, shape, [height * width, width]) }
    }

    /// # Safety
    ///
    /// Every plane and every row, even an empty one, must be inside `elements`.
    #[inline]
    pub(crate) unsafe fn strided(
        elements: &'a [E],
        [depth, height, width]: [usize; 3],
        [plane_stride, stride]: [usize; 2],
    ) -> Self {
        Self { first: Slice2 { elements, height, width, stride }, depth, stride: plane_stride }
    }

    /// The number of planes.
    #[inline]
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// The number of rows in a plane.
    #[inline]
    pub fn height(&self) -> usize {
        self.first.height
    }

    /// The number of elements in a row.
    #[inline]
    pub fn width(&self) -> usize {
        self.first.width
    }

    /// The element at `[z][y][x]`, if there is one.
    #[inline]
    pub fn get(&self, z: usize, y: usize, x: usize) -> Option<&'a E> {
        if z < self.depth { self.plane(z).get(y, x) } else { None }
    }

    /// The rows of plane `z`.
    #[inline]
    #[track_caller]
    pub fn plane(&self, z: usize) -> Slice2<'a, E> {
        check_index(z, self.depth);
        let all = self.first.elements;
        // SAFETY: every plane is inside the elements.
        let elements = unsafe {
            let start = z.unchecked_mul(self.stride);
            part(all, start, all.len().unchecked_sub(start))
        };
        Slice2 { elements, ..self.first }
    }
}

#[inline]
#[track_caller]
fn check_len(of_shape: Option<usize>, len: usize) {
    assert!(of_shape == Some(len), "the shape does not have the slice's {len} elements");
}

/// Panics as the indexing of a slice does.
#[inline]
#[track_caller]
fn check_index(index: usize, len: usize) {
    // SAFETY: units take no memory.
    let units = unsafe { transmute::<*const [()], &[()]>(ptr::slice_from_raw_parts(&(), len)) };
    units[index]
}

/// # Safety
///
/// The part must be inside `elements`.
#[inline]
unsafe fn part<E>(elements: &[E], start: usize, len: usize) -> &[E] {
    // SAFETY: the caller's promise.
    unsafe {
        transmute::<*const [E], &[E]>(ptr::slice_from_raw_parts(elements.as_ptr().add(start), len))
    }
}

impl<E> Index<usize> for Slice2<'_, E> {
    type Output = [E];

    #[inline]
    #[track_caller]
    fn index(&self, y: usize) -> &[E] {
        self.row(y)
    }
}

impl<'a, E> Index<usize> for Slice3<'a, E> {
    type Output = Plane<'a, E>;

    #[inline]
    #[track_caller]
    fn index(&self, z: usize) -> &Plane<'a, E> {
        check_index(z, self.depth);
        let plane = ptr::slice_from_raw_parts(ptr::from_ref(self).cast::<()>(), z);
        // SAFETY: a plane has the bytes of its volume and no others.
        unsafe { transmute::<*const Plane<'a, E>, &Plane<'a, E>>(plane as *const Plane<'a, E>) }
    }
}

impl<E> Index<usize> for Plane<'_, E> {
    type Output = [E];

    #[inline]
    #[track_caller]
    fn index(&self, y: usize) -> &[E] {
        self.volume.plane(self.index.len()).row(y)
    }
}

impl<E> Clone for Slice2<'_, E> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E> Copy for Slice2<'_, E> {}

impl<E> Clone for Slice3<'_, E> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E> Copy for Slice3<'_, E> {}

impl<E: fmt::Debug> fmt::Debug for Slice2<'_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries((0..self.height).map(|y| self.row(y))).finish()
    }
}

impl<E: fmt::Debug> fmt::Debug for Slice3<'_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries((0..self.depth).map(|z| self.plane(z))).finish()
    }
}

impl<E: fmt::Debug> fmt::Debug for Plane<'_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.volume.plane(self.index.len()).fmt(f)
    }
}
