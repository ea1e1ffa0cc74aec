//! Variables that outlive a launch.

#![allow(unsafe_code)]

use core::fmt;
use core::ops::Deref;

use crate::block::Shared;
use crate::intrinsics;
use crate::signature::MAX_ALIGN;

/// The type that [`#[global]`](macro@crate::global) gives a static. It dereferences to its slots.
///
/// Each device has one copy, which all of the crate's kernels share. Outside a kernel, each OS
/// thread has a copy of its own.
#[repr(C)]
pub struct Global<T> {
    slots: T,
    #[cfg(not(offload_device))]
    name: &'static str,
    #[cfg(not(offload_device))]
    image: fn() -> &'static [u8],
}

// SAFETY: host threads only read `slots`, to copy it. Kernels race on it as on any `Slot`.
unsafe impl<T: Shared> Sync for Global<T> {}

impl<T: Shared> Global<T> {
    /// # Safety
    ///
    /// The result is a static. `image` gives nothing, or an image that `offload-build` built.
    #[doc(hidden)]
    #[cfg_attr(offload_device, allow(unused_variables))]
    pub const unsafe fn new(slots: T, name: &'static str, image: fn() -> &'static [u8]) -> Self {
        assert!(align_of::<T>() <= MAX_ALIGN, "a global is aligned to at most 256 bytes");
        assert!(size_of::<T>() > 0, "a global needs a size");
        Self {
            slots,
            #[cfg(not(offload_device))]
            name,
            #[cfg(not(offload_device))]
            image,
        }
    }

    /// The static's path, such as `blur::WEIGHTS`.
    pub const fn name(&self) -> &'static str {
        core::cfg_select! { offload_device => "", _ => self.name }
    }

    /// The crate's image, at the address that its kernels give.
    pub fn image(&self) -> &'static [u8] {
        core::cfg_select! { offload_device => &[], _ => (self.image)() }
    }
}

impl<T: Shared> Deref for Global<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        intrinsics::global(&self.slots)
    }
}

impl<T: Shared> fmt::Debug for Global<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Global").field("name", &self.name()).finish_non_exhaustive()
    }
}
