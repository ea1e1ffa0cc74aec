//! Libraries of kernels as dependencies, built as the workspace that uses them says.

use std::fs;
use std::process::Command;

use crate::sandbox::{Sandbox, assert_mentions, cargo_home, fails, files_under, succeeds};
use crate::sources::{answering, printing};

#[test]
#[ignore = "slow; run by `cargo xtask install-checks`"]
fn path_and_git_libraries_may_have_the_same_kernel_names() {
    let sandbox = Sandbox::new("namesakes");
    sandbox.package("near", "", &answering("1"));
    // Nobody but its own developers needs this.
    sandbox.package("far", "[dev-dependencies]\nnever-downloaded = \"9\"", &answering("20"));
    let url = sandbox.publish("far", "fix/é");
    let both =
        format!("near = {{ path = \"../near\" }}\nfar = {{ git = \"{url}\", branch = \"fix/é\" }}");
    let library = answering("300 + near::value() + far::value()");
    sandbox.program("user", &both, &library, &printing(&["near", "far", "user"]));
    assert_eq!(sandbox.run("user"), "1\n20\n321\n");

    assert!(!sandbox.path("near/Cargo.lock").exists());
    let checkouts = files_under(&cargo_home().join("git/checkouts"));
    let mut far =
        checkouts.iter().filter(|file| file.to_string_lossy().starts_with("far-")).peekable();
    assert!(far.peek().is_some() && !far.any(|file| file.ends_with("Cargo.lock")));
}

#[test]
#[ignore = "slow; run by `cargo xtask install-checks`"]
fn two_versions_of_one_library_keep_their_own_kernels() {
    let sandbox = Sandbox::new("versions");
    sandbox.package("old/twin", "", &answering("1"));
    sandbox.package("new/twin", "", &answering("2"));
    sandbox.edit("new/twin/Cargo.toml", "0.1.0", "0.2.0");
    let both = "old = { package = \"twin\", path = \"../old/twin\" }
        new = { package = \"twin\", path = \"../new/twin\" }";
    let library = answering("10 * old::value() + new::value()");
    sandbox.program("twins", both, &library, &printing(&["old", "new", "twins"]));
    assert_eq!(sandbox.run("twins"), "1\n2\n12\n");
}

/// A program, `consumer`, whose kernels come from Git and use a second library from Git.
/// Gives the URLs of `library` and `helper`.
fn chain(sandbox: &Sandbox) -> [String; 2] {
    sandbox.plain_package("helper", "", "pub const VALUE: u32 = 1;");
    let helper_url = sandbox.publish("helper", "main");
    let helper = format!("helper = {{ git = \"{helper_url}\" }}");
    sandbox.package("library", &helper, &answering("helper::VALUE"));
    let library_url = sandbox.publish("library", "main");
    let library = format!("library = {{ git = \"{library_url}\" }}");
    sandbox.program("consumer", &library, "", &printing(&["library"]));
    fs::remove_file(sandbox.path("consumer/build.rs")).unwrap();
    [library_url, helper_url]
}

#[test]
#[ignore = "slow; run by `cargo xtask install-checks`"]
fn the_consumers_lock_file_and_patches_are_followed() {
    let sandbox = Sandbox::new("lock");
    let [_, helper_url] = chain(&sandbox);
    succeeds(&mut sandbox.cargo("consumer", "update --workspace"));
    sandbox.edit("helper/src/lib.rs", "= 1", "= 2");
    sandbox.publish("helper", "main");
    // From elsewhere, so that only the option tells which workspace this is.
    let run = || succeeds(&mut sandbox.cargo("", "run --manifest-path consumer/Cargo.toml")).stdout;
    assert_eq!(run(), "1\n");

    succeeds(&mut sandbox.cargo("consumer", "update helper"));
    assert_eq!(run(), "2\n");

    sandbox.plain_package("patched/helper", "", "pub const VALUE: u32 = 3;");
    let patch = format!("[patch.\"{helper_url}\"]\nhelper = {{ path = \"../patched/helper\" }}\n");
    sandbox.write("consumer/Cargo.toml", &(sandbox.read("consumer/Cargo.toml") + &patch));
    assert_eq!(run(), "3\n");
}

#[test]
#[ignore = "slow; run by `cargo xtask install-checks`"]
fn cargo_install_follows_the_lock_file_only_on_request() {
    let sandbox = Sandbox::new("install");
    chain(&sandbox);
    succeeds(&mut sandbox.cargo("consumer", "update --workspace"));
    sandbox.edit("helper/src/lib.rs", "= 1", "= 2");
    sandbox.publish("helper", "main");
    for (option, expected) in [("--offline", "2\n"), ("--locked", "1\n")] {
        let install = format!("install --debug --force --root . --path consumer {option}");
        succeeds(&mut sandbox.cargo("", &install));
        let mut program = Command::new(sandbox.path("bin/consumer"));
        assert_eq!(succeeds(program.env("OFFLOAD_DEVICE", "host")).stdout, expected);
    }
}

#[test]
#[ignore = "slow; run by `cargo xtask install-checks`"]
fn vendored_git_sources_are_used() {
    let sandbox = Sandbox::new("vendor");
    let urls = chain(&sandbox);
    succeeds(&mut sandbox.cargo("consumer", "update --workspace"));

    // What `cargo vendor` would write, but for these two sources only.
    let mut config = "[source.vendored]\ndirectory = \"vendor\"\n".to_owned();
    fs::create_dir(sandbox.path("consumer/vendor")).unwrap();
    for (name, url) in ["library", "helper"].iter().zip(urls) {
        let dir = format!("consumer/vendor/{name}");
        fs::rename(sandbox.path(name), sandbox.path(&dir)).unwrap();
        sandbox.write(&format!("{dir}/.cargo-checksum.json"), r#"{"files":{},"package":null}"#);
        config += &format!("[source.{name}]\ngit = \"{url}\"\nreplace-with = \"vendored\"\n");
    }
    sandbox.write("consumer/.cargo/config.toml", &config);
    sandbox.edit("consumer/vendor/helper/src/lib.rs", "= 1", "= 4");
    assert_eq!(sandbox.run("consumer"), "4\n");
}

#[test]
#[ignore = "slow; run by `cargo xtask install-checks`"]
fn a_type_that_differs_between_the_builds_is_never_launched() {
    let sandbox = Sandbox::new("mismatch");
    let number = "#[cfg(feature = \"wide\")] pub type Number = u64;
        #[cfg(not(feature = \"wide\"))] pub type Number = u32;";
    sandbox.plain_package("number", "[features]\nwide = []", number);
    let kernel = "use offload_kernel::prelude::*;
        #[kernel] pub fn fill(out: &[Slot<number::Number>]) { out[0].set(1); }";
    sandbox.package("narrow", "number = { path = \"../number\" }", kernel);
    let widens = "narrow = { path = \"../narrow\" }
        number = { path = \"../number\", features = [\"wide\"] }";
    let main = "fn main() {
        if let Err(error) = offload::Device::best().unwrap().kernel(narrow::fill) {
            eprintln!(\"{error}\");
            std::process::exit(1);
        }
    }";
    sandbox.program("widens", widens, "", main);
    fs::remove_file(sandbox.path("widens/build.rs")).unwrap();
    let stderr = fails(&mut sandbox.cargo("widens", "run -q")).stderr;
    assert_mentions(&stderr, &["narrow::fill", "`out`", "Slot<u64>", "Slot<u32>"]);
}
