//! Builds the C programs of this package and `examples/c`, and runs them against the C library.

mod coverage;
mod example;
mod llvm_tools;
mod prefix;
mod suite;

use std::path::{Path, PathBuf};
use std::process::Command;

use offload_stand_in::{Driver, Installed};

/// Where Debian's liboffload-22-dev and llvm-22-dev are.
const LLVM: &str = "/usr/lib/llvm-22";

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().join(path)
}

/// Runs a command that must succeed, and gives its standard output.
fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    let last = stdout.lines().rfind(|line| !line.starts_with("outcome ")).unwrap_or_default();
    assert!(output.status.success(), "{command:?}: {}\n{last}\n{stderr}", output.status);
    stdout.into_owned()
}

/// The variables that give a process this driver, and choose its second device.
fn use_driver<'a>(command: &'a mut Command, driver: &Installed) -> &'a mut Command {
    command.envs(driver.command().get_envs().filter_map(|(name, value)| Some((name, value?))))
}

/// Runs a command with each of these drivers, and gives all that it printed.
fn on_each(drivers: &[Driver], command: impl Fn() -> Command) -> String {
    let on_drivers = drivers.iter().map(|it| output_of(use_driver(&mut command(), &it.install())));
    on_drivers.collect()
}
