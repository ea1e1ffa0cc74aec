//! The device build's wrapper of rustc, which learns how Cargo would give a crate its dependencies.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use super::call::Detail;
use crate::outer::error::{Result, at};
use crate::outer::flags;

/// The crate that is not compiled. Its arguments go to a file of this name, beside its manifest.
pub(super) const CRATE: &str = "offload_arguments";

/// `arguments` are those of a wrapper: rustc, and then its own.
pub(super) fn run(arguments: &[&OsStr]) -> bool {
    let Some((rustc, arguments)) = arguments.split_first() else { return false };
    // Cargo puts the flags for all crates after those for one.
    let types = OsStr::new(Detail::Types.flag());
    let last = arguments.iter().find(|&&argument| argument == types);
    let error = match arguments.contains(&CRATE.as_ref()) {
        true => fs::write(CRATE, arguments.join("\0".as_ref()).as_encoded_bytes()).err(),
        false => Some(Command::new(rustc).args(arguments).args(last).exec()),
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
