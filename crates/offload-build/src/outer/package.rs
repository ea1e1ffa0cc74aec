//! The package whose build script has run, and how Cargo is building it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use serde::{Deserialize, Serialize};

use super::error::{Result, at};
use super::flags::Flags;
use super::invocation::Invocation;
use crate::script::{COMPILER_VARIABLES, text, variable};
use crate::targets::Choice;

/// In the work directory.
const SAVED: &str = "package.json";

/// Cargo tells most of this only to a build script.
#[derive(Serialize, Deserialize)]
pub(crate) struct Package {
    pub(crate) name: String,
    pub(crate) version: String,
    pub(crate) features: Vec<String>,
    pub(crate) rustc: OsString,
    /// The triple that the package is built for.
    pub(crate) target: String,
    /// Whether Cargo was given that triple, rather than assuming it.
    pub(crate) target_is_explicit: bool,
    pub(crate) profile: Profile,
    pub(crate) flags: Flags,
    /// Whether its crates have them, by its profile and its flags together.
    pub(crate) debug_assertions: bool,
    pub(crate) targets: Choice,
    /// The value of each of [`COMPILER_VARIABLES`], which the script may have set itself.
    pub(crate) compiler_variables: [Option<OsString>; COMPILER_VARIABLES.len()],
    pub(crate) invocation: Invocation,
    #[serde(skip, default = "Places::current")]
    pub(crate) places: Places,
}

/// These are not saved, since a target directory may be moved.
pub(crate) struct Places {
    pub(crate) dir: PathBuf,
    pub(crate) cargo: PathBuf,
    /// This build's own files, under `OUT_DIR`.
    pub(crate) work_dir: PathBuf,
    /// The device build's target directory, which all packages and profiles share.
    pub(crate) device_dir: PathBuf,
}

/// What Cargo tells a build script about the package's profile.
#[derive(Serialize, Deserialize)]
pub(crate) struct Profile {
    /// Whether it descends from `release`, and not from `dev`.
    pub(crate) is_release: bool,
    pub(crate) opt_level: String,
    pub(crate) has_debug_info: bool,
    pub(crate) debug_assertions: bool,
}

impl Package {
    pub(super) fn current(targets: &Choice) -> Self {
        let (places, flags, target) = (Places::current(), Flags::current(), text("TARGET"));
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
            features: features.split_terminator(',').map(String::from).collect(),
            rustc: variable("RUSTC"),
            target_is_explicit: target != text("HOST")
                || places.device_dir.with_file_name("").ends_with(&target),
            target,
            debug_assertions: flags.debug_assertions(profile.debug_assertions, optimises),
            profile,
            flags,
            targets: targets.clone(),
            compiler_variables: COMPILER_VARIABLES.map(env::var_os),
            invocation: Invocation::above(&places.cargo)
                .unwrap_or_else(|| Invocation::plain(&places.dir)),
            places,
        }
    }

    pub(super) fn save(&self) -> Result<()> {
        let path = self.places.work_dir.join(SAVED);
        fs::write(&path, serde_json::to_vec(self).expect("it is plain data")).map_err(at(&path))
    }

    pub(crate) fn load() -> Result<Self> {
        let path = Places::current().work_dir.join(SAVED);
        fs::read(&path).and_then(|json| Ok(serde_json::from_slice(&json)?)).map_err(at(&path))
    }
}

impl Places {
    fn current() -> Self {
        let out_dir = PathBuf::from(variable("OUT_DIR"));
        Self {
            dir: variable("CARGO_MANIFEST_DIR").into(),
            cargo: variable("CARGO").into(),
            work_dir: out_dir.join("offload"),
            device_dir: profiles_dir(&out_dir).unwrap_or(&out_dir).join("offload-device"),
        }
    }
}

/// The directory that holds `debug` and `release`: the `X` of `X/PROFILE/build/…/out`.
fn profiles_dir(out_dir: &Path) -> Option<&Path> {
    let is_build_dir =
        |dir: &&Path| dir.ends_with("build") && dir.with_file_name(".cargo-lock").exists();
    out_dir.ancestors().take(4).find(is_build_dir)?.parent()?.parent()
}
