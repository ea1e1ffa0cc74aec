//! Loading the LLVM library, once per process.

use std::ffi::c_void;
use std::path::Path;
use std::sync::atomic::{AtomicPtr, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use libloading::Library;

/// The oldest LLVM whose intrinsics have the forms that this compiler writes.
const OLDEST_MAJOR: u32 = 22;

static LIBRARY: OnceLock<Library> = OnceLock::new();

/// Loads LLVM and starts its back ends. After the first success this does nothing.
pub(crate) fn load(path: &Path) -> Result<(), String> {
    static LOADING: Mutex<()> = Mutex::new(());
    let _loading = LOADING.lock().unwrap_or_else(PoisonError::into_inner);
    if LIBRARY.get().is_some() {
        return Ok(());
    }

    // SAFETY: the path is the toolchain's LLVM, or the library that the user named as LLVM.
    let library = unsafe { Library::new(path) }.map_err(|error| with_sources(&error))?;
    let major = major_version(&library).ok_or("it is not LLVM: it has no `LLVMGetVersion`")?;
    if major < OLDEST_MAJOR {
        return Err(format!("it is LLVM {major}, and {OLDEST_MAJOR} or later is needed"));
    }
    for back_end in ["NVPTX", "AMDGPU", "X86", "AArch64"] {
        for part in ["TargetInfo", "Target", "TargetMC", "AsmPrinter", "AsmParser", "Disassembler"]
        {
            let name = format!("LLVMInitialize{back_end}{part}");
            // SAFETY: that is the signature of every initialiser. A back end that is left out
            // is reported when a target needs it.
            unsafe {
                if let Ok(initialise) = library.get::<unsafe extern "C" fn()>(name.as_str()) {
                    initialise();
                }
            }
        }
    }
    LIBRARY.get_or_init(|| library);
    Ok(())
}

fn major_version(library: &Library) -> Option<u32> {
    type GetVersion = unsafe extern "C" fn(*mut u32, *mut u32, *mut u32);
    let (mut major, mut minor, mut patch) = (0, 0, 0);
    // SAFETY: that is the function's signature, and the pointers are to live integers.
    unsafe {
        library.get::<GetVersion>("LLVMGetVersion").ok()?(&mut major, &mut minor, &mut patch)
    };
    Some(major)
}

fn with_sources(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), with_sources)
}

/// A function's address, looked up on first use.
pub(super) struct Symbol {
    name: &'static str,
    address: AtomicPtr<c_void>,
}

impl Symbol {
    pub(super) const fn new(name: &'static str) -> Self {
        Self { name, address: AtomicPtr::new(std::ptr::null_mut()) }
    }

    /// # Safety
    ///
    /// `F` is a function pointer with this function's signature.
    pub(super) unsafe fn typed_as<F: Copy>(&self, _: Option<F>) -> F {
        let mut address = self.address.load(Ordering::Relaxed);
        if address.is_null() {
            let library = LIBRARY.get().expect("LLVM is loaded before it is used");
            // SAFETY: the symbol is read as a bare address.
            let symbol = unsafe { library.get::<*mut c_void>(self.name) };
            address = *symbol.unwrap_or_else(|_| panic!("the LLVM library lacks `{}`", self.name));
            self.address.store(address, Ordering::Relaxed);
        }
        // SAFETY: the caller vouches for the type.
        unsafe { std::mem::transmute_copy(&address) }
    }

    /// Calls a function that returns an enum, which a later LLVM may have added values to.
    pub(super) fn call_for_enum<T>(&self, argument: *mut T) -> u32 {
        // SAFETY: this is used only for functions from one handle to a C enum.
        unsafe { self.typed_as(None::<unsafe extern "C" fn(*mut T) -> u32>)(argument) }
    }
}
