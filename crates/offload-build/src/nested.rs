//! The nested Cargo that turns crates into bitcode.

use std::env;
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

/// How rustc compiles all that goes to the kernel compiler.
pub(crate) const UNOPTIMISED: [&str; 5] = [
    "--cap-lints=allow",
    // Any optimisation may copy a barrier into both arms of a branch, before the kernel compiler
    // has marked it as convergent.
    "-Copt-level=0",
    "-Cno-prepopulate-passes",
    // These symbols tell the compiler the types of the values in a message.
    "-Csymbol-mangling-version=v0",
    // The real switch would also check every pointer in the standard library's inlined code.
    "-Cdebug-assertions=off",
];

pub(crate) struct Build<'a> {
    pub(crate) cargo: &'a Path,
    /// It has a profile named `device`.
    pub(crate) manifest: &'a Path,
    pub(crate) target_dir: &'a Path,
    /// They include [`UNOPTIMISED`].
    pub(crate) rustflags: &'a [&'a str],
    /// More arguments for Cargo.
    pub(crate) options: Vec<OsString>,
}

impl Build<'_> {
    /// More arguments go to rustc, for the one crate that is asked for.
    pub(crate) fn command(self) -> Command {
        let mut cargo = Command::new(self.cargo);
        isolate(&mut cargo);
        cargo.env("CARGO_ENCODED_RUSTFLAGS", self.rustflags.join("\x1f"));
        cargo.env("CARGO_BUILD_BUILD_DIR", self.target_dir);

        cargo.args(["rustc", "--offline", "--quiet", "--color=never", "--profile=device"]);
        cargo.arg("--manifest-path").arg(self.manifest).arg("--target-dir").arg(self.target_dir);
        cargo.args(self.options);
        cargo.arg("--");
        cargo
    }
}

/// Keeps what the outer build has set from a nested Cargo.
fn isolate(cargo: &mut Command) {
    for (name, _) in env::vars_os() {
        if name.to_str().is_some_and(describes_outer_build) {
            cargo.env_remove(name);
        }
    }
    // An empty wrapper also overrides one in a configuration file.
    cargo.env("RUSTC_WRAPPER", "").env("RUSTC_WORKSPACE_WRAPPER", "").env("CARGO_INCREMENTAL", "0");
}

/// Whether Cargo set this variable for one build script or one crate, or it would undo the device profile.
fn describes_outer_build(name: &str) -> bool {
    const PREFIXES: [&str; 7] = [
        "CARGO_BIN_",
        "CARGO_CFG_",
        "CARGO_FEATURE_",
        "CARGO_MANIFEST_",
        "CARGO_PKG_",
        "CARGO_PROFILE_",
        "DEP_",
    ];
    const NAMES: [&str; 5] = [
        "CARGO_BUILD_TARGET",
        "CARGO_CRATE_NAME",
        "CARGO_PRIMARY_PACKAGE",
        "CARGO_TARGET_TMPDIR",
        "OUT_DIR",
    ];
    NAMES.contains(&name) || PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}
