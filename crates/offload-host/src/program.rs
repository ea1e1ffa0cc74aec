//! Loads a host entry with the system's dynamic loader, straight from memory.
#![allow(unsafe_code)]

use std::error::Error as _;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::fs::MetadataExt;
use std::sync::Arc;

use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};
use offload_core::abi::{HostKernel, MAX_BLOCK_THREADS};
use offload_core::image::KernelInfo;
use offload_core::{Error, ErrorKind, Kernel, Program, Result};

/// The most scratch memory that a kernel may need on each thread.
const MAX_SCRATCH_BYTES: u64 = 1 << 30;

pub(crate) struct HostProgram(Arc<SharedObject>);

struct SharedObject {
    library: Library,
    /// Held open so that debuggers and profilers can read the symbols.
    _file: File,
}

impl HostProgram {
    /// # Safety
    ///
    /// `code` must be a shared object that is sound to load and unload.
    pub(crate) unsafe fn load(code: &[u8]) -> Result<Self> {
        let (file, path) = memory_file(code).map_err(|error| {
            let message = format!("cannot put host code in a memory file under /proc: {error}");
            Error::new(ErrorKind::Backend, message)
        })?;
        // SAFETY: the caller vouches for the code.
        let library = unsafe { Library::open(Some(path.as_str()), RTLD_NOW | RTLD_LOCAL) };
        let library = library.map_err(|error| loader_error(ErrorKind::InvalidImage, &error))?;
        Ok(Self(Arc::new(SharedObject { library, _file: file })))
    }
}

// SAFETY: the kernel is what the library exports under the symbol.
unsafe impl Program for HostProgram {
    unsafe fn kernel(&self, info: &KernelInfo) -> Result<Box<dyn Kernel>> {
        // SAFETY: the symbol's address is that of a `HostKernel`, as the kernel ABI requires.
        let code = unsafe { self.0.library.get::<*const HostKernel>(&info.symbol).map(|at| **at) };
        let code = code.map_err(|error| loader_error(ErrorKind::NotFound, &error))?;
        if code.scratch_bytes > MAX_SCRATCH_BYTES {
            let message = format!(
                "a block needs {} bytes for its shared and private variables, \
                 and the host allows {MAX_SCRATCH_BYTES}",
                code.scratch_bytes
            );
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        Ok(Box::new(LoadedKernel { code, _object: self.0.clone() }))
    }
}

pub(crate) struct LoadedKernel {
    code: HostKernel,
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
    fn max_block_threads(&self) -> u32 {
        MAX_BLOCK_THREADS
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

fn loader_error(kind: ErrorKind, error: &libloading::Error) -> Error {
    let cause = error.source().map_or_else(|| error.to_string(), ToString::to_string);
    Error::new(kind, format!("the dynamic loader failed: {cause}"))
}
