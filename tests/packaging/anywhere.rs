//! Kernels in each kind of crate that a package can have, under each command that builds one.

use std::process::Command;

use crate::sandbox::{Sandbox, assert_mentions, fails, succeeds};
use crate::sources::PARTICLES;

/// A crate's source whose function `show` prints a name and then what its own kernel gives, which is `number`.
fn showing(name: &str, number: &str) -> String {
    format!(
        "{PARTICLES}\nfn show() {{ println!(\"{name} {{}}\", force(|x: f32| x + {number})); }}\n"
    )
}

#[test]
#[ignore = "slow; run by `cargo xtask install-checks`"]
fn a_package_needs_no_library() {
    let sandbox = Sandbox::new("anywhere");
    sandbox.plain_package(
        "extra",
        "[features]\nmore = []",
        "pub const N: f32 = cfg!(feature = \"more\") as u8 as f32;",
    );
    sandbox.plain_package("for-tests", "", "pub fn two() -> f32 { 2.0 }");
    let more = "renamed = { package = \"extra\", path = \"../extra\", optional = true }
        [features]
        default = [\"renamed/more\"]
        [dev-dependencies]
        for-tests = { path = \"../for-tests\" }
        [[bench]]
        name = \"timed\"
        harness = false";
    let (main, test) = ("fn main() { show() }", "#[test] fn shown() { show() }");
    sandbox.lone_program("anywhere", more, &(showing("program", "renamed::N") + main + test));
    sandbox.write("anywhere/tests/outside.rs", &(showing("test", "for_tests::two()") + test));
    sandbox.write("anywhere/examples/small.rs", &(showing("example", "3.0") + main));
    sandbox.write("anywhere/benches/timed.rs", &(showing("benchmark", "4.0") + main));

    let printed = |command| succeeds(&mut sandbox.cargo("anywhere", command)).stdout;
    assert_eq!(printed("run"), "program 11\n");
    assert_mentions(&printed("test -- --nocapture"), &["program 11", "test 12"]);
    assert_eq!(printed("run --example small"), "example 13\n");
    assert_eq!(printed("bench --profile dev --bench timed"), "benchmark 14\n");
    let again = succeeds(&mut sandbox.cargo("anywhere", "test --no-run")).stderr;
    assert!(!again.contains("Compiling"), "{again}");

    let url = sandbox.publish("", "main");
    for source in ["--path anywhere".into(), format!("--git {url} anywhere")] {
        succeeds(
            &mut sandbox.cargo("", &format!("install --debug --force --root installed {source}")),
        );
        let mut program = Command::new(sandbox.path("installed/bin/anywhere"));
        assert_eq!(succeeds(program.env("OFFLOAD_DEVICE", "host")).stdout, "program 11\n");
    }
}

#[test]
#[ignore = "slow; run by `cargo xtask install-checks`"]
fn a_file_that_only_the_device_build_reads_is_watched() {
    let sandbox = Sandbox::new("watched");
    let number = "core::cfg_select! { offload_device => include!(\"number.txt\"), _ => 0.0 }";
    sandbox.lone_program("watched", "", &(showing("is", number) + "fn main() { show() }"));
    for (number, expected) in [("1.0", "is 11\n"), ("2.0", "is 12\n")] {
        sandbox.write("watched/src/number.txt", number);
        assert_eq!(sandbox.run("watched"), expected);
    }
}

#[test]
#[ignore = "slow; run by `cargo xtask install-checks`"]
fn a_marker_that_is_not_needed_does_no_harm() {
    let sandbox = Sandbox::new("idle marker");
    let main =
        "offload::kernels!(); fn main() { #[cfg(offload_device)] absent(); println!(\"ran\") }";
    sandbox.lone_program("idle", "", main);
    assert_eq!(sandbox.run("idle"), "ran\n");
}

#[test]
#[ignore = "slow; run by `cargo xtask install-checks`"]
fn a_documentation_test_that_rustdoc_builds_alone_is_told_so() {
    let sandbox = Sandbox::new("alone");
    let library = "//! ```standalone_crate\n//! #[offload_kernel::kernel] fn stray() {}\n//! ```";
    sandbox.program("alone", "", library, "fn main() {}");
    assert_mentions(
        &fails(&mut sandbox.cargo("alone", "test --doc")).stdout,
        &["is not a `standalone_crate`"],
    );
}
