//! Builds a package's kernels. Call [`kernels`] from its `build.rs`:
//!
//! ```no_run
//! offload_build::kernels();
//! ```
//!
//! | Variable | Meaning |
//! |---|---|
//! | `OFFLOAD_TARGETS` | What to build code for, such as `host,checked,sm_90,gfx942` or `native` |
//! | `OFFLOAD_KEEP_IR=1` | Keeps the LLVM IR of each stage, and says where |
//! | `OFFLOAD_LLVM_LIBRARY` | The LLVM library to load, instead of the Rust toolchain's |

mod script;

#[cfg(not(offload_nested))]
mod outer;

/// Compiles the `#[kernel]` functions of this package's library, and links their image into it.
///
/// It builds the library a second time, offline and under the target directory, with
/// `cfg(offload_device)` set. Errors and warnings go to Cargo, which fails the build if there are
/// errors. It also tells Cargo to run the build script again when a source file changes, so a
/// script that reads other files must name them with `cargo::rerun-if-changed`.
///
/// # Panics
///
/// If it is not called from a build script.
pub fn kernels() {
    script::instruct("rustc-check-cfg", "cfg(offload_device)");
    script::watch_variable("DOCS_RS");
    if script::is_device_build() {
        script::tell_macro(&format!("device {}", script::symbol_prefix()));
    } else if script::generates_no_code() {
        script::tell_macro("skipped");
    } else {
        #[cfg(not(offload_nested))]
        outer::run();
    }
}
