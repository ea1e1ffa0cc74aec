//! Drivers that are old, absent or not drivers at all.

use std::path::Path;
use std::process::Command;
use std::{env, fs, thread};

use offload::{Device, ErrorKind, Grid};
use offload_conformance::kernels;
use offload_stand_in::{Api, Driver, Temper};

use crate::queue_on;

/// Checks that the host works, and gives the error for a GPU of the platform.
fn absence(platform: &str) -> String {
    let queue = Device::host().unwrap().queue().unwrap();
    assert_eq!(queue.download(&queue.upload(&[7]).unwrap()).unwrap(), [7]);
    assert!(Device::list().unwrap().iter().all(|device| device.info().platform != platform));
    let error = Device::by_id(platform).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unavailable);
    error.to_string()
}

/// Runs the calling test again with a library, and expects that error to name it and the cause.
fn assert_absent(driver: Driver, library: &Path, cause: &str) {
    const CHILD: &str = "OFFLOAD_TEST_PLATFORM";
    if let Ok(platform) = env::var(CHILD) {
        println!("{}", absence(&platform));
        std::process::exit(0);
    }
    let mut child = Command::new(env::current_exe().unwrap());
    child.args(["--exact", thread::current().name().unwrap(), "--include-ignored", "--nocapture"]);
    let output =
        child.env(CHILD, driver.platform()).env(driver.variable(), library).output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(printed.contains(&*library.to_string_lossy()) && printed.contains(cause), "{output:?}");
}

#[test]
fn a_file_that_is_no_library_is_named_with_the_cause() {
    let text = Path::new(env!("CARGO_TARGET_TMPDIR")).join("not-a-library.so");
    fs::write(&text, "text ".repeat(100)).unwrap();
    for driver in Driver::LATEST {
        assert_absent(driver, Path::new("/no/such/library.so"), "No such file");
        assert_absent(driver, &text, "invalid ELF header");
        assert_absent(driver, Path::new("libm.so.6"), "Init`");
    }
}

#[test]
fn a_library_that_lacks_a_required_call_is_named_with_it() {
    let drivers = [
        Driver { lacks: Some("cuLaunchKernel"), ..Driver::CUDA_13 },
        Driver { lacks: Some("hipGetDevicePropertiesR0600"), ..Driver::HIP_6 },
    ];
    Driver::each(&drivers, |driver| {
        let (library, call) = (env::var(driver.variable()).unwrap(), driver.lacks.unwrap());
        let error = absence(driver.platform());
        assert!(
            error.ends_with(&format!("{library}: the library has no function `{call}`")),
            "{error}"
        );
    });
}

#[test]
fn a_driver_without_graphs_keeps_its_devices_and_replays_step_by_step() {
    let drivers = [
        Driver::new(Api::Cuda, (11, 8), Temper::Lazy),
        Driver { lacks: Some("hipGraphInstantiateWithFlags"), ..Driver::HIP_6 },
    ];
    Driver::each(&drivers, |driver| {
        let queue = queue_on(driver, 1);
        assert!(!queue.device().info().features.driver_graphs);
        let (step, mut values) =
            (queue.device().kernel(kernels::step).unwrap(), queue.upload(&[1]).unwrap());
        let mut recorder = queue.record();
        recorder.launch(&step, Grid::cover(1), (1, &mut values)).unwrap();
        recorder.finish().unwrap().replay().unwrap();
        assert_eq!(queue.download(&values).unwrap(), [4]);
    });
}

#[test]
fn each_device_is_described_as_its_driver_does() {
    Driver::each(&Driver::ALL, |driver| {
        let info = Device::best().unwrap().info().clone();
        let (text, version, shared_bytes) = match driver {
            Driver::CUDA_12 => ("cuda:1 (Stand-in 1, sm_86)", "12.0", 99 << 10),
            Driver::CUDA_13 => ("cuda:1 (Stand-in 1, sm_120)", "13.0", 99 << 10),
            Driver::HIP_6 => ("amdgpu:1 (Stand-in 1, gfx1100)", "6.2.42", 64 << 10),
            _ => ("amdgpu:1 (Stand-in 1, gfx1201)", "7.1.42", 64 << 10),
        };
        assert_eq!((&*info.to_string(), info.driver_version.as_deref()), (text, Some(version)));
        assert_eq!((info.memory_bytes, info.compute_units, info.lanes), (8 << 30, 4, 32));
        let (limits, features) = (info.limits, info.features);
        assert_eq!(
            (limits.block, limits.grid),
            ([1024, 1024, 64], [i32::MAX as u32, 65535, 65535])
        );
        assert_eq!(limits.shared_bytes, shared_bytes);
        assert_eq!(limits.axis_threads == u64::from(u32::MAX), driver.api == Api::Hip);
        assert!(features.driver_graphs && features.managed_memory && features.peer_copies);
    });
}

#[test]
#[ignore = "needs the vendors' libraries, and no GPU that they can use"]
fn the_real_libraries_say_why_there_is_no_device() {
    for (driver, library, cause) in [
        (
            Driver::CUDA_13,
            "OFFLOAD_TEST_CUDA_LIBRARY",
            "the driver found no NVIDIA GPU: cuInit failed with error 100 (CUDA_ERROR_NO_DEVICE)",
        ),
        (Driver::CUDA_13, "OFFLOAD_TEST_CUDA_STUB", "this is the toolkit's stub, not a driver"),
        (Driver::HIP_6, "OFFLOAD_TEST_HIP_LIBRARY", "the runtime found no AMD GPU that it can use"),
    ] {
        assert_absent(driver, Path::new(&env::var_os(library).expect(library)), cause);
    }
}
