//! LLVM's own tool and printers, with our library.

use offload_stand_in::Driver;

use crate::prefix::{Prefix, SHARED};
use crate::{LLVM, in_repository, output_of, use_driver};

/// Each device's section of the tool's listing, with these drivers.
fn list_devices(drivers: &[Driver]) -> Vec<String> {
    let (prefix, drivers) =
        (Prefix::with(SHARED), Vec::from_iter(drivers.iter().map(|it| it.install())));
    let mut tool = prefix.command("llvm-offload-device-info-22");
    drivers.iter().for_each(|driver| _ = use_driver(&mut tool, driver));
    tool.env("LD_PRELOAD", prefix.join("lib").join(SHARED)).env_remove("OFFLOAD_DEVICE");
    let listing = output_of(&mut tool);
    let devices = Vec::from_iter(listing.split("\n\n[").skip(1).map(String::from));
    assert!(listing.contains(&format!("Num Devices: {}\n", devices.len())), "{listing}");
    // The tool stops at the first query that fails, and this is its last.
    assert!(devices.iter().all(|it| it.contains("Native Vector Width For Half: ")), "{listing}");
    devices
}

fn count(devices: &[String], lines: &[&str]) -> usize {
    let has_all = |device: &&String| lines.iter().all(|line| device.lines().any(|it| it == *line));
    devices.iter().filter(has_all).count()
}

#[test]
#[ignore = "needs llvm-offload-device-info-22, from liboffload-22-dev"]
fn device_info_lists_our_devices() {
    // LLVM's own host device has blocks of one thread.
    let host = ["Platform Backend: HOST", "Type: HOST", "Max Work Group Size: 1024"];
    let devices = list_devices(&[]);
    assert_eq!(count(&devices, &host), 1, "{devices:#?}");

    let devices = list_devices(&Driver::LATEST);
    assert_eq!(count(&devices, &host), 1, "{devices:#?}");
    for lines in [
        ["Platform Backend: CUDA", "Type: GPU", "Name: Stand-in 0"],
        ["Platform Backend: CUDA", "Type: GPU", "Name: Stand-in 1"],
        ["Platform Backend: AMDGPU", "Type: GPU", "Name: gfx942"],
        ["Platform Backend: AMDGPU", "Type: GPU", "Name: gfx1201"],
    ] {
        assert_eq!(count(&devices, &lines), 1, "{lines:?} in {devices:#?}");
    }
}

#[test]
#[ignore = "needs a C++ compiler, liboffload-22-dev and llvm-22-dev"]
fn a_cpp_program_prints_with_llvms_headers_and_with_ours() {
    let prefix = Prefix::with(SHARED);
    for headers in [&format!("{LLVM}/include/offload"), "include/offload"] {
        let mut compiler = prefix.command("c++");
        compiler.args(["-std=c++17", "-o", "print", "-I", headers, &format!("-I{LLVM}/include")]);
        compiler.arg(in_repository("tests/c-api/print.cpp"));
        output_of(compiler.args(["-Llib", "-loffload_c", &format!("-L{LLVM}/lib"), "-lLLVM"]));
        let printed = output_of(prefix.command("./print").env("OFFLOAD_DEVICE", "host"));

        let lines = Vec::from_iter(printed.lines());
        let names = ["OL_DEVICE_TYPE_HOST", "OL_PLATFORM_BACKEND_HOST", "OL_ERRC_INVALID_SIZE"];
        assert_eq!(lines[..3], names);
        assert!(lines[3].contains("OL_ERRC_INVALID_SIZE"), "{printed}");
        // The two punctuate a struct differently.
        let digits = |line: &str| String::from_iter(line.matches(char::is_numeric));
        assert_eq!([digits(lines[4]), digits(lines[5])], ["102410241024", "12345678"]);
    }
}
