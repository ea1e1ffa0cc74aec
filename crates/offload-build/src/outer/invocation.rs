//! How Cargo was started. It tells neither a build script nor rustc, so this looks at its process.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::script::resolved;

/// Its paths are not `PathBuf`s, which serde writes only if they are text.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Invocation {
    /// This decides the configuration files that it reads.
    pub(crate) cwd: OsString,
    /// The directory of the package that it was asked about.
    pub(crate) asked_in: OsString,
    /// The values of its `--config` options.
    pub(crate) config: Vec<OsString>,
    pub(crate) ignores_lock_file: bool,
}

impl Invocation {
    /// That of the nearest process above this one that runs `cargo`. A wrapper of rustc may leave none.
    pub(crate) fn above(cargo: &Path) -> Option<Self> {
        let parent = |process: &PathBuf| {
            let status = fs::read(process.join("status")).ok()?;
            let status = String::from_utf8_lossy(&status);
            Some(
                Path::new("/proc")
                    .join(status.lines().find_map(|line| line.strip_prefix("PPid:"))?.trim()),
            )
        };
        let is_cargo = |process: &PathBuf| {
            fs::read_link(process.join("exe")).is_ok_and(|it| it == resolved(cargo))
        };
        let process = std::iter::successors(Some("/proc/self".into()), parent).find(is_cargo)?;
        let cwd = fs::read_link(process.join("cwd")).ok()?;
        let command_line = fs::read(process.join("cmdline")).ok()?;
        let arguments: Vec<_> = command_line.split(|&byte| byte == 0).collect();

        let last_path = |option| option_values(&arguments, option).pop().map(|path| cwd.join(path));
        let manifest_dir = last_path("--manifest-path").map(|path| path.with_file_name(""));
        let asked_in = manifest_dir.or_else(|| last_path("--path")).unwrap_or(cwd.clone()).into();
        let (config, ignores_lock_file) =
            (option_values(&arguments, "--config"), ignores_lock_file(&arguments));
        Some(Self { cwd: cwd.into(), asked_in, config, ignores_lock_file })
    }

    pub(crate) fn plain(dir: &Path) -> Self {
        Self { cwd: dir.into(), asked_in: dir.into(), config: Vec::new(), ignores_lock_file: false }
    }
}

/// The values given to one of Cargo's own options, as `NAME VALUE` or `NAME=VALUE`.
fn option_values(arguments: &[&[u8]], name: &str) -> Vec<OsString> {
    let mut arguments = arguments.iter().copied().take_while(|argument| argument != b"--");
    let mut values = Vec::new();
    while let Some(argument) = arguments.next() {
        let value = match argument.strip_prefix(name.as_bytes()) {
            Some([]) => arguments.next(),
            Some([b'=', value @ ..]) => Some(value),
            _ => None,
        };
        values.extend(value.map(|value| OsStr::from_bytes(value).to_owned()));
    }
    values
}

/// Whether this is `cargo install` without `--locked`.
fn ignores_lock_file(arguments: &[&[u8]]) -> bool {
    let command = arguments.iter().skip(1).find(|argument| !argument.starts_with(b"-"));
    command.is_some_and(|command| command == b"install")
        && !arguments.iter().any(|argument| matches!(*argument, b"--locked" | b"--frozen"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_are_read_in_both_forms_up_to_the_programs_own() {
        let line = "cargo run --config a=1 --configure --config=b=2 -- --config c=3";
        let arguments: Vec<_> = line.split(' ').map(str::as_bytes).collect();
        assert_eq!(option_values(&arguments, "--config"), ["a=1", "b=2"]);
    }
}
