//! What a rustc says of itself.

use std::path::Path;
use std::process::Command;

/// The output of `rustc -vV`.
#[derive(Clone, Debug, Hash)]
pub struct RustcVersion(String);

impl RustcVersion {
    /// The error says why `rustc` cannot be run, or is what it printed when it failed.
    pub fn of(rustc: &Path) -> Result<Self, String> {
        let output = Command::new(rustc).arg("-vV").output().map_err(|why| why.to_string())?;
        match output.status.success() {
            true => Ok(Self(String::from_utf8_lossy(&output.stdout).into())),
            false => Err(String::from_utf8_lossy(&output.stderr).trim_end().into()),
        }
    }

    /// The value of a line, such as `host` or `release`.
    pub fn field(&self, name: &str) -> Option<&str> {
        self.0.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }
}
