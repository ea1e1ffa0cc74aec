//! Loads a host entry with the system's dynamic loader, straight from memory.
#![allow(unsafe_code)]

use std::error::Error as _;
use std::ffi::c_void;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::fs::MetadataExt;
use std::sync::Arc;

use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};
use offload_core::abi::HostKernel;
use offload_core::image::KernelInfo;
use offload_core::{Address, Error, ErrorKind, Kernel, KernelAttributes, Program, Result};

use crate::symbols;

/// The most scratch memory that a kernel may need on each thread.
const MAX_SCRATCH_BYTES: u64 = 1 << 30;

pub(crate) struct HostProgram(Arc<SharedObject>);

struct SharedObject {
    library: Library,
    path: String,
    is_foreign: bool,
    /// Held open so that debuggers and profilers can read the symbols.
    _file: File,
}

impl HostProgram {
    /// # Safety
    ///
    /// `code` must be a shared object that is sound to load and unload.
    pub(crate) unsafe fn load(code: &[u8], is_foreign: bool) -> Result<Self> {
        let (file, path) = memory_file(code).map_err(|error| {
            let message = format!("cannot put host code in a memory file under /proc: {error}");
            Error::new(ErrorKind::Backend, message)
        })?;
        // SAFETY: the caller vouches for the code.
        let library = unsafe { Library::open(Some(path.as_str()), RTLD_NOW | RTLD_LOCAL) };
        let library = library.map_err(|error| loader_error(&error))?;
        Ok(Self(Arc::new(SharedObject { library, path, is_foreign, _file: file })))
    }

    /// The address and size of one of the library's own symbols.
    fn find(&self, symbol: &str) -> Result<(*const c_void, usize)> {
        // SAFETY: the symbol is taken only as an address.
        let address = unsafe { self.0.library.get::<*const c_void>(symbol) }.ok();
        let found = address.and_then(|at| Some((*at, symbols::size_in(&self.0.path, *at)?)));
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
        Ok(Box::new(LoadedKernel { code, attributes, _object: self.0.clone() }))
    }

    fn global(&self, symbol: &str) -> Result<(Address, usize)> {
        let (address, bytes) = self.find(symbol)?;
        Ok((Address(address.expose_provenance() as u64), bytes))
    }
}

pub(crate) struct LoadedKernel {
    code: HostKernel,
    attributes: KernelAttributes,
    _object: Arc<SharedObject>,
}

impl LoadedKernel {
    /// The code, which is valid for as long as `self` lives.
    pub(crate) fn code(&self) -> HostKernel {
        self.code
    }
}

// SAFETY: host code takes every block that the kernel ABI allows.
unsafe impl Kernel for LoadedKernel {
    fn attributes(&self) -> KernelAttributes {
        self.attributes
    }
}

/// An anonymous file that holds `code`, and a path to it.
///
/// The loader answers a path that it has seen with the library that it loaded then, which may have
/// outlived its descriptor. So the path also spells out the file's inode number, one bit to each
/// step that leads nowhere.
fn memory_file(code: &[u8]) -> io::Result<(File, String)> {
    // SAFETY: the name is a C string.
    let descriptor = unsafe { libc::memfd_create(c"offload-kernels".as_ptr(), libc::MFD_CLOEXEC) };
    if descriptor < 0 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the descriptor is new, and nothing else owns it.
    let mut file = unsafe { File::from_raw_fd(descriptor) };
    file.write_all(code)?;

    let inode = format!("{:b}", file.metadata()?.ino());
    let steps: String = inode.chars().map(|bit| if bit == '1' { "./" } else { "/" }).collect();
    // A debugger would take `self` to mean itself.
    let process = fs::read_link("/proc/self")?;
    let path = format!("/proc/{}/fd/{steps}{}", process.display(), file.as_raw_fd());
    Ok((file, path))
}

fn loader_error(error: &libloading::Error) -> Error {
    let cause = error.source().map_or_else(|| error.to_string(), ToString::to_string);
    Error::new(ErrorKind::InvalidImage, format!("the dynamic loader failed: {cause}"))
}
