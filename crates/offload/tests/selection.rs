//! What the environment selects. A process reads it once, so each case runs in a child.
#![cfg(all(feature = "host", feature = "cuda", feature = "amdgpu"))]

use std::env;
use std::process::Command;

use offload::Device;

const CHILD: &str = "OFFLOAD_TEST_CHILD";

/// What `Device::best()` gives on a machine with no driver, and with these settings.
fn best_with(settings: &[(&str, &str)]) -> String {
    let output = Command::new(env::current_exe().unwrap())
        .args(["--exact", "the_best_device_is_listed", "--nocapture"])
        .envs(["OFFLOAD_DEVICE", "OFFLOAD_HOST_ISA", "OFFLOAD_HOST_THREADS"].map(|name| (name, "")))
        .envs(["OFFLOAD_CUDA_LIBRARY", "OFFLOAD_HIP_LIBRARY"].map(|name| (name, "/no/driver.so")))
        .env("OFFLOAD_OPENCL_LIBRARY", "/no/loader.so")
        .envs(settings.iter().copied())
        .env(CHILD, "1")
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn the_best_device_is_listed() {
    let best = Device::best();
    if env::var_os(CHILD).is_none() {
        let best = best.unwrap();
        assert_eq!(Device::list().unwrap().contains(&best), best.info().platform != "checked");
        return assert_eq!(Device::by_id(&best.info().id()).unwrap(), best);
    }
    match best {
        Ok(best) => eprint!("{} on {} units", best.info().id(), best.info().compute_units),
        Err(error) => eprint!("{:?}: {error}", error.kind()),
    }
}

#[test]
fn with_no_driver_the_host_is_best() {
    assert_eq!(best_with(&[("OFFLOAD_HOST_THREADS", "3")]), "host:0 on 3 units");
    assert!(best_with(&[("OFFLOAD_CUDA_LIBRARY", "libc.so.6")]).starts_with("host:0"));
    assert!(best_with(&[("OFFLOAD_DEVICE", "host:0")]).starts_with("host:0"));
}

#[test]
fn asking_for_an_absent_device_names_the_library_and_the_cause() {
    let error = best_with(&[("OFFLOAD_DEVICE", "amdgpu:0")]);
    let start = "Unavailable: OFFLOAD_DEVICE=amdgpu:0: amdgpu is absent: cannot load the driver: \
                 OFFLOAD_HIP_LIBRARY=/no/driver.so";
    assert!(error.starts_with(start), "{error}");

    let error = best_with(&[("OFFLOAD_DEVICE", "cuda"), ("OFFLOAD_CUDA_LIBRARY", "libc.so.6")]);
    assert!(error.ends_with("libc.so.6: the library has no function `cuInit`"), "{error}");
    let error = best_with(&[("OFFLOAD_DEVICE", "host:1")]);
    assert!(error.ends_with("there is no device host:1; host has [\"host:0\"]"), "{error}");
}

#[test]
fn a_bad_setting_is_named() {
    for (name, value) in [
        ("OFFLOAD_DEVICE", "gpu"),
        ("OFFLOAD_DEVICE", "cuda:first"),
        ("OFFLOAD_HOST_THREADS", "0"),
        ("OFFLOAD_HOST_THREADS", "many"),
        ("OFFLOAD_HOST_ISA", "z80"),
    ] {
        let error = best_with(&[(name, value)]);
        assert!(error.starts_with("InvalidSetting"), "{error}");
        assert!(error.contains(&format!("{name}={value}: ")), "{error}");
    }
}
