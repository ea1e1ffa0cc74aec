//! The package whose build script is running, and how Cargo is building it.

use std::path::{Path, PathBuf};
use std::{env, fs};

use super::error::{Result, at};
use super::flags::Flags;
use crate::script::{text, variable};

pub(super) struct Package {
    pub(super) name: String,
    pub(super) version: String,
    pub(super) dir: PathBuf,
    pub(super) features: Vec<String>,
    pub(super) cargo: PathBuf,
    pub(super) rustc: PathBuf,
    /// The triple that the package is built for.
    pub(super) target: String,
    /// Whether Cargo was given that triple, rather than assuming it.
    pub(super) target_is_explicit: bool,
    pub(super) profile: Profile,
    /// Whether the library has them, by its profile and its flags together.
    pub(super) debug_assertions: bool,
    /// This build's own files, under `OUT_DIR`.
    pub(super) work_dir: PathBuf,
    /// The device build's target directory, which all packages and profiles share.
    pub(super) device_dir: PathBuf,
}

/// What Cargo tells a build script about the package's profile.
pub(super) struct Profile {
    /// Whether it descends from `release`, and not from `dev`.
    pub(super) is_release: bool,
    pub(super) opt_level: String,
    pub(super) has_debug_info: bool,
    pub(super) debug_assertions: bool,
}

impl Package {
    pub(super) fn current(flags: &Flags) -> Self {
        let out_dir = PathBuf::from(variable("OUT_DIR"));
        let target = text("TARGET");
        let profiles_dir = profiles_dir(&out_dir).unwrap_or(&out_dir);
        let features = text("CARGO_CFG_FEATURE");
        let profile = Profile {
            is_release: text("PROFILE") == "release",
            opt_level: text("OPT_LEVEL"),
            has_debug_info: text("DEBUG") == "true",
            debug_assertions: env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_some(),
        };
        let optimises = profile.opt_level != "0";
        Self {
            name: text("CARGO_PKG_NAME"),
            version: text("CARGO_PKG_VERSION"),
            dir: variable("CARGO_MANIFEST_DIR").into(),
            features: features.split_terminator(',').map(String::from).collect(),
            cargo: variable("CARGO").into(),
            rustc: variable("RUSTC").into(),
            target_is_explicit: target != text("HOST") || profiles_dir.ends_with(&target),
            target,
            debug_assertions: flags.debug_assertions(profile.debug_assertions, optimises),
            profile,
            work_dir: out_dir.join("offload"),
            device_dir: profiles_dir.join("offload-device"),
        }
    }

    /// Writes a file in the work directory, and gives its path.
    pub(super) fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<PathBuf> {
        let path = self.work_dir.join(name);
        fs::write(&path, contents).map_err(at(&path))?;
        Ok(path)
    }
}

/// The directory that holds `debug` and `release`: the `X` of `X/PROFILE/build/…/out`.
fn profiles_dir(out_dir: &Path) -> Option<&Path> {
    let is_build_dir =
        |dir: &&Path| dir.ends_with("build") && dir.with_file_name(".cargo-lock").exists();
    out_dir.ancestors().take(4).find(is_build_dir)?.parent()?.parent()
}
