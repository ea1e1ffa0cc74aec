//! The cell that kernels write through.

#![allow(unsafe_code)]

use core::cell::UnsafeCell;
use core::{fmt, mem, ptr};

use crate::Element;

/// A value that a kernel can write, in a buffer or in [shared memory](crate::block::shared).
///
/// Many threads hold a reference to the same slot. If one writes it while another reads or writes
/// it, with no [barrier](crate::block::sync) between them, the values are unspecified, unless
/// both use its [atomic operations](crate::atomic).
///
/// Like [`Cell`](core::cell::Cell), it is not `Sync`, so host threads cannot race on it:
///
/// ```compile_fail,E0277
/// fn share(_: impl Sync) {}
/// share(offload_kernel::Slot::new(0u32));
/// ```
#[repr(transparent)]
pub struct Slot<T>(UnsafeCell<T>);

impl<T: Element> Slot<T> {
    /// A slot that is private to the calling thread.
    #[inline]
    pub const fn new(value: T) -> Self {
        Self(UnsafeCell::new(value))
    }

    /// Views values as slots, to call a kernel's helper on a private array or on the host.
    #[inline]
    pub const fn from_mut_slice(values: &mut [T]) -> &[Self] {
        // SAFETY: `Slot<T>` has the layout of `T`, and the borrow is exclusive.
        unsafe { &*(ptr::from_mut(values) as *const [Self]) }
    }

    /// The value's address, for `unsafe` code.
    #[inline]
    pub const fn as_ptr(&self) -> *mut T {
        self.0.get()
    }

    /// Reads the value.
    #[inline]
    pub fn get(&self) -> T {
        // SAFETY: no reference to the contents ever exists, and host threads cannot share a slot.
        // Between a kernel's threads, the kernel compiler makes a race give some initialised
        // bytes. What they share is valid with any bytes, or is a `bool`, which is checked here.
        unsafe {
            if const { size_of::<T>() == 1 } {
                let bits = self.0.get().cast::<T::Bits>().read();
                return if T::is_valid_bit_pattern(&bits) {
                    mem::transmute_copy(&bits)
                } else {
                    T::zeroed()
                };
            }
            self.0.get().read()
        }
    }

    /// Writes the value.
    #[inline]
    pub fn set(&self, value: T) {
        // SAFETY: as in `get`.
        unsafe { self.0.get().write(value) }
    }

    /// Writes what `change` makes of the value. It is a [`get`](Self::get) and a [`set`](Self::set), and
    /// is not [atomic](crate::atomic).
    #[inline]
    pub fn update(&self, change: impl FnOnce(T) -> T) {
        self.set(change(self.get()));
    }
}

impl<T, const N: usize> Slot<[T; N]> {
    /// A slot for each element, so that threads can write different ones, or update one atomically.
    ///
    /// ```
    /// let force = offload_kernel::Slot::new([0.0f32; 3]);
    /// force.as_array_of_slots()[1].fetch_add(2.0);
    /// assert_eq!(force.get(), [0.0, 2.0, 0.0]);
    /// ```
    #[inline]
    #[allow(clippy::transmute_ptr_to_ptr, reason = "`&*` adds pointer checks to debug builds")]
    pub const fn as_array_of_slots(&self) -> &[Slot<T>; N] {
        // SAFETY: both have the layout of `[T; N]`, and neither lends a reference to its contents.
        unsafe { mem::transmute::<&Self, &[Slot<T>; N]>(self) }
    }
}

impl<T: Element + fmt::Debug> fmt::Debug for Slot<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Slot").field(&self.get()).finish()
    }
}
