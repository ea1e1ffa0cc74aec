//! Errors, and how places in the source are shown in them.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{fs, io};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why kernels could not be compiled. Its `Display` is a whole message, of one line or more.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// LLVM or the linker is missing or unfit.
    #[error("{0}")]
    Toolchain(String),
    /// A target is unknown, or cannot hold a kernel.
    #[error("{0}")]
    Target(String),
    /// The input is not what a front end should give.
    #[error("the kernels' LLVM IR cannot be read: {0}")]
    Input(String),
    /// A file of C, C++ or PTX is wrong. For the first two, the text is usually clang's own.
    #[error("{0}")]
    Source(String),
    /// A kernel does something that a device cannot.
    #[error("{0}")]
    Unsupported(String),
    /// A file could not be read or written.
    #[error("cannot use {}: {cause}", path.display())]
    #[non_exhaustive]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A fault in this compiler.
    #[error("internal error in Offload's kernel compiler, please report it: {0}")]
    Internal(String),
}

impl Error {
    pub(crate) fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { path: path.into(), cause }
    }
}

/// A place in the source, and the function that it is in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Frame {
    pub(crate) function: String,
    pub(crate) file: String,
    /// What `file` starts from, if it is relative.
    pub(crate) directory: String,
    pub(crate) line: u32,
    pub(crate) column: u32,
}

impl Frame {
    /// A Rust file's whole path, since each package has its own `src/lib.rs`. Any other keeps the name that it was given.
    pub(crate) fn path(&self) -> String {
        let is_rust = self.file.ends_with(".rs") && !is_standard_library(&self.file);
        if is_rust {
            Path::new(&self.directory).join(&self.file).to_string_lossy().into()
        } else {
            self.file.clone()
        }
    }

    /// Whether this is the function that `#[kernel]` writes around a body.
    pub(crate) fn is_entry(&self) -> bool {
        self.function.contains("::__offload_entry")
    }

    /// Whether this is the body of an OpenMP construct, of which the compiler has made a function.
    fn is_outlined(&self) -> bool {
        self.function.starts_with("__omp_offloading_") || self.function.contains("omp_outlined")
    }

    pub(crate) fn is_library(&self) -> bool {
        let libraries = ["core::", "std::", "alloc::", "offload_kernel::"];
        libraries.iter().any(|name| self.function.starts_with(name))
            || is_standard_library(&self.file)
            || self.is_in_sycl()
    }

    /// Whether a profiler or a debugger should show it.
    pub(crate) fn is_users(&self) -> bool {
        let is_maths = ["offload_math::", "libm::"].iter().any(|it| self.function.starts_with(it));
        !self.is_library() && !self.is_entry() && !is_maths
    }

    /// Whether this is in one of DPC++'s headers, or is the entry point that it writes for a kernel.
    fn is_in_sycl(&self) -> bool {
        let path = Path::new(&self.directory).join(&self.file);
        path.to_string_lossy().contains("/include/sycl/")
            || self.function.starts_with("_ZTS") && !self.function.contains("::")
    }
}

/// Whether a source file is the standard library's, under any of the names that rustc gives it.
pub(crate) fn is_standard_library(file: &str) -> bool {
    file.starts_with("/rustc/")
        || file.starts_with("library/") && file.ends_with(".rs")
        || file.contains("/rustlib/src/rust/library/")
}

/// The text of a source file. A front end's input may name any path, such as that of a device with no end.
pub(crate) fn lines_of(path: &str) -> Option<Vec<String>> {
    const MAX_FILE_BYTES: u64 = 64 << 20;
    fs::metadata(path)
        .ok()
        .filter(|it| it.is_file() && (1..=MAX_FILE_BYTES).contains(&it.len()))?;
    Some(String::from_utf8_lossy(&fs::read(path).ok()?).lines().map(From::from).collect())
}

impl std::fmt::Display for Frame {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// The innermost of `frames` that the user wrote.
pub(crate) fn users_frame(frames: &[Frame]) -> Option<&Frame> {
    frames.iter().find(|frame| !frame.is_library() && frame.line != 0).or(frames.first())
}

/// Leaves out each call that is only the line of an OpenMP directive.
pub(crate) fn without_directives(frames: &[Frame]) -> Vec<Frame> {
    let is_call = |&(at, _): &(usize, &Frame)| at == 0 || !frames[at - 1].is_outlined();
    frames.iter().enumerate().filter(is_call).map(|(_, frame)| frame.clone()).collect()
}

/// A message in the manner of rustc's, with the chain of calls. `frames` starts at the innermost.
pub(crate) fn diagnostic(headline: &str, frames: &[Frame], help: &str) -> String {
    let mut text = headline.to_owned();
    if let Some(frame) = users_frame(frames) {
        let _ = write!(text, "\n  --> {frame}\n   = note: the chain of calls is");
    }
    let mut within_library = false;
    for frame in without_directives(frames).iter().rev().filter(|frame| !frame.is_entry()) {
        // Of the standard library, only the function that the user called is of interest.
        if frame.is_outlined() {
            let _ = write!(text, "\n           a region at {frame}");
        } else if !frame.is_library() {
            let _ = write!(text, "\n           {} at {frame}", without_repeat(&frame.function));
        } else if !within_library {
            let _ = write!(text, "\n           {}", frame.function);
        }
        within_library = frame.is_library();
    }
    format!("{text}\n   = help: {help}")
}

/// `#[kernel]` nests a kernel's body in a function of the same name.
pub(crate) fn without_repeat(path: &str) -> String {
    let (path, arguments) = path.split_at(path.find('<').unwrap_or(path.len()));
    let mut names: Vec<_> = path.split("::").collect();
    if let Some(at) = (2..names.len()).find(|&at| names[at] == names[at - 1]) {
        names.remove(at);
    }
    names.join("::") + arguments
}
