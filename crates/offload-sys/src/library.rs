//! Finds and opens a driver's shared library.
#![allow(unsafe_code)]

use std::env;
use std::error::Error as _;
use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::ptr::NonNull;

/// Why a driver cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// No library could be opened. The text has the loader's reason for each that was tried.
    #[error("cannot load the driver: {0}")]
    NoLibrary(String),
    /// The library is too old, or is not the driver.
    #[error("the library has no function `{0}`")]
    MissingSymbol(&'static str),
}

/// A driver's library. It is never unloaded, because drivers leave threads and exit handlers.
#[derive(Debug)]
pub struct Library {
    library: ManuallyDrop<libloading::Library>,
    path: PathBuf,
}

impl Library {
    /// Opens the library that `variable` names, or else the first of `candidates` that loads.
    pub(crate) fn search(variable: &str, candidates: &[PathBuf]) -> Result<Self, LoadError> {
        if let Some(path) = env::var_os(variable).filter(|path| !path.is_empty()) {
            let blame = |reason| format!("{variable}={}: {reason}", path.display());
            return Self::open(path.as_ref()).map_err(|reason| LoadError::NoLibrary(blame(reason)));
        }
        let mut reasons = Vec::new();
        for path in candidates {
            match Self::open(path) {
                Ok(library) => return Ok(library),
                Err(reason) => reasons.push(reason),
            }
        }
        Err(LoadError::NoLibrary(reasons.join("; ")))
    }

    fn open(path: &Path) -> Result<Self, String> {
        // SAFETY: this runs the initialisers of the system's driver, or of the library that the
        // environment puts in its place, which is as trusted as anything on the loader's path.
        match unsafe { libloading::Library::new(path) } {
            Ok(library) => Ok(Self { library: ManuallyDrop::new(library), path: path.into() }),
            Err(error) => Err(error.source().map_or_else(|| error.to_string(), |e| e.to_string())),
        }
    }

    /// The name or path that the library was opened by.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The address of an exported function. It is valid until the process ends.
    pub fn symbol(&self, name: &str) -> Option<NonNull<c_void>> {
        // SAFETY: the symbol is taken only as an address.
        NonNull::new(*unsafe { self.library.get::<*mut c_void>(name) }.ok()?)
    }
}
