//! The work of the build script in the user's own build. It leaves all that the [builder](crate::builder) needs.

pub(crate) mod error;
pub(crate) mod flags;
pub(crate) mod invocation;
pub(crate) mod package;
mod reruns;

use std::{env, fs};

use crate::script::{self, report, tell_macro};
use crate::targets::Choice;
use error::{Result, at};
use package::Package;

/// The names under which the script's own program is in the work directory. It goes by its name.
pub(crate) const BUILDER: &str = "offload-builder";
pub(crate) const RECORDER: &str = "offload-recorder";

pub(crate) fn run(targets: &Choice) {
    script::watch_compiler_variables();
    match prepare(&Package::current(targets)) {
        Ok(()) => tell_macro("ready"),
        Err(error) => report("error", &error.to_string()),
    }
}

fn prepare(package: &Package) -> Result<()> {
    let work_dir = &package.places.work_dir;
    fs::create_dir_all(work_dir).map_err(at(work_dir))?;
    package.save()?;
    let program = env::current_exe().map_err(at("the build script".as_ref()))?;
    for path in [BUILDER, RECORDER].map(|name| work_dir.join(name)) {
        _ = fs::remove_file(&path);
        // Cargo copies its own outputs too, where a file system has no links.
        fs::hard_link(&program, &path)
            .or_else(|_| fs::copy(&program, &path).map(drop))
            .map_err(at(&path))?;
    }
    reruns::keep_cargos_default(&package.places, &program)
}
