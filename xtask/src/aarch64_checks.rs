//! `cargo xtask aarch64-checks`: the tests of kernels, built for AArch64 and run under qemu-user.

use std::env;
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::tools::Tools;
use crate::workspace::{Workspace, output_of};

const TRIPLE: &str = "aarch64-unknown-linux-gnu";
const QEMU: &str = "qemu-aarch64";
const LINKER: &str = "aarch64-linux-gnu-gcc";
/// Where Debian puts AArch64's C library.
const C_ROOT: &str = "/usr/aarch64-linux-gnu";

/// Each package, and its test program.
const SUITES: [(&str, &str); 2] =
    [("offload-language-tests", "language"), ("offload-library-tests", "library")];

/// Each device, and its lanes if it is the checked one.
const DEVICES: [(&str, Option<&str>); 3] =
    [("host", None), ("checked", Some("32")), ("checked", Some("64"))];

/// The first two start their own program again, which needs `binfmt_misc`. The last reads PTX.
const SKIPPED: [&str; 3] = ["again_", "prints::", "an_aligned_element_moves_in_one_instruction"];

/// The device build takes Cargo's rustc, and neither its wrappers nor a `--sysroot` among its flags.
const RUSTC_SCRIPT: &str = r#"#!/bin/sh
exec "${0%/*}/bin/rustc" --sysroot "${0%/*}" "$@"
"#;

pub(crate) fn run(workspace: &Workspace) -> Result<()> {
    let missing = missing_packages().join(" ");
    ensure!(missing.is_empty(), "Debian packages are missing: run `apt-get install {missing}`");

    let mut cargo = cross_cargo(workspace, "test");
    for (package, test) in SUITES {
        cargo.args(["--package", package, "--test", test]);
    }
    cargo.arg("--no-run").env("RUSTC", cross_rustc(workspace)?);
    cargo.env("OFFLOAD_TARGETS", "host,checked");
    let built = workspace.build_with(cargo)?;

    let mut failed = Vec::new();
    for (package, _) in SUITES {
        let tests = built.programs.iter().find(|it| it.is_test && it.package == package);
        let tests = tests.with_context(|| format!("no test of {package} was built"))?;
        for (device, lanes) in DEVICES {
            let with_lanes = lanes.map(|it| format!(" with {it} lanes")).unwrap_or_default();
            let name = format!("{package} on the {device} device{with_lanes}");
            println!("== {name}");
            if let Err(error) = emulate(&tests.path, device, lanes) {
                println!("{error:#}");
                failed.push(name);
            }
        }
    }
    ensure!(failed.is_empty(), "these failed: {}", failed.join("; "));
    Ok(())
}

fn missing_packages() -> Vec<&'static str> {
    let runs = |program| output_of(Command::new(program).arg("--version")).is_ok();
    let packages = [
        ("qemu-user", runs(QEMU)),
        ("gcc-aarch64-linux-gnu", runs(LINKER)),
        ("libc6-dev-arm64-cross", Path::new(C_ROOT).join("lib/libc.so").exists()),
    ];
    packages.into_iter().filter_map(|(name, is_there)| (!is_there).then_some(name)).collect()
}

fn cross_cargo(workspace: &Workspace, command: &str) -> Command {
    let mut cargo = workspace.cargo(&[command, "--locked", "--target", TRIPLE]);
    cargo.env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER", LINKER);
    cargo
}

fn emulate(tests: &Path, device: &str, lanes: Option<&str>) -> Result<()> {
    let qemu = || {
        let mut qemu = Command::new(QEMU);
        // This processor has nothing newer than `armv8-a`.
        qemu.args(["-cpu", "cortex-a53", "-L", C_ROOT]).arg(tests);
        qemu.args(SKIPPED.iter().flat_map(|name| ["--skip", name]));
        qemu.env("OFFLOAD_DEVICE", device).env("RUST_BACKTRACE", "0");
        qemu.envs(lanes.map(|lanes| ("OFFLOAD_CHECKED_LANES", lanes)));
        qemu
    };
    ensure!(output_of(qemu().arg("--list"))?.contains(": test"), "it has no tests");
    output_of(qemu().arg("--quiet").stdout(Stdio::inherit()).stderr(Stdio::inherit())).map(drop)
}

/// The current rustc, with a sysroot of links that also has a standard library for AArch64.
///
/// `-Zbuild-std` would not do: the kernel compiler links with the builtins in the sysroot.
fn cross_rustc(workspace: &Workspace) -> Result<PathBuf> {
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()));
    let real = output_of(rustc.current_dir(workspace.root()).args(["--print", "sysroot"]))?;
    let real = Path::new(real.trim_end());
    let version = output_of(Command::new(real.join("bin/rustc")).arg("--version"))?;
    let version = version.split(' ').nth(1).context("rustc gave no version")?;

    let sysroot = workspace.target_dir().join(format!("aarch64-sysroot-{version}"));
    let (rustc, libraries) = (sysroot.join("rustc"), sysroot.join("lib/rustlib").join(TRIPLE));
    if rustc.exists() && fs::read_link(sysroot.join("bin")).is_ok_and(|it| it == real.join("bin")) {
        return Ok(rustc);
    }
    _ = fs::remove_dir_all(&sysroot);
    build_std(workspace, &Tools::new(workspace)?.rust_library(version)?, &libraries.join("lib"))?;
    for folder in ["lib", "lib/rustlib"] {
        for entry in fs::read_dir(real.join(folder))? {
            let entry = entry?;
            let link = sysroot.join(folder).join(entry.file_name());
            if !link.exists() {
                symlink(entry.path(), link)?;
            }
        }
    }
    symlink(real.join("bin"), sysroot.join("bin"))?;
    // Made last, the script also tells a whole sysroot from an interrupted one.
    let mut script = OpenOptions::new().write(true).create_new(true).mode(0o755).open(&rustc)?;
    script.write_all(RUSTC_SCRIPT.as_bytes())?;
    Ok(rustc)
}

fn build_std(workspace: &Workspace, source: &Path, destination: &Path) -> Result<()> {
    eprintln!("building the standard library for {TRIPLE}");
    fs::create_dir_all(destination).with_context(|| destination.display().to_string())?;
    let staging = tempfile::tempdir_in(workspace.target_dir())?;
    let mut cargo = cross_cargo(workspace, "build");
    cargo.args(["--release", "--features=backtrace", "--manifest-path"]);
    cargo.arg(source.join("sysroot/Cargo.toml")).arg("--target-dir").arg(staging.path());
    cargo.env("CARGO_BUILD_BUILD_DIR", staging.path()).env("RUSTC_BOOTSTRAP", "1");
    // The device build links the library's bitcode.
    let flags = ["-Zforce-unstable-if-unmarked", "-Cembed-bitcode=yes", "--cap-lints=allow"];
    cargo.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
    // This keeps its dependencies' symbols apart from those of the same crates in the tests.
    cargo.env("__CARGO_DEFAULT_LIB_METADATA", "sysroot");
    output_of(&mut cargo).context("building the standard library")?;

    for entry in fs::read_dir(staging.path().join(TRIPLE).join("release/deps"))? {
        let entry = entry?;
        if entry.path().extension().is_some_and(|it| it == "rlib") {
            fs::rename(entry.path(), destination.join(entry.file_name()))?;
        }
    }
    Ok(())
}
