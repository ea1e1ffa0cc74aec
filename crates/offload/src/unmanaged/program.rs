//! Code whose launches keep nothing alive.

use std::fmt;

use offload_core::Address;
use offload_core::image::{Image, ImageError};

use super::retire;
use crate::allocation::Allocation;
use crate::context::Context;
use crate::program::Origin;
use crate::trace::operation;
use crate::{Device, ErrorKind, Program, Result};

/// Keeps a [`Program`] loaded whose launches are not ordered by the variables that they use.
///
/// Dropping it does not wait. The code is unloaded only after all work that was submitted by then.
pub struct Module {
    context: &'static Context,
    program: Program,
}

impl Module {
    /// Loads what [`Program::load`] does.
    ///
    /// # Safety
    ///
    /// As for [`Program::load`]. No kernel of it may be launched once the result has been dropped,
    /// and the caller must order the uses of its variables on different queues.
    pub unsafe fn load(device: &Device, code: &[u8]) -> Result<Self> {
        // SAFETY: the caller's promise.
        let program = unsafe { Program::load_as(device, code, Origin::Unmanaged) }?;
        Ok(Self { context: device.context()?, program })
    }

    /// Whether `code` is well formed and has something for `device`. Nothing is loaded, so a driver
    /// may still refuse it.
    pub fn suits(device: &Device, code: &[u8]) -> Result<bool> {
        use ErrorKind::{IncompatibleImage, InvalidImage, Unsupported};
        operation!("check", device = device, bytes = code.len(); || {
            let backend = &device.context()?.backend;
            let outcome = match Image::parse(code) {
                Ok(image) => backend.check(&image),
                Err(ImageError::NotAnImage) => backend.check_foreign(code),
                Err(error) => Err(error.into()),
            };
            outcome.map(|()| true).or_else(|error| match error.kind() {
                InvalidImage | IncompatibleImage | Unsupported => Ok(false),
                _ => Err(error),
            })
        })
    }

    /// The program, for its kernels and variables.
    pub fn program(&self) -> &Program {
        &self.program
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        retire(Allocation::owned(self.context, Address(0), 1, Box::new(self.program.clone())));
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Module").field(&self.program).finish()
    }
}
