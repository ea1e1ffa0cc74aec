//! The environment's variables.

use std::fs;

use crate::{Folder, Outcome, fails, succeeds};

#[test]
#[ignore = "needs the installed compilers"]
fn variables_choose_the_device_and_limit_the_teams() {
    let folder = Folder::built("settings.c", "host,checked", &[]);
    let run =
        |variables: &[(&str, &str)]| succeeds(folder.app_on("checked").envs(variables.to_vec()));
    let limits = [("OMP_NUM_TEAMS", "3"), ("OMP_TEAMS_THREAD_LIMIT", "5")];
    let printed = run(&limits);
    let (devices, rest) = printed.split_once(" devices\n").unwrap();
    assert_eq!(rest, "device 0: 3 teams of 5, 1.50\ndone\n");
    for (variable, value, expected) in [
        ("OMP_THREAD_LIMIT", "2", " teams of 2,"),
        ("OMP_TARGET_OFFLOAD", "MANDATORY", "device 0:"),
        ("OMP_TARGET_OFFLOAD", "disabled", "0 devices\nhost 0:"),
        ("OMP_DEFAULT_DEVICE", devices, &format!("host {devices}:")),
    ] {
        let printed = run(&[(variable, value)]);
        assert!(printed.contains(expected), "{variable}={value}\n{printed}");
    }
    fails(
        folder.app_on("host").env("OMP_TARGET_OFFLOAD", "yes"),
        &["OMP_TARGET_OFFLOAD is \"yes\""],
    );
    fails(folder.app_on("host").env("OMP_DEFAULT_DEVICE", "77"), &["there is no device 77"]);
    fails(&mut folder.app_on("quantum"), &["OFFLOAD_DEVICE", "quantum"]);
}

#[test]
#[ignore = "needs the installed compilers"]
fn the_trace_and_the_profile_name_regions_and_variables() {
    let folder = Folder::built("host_threads.c", "host", &[]);
    let mut app = folder.app_on("host");
    let outcome = Outcome::of(app.env("OFFLOAD_TRACE", "1").env("OFFLOAD_PROFILE", "trace.json"));
    assert_eq!(outcome.code, Some(0), "{outcome:?}");
    for part in ["offload: map `table`: 4000 bytes", "offload: run `", "offload: profile"] {
        assert!(outcome.errors.contains(part), "{part:?} is not in\n{}", outcome.errors);
    }
    let profile = fs::read_to_string(folder.path("trace.json")).unwrap();
    assert!(profile.contains("dependences_order_regions@host_threads.c:"), "{profile}");
}
