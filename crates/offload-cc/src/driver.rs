//! Running the compiler with the user's arguments among ours.

use std::env;
use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::compiler;

/// Set while a compiler is asked for its version.
pub(crate) const ASKING: &str = "OFFLOAD_CC_ASKING";

/// From the folder above this program's.
const CONFIGURATION: &str = "lib/offload/openmp.cfg";

/// The options for device code that the user's may override.
const DEVICE_DEFAULTS: &[&str] = &["-ffp-contract=off", "-fcx-fortran-rules"];

/// clang would warn of those that `-ffast-math` overrides, which the user has not written.
const QUIETLY: [&str; 2] = ["-Wno-overriding-option", "-Wno-overriding-complex-range"];

/// Those that they may not. With the first two, clang writes IR that is fit to optimise, and leaves that to Offload.
const DEVICE_OPTIONS: &[&str] = &[
    "-O2",
    "-mllvm=-disable-llvm-optzns",
    "-gline-tables-only",
    "-fno-discard-value-names",
    "-fno-math-errno",
    "-fno-threadsafe-statics",
    "-fno-stack-protector",
    "-fno-builtin-printf",
    "-U_FORTIFY_SOURCE",
    "-U__AMD__",
    "-U__AMDGPU__",
    "-U__AMDGCN__",
    "-D__OFFLOAD__",
];

/// flang has no options for device code alone. Below `-O1` it leaves much to a library, and its own passes for OpenMP
/// assume LLVM's runtime. It would call that last option unused when it only links.
const FORTRAN_DEFAULTS: &[&str] = &[
    "-O1",
    "-ffp-contract=off",
    "-fcomplex-arithmetic=improved",
    "-Qunused-arguments",
    "-mllvm",
    "-openmp-opt-disable",
];

/// How the options start that choose a device for LLVM's own runtime, and whether each takes the next argument too.
const OTHER_DEVICES: [(&str, bool); 3] =
    [("-fopenmp-targets=", false), ("--offload-arch=", false), ("-Xopenmp-target", true)];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Language {
    C,
    Cpp,
    Fortran,
}

/// Returns only if the compiler cannot be started.
pub(crate) fn run(language: Language, arguments: impl Iterator<Item = OsString>) -> Result<()> {
    ensure!(env::var_os(ASKING).is_none(), "this program is not a compiler itself");
    let configuration = crate::installed(CONFIGURATION)?;
    let compiler = compiler::find(if language == Language::Fortran { "flang" } else { "clang" })?;

    let mut command = Command::new(&compiler);
    command.args((language == Language::Cpp).then_some("--driver-mode=g++"));
    // With lines, each construct tells the library its place and the names of its variables.
    command.arg("--config").arg(configuration).arg("-gline-tables-only");
    let (arguments, ignored) = without_other_devices(arguments);
    for option in ignored {
        _ = writeln!(
            io::stderr(),
            "warning: {option:?} is ignored; OFFLOAD_TARGETS chooses the devices"
        );
    }
    if language == Language::Fortran {
        command.args(FORTRAN_DEFAULTS).args(arguments);
    } else {
        // Whatever follows `--` is a file.
        let (options, files) =
            arguments.split_at(arguments.iter().take_while(|it| *it != "--").count());
        command
            .args(for_device(DEVICE_DEFAULTS))
            .args(QUIETLY)
            .args(options)
            .args(for_device(DEVICE_OPTIONS))
            .args(files);
    }
    Err(command.exec()).with_context(|| format!("cannot run {}", compiler.display()))
}

/// They raise no warning where there is no device code, as when linking.
fn for_device(options: &[&'static str]) -> impl Iterator<Item = &'static str> {
    let options = options.iter().flat_map(|option| ["-Xarch_device", option]);
    ["--start-no-unused-arguments", "-nogpuinc"]
        .into_iter()
        .chain(options)
        .chain(["--end-no-unused-arguments"])
}

/// Gives the arguments to keep, and the options that are left out.
fn without_other_devices(
    mut arguments: impl Iterator<Item = OsString>,
) -> (Vec<OsString>, Vec<OsString>) {
    let (mut kept, mut ignored) = (Vec::new(), Vec::new());
    while let Some(argument) = arguments.next() {
        match OTHER_DEVICES
            .iter()
            .find(|(start, _)| argument.as_encoded_bytes().starts_with(start.as_bytes()))
        {
            Some(&(_, takes_next)) => {
                ignored.push(argument);
                takes_next.then(|| arguments.next());
            }
            None => kept.push(argument),
        }
    }
    (kept, ignored)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_for_other_devices_are_left_out_with_their_values() {
        let given =
            ["-O2", "-Xopenmp-target=nvptx64", "-march=sm_80", "--offload-arch=native", "a.c"];
        let (kept, ignored) = without_other_devices(given.into_iter().map(OsString::from));
        assert_eq!(kept, ["-O2", "a.c"]);
        assert_eq!(ignored, ["-Xopenmp-target=nvptx64", "--offload-arch=native"]);
    }
}
