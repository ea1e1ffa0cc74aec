//! The workspace that is being built, whose lock file, patches and configuration the device build
//! follows. Cargo does not tell a build script where that is, so this looks at Cargo's process.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;
use toml::Table;

use super::package::Package;

/// Cargo sets these for a build script and not for rustc, where `env!` gives the user's own.
const SCRIPT_VARIABLES: [&str; 6] = ["DEBUG", "HOST", "NUM_JOBS", "OPT_LEVEL", "PROFILE", "TARGET"];

pub(super) struct Consumer {
    /// Where Cargo was started, which decides the configuration files that it reads.
    pub(super) cwd: PathBuf,
    /// The values of its `--config` options.
    pub(super) config: Vec<OsString>,
    /// What it was started with for each of [`SCRIPT_VARIABLES`].
    pub(super) variables: [(&'static str, Option<OsString>); SCRIPT_VARIABLES.len()],
    /// Absent if no lock file names the package, as under `cargo install` from a registry.
    pub(super) workspace: Option<Workspace>,
}

pub(super) struct Workspace {
    pub(super) root: PathBuf,
    /// The text of `Cargo.lock`, or nothing if Cargo is not following it.
    pub(super) lock: String,
    /// Where the lock file may have the package from: there can be namesakes. `None` is a path.
    pub(super) sources: Vec<Option<String>>,
    pub(super) manifest: Table,
}

impl Consumer {
    pub(super) fn find(package: &Package) -> Self {
        let process = PathBuf::from(format!("/proc/{}", std::os::unix::process::parent_id()));
        let cwd = fs::read_link(process.join("cwd")).unwrap_or_else(|_| package.dir.clone());
        let command_line = fs::read(process.join("cmdline")).unwrap_or_default();
        let arguments: Vec<_> = command_line.split(|&byte| byte == 0).collect();

        let last_path = |option| option_values(&arguments, option).pop().map(|path| cwd.join(path));
        let manifest_dir = last_path("--manifest-path").map(|path| path.with_file_name(""));
        let invoked_in = manifest_dir.or_else(|| last_path("--path")).unwrap_or(cwd.clone());
        let mut workspace = [&invoked_in, &package.work_dir, &package.dir]
            .into_iter()
            .find_map(|dir| Workspace::around(dir, package));
        if let Some(workspace) = &mut workspace
            && ignores_lock_file(&arguments)
        {
            workspace.lock.clear();
        }
        let environment = fs::read(process.join("environ")).unwrap_or_default();
        let variables = SCRIPT_VARIABLES.map(|name| (name, variable_value(&environment, name)));
        Self { config: option_values(&arguments, "--config"), cwd, variables, workspace }
    }

    /// Makes the paths in `text` that are in the workspace relative to it, as Cargo has them.
    pub(super) fn shorten_paths(&self, text: &str) -> String {
        match &self.workspace {
            Some(Workspace { root, .. }) => strip_directory(text, &root.to_string_lossy()),
            None => text.into(),
        }
    }
}

impl Workspace {
    /// The workspace that `dir` is in, if it uses the package.
    fn around(dir: &Path, package: &Package) -> Option<Self> {
        #[derive(Deserialize)]
        struct Lock {
            package: Vec<Locked>,
        }
        #[derive(Deserialize)]
        struct Locked {
            name: String,
            version: String,
            source: Option<String>,
        }

        let located = Command::new(&package.cargo)
            .args(["locate-project", "--workspace", "--message-format=plain"])
            .current_dir(dir)
            .output()
            .ok()?;
        let manifest = Path::new(OsStr::from_bytes(located.stdout.strip_suffix(b"\n")?));
        let root = manifest.parent()?.to_owned();
        let lock = fs::read_to_string(root.join("Cargo.lock")).ok()?;
        let sources: Vec<_> = (toml::from_str::<Lock>(&lock).ok()?.package.into_iter())
            .filter(|locked| locked.name == package.name && locked.version == package.version)
            .map(|locked| locked.source)
            .collect();
        let manifest = fs::read_to_string(manifest).ok()?.parse().ok()?;
        (!sources.is_empty()).then_some(Self { root, lock, sources, manifest })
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

fn variable_value(environment: &[u8], name: &str) -> Option<OsString> {
    let mut settings = environment.split(|&byte| byte == 0);
    let value = settings.find_map(|it| it.strip_prefix(name.as_bytes())?.strip_prefix(b"="));
    value.map(|value| OsStr::from_bytes(value).to_owned())
}

/// Whether this is `cargo install` without `--locked`.
fn ignores_lock_file(arguments: &[&[u8]]) -> bool {
    let command = arguments.iter().skip(1).find(|argument| !argument.starts_with(b"-"));
    command.is_some_and(|command| command == b"install")
        && !arguments.iter().any(|argument| matches!(*argument, b"--locked" | b"--frozen"))
}

/// Removes `dir/` wherever it starts a path.
fn strip_directory(text: &str, dir: &str) -> String {
    let prefix = format!("{dir}/");
    let mut pieces = text.split(&prefix);
    let mut stripped = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        if stripped.ends_with(|last: char| !last.is_whitespace() && !"(`".contains(last)) {
            stripped += &prefix;
        }
        stripped += piece;
    }
    stripped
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

    #[test]
    fn only_the_start_of_a_path_is_stripped() {
        let text = "/src/src/lib.rs:3 calls /rust/core/src/ops.rs (/src/a.rs)";
        assert_eq!(
            strip_directory(text, "/src"),
            "src/lib.rs:3 calls /rust/core/src/ops.rs (a.rs)"
        );
    }
}
