//! Why a package's kernels could not be built.

use std::io;
use std::path::{Path, PathBuf};

pub(super) type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub(super) enum Error {
    #[error("{}: {source}", path.display())]
    Io { path: PathBuf, source: io::Error },
    #[error("{} is not valid UTF-8, so a Cargo manifest cannot name it", .0.display())]
    NotText(PathBuf),
    #[error("{0}")]
    Targets(String),
    #[error("Cargo could not build the library for devices:\n{0}")]
    Cargo(String),
    /// rustc found these errors in the source.
    #[error("the library does not compile for devices:\n\n{0}")]
    Refused(String),
    #[error("kernels cannot be built for `{0}`: the host must be x86-64 or AArch64 Linux")]
    UnsupportedHost(String),
    #[error("cannot make an object file of the image: {0}")]
    Object(#[from] object::write::Error),
    #[error(transparent)]
    Compiler(#[from] offload_compiler::Error),
}

/// Adds the path to an I/O error.
pub(super) fn at(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |source| Error::Io { path: path.into(), source }
}
