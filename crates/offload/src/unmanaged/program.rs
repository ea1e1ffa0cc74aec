//! Code whose launches keep nothing alive.

use std::fmt;
use std::ops::Deref;

use offload_core::image::{Image, ImageError};
use offload_core::{Address, ErrorKind, Result};

use super::retire;
use crate::code::program::{LoadedProgram, Origin};
use crate::device::Device;
use crate::device::context::Context;
use crate::handles::program::Program as Managed;
use crate::memory::allocation::Allocation;
use crate::support::trace::operation;

/// A [`Program`](crate::Program) whose launches neither keep it loaded nor are ordered by the
/// variables that they use.
///
/// Dropping it does not wait. The code is unloaded only after all work that was submitted by then.
pub struct Program {
    context: &'static Context,
    program: Managed,
}

impl Program {
    /// Loads what [`Program::load`](crate::Program::load) does.
    ///
    /// # Safety
    ///
    /// As for [`Program::load`](crate::Program::load). No kernel of it may be launched once the
    /// result has been dropped, and the caller must order the uses of its variables on different queues.
    pub unsafe fn load(device: &Device, code: &[u8]) -> Result<Self> {
        // SAFETY: the caller's promise.
        let program =
            unsafe { LoadedProgram::load(device, code, Origin::Unmanaged) }.map(Managed)?;
        Ok(Self { context: device.context()?, program })
    }

    /// Whether `code` is well formed and has something for `device`. Nothing is loaded, so a driver
    /// may still refuse it. A backend that cannot tell that of an image gives
    /// [`Unsupported`](ErrorKind::Unsupported).
    pub fn suits(device: &Device, code: &[u8]) -> Result<bool> {
        use ErrorKind::{IncompatibleImage, InvalidImage, Unsupported};
        operation!("check", [device = device, bytes = code.len()], || {
            let backend = &device.context()?.backend;
            let (outcome, is_foreign) = match Image::parse(code) {
                Ok(image) => (backend.check(&image), false),
                Err(ImageError::NotAnImage) => (backend.check_foreign(code), true),
                Err(_) => return Ok(false),
            };
            outcome.map(|()| true).or_else(|error| match error.kind() {
                InvalidImage | IncompatibleImage => Ok(false),
                Unsupported if is_foreign => Ok(false),
                _ => Err(error),
            })
        })
    }

    /// Whether the image says that this variable is a constant. Foreign code does not say.
    pub fn is_read_only(&self, variable: &str) -> bool {
        self.program.0.global_info(variable).is_some_and(|global| global.is_read_only)
    }
}

impl Deref for Program {
    type Target = Managed;

    fn deref(&self) -> &Managed {
        &self.program
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        retire(Allocation::owned(self.context, Address(0), 1, Box::new(self.program.clone())));
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.program.fmt(f)
    }
}
