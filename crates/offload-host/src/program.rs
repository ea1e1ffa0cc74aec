//! A loaded host entry, and its kernels.
//!
//! The first few are [`Opened`] by the dynamic loader, where debuggers see them. The rest are
//! [`Mapped`] if they can be, which takes no descriptor and no time that grows with their number.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::sync::Arc;

use offload_core::abi::HostKernel;
use offload_core::image::KernelInfo;
use offload_core::{Address, Error, ErrorKind, Kernel, KernelAttributes, Program, Result};

use crate::float;
use crate::mapped::Mapped;
use crate::opened::{Opened, Permit};

/// The most scratch memory that a kernel may need on each thread.
const MAX_SCRATCH_BYTES: u64 = 1 << 30;

pub(crate) struct HostProgram(Arc<SharedObject>);

struct SharedObject {
    /// It is `None` only while it is dropped.
    library: Option<Library>,
    is_foreign: bool,
}

enum Library {
    Opened(Opened),
    Mapped(Mapped),
}

impl Drop for SharedObject {
    fn drop(&mut self) {
        float::isolate_foreign(|| self.library = None);
    }
}

impl HostProgram {
    /// # Safety
    ///
    /// `code` must be a shared object that is sound to load and unload.
    pub(crate) unsafe fn load(code: &[u8], is_foreign: bool) -> Result<Self> {
        let permit = Permit::take();
        // The constructors of a library that was linked with `-ffast-math` set flush-to-zero.
        let library = float::isolate_foreign(|| {
            // SAFETY: the caller vouches for the code.
            unsafe {
                match permit.is_none().then(|| Mapped::load(code)).flatten() {
                    Some(mapped) => Ok(Library::Mapped(mapped)),
                    None => Opened::load(code, permit).map(Library::Opened),
                }
            }
        })?;
        Ok(Self(Arc::new(SharedObject { library: Some(library), is_foreign })))
    }

    /// The address and size of one of the library's own symbols.
    fn find(&self, symbol: &str) -> Result<(*const c_void, usize)> {
        let found = self.0.library.as_ref().and_then(|library| match library {
            Library::Opened(opened) => opened.find(symbol),
            Library::Mapped(mapped) => mapped.find(symbol),
        });
        found.ok_or_else(|| {
            Error::new(ErrorKind::NotFound, format!("the program has no symbol {symbol:?}"))
        })
    }
}

// SAFETY: a kernel or a variable is what the library exports under the symbol.
unsafe impl Program for HostProgram {
    unsafe fn kernel(&self, info: &KernelInfo) -> Result<Box<dyn Kernel>> {
        let (address, bytes) = self.find(&info.symbol)?;
        if bytes != size_of::<HostKernel>() {
            let message = format!("{:?} is a symbol of {bytes} bytes, not a kernel", info.symbol);
            return Err(Error::new(ErrorKind::NotFound, message));
        }
        // SAFETY: the caller says that this is a kernel, which the ABI makes a `HostKernel`.
        let code = unsafe { *address.cast::<HostKernel>() };
        if code.scratch_bytes > MAX_SCRATCH_BYTES {
            let message = format!(
                "a block needs {} bytes for its shared and private variables, \
                 and the host allows {MAX_SCRATCH_BYTES}",
                code.scratch_bytes
            );
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let mut attributes = KernelAttributes::default();
        attributes.shared_bytes = info.shared_bytes;
        attributes.argument_bytes = (!self.0.is_foreign).then(|| info.argument_bytes());
        Ok(Box::new(LoadedKernel { code, attributes, object: self.0.clone() }))
    }

    fn global(&self, symbol: &str) -> Result<(Address, usize)> {
        let (address, bytes) = self.find(symbol)?;
        Ok((Address(address.expose_provenance() as u64), bytes))
    }
}

pub(crate) struct LoadedKernel {
    code: HostKernel,
    attributes: KernelAttributes,
    object: Arc<SharedObject>,
}

impl LoadedKernel {
    /// The code, which is valid for as long as `self` lives.
    pub(crate) fn code(&self) -> HostKernel {
        self.code
    }

    pub(crate) fn is_foreign(&self) -> bool {
        self.object.is_foreign
    }
}

// SAFETY: host code takes every block that the kernel ABI allows.
unsafe impl Kernel for LoadedKernel {
    fn attributes(&self) -> KernelAttributes {
        self.attributes
    }
}
