//! The kernels are built again exactly when something that they are made from changes.

use crate::sandbox::{Sandbox, succeeds};
use crate::sources::{answering, printing};

#[test]
#[ignore = "slow; run by `cargo xtask install-checks`"]
fn a_change_to_any_source_reaches_the_kernel() {
    let sandbox = Sandbox::new("sources");
    sandbox.plain_package("helper", "", "pub fn tens() -> u32 { include!(\"../tens.txt\") }");
    sandbox.write("helper/tens.txt", "10");
    let helper = "helper = { path = \"../helper\" }";
    sandbox.program("edited", helper, &answering("helper::tens() + 1"), &printing(&["edited"]));
    assert_eq!(sandbox.run("edited"), "11\n");

    let again = succeeds(&mut sandbox.cargo("edited", "build")).stderr;
    assert!(!again.contains("Compiling"), "{again}");
    sandbox.edit("edited/src/main.rs", "Ok(())", "Ok(()) // edited");
    let program_only = succeeds(&mut sandbox.cargo("edited", "build --verbose")).stderr;
    assert!(!program_only.contains("build-script-build"), "{program_only}");

    sandbox.edit("edited/src/lib.rs", "+ 1", "+ 2");
    assert_eq!(sandbox.run("edited"), "12\n");
    sandbox.write("helper/tens.txt", "20");
    assert_eq!(sandbox.run("edited"), "22\n");
}

#[test]
#[ignore = "slow; run by `cargo xtask install-checks`"]
fn features_and_variables_reach_the_kernel() {
    let sandbox = Sandbox::new("settings");
    sandbox.plain_package(
        "helper",
        "",
        "pub const HUNDRED: bool = option_env!(\"HUNDRED\").is_some();",
    );
    let more = "helper = { path = \"../helper\" }
        [features]
        default = [\"one\"]
        one = []
        \"ten-more_x\" = []";
    let library = answering(
        "cfg!(feature = \"one\") as u32 + 10 * cfg!(feature = \"ten-more_x\") as u32
            + 100 * helper::HUNDRED as u32",
    );
    sandbox.program("settings", more, &library, &printing(&["settings"]));
    assert_eq!(sandbox.run("settings"), "1\n");
    assert_eq!(succeeds(sandbox.cargo("settings", "run").env("HUNDRED", "")).stdout, "101\n");

    let other_features = "run --no-default-features --features ten-more_x";
    assert_eq!(succeeds(&mut sandbox.cargo("settings", other_features)).stdout, "10\n");
}

#[test]
#[ignore = "slow; run by `cargo xtask install-checks`"]
fn generated_code_reaches_the_kernel() {
    let sandbox = Sandbox::new("generated");
    let library = answering("include!(concat!(env!(\"OUT_DIR\"), \"/value.rs\"))");
    sandbox.program("generated", "", &library, &printing(&["generated"]));
    let generate = "offload_build::kernels();
        println!(\"cargo::rerun-if-changed=value.txt\");
        std::fs::copy(\"value.txt\", std::env::var(\"OUT_DIR\").unwrap() + \"/value.rs\").unwrap();";
    sandbox.edit("generated/build.rs", "offload_build::kernels();", generate);
    for value in ["5\n", "6\n"] {
        sandbox.write("generated/value.txt", value);
        assert_eq!(sandbox.run("generated"), value);
    }
}
