//! A mistake ends the program, and its message names the variable and the line.

use std::fs;

use crate::{Folder, fails};

fn check(device: &str, mistakes: &[(&str, &[&str])]) {
    let folder = Folder::built("mistakes.c", device, &["-O2"]);
    let text = fs::read_to_string(folder.path("mistakes.c")).unwrap();
    for &(name, parts) in mistakes {
        let line = text.lines().position(|it| it.ends_with(&format!("/* {name} */"))).unwrap() + 1;
        let place = format!("mistakes.c:{line}:");
        let printed = fails(folder.app_on(device).arg(name), &[parts, &[&place]].concat());
        assert_eq!(printed, "", "{name}");
    }
}

#[test]
#[ignore = "needs the installed compilers"]
fn any_device_reports_a_wrong_mapping_or_a_failure() {
    check(
        "host",
        &[
            ("absent", &["`values` must be present"]),
            ("longer", &["`pointer[:20]` has 80 bytes", "a mapping of 40 bytes"]),
            ("negative", &["`pointer[:length]` has a length of -8 bytes"]),
            ("null", &["`pointer[:N]` is a section of a null pointer"]),
            ("device", &["there is no device 99"]),
            ("assertion", &["assertion failed: i != 0 || row != 1"]),
            ("function", &["none of the device's functions"]),
        ],
    );
}

#[test]
#[ignore = "needs the installed compilers"]
fn the_checked_device_reports_a_missing_clause() {
    check(
        "checked",
        &[
            ("reduction", &["a data race on `sum`", "`reduction`"]),
            ("private", &["a data race on bytes 0..4 of `twice`", "`private`"]),
            ("unmapped", &["memory that is not mapped", "`pointer`"]),
            ("overrun", &["out of bounds, at bytes 396..400 of `pointer`"]),
            ("halo", &["out of bounds, at bytes 0..4 of `pointer`", "with 396 bytes"]),
            ("assertion", &["assertion failed"]),
        ],
    );
}

#[test]
#[ignore = "needs the installed compilers"]
fn a_region_with_no_code_for_its_device_does_not_run_on_the_host() {
    let folder = Folder::built("settings.c", "cuda", &[]);
    let printed = fails(&mut folder.app_on("host"), &["settings.c:8:", "OFFLOAD_TARGETS"]);
    assert!(!printed.contains("teams"), "{printed}");
}
