//! The quickstart, as a new user's package.

use std::path::Path;

use crate::sandbox::{Sandbox, assert_mentions, fails, files_under, succeeds};
use crate::sources::{answering, printing};

pub(crate) const MAIN: &str = include_str!("../../examples/quickstart/src/main.rs");

#[test]
#[ignore = "slow; run by `cargo xtask install-checks`"]
fn it_runs_with_the_default_targets_and_writes_nothing_beside_its_source() {
    let sandbox = Sandbox::new("quickstart");
    sandbox.lone_program("quickstart", "", MAIN);
    let run = succeeds(sandbox.cargo("quickstart", "run").env_remove("OFFLOAD_TARGETS"));
    assert_mentions(&run.stdout, &["device: host", "saxpy: ", "block_sums: "]);
    assert!(!run.stderr.contains("warning"), "{}", run.stderr);

    let written = ["Cargo.lock", "Cargo.toml", "build.rs", "src/main.rs"];
    assert_eq!(files_under(&sandbox.path("quickstart")), written.map(Path::new));
}

#[test]
#[ignore = "slow; run by `cargo xtask install-checks`"]
fn its_tests_can_call_helpers_and_launch_kernels() {
    let sandbox = Sandbox::new("own tests");
    let unit_test = "
#[test]
fn in_the_library() {
    // With no kernel of their own, the tests need not compile for devices.
    #[cfg(offload_device)] absent();
    assert_eq!(value(), 1);
    offload::Device::best().unwrap().kernel(answer).unwrap();
}";
    let main = printing(&["tested"]);
    let doc: String = main.lines().map(|line| format!("//! {line}\n")).collect();
    let library =
        format!("//! ```\n{doc}//! ```\n{}{unit_test}", answering("thread::index().x as u32 + 1"));
    sandbox.program("tested", "", &library, &main);
    let tests = succeeds(&mut sandbox.cargo("tested", "test")).stdout;
    assert_mentions(&tests, &["in_the_library ... ok", "(line 1) ... ok"]);
}

#[test]
#[ignore = "slow; run by `cargo xtask install-checks`"]
fn a_panic_names_its_file_as_the_host_would_and_follows_the_profile() {
    let sandbox = Sandbox::new("panic");
    let library = answering("u32::MAX + block::size().x as u32");
    sandbox.program("panics", "", &library, &printing(&["panics"]));
    let stderr = fails(&mut sandbox.cargo("panics", "run -q")).stderr;
    assert_mentions(&stderr, &["panics::answer", "src/lib.rs", "overflow"]);
    assert!(!stderr.contains("/src/lib.rs"), "{stderr}");

    let unchecked = "run --config profile.dev.package.panics.debug-assertions=false";
    assert_eq!(succeeds(&mut sandbox.cargo("panics", unchecked)).stdout, "0\n");
}

#[test]
#[ignore = "slow; run by `cargo xtask install-checks`"]
fn the_library_may_also_be_a_shared_object() {
    let sandbox = Sandbox::new("cdylib");
    let kinds = "[lib]\ncrate-type = [\"cdylib\", \"rlib\"]";
    let library = answering("block::size().x as u32");
    sandbox.program("plugin", kinds, &library, &printing(&["plugin"]));
    assert_eq!(sandbox.run("plugin"), "1\n");

    sandbox.edit("plugin/Cargo.toml", ", \"rlib\"", "");
    succeeds(&mut sandbox.cargo("plugin", "build --lib"));
}
