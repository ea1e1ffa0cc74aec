//! Why a package's kernels could not be built.

use std::io;
use std::path::{Path, PathBuf};

pub(crate) type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("{}: {source}", path.display())]
    Io { path: PathBuf, source: io::Error },
    #[error("{} is not valid UTF-8, so a Cargo manifest cannot name it", .0.display())]
    NotText(PathBuf),
    #[error("{0}")]
    Targets(String),
    #[error("Cargo could not build the crate for devices:\n{0}")]
    Cargo(String),
    /// rustc found these errors in the source.
    #[error("the crate does not compile for devices:\n\n{0}")]
    Refused(String),
    #[error(
        "this crate's source is not in a file, so it cannot have kernels: a documentation test can only if it is in \
         the 2024 edition and is not a `standalone_crate`"
    )]
    NoSource,
    #[error(transparent)]
    Compiler(#[from] offload_compiler::Error),
}

/// Adds the path to an I/O error.
pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |source| Error::Io { path: path.into(), source }
}
