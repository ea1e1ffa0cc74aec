//! Whatever makes Cargo build a dependency again for the host reaches the kernels too.

use crate::sandbox::{Sandbox, succeeds};
use crate::sources::{answering, printing};

/// Statements for a build script that make code of the file at `path`, and name no input.
fn generating(path: &str) -> String {
    format!("std::fs::copy({path}, std::env::var(\"OUT_DIR\").unwrap() + \"/value.rs\").unwrap();")
}

const GENERATED: &str = "include!(concat!(env!(\"OUT_DIR\"), \"/value.rs\"))";

/// Writes `helper`, whose `VALUE` is what its build script generates with these statements.
fn helper(sandbox: &Sandbox, statements: &str) {
    sandbox.plain_package("helper", "", &format!("pub const VALUE: u32 = {GENERATED};"));
    sandbox.write("helper/build.rs", &format!("fn main() {{ {statements} }}"));
}

#[track_caller]
fn assert_is_fresh(sandbox: &Sandbox, dir: &str) {
    let again = succeeds(&mut sandbox.cargo(dir, "build")).stderr;
    assert!(!again.contains("Compiling"), "{again}");
}

#[test]
#[ignore = "slow; run by `cargo xtask install-checks`"]
fn a_script_that_names_no_input_depends_on_its_whole_package() {
    let sandbox = Sandbox::new("unnamed");
    let newest =
        "[\"new.txt\", \"data/old.txt\"].into_iter().find(|path| std::fs::exists(path).unwrap())";
    helper(&sandbox, &generating(&format!("{newest}.unwrap()")));
    sandbox.write("helper/data/old.txt", "1");
    let dependency = "helper = { path = \"../helper\" }";
    sandbox.program("unnamed", dependency, &answering("helper::VALUE"), &printing(&["unnamed"]));
    assert_eq!(sandbox.run("unnamed"), "1\n");
    assert_is_fresh(&sandbox, "unnamed");

    sandbox.write("helper/data/old.txt", "2");
    assert_eq!(sandbox.run("unnamed"), "2\n");
    sandbox.write("helper/new.txt", "3");
    assert_eq!(sandbox.run("unnamed"), "3\n");
}

#[test]
#[ignore = "slow; run by `cargo xtask install-checks`"]
fn so_does_the_librarys_own_script_but_not_on_the_target_directory() {
    let sandbox = Sandbox::new("own");
    sandbox.program("own", "", &answering(GENERATED), &printing(&["own"]));
    let call = "offload_build::kernels();";
    sandbox.edit("own/build.rs", call, &format!("{call} {}", generating("\"value.txt\"")));
    std::os::unix::fs::symlink(crate::sandbox::target_dir(), sandbox.path("own/output")).unwrap();
    for value in ["5\n", "6\n"] {
        sandbox.write("own/value.txt", value);
        assert_eq!(sandbox.run("own"), value);
    }
    assert_is_fresh(&sandbox, "own");
}

#[test]
#[ignore = "slow; run by `cargo xtask install-checks`"]
fn what_a_git_dependency_reads_from_outside_is_followed() {
    let sandbox = Sandbox::new("outside");
    let file = |name| format!("{:?}", sandbox.path(name));
    let named = format!("println!(\"cargo::rerun-if-changed={{}}\", {});", file("ones.txt"));
    helper(&sandbox, &(named + &generating(&file("ones.txt"))));
    sandbox.plain_package("leaf", "", "pub const VALUE: u32 = 0;");
    let leaf_url = sandbox.publish("leaf", "main");
    let manifest = sandbox.read("helper/Cargo.toml");
    let leaf = format!("[dependencies]\nleaf = {{ git = \"{leaf_url}\" }}\n");
    sandbox.write("helper/Cargo.toml", &(manifest + &leaf));
    let more = format!(
        " + include!({}) + leaf::VALUE + option_env!(\"CARGO_THOUSAND\").is_some() as u32 * 1000;",
        file("tens.txt")
    );
    sandbox.edit("helper/src/lib.rs", ";", &more);

    let dependencies = format!(
        "helper = {{ git = \"{}\" }}\n[patch.\"{leaf_url}\"]\nleaf = {{ path = \"../leaf\" }}",
        sandbox.publish("helper", "main")
    );
    sandbox.program("outside", &dependencies, &answering("helper::VALUE"), &printing(&["outside"]));
    sandbox.write("ones.txt", "1");
    sandbox.write("tens.txt", "10");
    assert_eq!(sandbox.run("outside"), "11\n");
    assert_is_fresh(&sandbox, "outside");

    for (path, contents, expected) in [
        ("ones.txt", "2", "12\n"),
        ("tens.txt", "20", "22\n"),
        ("leaf/src/lib.rs", "pub const VALUE: u32 = 100;", "122\n"),
    ] {
        sandbox.write(path, contents);
        assert_eq!(sandbox.run("outside"), expected, "after an edit of {path}");
    }
    let mut with_variable = sandbox.cargo("outside", "run");
    assert_eq!(succeeds(with_variable.env("CARGO_THOUSAND", "")).stdout, "1122\n");
}
