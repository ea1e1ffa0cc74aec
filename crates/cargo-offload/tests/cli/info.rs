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

#[test]
fn it_says_why_an_opencl_device_is_missing_and_which_are_one_card() {
    let place = Place::new();
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/drivers/tests/opencl/loader.c");
    let mut cc = std::process::Command::new("cc");
    output(cc.args(["-shared", "-fPIC", source, "-o"]).arg(place.path("loader.so")));
    let tool = |arguments, platforms| {
        let mut command = place.tool(arguments);
        // With no toolchain to check, it is quicker.
        command.envs([
            ("OFFLOAD_OPENCL_LIBRARY", place.path("loader.so")),
            ("RUSTC", place.path("gone")),
        ]);
        command.env("FAKE_OPENCL", platforms);
        command
    };
    let text = output(&mut tool("info", "no-spirv"));
    assert_mentions(&text, &["host:0", "opencl is absent", "it takes no SPIR-V", "clinfo"]);

    let several = "no-spirv,uuid=a no-f64,uuid=a mesa";
    let text = output(&mut tool("info", several));
    assert_mentions(&text, &["opencl leaves out", "it takes no SPIR-V", "same card as", "f64"]);
    let info = json(&mut tool("info --json", several));
    let (devices, left_out) =
        (&platform(&info, "opencl")["devices"], &platform(&info, "opencl")["left_out"]);
    assert_eq!(
        [&devices[0]["same_as"], &devices[1]["same_as"]],
        [&Value::Null, &"opencl:0".into()]
    );
    assert_mentions(left_out[0].as_str().unwrap(), &["it takes no SPIR-V"]);
}
