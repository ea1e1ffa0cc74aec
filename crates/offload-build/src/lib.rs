//! Builds a package's kernels. Call [`kernels`] from its `build.rs`:
//!
//! ```no_run
//! offload_build::kernels();
//! ```
//!
//! [`Kernels`] does the same with targets chosen in code. [`CKernels`] compiles C and C++, and
//! [`PtxKernels`] compiles PTX.
//!
//! | Variable | Meaning |
//! |---|---|
//! | `OFFLOAD_TARGETS` | What to build code for, such as `host,checked,sm_90,gfx942` or `native` |
//! | `OFFLOAD_LINE_TABLES` | Whether the code has lines for profilers: `1` or `0`. Unset, a release profile's `debug` decides |
//! | `OFFLOAD_KEEP_IR=1` | Keeps the LLVM IR of each stage, and says where |
//! | `OFFLOAD_LLVM_LIBRARY` | The LLVM library to load, instead of the Rust toolchain's |
//! | `OFFLOAD_CLANG` | The clang to run for C and C++, instead of the newest one that fits |

mod files;
mod script;
mod targets;

#[cfg(not(offload_nested))]
mod builder;
#[cfg(not(offload_nested))]
mod git_source;
#[cfg(not(offload_nested))]
mod nested;
#[cfg(not(offload_nested))]
mod outer;

pub use files::{CKernels, Compiled, Error, PtxKernels};
#[doc(hidden)]
pub use files::{compile_spirv, link_openmp};
#[cfg(not(offload_nested))]
#[doc(hidden)]
pub use git_source::GitSource;

/// Lets this package's library, programs, tests, examples and benchmarks have kernels.
///
/// It compiles none itself. When rustc builds one of those crates, the first `#[kernel]` in it starts the compiler
/// that this build script holds. That builds the crate a second time, offline and under the target directory, with
/// `cfg(offload_device)` set.
///
/// If the script generates code and names no input with `cargo::rerun-if-changed`, Cargo still runs it again when any
/// file of the package changes. To find that out, this runs the script once more.
///
/// # Panics
///
/// If it is not called from a build script.
pub fn kernels() {
    Kernels::new().build();
}

/// [`kernels`], with settings.
///
/// ```no_run
/// offload_build::Kernels::new().add_targets("checked").build();
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Kernels {
    targets: targets::Choice,
}

impl Kernels {
    /// The settings that [`kernels`] has.
    pub fn new() -> Self {
        Self::default()
    }

    /// Builds for these targets, such as `host,checked,sm_90`, whatever `OFFLOAD_TARGETS` says.
    pub fn targets(mut self, list: &str) -> Self {
        self.targets.only = Some(list.into());
        self
    }

    /// Builds for these targets too, besides those that would be chosen otherwise.
    pub fn add_targets(mut self, list: &str) -> Self {
        self.targets.also.push(list.into());
        self
    }

    /// Does what [`kernels`] describes.
    ///
    /// # Panics
    ///
    /// If it is not called from a build script.
    pub fn build(&self) {
        script::instruct("rustc-check-cfg", "cfg(offload_device)");
        // It names no input there, so that Cargo runs it again when any of the package changes.
        if script::is_device_build() {
            return script::tell_macro(&format!("device {}", script::symbol_prefix()));
        }
        script::watch_variable("DOCS_RS");
        if script::generates_no_code() {
            script::tell_macro("skipped");
        } else {
            #[cfg(not(offload_nested))]
            outer::run(&self.targets);
        }
    }
}
