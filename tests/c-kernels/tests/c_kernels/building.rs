//! Finding clang and the source, and what a build script tells Cargo.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use offload_core::image::Image;

use crate::builder;

/// Tells a process of this program to act as a build script for the file that it names.
const SCRIPT_VARIABLE: &str = "OFFLOAD_TEST_C_SCRIPT";

const KERNEL: &str = "#include <gpuintrin.h>\n__gpu_kernel void k(int *out) { *out = 1; }\n";

/// Runs the calling test again as a build script in `directory`, and gives what it tells Cargo.
fn as_build_script(directory: &Path, source: &str, variables: &[(&str, &str)]) -> String {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args([
        "--include-ignored",
        "--nocapture",
        "--exact",
        std::thread::current().name().unwrap(),
    ]);
    command.current_dir(directory).env(SCRIPT_VARIABLE, source).env("OUT_DIR", directory);
    command.env("TARGET", format!("{}-unknown-linux-gnu", env::consts::ARCH));
    let output =
        command.env("OFFLOAD_TARGETS", "checked").envs(variables.to_vec()).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// Whether this is such a process, which has then done its work.
fn is_build_script() -> bool {
    let build =
        |source| builder(source).include("-é $dir").define("NAME", "named").build("out.image");
    env::var_os(SCRIPT_VARIABLE).map(build).is_some()
}

#[test]
fn an_unfit_clang_is_an_error_that_says_what_to_do() {
    if is_build_script() {
        return;
    }
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("k.c"), KERNEL).unwrap();
    for (says, why) in [
        (None, "cannot be run"),
        (Some("Debian clang version 14.0.6"), "is clang 14, which is too old"),
        (
            Some("clang version 99.0.0git"),
            "is clang 99, which is newer than this Rust toolchain's LLVM",
        ),
        (Some("gcc (Debian 12.2.0) 12.2.0"), "is not clang"),
    ] {
        let clang = directory.path().join("compiler");
        if let Some(says) = says {
            fs::write(&clang, format!("#!/bin/sh\necho '{says}'\n")).unwrap();
            fs::set_permissions(&clang, fs::Permissions::from_mode(0o755)).unwrap();
        }
        let told =
            as_build_script(directory.path(), "k.c", &[("OFFLOAD_CLANG", clang.to_str().unwrap())]);
        assert!(told.contains("cargo::error=C kernels need a clang from version 18"), "{told}");
        assert!(told.contains(why) && told.contains("OFFLOAD_CLANG="), "{told}");
    }
}

#[test]
fn a_wrong_file_or_target_is_named() {
    let error = |file, targets| builder(file).targets(targets).compile().unwrap_err().to_string();
    assert!(error("missing.c", "host").contains("missing.c: No such file"));
    assert!(error("Cargo.toml", "host").contains("Cargo.toml is not named as C or C++ is"));
    assert!(error("kernels/basics.c", "sm90").contains("unknown target \"sm90\""));
}

#[test]
#[ignore = "needs clang"]
fn a_build_script_watches_headers_whatever_their_names_and_line_ends() {
    if is_build_script() {
        return;
    }
    let directory = tempfile::tempdir().unwrap();
    let (root, source) = (directory.path(), "-o \"é\" #1.c");
    fs::create_dir(root.join("-é $dir")).unwrap();
    fs::write(root.join("-é $dir/a b.h"), "\u{feff}#warning careful\r\n").unwrap();
    let text = format!("\u{feff}#include <a b.h>\n{}", KERNEL.replace(" k(", " NAME("));
    fs::write(root.join(source), text.replace('\n', "\r\n")).unwrap();

    let told = as_build_script(root, source, &[]);
    for line in [
        &format!("cargo::rerun-if-changed={source}"),
        "cargo::rerun-if-changed=-é $dir/a b.h",
        "cargo::rerun-if-env-changed=OFFLOAD_CLANG",
        "cargo::warning=./-é $dir/a b.h:1:5: warning: careful [-W#warnings]",
    ] {
        assert!(told.lines().any(|told| told == line), "{line} is not in {told}");
    }
    assert_eq!(told.matches("rerun-if-changed").count(), 2, "{told}");
    let bytes = fs::read(root.join("out.image")).unwrap();
    let image = Image::parse(&bytes).unwrap();
    assert_eq!((&*image.table().kernels[0].name, image.entries()[0].arch), ("named", "checked"));
}

#[test]
#[ignore = "needs clang"]
fn a_relative_cache_variable_leaves_the_current_directory_alone() {
    if let Some(source) = env::var_os(SCRIPT_VARIABLE) {
        return drop(offload_build::CKernels::new(source).compile().unwrap());
    }
    let directory = tempfile::tempdir().unwrap();
    let root = directory.path();
    fs::write(root.join("k.c"), KERNEL).unwrap();
    let home = ("HOME", root.to_str().unwrap());
    as_build_script(root, "k.c", &[home, ("XDG_CACHE_HOME", "here"), ("OFFLOAD_KEEP_IR", "1")]);
    assert!(root.join(".cache/offload/ir/k.c").is_dir() && !root.join("here").exists());
}

#[test]
#[ignore = "needs clang"]
fn the_headers_are_strict_c11_and_cpp17() {
    let directory = tempfile::tempdir().unwrap();
    for (name, standard, headers) in [
        ("k.c", "-std=c11", "assert.h math.h stdbool.h stdio.h stdlib.h string.h"),
        (
            "k.cpp",
            "-std=c++17",
            "cassert cfloat climits cmath cstddef cstdint cstdio cstdlib cstring new",
        ),
    ] {
        let includes = String::from_iter(headers.split(' ').map(|it| format!("#include <{it}>\n")));
        let path = directory.path().join(name);
        fs::write(&path, includes + KERNEL).unwrap();
        let flags = [
            standard,
            "-pedantic",
            "-Wall",
            "-Wextra",
            "-Wsystem-headers",
            "-Wno-gnu-include-next",
        ];
        let strict = flags.iter().fold(builder(path), |builder, flag| builder.flag(flag));
        assert_eq!(strict.targets("checked").compile().unwrap().warnings, [""; 0]);
    }
}

#[test]
fn the_maths_library_embeds_each_module_that_it_declares() {
    let has = |path: &Path| offload_math::SOURCES.iter().any(|(known, _)| Path::new(known) == path);
    for (file, text) in offload_math::SOURCES {
        let declared = text.lines().filter_map(|line| line.split_once("mod ")?.1.strip_suffix(';'));
        for name in declared {
            // One that has a `#[path]` lies beside the folder of the file that declares it.
            let is_moved = text.contains(&format!("#[path = \"../{name}/mod.rs\"]"));
            let module = if is_moved { name.into() } else { Path::new(file).with_file_name(name) };
            assert!(has(&module.with_extension("rs")) || has(&module.join("mod.rs")), "{module:?}");
        }
    }
}
