//! Learning how Cargo would give a crate its dependencies, by standing in for rustc.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use crate::outer::error::{Result, at};
use crate::outer::flags;

/// The crate that is not compiled. Its arguments go to a file of this name, beside its manifest.
pub(super) const CRATE: &str = "offload_arguments";

/// `arguments` are those of a wrapper: rustc, and then its own.
pub(super) fn run(arguments: &[&OsStr]) -> bool {
    let Some((rustc, arguments)) = arguments.split_first() else { return false };
    let error = match arguments.contains(&CRATE.as_ref()) {
        true => fs::write(CRATE, arguments.join("\0".as_ref()).as_encoded_bytes()).err(),
        false => Some(Command::new(rustc).args(arguments).exec()),
    };
    error.inspect(|error| eprintln!("error: {error}")).is_none()
}

/// The recorded options that say where dependencies are.
pub(super) fn dependency_options(dir: &Path) -> Result<Vec<String>> {
    let path = dir.join(CRATE);
    let options = flags::options(fs::read_to_string(&path).map_err(at(&path))?.split('\0'));
    let options = options.into_iter().filter(|(name, _)| name == "--extern" || name == "-L");
    Ok(options.flat_map(|(name, value)| [name, value]).collect())
}
