//! Loads a shared object with the system's dynamic loader, straight from memory.
#![allow(unsafe_code)]

use std::error::Error as _;
use std::ffi::{CStr, c_void};
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Write};
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{env, mem, process, ptr};

use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};
use offload_core::{Error, ErrorKind, Result};

/// The most files that stay open. Few processes have as many programs at once.
const MAX_KEPT_FILES: usize = 8;

static KEPT_FILES: AtomicUsize = AtomicUsize::new(0);

/// Leave to keep a library's file open, so that debuggers and profilers can read its symbols.
pub(crate) struct Permit(());

impl Permit {
    pub(crate) fn take() -> Option<Self> {
        let one_more = |kept| (kept < MAX_KEPT_FILES).then_some(kept + 1);
        KEPT_FILES.fetch_update(Relaxed, Relaxed, one_more).ok().map(|_| Self(()))
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        KEPT_FILES.fetch_sub(1, Relaxed);
    }
}

pub(crate) struct Opened {
    library: Library,
    path: String,
    _file: Option<(File, Permit)>,
}

impl Opened {
    /// # Safety
    ///
    /// `code` must be a shared object that is sound to load and unload.
    pub(crate) unsafe fn load(code: &[u8], permit: Option<Permit>) -> Result<Self> {
        let (file, path) =
            file_for_perf(code).map_or_else(|| memory_file(code), Ok).map_err(|error| {
                let message = format!("cannot put host code in a memory file under /proc: {error}");
                Error::new(ErrorKind::Backend, message)
            })?;
        // SAFETY: the caller vouches for the code.
        let library = unsafe { Library::open(Some(path.as_str()), RTLD_NOW | RTLD_LOCAL) };
        let library = library.map_err(|error| loader_error(&error))?;
        Ok(Self { library, path, _file: permit.map(|permit| (file, permit)) })
    }

    /// The address and size of one of the library's own symbols.
    pub(crate) fn find(&self, symbol: &str) -> Option<(*const c_void, usize)> {
        // SAFETY: the symbol is taken only as an address.
        let address = *unsafe { self.library.get::<*const c_void>(symbol) }.ok()?;
        Some((address, size_in(&self.path, address)?))
    }
}

/// Loads code only so that a debugger reads its lines. It stays until the process ends, and takes no permit.
///
/// # Safety
///
/// `code` must be a shared object that is sound to load.
pub unsafe fn show_to_debugger(code: &[u8]) {
    if let Ok((file, path)) = memory_file(code) {
        // SAFETY: the caller vouches for the code.
        mem::forget((file, unsafe { Library::open(Some(path.as_str()), RTLD_NOW | RTLD_LOCAL) }));
    }
}

/// Ours within the cache of `perf record`, which names that to the process that it starts.
fn perf_folder() -> Option<PathBuf> {
    env::var_os("PERF_BUILDID_DIR")
        .filter(|folder| !folder.is_empty())
        .map(|folder| Path::new(&folder).join("offload"))
}

/// `perf` reads a library's symbols after the process has ended, so there the code is kept in a real file.
///
/// Each load has a path of its own, and a later run with the same code uses the same ones.
fn file_for_perf(code: &[u8]) -> Option<(File, String)> {
    static LOADS: AtomicUsize = AtomicUsize::new(0);
    let (folder, number, mut hasher) =
        (perf_folder()?, LOADS.fetch_add(1, Relaxed), DefaultHasher::new());
    hasher.write(code);
    let path = folder.join(format!("kernels-{:016x}-{number}.so", hasher.finish()));
    if fs::read(&path).ok().as_deref() != Some(code) {
        let new = folder.join(format!("new-{}-{number}", process::id()));
        fs::create_dir_all(&folder)
            .and_then(|()| fs::write(&new, code))
            .and_then(|()| fs::rename(&new, &path))
            .ok()?;
    }
    Some((File::open(&path).ok()?, path.into_os_string().into_string().ok()?))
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

/// Asks `dladdr1` for the ELF symbol.
const RTLD_DL_SYMENT: i32 = 1;

/// The size of the exported symbol that starts at `address`, if it is in the library at `path`.
/// A lookup by name also finds the symbols of that library's dependencies.
fn size_in(path: &str, address: *const c_void) -> Option<usize> {
    // SAFETY: the struct is made of pointers, which may be null.
    let mut info: libc::Dl_info = unsafe { mem::zeroed() };
    let mut symbol = ptr::null_mut();
    // SAFETY: both pointers are valid for writes, and any address may be asked about.
    let found = unsafe { libc::dladdr1(address, &mut info, &mut symbol, RTLD_DL_SYMENT) } != 0;
    if !found || symbol.is_null() || info.dli_fname.is_null() {
        return None;
    }
    // SAFETY: the loader gave a C string and a symbol of a library that is still loaded.
    let (file, symbol) =
        unsafe { (CStr::from_ptr(info.dli_fname), &*symbol.cast::<libc::Elf64_Sym>()) };
    (file.to_bytes() == path.as_bytes()).then_some(symbol.st_size as usize)
}
