//! A kernel with its signature.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use offload_kernel::KernelDescriptor;

use crate::Result;
use crate::context::Context;
use crate::programs::LoadedKernel;

/// A kernel that is ready to launch on any queue of one device. See [`Device::kernel`].
///
/// `S` is its signature. That of `fn(a: f32, x: &[f32], y: &[Slot<f32>])` is
/// `(f32, In<f32>, Out<f32>)`.
///
/// [`Device::kernel`]: crate::Device::kernel
pub struct Kernel<S> {
    pub(crate) context: Arc<Context>,
    /// Its code takes the argument struct of `S`.
    pub(crate) loaded: Arc<LoadedKernel>,
    signature: PhantomData<fn(S) -> S>,
}

impl<S> Kernel<S> {
    pub(crate) fn new(context: Arc<Context>, descriptor: &KernelDescriptor<S>) -> Result<Self> {
        let loaded = context.programs.kernel(&*context.backend, descriptor)?;
        Ok(Self { context, loaded, signature: PhantomData })
    }

    /// The kernel's path, such as `quickstart::saxpy`.
    pub fn name(&self) -> &str {
        &self.loaded.info.name
    }
}

impl<S> Clone for Kernel<S> {
    fn clone(&self) -> Self {
        Self { context: self.context.clone(), loaded: self.loaded.clone(), signature: PhantomData }
    }
}

impl<S> fmt::Debug for Kernel<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Kernel")
            .field("device", &self.context.info.id())
            .field("name", &self.name())
            .finish()
    }
}
