//! Each way of getting Offload, from the whole repository.

use std::process::Command;
use std::{env, fs};

use offload_test_support::commands::installed;
use serde_json::Value;

use crate::quickstart::MAIN;
use crate::sandbox::{
    Sandbox, assert_mentions, fails, files_under, remove, succeeds, target_dir, whole_repository,
};
use crate::sources::{BUILD_SCRIPT, answering, printing};

/// A program with no kernel of its own.
const SORTER: &str = r#"use offload_algorithms::prelude::*;

offload::kernels!();

fn main() -> offload::Result<()> {
    let queue = offload::Device::best()?.queue()?;
    let mut x = queue.upload(&[30u32, 10, 20])?;
    queue.sort(&mut x)?;
    let squares: u32 = queue.iter(&x).map(|v| v * v).sum()?;
    println!("{:?} {squares}", queue.download(&x)?);
    Ok(())
}
"#;

const SORTER_SAYS: &str = "[10, 20, 30] 1400\n";

const QUICKSTART_SAYS: &[&str] = &["device: host", "saxpy: ", "block_sums: "];

#[test]
#[ignore = "slow; run by `cargo xtask install-checks`"]
fn the_main_job_builds_from_git_and_then_needs_neither_rust_nor_llvm() {
    let sandbox = Sandbox::with_whole_repository("from git");
    sandbox.lone_program("quickstart", "", MAIN);
    assert_mentions(&sandbox.run("quickstart"), QUICKSTART_SAYS);

    let moved = sandbox.path("moved");
    fs::copy(target_dir().join("debug/quickstart"), &moved).unwrap();
    remove(&sandbox.path("quickstart"));
    let mut program = Command::new(moved);
    // The loader then names each library that is linked or opened.
    program.current_dir("/").env_clear().envs([("OFFLOAD_DEVICE", "host"), ("LD_DEBUG", "files")]);
    let run = succeeds(&mut program);
    assert_mentions(&run.stdout, QUICKSTART_SAYS);
    assert_mentions(&run.stderr, &["file=libc.so"]);
    for library in ["libLLVM", "libstd-", "librustc"] {
        assert!(!run.stderr.contains(library), "{}", run.stderr);
    }
}

#[test]
#[ignore = "slow; run by `cargo xtask install-checks`"]
fn a_program_with_no_build_script_gets_kernels_from_a_library() {
    let sandbox = Sandbox::with_whole_repository("from a library");
    sandbox.package("supplier", "", &answering("42"));
    let supplier = format!("supplier = {{ git = \"{}\" }}", sandbox.publish("supplier", "main"));
    sandbox.program("customer", &supplier, "", &printing(&["supplier"]));
    fs::remove_file(sandbox.path("customer/build.rs")).unwrap();
    assert_eq!(sandbox.run("customer"), "42\n");
}

#[test]
#[ignore = "slow; run by `cargo xtask install-checks`"]
fn the_algorithms_build_from_git() {
    let sandbox = Sandbox::with_whole_repository("algorithms");
    let algorithms = format!("offload-algorithms = {{ git = \"{}\" }}", sandbox.offload_url);
    sandbox.lone_program("sorter", &algorithms, SORTER);
    assert_eq!(sandbox.run("sorter"), SORTER_SAYS);
}

#[test]
#[ignore = "slow; run by `cargo xtask install-checks`"]
fn the_main_job_and_the_algorithms_build_from_the_archives_of_cargo_package() {
    let sandbox = Sandbox::with_whole_repository("from archives");
    fs::create_dir_all(sandbox.path("unpacked")).unwrap();
    let archives = target_dir().join("package");
    remove(&archives);
    succeeds(sandbox.cargo("", "package --workspace --no-verify").current_dir(whole_repository()));

    let version = env!("CARGO_PKG_VERSION");
    let mut patches = String::new();
    for name in published_packages(&sandbox) {
        let mut tar = Command::new("tar");
        // The archives' own dates never change, so Cargo would keep an earlier run's build.
        tar.args(["--extract", "--touch", "--file"])
            .arg(archives.join(format!("{name}-{version}.crate")));
        succeeds(tar.current_dir(sandbox.path("unpacked")));
        let dir = format!("unpacked/{name}-{version}");
        assert_mentions(
            &sandbox.read(&format!("{dir}/Cargo.toml")),
            &["description = ", "rust-version = "],
        );
        for licence in ["LICENSE-APACHE", "LICENSE-MIT"] {
            let packed = fs::read(sandbox.path(&dir).join(licence)).ok();
            assert!(
                packed == fs::read(whole_repository().join(licence)).ok(),
                "{name} lacks {licence}"
            );
        }
        patches += &format!("{name} = {{ path = \"../{dir}\" }}\n");
    }

    let dependencies = format!(
        "[dependencies]\noffload = \"={version}\"\noffload-kernel = \"={version}\"\n\
         offload-algorithms = \"={version}\"\n[build-dependencies]\noffload-build = \"={version}\"\n[patch.crates-io]\n{patches}"
    );
    sandbox.plain_package("quickstart", &dependencies, "");
    sandbox.write("quickstart/build.rs", BUILD_SCRIPT);
    sandbox.write("quickstart/src/main.rs", MAIN);
    sandbox.lock("quickstart");
    assert_mentions(&sandbox.run("quickstart"), QUICKSTART_SAYS);
    sandbox.write("quickstart/src/main.rs", SORTER);
    assert_eq!(sandbox.run("quickstart"), SORTER_SAYS);
}

fn published_packages(sandbox: &Sandbox) -> Vec<String> {
    let mut metadata = sandbox.cargo("", "metadata --no-deps --format-version=1");
    let metadata = succeeds(metadata.current_dir(whole_repository())).stdout;
    let metadata: Value = serde_json::from_str(&metadata).unwrap();
    let published =
        metadata["packages"].as_array().unwrap().iter().filter(|it| it["publish"].is_null());
    published.map(|package| package["name"].as_str().unwrap().into()).collect()
}

#[test]
#[ignore = "slow; run by `cargo xtask install-checks`"]
fn each_backend_builds_alone_and_so_does_none() {
    let sandbox = Sandbox::with_whole_repository("features");
    // By path, because Cargo hides the warnings of a Git dependency.
    let offload = Value::from(whole_repository().join("crates/offload").to_str().unwrap());
    let offload =
        format!("[dependencies]\noffload = {{ path = {offload}, default-features = false }}");
    sandbox.plain_package("lister", &offload, "");
    let main = "fn main() {
        offload::Platform::list().unwrap().iter().for_each(|platform| print!(\"{platform}\"));
    }";
    sandbox.write("lister/src/main.rs", main);
    sandbox.lock("lister");
    for backend in ["", "host", "checked", "cuda", "amdgpu", "opencl"] {
        let feature = (!backend.is_empty()).then(|| format!("--features=offload/{backend}"));
        let run = succeeds(sandbox.cargo("lister", "run").args(feature));
        assert_eq!(run.stdout, backend);
        assert!(!run.stderr.contains("warning"), "{}", run.stderr);
    }
}

#[test]
#[ignore = "slow; run by `cargo xtask install-checks`"]
fn the_installed_tool_makes_builds_and_inspects_packages() {
    let sandbox = Sandbox::with_whole_repository("tool");
    fs::create_dir_all(sandbox.path("tools")).unwrap();
    let url = sandbox.offload_url;
    succeeds(
        &mut sandbox
            .cargo("", &format!("install --debug --locked --root tools --git {url} cargo-offload")),
    );
    let path = env::var_os("PATH").unwrap();
    let path = [sandbox.path("tools/bin")].into_iter().chain(env::split_paths(&path));
    let path = env::join_paths(path).unwrap();
    let offload = |arguments: &str| {
        let mut cargo = sandbox.cargo("", &format!("offload {arguments}"));
        cargo.env("PATH", &path).env("XDG_CACHE_HOME", sandbox.path("cache"));
        cargo
    };

    succeeds(&mut offload("new first-steps"));
    assert_mentions(
        &sandbox.read("first-steps/Cargo.toml"),
        &[&format!("offload = {{ git = \"{url}\" }}")],
    );
    sandbox.lock("first-steps");
    let run = succeeds(sandbox.cargo("first-steps", "run").env_remove("OFFLOAD_TARGETS"));
    assert_mentions(&run.stdout, &["[10.5, 20.5, 30.5, 40.5]"]);
    assert!(!run.stderr.contains("warning"), "{}", run.stderr);
    let mut test = sandbox.cargo("first-steps", "test");
    test.env_remove("OFFLOAD_TARGETS").env("OFFLOAD_DEVICE", "checked");
    assert_mentions(&succeeds(&mut test).stdout, &["saxpy_reaches_every_element ... ok"]);

    succeeds(&mut offload("build first-steps/Cargo.toml --targets sm_90,gfx942"));
    let summary = succeeds(&mut offload("inspect first-steps.image")).stdout;
    assert_mentions(&summary, &["sm_90", "gfx942", "kernel first_steps::saxpy"]);

    // As an editor on Windows might save it.
    let source = format!("\u{feff}{}", answering("7").replace('\n', "\r\n"));
    sandbox.write("déjà vu/my kernel.rs", &source);
    let build = || {
        let mut build = offload("build -t sm_70 -o lone.image");
        build.arg("déjà vu/my kernel.rs");
        build
    };
    succeeds(&mut build());
    let ptx = succeeds(&mut offload("inspect lone.image --ptx --kernel my_kernel::answer")).stdout;
    assert_mentions(&ptx, &[".entry ", " 7;"]);

    let image = fs::read(sandbox.path("lone.image")).unwrap();
    sandbox.edit("déjà vu/my kernel.rs", "    7", "    seven");
    assert_mentions(
        &fails(&mut build()).stderr,
        &["my kernel.rs:4:5", "cannot find value `seven`"],
    );
    assert_eq!(fs::read(sandbox.path("lone.image")).unwrap(), image);
    assert_eq!(files_under(&sandbox.path("déjà vu")).len(), 1);
}

#[test]
#[ignore = "needs clang 22, and the prefix that `cargo xtask install-checks` installs"]
fn the_openmp_compiler_works_wherever_its_prefix_is() {
    let sandbox = Sandbox::new("openmp");
    sandbox.write("heat/heat.c", include_str!("../../examples/openmp/heat.c"));
    succeeds(Command::new("cp").arg("--archive").arg(installed("")).arg(sandbox.path("prefix")));
    for arguments in ["-O2 -c heat.c", "heat.o -o heat -lm"] {
        let mut cc = Command::new(sandbox.path("prefix/bin/offload-cc"));
        cc.current_dir(sandbox.path("heat")).env("XDG_CACHE_HOME", sandbox.path("cache"));
        let built = succeeds(cc.env("OFFLOAD_TARGETS", "host,checked").args(arguments.split(' ')));
        assert_eq!(built.stderr, "");
    }

    let run = |device| {
        let mut heat = Command::new(sandbox.path("heat/heat"));
        heat.current_dir("/").env_clear().envs([("OFFLOAD_DEVICE", device), ("LD_DEBUG", "libs")]);
        succeeds(heat.env("OFFLOAD_TRACE", "1").arg("24")).stderr
    };
    for device in ["host", "checked"] {
        let log = run(device);
        let library = log.lines().find(|it| it.contains("init: ") && it.contains("liboffload_omp"));
        assert_mentions(library.unwrap(), &[sandbox.path("prefix").to_str().unwrap()]);
        assert_mentions(&log, &["launch", device]);
        assert!(!log.contains("libLLVM"), "{log}");
    }
}
