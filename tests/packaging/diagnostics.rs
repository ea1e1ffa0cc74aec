//! What users are told when something is wrong, by the build and by Cargo's other commands.

use std::fs;

use serde_json::Value;

use crate::sandbox::{Sandbox, assert_mentions, fails, succeeds};
use crate::sources::{answering, printing};

fn sandbox_with(name: &str, expression: &str) -> Sandbox {
    let sandbox = Sandbox::new(name);
    sandbox.program(name, "", &answering(expression), &printing(&[name]));
    sandbox
}

fn messages(stdout: &str, reason: &str) -> Vec<Value> {
    let all = stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    all.filter(|message| message["reason"] == reason).collect()
}

#[test]
#[ignore = "slow; run by `cargo xtask install-checks`"]
fn a_type_error_reaches_the_editor_once_with_its_place() {
    let sandbox = sandbox_with("typo", "\"seven\"");
    let stdout = fails(&mut sandbox.cargo("typo", "build --message-format=json")).stdout;
    let mut errors = messages(&stdout, "compiler-message");
    errors.retain(|line| line["message"]["level"] == "error");
    let [error] = &errors[..] else { panic!("{errors:#?}") };
    assert_eq!(error["message"]["code"]["code"], "E0308");
    assert_eq!(error["message"]["spans"][0]["file_name"], "src/lib.rs");
    assert_eq!(error["message"]["spans"][0]["line_start"], 4);

    sandbox.edit("typo/src/lib.rs", "\"seven\"", "7");
    assert_eq!(sandbox.run("typo"), "7\n");
}

#[test]
#[ignore = "slow; run by `cargo xtask install-checks`"]
fn an_error_in_the_device_build_alone_fails_the_build() {
    let sandbox = sandbox_with("onesided", "#[cfg(offload_device)] absent();\n    7");
    let stderr = fails(&mut sandbox.cargo("onesided", "build")).stderr;
    assert_mentions(&stderr, &["does not compile for devices", "`absent`", "src/lib.rs:4"]);
}

#[test]
#[ignore = "slow; run by `cargo xtask install-checks`"]
fn what_a_device_cannot_do_is_named_with_its_calls() {
    let sandbox = sandbox_with("allocates", "*std::hint::black_box(Box::new(7))");
    let stderr = fails(&mut sandbox.cargo("allocates", "build")).stderr;
    assert_mentions(&stderr, &["allocates::answer", "allocates::value", "src/lib.rs:4"]);
}

#[test]
#[ignore = "slow; run by `cargo xtask install-checks`"]
fn system_calls_and_assembly_are_refused() {
    let cases = [
        ("asks_pid", "std::process::id()", "calls `std::process::id`"),
        ("prints", "{ println!(); 1 }", "calls `std::io::stdio::_print`"),
        ("assembles", "unsafe { std::arch::asm!(\"nop\"); 1 }", "uses inline assembly"),
    ];
    for (name, expression, fault) in cases {
        let stderr = fails(&mut sandbox_with(name, expression).cargo(name, "build")).stderr;
        assert_mentions(&stderr, &[&format!("kernel `{name}::answer` {fault}"), "src/lib.rs:4"]);
    }
}

#[test]
#[ignore = "slow; run by `cargo xtask install-checks`"]
fn clippy_and_rustdoc_see_kernels() {
    let sandbox = sandbox_with("linted", "7");
    succeeds(&mut sandbox.cargo("linted", "clippy --all-targets -- -D warnings"));
    // Clippy needs no image, and that must not leave the real build without one.
    assert_eq!(sandbox.run("linted"), "7\n");

    let stdout =
        succeeds(&mut sandbox.cargo("linted", "doc --no-deps --message-format=json")).stdout;
    let artifacts = messages(&stdout, "compiler-artifact");
    let mut files = artifacts.iter().filter_map(|artifact| artifact["filenames"][0].as_str());
    let index = files.find(|file| file.ends_with("linted/index.html")).unwrap();
    assert_mentions(&fs::read_to_string(index).unwrap(), &["fn.answer.html", "Writes the value."]);

    sandbox.edit("linted/src/lib.rs", "out[0].set(value());", "if out.len() == 0 { value(); }");
    let stderr = fails(&mut sandbox.cargo("linted", "clippy -- -D warnings")).stderr;
    assert_mentions(&stderr, &["clippy::len_zero", "src/lib.rs:10"]);
}

#[test]
#[ignore = "slow; run by `cargo xtask install-checks`"]
fn a_check_compiles_no_kernel() {
    let sandbox = sandbox_with("unbuilt", "*std::hint::black_box(Box::new(7))");
    for command in ["check --all-targets", "clippy", "doc --no-deps"] {
        succeeds(&mut sandbox.cargo("unbuilt", command));
    }
    assert_mentions(&fails(&mut sandbox.cargo("unbuilt", "build")).stderr, &["allocates memory"]);
}

#[test]
#[ignore = "slow; run by `cargo xtask install-checks`"]
fn a_missing_build_script_is_explained() {
    let sandbox = sandbox_with("scriptless", "7");
    fs::remove_file(sandbox.path("scriptless/build.rs")).unwrap();
    let stderr = fails(&mut sandbox.cargo("scriptless", "build")).stderr;
    assert_mentions(&stderr, &["offload_build::kernels()"]);
}

#[test]
#[ignore = "slow; run by `cargo xtask install-checks`"]
fn bad_settings_are_named() {
    let sandbox = sandbox_with("unset", "7");
    let build = |name, value| fails(sandbox.cargo("unset", "build").env(name, value)).stderr;
    assert_mentions(&build("OFFLOAD_TARGETS", "host,sm90"), &["OFFLOAD_TARGETS", "\"sm90\""]);
    assert_mentions(&build("OFFLOAD_LLVM_LIBRARY", "absent.so"), &["absent.so", "rustup"]);
}

#[test]
#[ignore = "slow; run by `cargo xtask install-checks`"]
fn the_ir_is_kept_on_request() {
    let sandbox = sandbox_with("kept", "7");
    let stderr = succeeds(sandbox.cargo("kept", "build").env("OFFLOAD_KEEP_IR", "1")).stderr;
    let (_, dir) = stderr.lines().find_map(|line| line.split_once("IR is in ")).unwrap();
    let files = crate::sandbox::files_under(dir.as_ref());
    assert!(files.iter().any(|file| file.extension().is_some_and(|end| end == "ll")), "{files:?}");
}
