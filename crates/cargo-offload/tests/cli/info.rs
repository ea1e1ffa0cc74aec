use serde_json::Value;

use crate::{Place, assert_mentions, json, output};

fn platform<'a>(info: &'a Value, name: &str) -> &'a Value {
    info["platforms"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap()
}

#[test]
fn it_describes_the_host_and_the_toolchain() {
    let place = Place::new();
    let info = json(place.tool("info --json").env("OFFLOAD_DEVICE", "checked:1"));
    let (shown, host) = (&platform(&info, "host")["devices"][0], offload::Device::host().unwrap());
    assert_eq!(shown["arch"], *host.info().arch);
    assert_eq!(shown["limits"]["shared_bytes"], host.info().limits.shared_bytes);
    assert_eq!(info["best"], "checked:1");
    assert_eq!(info["toolchain"]["builds_kernels"], true, "{info}");
    assert_mentions(
        &output(&mut place.tool("info")),
        &["host:0", host.name(), "can build kernels"],
    );
}

#[test]
fn an_absent_platform_has_a_reason_and_advice() {
    let place = Place::new();
    let info = json(place.tool("info --json").env("OFFLOAD_CUDA_LIBRARY", place.path("gone.so")));
    let absent = &platform(&info, "cuda")["absent"];
    assert_mentions(absent["why"].as_str().unwrap(), &["gone.so"]);
    assert_mentions(absent["advice"].as_str().unwrap(), &["install", "libcuda.so.1"]);
}

#[test]
fn devices_are_listed_though_the_toolchain_is_unfit() {
    let place = Place::new();
    for (variable, why) in [("RUSTC", "cannot run"), ("OFFLOAD_LLVM_LIBRARY", "cannot load LLVM")] {
        let text = output(place.tool("info").env(variable, place.path("gone")));
        assert_mentions(&text, &["host:0", "cannot build kernels", why]);
    }
}
