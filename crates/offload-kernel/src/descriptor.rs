//! What `#[kernel]` leaves on the host.

#![allow(unsafe_code)]

use core::fmt;
use core::marker::PhantomData;

use crate::instance::Identity;
use crate::signature::Param;

/// A kernel's name, parameters and code. The function that `#[kernel]` leaves returns one.
///
/// `S` is the kernel's [signature](crate::signature), such as `(f32, In<f32>, Out<f32>)`.
pub struct KernelDescriptor<S> {
    name: &'static str,
    block: Option<[u32; 3]>,
    params: &'static [Param],
    /// An instance has none if no crate has compiled it.
    image: Option<&'static [u8]>,
    signature: PhantomData<fn(S) -> S>,
}

impl<S> KernelDescriptor<S> {
    /// # Safety
    ///
    /// `image` is empty or was built by `offload-build`, and `params` describes `S`. If the image
    /// has a kernel with this name and these parameters, launching it with any `S` is sound.
    #[doc(hidden)]
    pub const unsafe fn new(
        name: &'static str,
        block: Option<[u32; 3]>,
        params: &'static [Param],
        image: &'static [u8],
    ) -> Self {
        Self { name, block, params, image: Some(image), signature: PhantomData }
    }

    /// # Safety
    ///
    /// As for [`new`](Self::new), with the image that is registered for `identity`.
    #[doc(hidden)]
    pub unsafe fn of_instance(
        identity: Identity,
        block: Option<[u32; 3]>,
        params: &'static [Param],
    ) -> Self {
        let (name, image) = identity.find();
        Self { name, block, params, image, signature: PhantomData }
    }

    /// Whether this is an instance that no crate has compiled.
    #[doc(hidden)]
    pub const fn is_missing(&self) -> bool {
        self.image.is_none()
    }

    /// The kernel's path, such as `quickstart::saxpy` or `particles::pull<app::Spring>`.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The only block shape that the kernel may be launched with, if it declares one.
    pub const fn block(&self) -> Option<[u32; 3]> {
        self.block
    }

    /// The parameters as this build lays them out. They must match the image's before a launch.
    pub const fn params(&self) -> &'static [Param] {
        self.params
    }

    /// The image of the crate that compiled the kernel, or nothing if none did. All of a crate's kernels give the same
    /// address. It has no alignment.
    pub const fn image(&self) -> &'static [u8] {
        if let Some(image) = self.image { image } else { &[] }
    }
}

impl<S> Clone for KernelDescriptor<S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S> Copy for KernelDescriptor<S> {}

impl<S> fmt::Debug for KernelDescriptor<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("KernelDescriptor")
            .field("name", &self.name)
            .field("block", &self.block)
            .field("params", &self.params)
            .finish_non_exhaustive()
    }
}
