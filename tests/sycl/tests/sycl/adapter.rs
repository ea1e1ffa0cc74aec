//! The installed adapter, from a small client in C.

use std::fs;
use std::process::Stdio;

use offload_test_support::commands::{fails, succeeds};

use crate::Folder;

fn with_client() -> Folder {
    let folder = Folder::new();
    succeeds(folder.command("cc").args([
        "-std=gnu17",
        "-Wall",
        "-Wextra",
        "-Werror",
        "client.c",
        "-o",
        "client",
        "-ldl",
    ]));
    folder
}

#[test]
#[ignore = "needs the installed adapter and an OpenCL driver"]
fn memory_is_copied_filled_and_mapped() {
    with_client().runs_everywhere(&["./client", "memory"], "done\n");
}

#[test]
#[ignore = "needs the installed adapter, clang, a translator and an OpenCL driver"]
fn programs_are_built_linked_and_specialised() {
    let folder = with_client();
    let [whole, part, library, constants] =
        ["others.cl", "undefined.cl", "library.cl", "constants.spvasm"]
            .map(|source| folder.module(source, &[]));
    folder.runs_everywhere(&["./client", "count", &whole, "100"], "3024\n3324\n");
    folder.runs_everywhere(&["./client", "link", &part, &library], "3025\n");
    folder.runs_everywhere(&["./client", "constants", &constants], "-5 9\n");
}

#[test]
#[ignore = "needs the installed adapter, clang and an OpenCL driver"]
fn an_opencl_driver_is_given_the_module() {
    let folder = with_client();
    let mut client =
        folder.launcher("opencl", &["./client", "count", &folder.module("others.cl", &[])]);
    assert_eq!(succeeds(client.env("OFFLOAD_LLVM_SPIRV", "/nowhere")), "3024\n");
}

#[test]
#[ignore = "needs the installed adapter, clang and a translator"]
fn failures_come_back_with_their_reasons() {
    let folder = with_client();
    let [module, part] = ["others.cl", "undefined.cl"].map(|source| folder.module(source, &[]));
    let client =
        |device, scenario, module| folder.launcher(device, &["./client", scenario, module]);
    fails(
        &mut client("host", "count", &part),
        &["error 41, with the log", "`elsewhere`, which is not defined"],
    );
    fails(&mut client("host", "count", "client.c"), &["error 41, with the log", "not SPIR-V"]);
    fails(
        client("host", "count", &module).env("OFFLOAD_LLVM_SPIRV", "/nowhere"),
        &["with the log", "llvm-spirv"],
    );
    fails(&mut client("checked", "race", &module), &["error 66", "kernel `race` has a data race"]);
    fails(&mut client("host", "divide", &module), &["error 66", "division by zero"]);
    assert!(succeeds(&mut client("host", "print", &module)).starts_with("0 text 0.0,0.5 ff,0\n"));
    fails(&mut client("abacus", "memory", ""), &["abacus"]);
    fails(
        client("host", "memory", "").env("OFFLOAD_SYCL_TYPE", "fpga"),
        &["must be `cpu` or `gpu`"],
    );
    fails(&mut folder.launcher("host", &[]), &["usage: offload-sycl PROGRAM"]);
    fails(&mut folder.launcher("host", &["./absent"]), &["cannot run ./absent"]);
}

#[test]
#[ignore = "needs the installed adapter"]
fn another_release_is_refused() {
    let folder = with_client();
    fs::write(folder.path("loader.c"), "int urAdapterGet(void) { return 0; }").unwrap();
    for (library, reason) in [
        ("./libur_loader.so.0", "it lacks `urAdapterGetInfo`"),
        ("./libsycl.so.9", "it has no loader"),
    ] {
        succeeds(folder.command("cc").args(["-shared", "loader.c", "-o", library]));
        let mut client = folder.launcher("host", &["./client", "memory"]);
        fails(client.env("LD_PRELOAD", library), &["DPC++ 2025.3", library, reason]);
    }
}

#[test]
#[ignore = "needs the installed adapter, clang and a translator"]
fn the_cache_serves_concurrent_runs_and_survives_damage() {
    let folder = with_client();
    let module = folder.module("others.cl", &[]);
    let client = || folder.launcher("checked", &["./client", "count", &module]);
    for run in [(); 3].map(|()| client().stdout(Stdio::piped()).spawn().unwrap()) {
        assert_eq!(run.wait_with_output().unwrap().stdout, b"3024\n");
    }
    let [entry] = &Vec::from_iter(
        fs::read_dir(folder.path("cache")).unwrap().map(|it| it.unwrap().path()),
    )[..] else {
        panic!("there should be one image");
    };
    assert_eq!(succeeds(client().env("RUSTC", "/nowhere")), "3024\n");

    fs::write(entry, &fs::read(entry).unwrap()[..1000]).unwrap();
    fails(client().env("RUSTC", "/nowhere"), &["/nowhere"]);
    assert_eq!(succeeds(&mut client()), "3024\n");
    assert_eq!(succeeds(client().env("OFFLOAD_SYCL_CACHE", "/dev/null/cache")), "3024\n");
}
