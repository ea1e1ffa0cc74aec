//! The user's Rust toolchain: the one that a Cargo command in this directory would use.

use std::env;
use std::ffi::OsString;
use std::process::Command;

use anyhow::{Context, Result, anyhow, ensure};
use cargo_metadata::semver::Version;
use offload_compiler::{RustcVersion, Toolchain};

/// The oldest Rust that builds kernels.
const OLDEST: &str = env!("CARGO_PKG_RUST_VERSION");

pub(crate) struct Rustc {
    path: OsString,
    pub(crate) release: String,
    pub(crate) host: String,
    pub(crate) llvm: String,
}

impl Rustc {
    pub(crate) fn find() -> Result<Self> {
        let path = program("RUSTC", "rustc");
        let version = RustcVersion::of(path.as_ref()).map_err(|why| {
            anyhow!("cannot run {}, which rustup installs with Rust: {why}", path.display())
        })?;
        let field = |name: &str| {
            let value = version.field(name).map(String::from);
            value.with_context(|| format!("{} does not give its {name}", path.display()))
        };
        Ok(Self {
            release: field("release")?,
            host: field("host")?,
            llvm: field("LLVM version")?,
            path,
        })
    }

    /// Loads its LLVM.
    pub(crate) fn toolchain(&self) -> Result<Toolchain> {
        let (release, oldest) =
            (Version::parse(&self.release)?, Version::parse(&format!("{OLDEST}.0"))?);
        ensure!(
            (release.major, release.minor) >= (oldest.major, oldest.minor),
            "Offload needs Rust {OLDEST} or later, and this is {release}; run `rustup update`"
        );
        Ok(Toolchain::of_rustc(self.path.as_ref(), &self.host)?)
    }
}

pub(crate) fn cargo() -> Command {
    Command::new(program("CARGO", "cargo"))
}

fn program(variable: &str, usual: &str) -> OsString {
    env::var_os(variable).filter(|path| !path.is_empty()).unwrap_or_else(|| usual.into())
}

/// Runs one of the toolchain's programs, which must succeed, and gives its standard output.
pub(crate) fn output_of(command: &mut Command) -> Result<String> {
    let program = command.get_program().to_owned();
    let output = command.output().with_context(|| {
        format!("cannot run {}, which rustup installs with Rust", program.display())
    })?;
    let said = String::from_utf8_lossy(&output.stderr);
    let said = match said.split_once("error: ").map_or(&*said, |(_, reason)| reason).trim() {
        "" => &format!("{} failed ({})", program.display(), output.status),
        reason => reason,
    };
    ensure!(output.status.success(), "{said}");
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
