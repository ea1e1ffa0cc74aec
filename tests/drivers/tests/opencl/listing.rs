//! Which devices are found and preferred, and what is said of the rest.

use offload::{Device, ErrorKind, Platform};
use offload_stand_in::Driver;

use crate::fake;

fn listed() -> Vec<String> {
    Device::list().unwrap().iter().map(|device| device.info().id()).collect()
}

fn best() -> String {
    Device::best().unwrap().info().id()
}

/// Checks that the host works, and that the error for an OpenCL device names the cause.
fn assert_absent(cause: &str) {
    let queue = Device::best().unwrap().queue().unwrap();
    assert_eq!(queue.download(&queue.upload(&[7]).unwrap()).unwrap(), [7]);
    assert_eq!(listed(), ["host:0"]);
    let error = Device::by_id("opencl").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unavailable);
    assert!(error.to_string().contains(cause), "{error}");
}

#[test]
fn a_loader_that_is_missing_or_is_none_is_named_with_the_cause() {
    for (library, cause) in [
        ("/no/loader.so", "OFFLOAD_OPENCL_LIBRARY=/no/loader.so: /no/loader.so: cannot open"),
        ("libm.so.6", "libm.so.6: the library has no function `clGetPlatformIDs`"),
    ] {
        let settings = [("OFFLOAD_OPENCL_LIBRARY", library.into())];
        fake::with_settings(library, &settings, || assert_absent(cause));
    }
}

#[test]
fn a_loader_with_nothing_of_use_says_why() {
    for (platforms, cause) in [
        ("", "the loader has no driver that has a device"),
        ("failing", "clGetPlatformIDs failed with error -6 (CL_OUT_OF_HOST_MEMORY)"),
        ("empty", "its drivers have no devices"),
        ("no-spirv", "no device can be used: no-spirv of Intel(R) OpenCL: it takes no SPIR-V"),
    ] {
        fake::with(platforms, || assert_absent(cause));
    }
}

#[test]
fn what_cannot_be_used_is_left_out_with_its_reason() {
    fake::with("broken,no-spirv,old,empty,fpga,no-svm,good", || {
        assert_eq!(Device::by_id("opencl").unwrap().name(), "good");
        let platforms = Platform::list().unwrap();
        let reasons = platforms.iter().find(|it| it.name() == "opencl").unwrap().left_out();
        let expected = [
            "Intel(R) OpenCL: clGetDeviceIDs failed with error -5 (CL_OUT_OF_RESOURCES)",
            "no-spirv of Intel(R) OpenCL: it takes no SPIR-V",
            "old of Intel(R) OpenCL: it takes SPIR-V up to 1.2, and kernels need 1.3",
            "fpga of Intel(R) OpenCL: it is neither a GPU nor a CPU",
            "no-svm of Intel(R) OpenCL: it has neither unified shared memory nor shared virtual memory",
        ];
        assert_eq!(reasons, expected);
    });
}

#[test]
fn a_gpu_that_starts_is_best_and_a_cpu_never_is() {
    fake::with("cpu", || {
        assert_eq!((best(), listed()), ("host:0".into(), vec!["host:0".into(), "opencl:0".into()]))
    });
    fake::with("cpu,busy,good", || {
        assert_eq!(listed(), ["opencl:0", "opencl:1", "host:0", "opencl:2"]);
        assert_eq!((best(), Device::best().unwrap().name()), ("opencl:1".into(), "good"));
    });
}

#[test]
fn a_card_that_two_drivers_have_is_listed_once_and_says_so() {
    let same_as = |id| Device::by_id(id).unwrap().same_as().map(|first| first.info().id());
    // The stand-ins' second cards have a UUID of `b`s, and are on bus 1b.
    for (driver, twin) in [(Driver::CUDA_13, "uuid=b"), (Driver::HIP_6, "bus=1b")] {
        let (installed, own) =
            (driver.install(), |ordinal| format!("{}:{ordinal}", driver.platform()));
        let library = installed
            .command()
            .get_envs()
            .find(|it| it.0 == driver.variable())
            .unwrap()
            .1
            .unwrap()
            .into();
        fake::with_settings(
            &format!("{twin},uuid=z bus=2"),
            &[(driver.variable(), library)],
            || {
                assert_eq!(best(), own(0));
                assert_eq!(listed(), [&*own(0), &own(1), "opencl:1", "host:0"]);
                assert_eq!([same_as("opencl:0"), same_as("opencl:1")], [Some(own(1)), None]);
            },
        );
    }
    // One driver's devices at one address are parts of a card.
    fake::with("bus=3 uuid=a,bus=3 uuid=b,bus=3 mesa", || {
        assert_eq!(listed(), ["opencl:0", "opencl:1", "host:0"]);
        assert_eq!(same_as("opencl:2").as_deref(), Some("opencl:0"));
    });
}

#[test]
fn a_device_is_described_as_its_driver_does() {
    fake::with("uuid=a bus=3,discrete no-f64", || {
        let [first, second] =
            ["opencl:0", "opencl:1"].map(|id| Device::by_id(id).unwrap().info().clone());
        assert_eq!(first.to_string(), "opencl:0 (uuid=a bus=3, spirv64)");
        assert_eq!(first.unique_id, "GPU-61616161-6161-6161-6161-616161616161");
        assert_eq!(first.pci_address.as_deref(), Some("0000:03:00.0"));
        assert_eq!((&*first.vendor, first.compute_units, first.lanes), ("Intel", 4, 32));
        let limits = first.limits;
        assert_eq!(
            (limits.block_threads, limits.block, limits.shared_bytes),
            (512, [512, 512, 64], 63 << 10)
        );
        assert!(first.has_f64 && first.features.pinned_memory && !first.features.managed_memory);
        assert!(!second.has_f64 && !second.features.pinned_memory);
    });
}
