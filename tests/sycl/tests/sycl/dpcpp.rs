//! SYCL programs, as DPC++ builds them.

use std::path::{self, PathBuf};
use std::{env, fs};

use offload_test_support::commands::{Outcome, succeeds};

use crate::Folder;

/// It has `app`.
fn built(source: &str, options: &[&str]) -> Folder {
    let release =
        PathBuf::from(env::var_os("OFFLOAD_TEST_DPCPP").expect("run `cargo xtask sycl-checks`"));
    let folder = Folder::new();
    let mut compiler = folder.command(release.join("bin/icpx"));
    compiler
        .args(["-fsycl", "-Wall", "-Werror", "-Wno-deprecated-declarations"])
        .args(options)
        .args([source, "-o", "app"]);
    succeeds(compiler.args(["-Xlinker", "-rpath", "-Xlinker"]).arg(release.join("lib")));
    folder
}

#[test]
#[ignore = "needs DPC++"]
fn memory_queues_and_events_work() {
    let folder = built("runtime.cpp", &["-O2"]);
    folder.runs_everywhere(&["./app"], "done\n");
    // As it does with several adapters, the loader then finds the tables through each handle.
    assert_eq!(
        succeeds(folder.launcher("host", &["./app"]).env("UR_ENABLE_LOADER_INTERCEPT", "1")),
        "done\n"
    );
}

#[test]
#[ignore = "needs DPC++"]
fn kernels_work() {
    built("kernels.cpp", &["-O2"]).runs_everywhere(&["./app"], "stream 12\nprintf 3 0.5\ndone\n");
}

#[test]
#[ignore = "needs DPC++"]
fn unoptimised_kernels_work() {
    let folder = built("kernels.cpp", &["-O0", "-g"]);
    for device in ["host", "checked"] {
        assert_eq!(
            succeeds(&mut folder.launcher(device, &["./app"])),
            "stream 12\nprintf 3 0.5\ndone\n"
        );
    }
}

#[test]
#[ignore = "needs DPC++"]
fn a_mistake_is_an_exception_with_its_line() {
    let source = fs::read_to_string("programs/mistakes.cpp").unwrap();
    let place = |code| {
        format!("mistakes.cpp:{}", 1 + source.lines().position(|line| line.contains(code)).unwrap())
    };
    for options in [["-O2", "-g"], ["-O0", "-g"]] {
        let folder = built("mistakes.cpp", &options);
        for (device, mistake, parts) in [
            ("checked", "race", ["data race".into(), place("] = 1;"), place("63 - it")]),
            (
                "checked",
                "overrun",
                ["out of bounds".into(), place("all[i + 1]"), "kernel `make(".into()],
            ),
            (
                "host",
                "assert",
                [
                    "assertion failed: out[i] + i[0] != 40".into(),
                    place("assert("),
                    "kernel `make(".into(),
                ],
            ),
        ] {
            let Outcome { code, printed, errors } =
                Outcome::of(&mut folder.launcher(device, &["./app", mistake]));
            assert!(code == Some(0) && !printed.contains("include/sycl"), "{printed}{errors}");
            for part in parts {
                assert!(
                    printed.contains(&part) && errors.contains(&part),
                    "{part:?} is not in\n{printed}{errors}"
                );
            }
        }
    }
}

#[test]
#[ignore = "needs DPC++"]
fn the_example_runs() {
    let source = path::absolute("../../examples/sycl/histogram.cpp").unwrap();
    let folder = built(source.to_str().unwrap(), &["-O2", "-Wextra"]);
    for device in ["host", "checked"] {
        let printed = succeeds(&mut folder.launcher(device, &["./app"]));
        assert_eq!(printed, format!("Offload {device}:0 counted 8000 of the letter e\n"));
    }
}
