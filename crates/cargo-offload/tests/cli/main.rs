//! Runs the tool as its users do. What needs a whole build of Offload is in `cargo xtask install-checks`.

mod build;
mod info;
mod inspect;
mod new;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use serde_json::Value;
use tempfile::TempDir;

const TOOL: &str = env!("CARGO_BIN_EXE_cargo-offload");

/// An empty directory to run the tool in.
struct Place(TempDir);

impl Place {
    fn new() -> Self {
        Self(tempfile::Builder::new().prefix("offload é ").tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The tool as Cargo starts it, with `arguments` that are separated by spaces.
    fn tool(&self, arguments: &str) -> Command {
        self.copy_of_tool(TOOL.as_ref(), arguments)
    }

    fn copy_of_tool(&self, tool: &Path, arguments: &str) -> Command {
        let mut tool = Command::new(tool);
        tool.current_dir(self.0.path()).arg("offload").args(arguments.split(' '));
        tool.env("CARGO", env!("CARGO")).env("CARGO_NET_OFFLINE", "true");
        tool.env_remove("OFFLOAD_DEVICE").env_remove("OFFLOAD_TARGETS");
        tool
    }
}

fn checkout() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize().unwrap()
}

/// The standard output of a command that succeeds.
#[track_caller]
fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
fn json(command: &mut Command) -> Value {
    serde_json::from_str(&output(command)).unwrap()
}

/// Asserts that a command ends with `code`, prints nothing, and gives an error that has `phrase`.
#[track_caller]
fn assert_fails(command: &mut Command, code: i32, phrase: &str) {
    let output = command.output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert_eq!((output.status.code(), &*output.stdout), (Some(code), &[][..]), "{stderr}");
    assert_mentions(&stderr, &["error: ", phrase]);
}

#[track_caller]
fn assert_mentions(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "expected `{phrase}` in:\n{text}");
    }
}

#[test]
fn it_also_runs_without_cargo_and_explains_itself() {
    let help = output(Command::new(TOOL).arg("--help"));
    assert_mentions(&help, &["Usage: cargo offload", "info", "new", "build", "inspect"]);
    assert_fails(&mut Place::new().tool("inspcet"), 2, "'inspect'");
}

#[test]
fn a_closed_pipe_is_no_error_and_a_full_disk_is() {
    let place = Place::new();
    place.write("a.image", offload_inspected::scale().image());
    let (reader, writer) = io::pipe().unwrap();
    drop(reader);
    let ended = place.tool("inspect a.image").stdout(writer).output().unwrap();
    assert_eq!((ended.status.code(), &*ended.stderr), (Some(0), &[][..]));

    let full = File::options().write(true).open("/dev/full").unwrap();
    assert_fails(place.tool("inspect a.image").stdout(full), 1, "cannot write the output");
}
