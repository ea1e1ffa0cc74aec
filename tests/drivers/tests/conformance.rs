//! The conformance suite, on the platform that `OFFLOAD_DEVICE` names and on each stand-in.

use offload_checked::Checked;
use offload_core::{Platform, Result};
use offload_host::Host;
use offload_stand_in::Driver;

fn platform() -> Result<Box<dyn Platform>> {
    match std::env::var("OFFLOAD_DEVICE").unwrap_or_default().split(':').next() {
        Some(offload_cuda::NAME) => offload_cuda::platform(),
        Some(offload_amdgpu::NAME) => offload_amdgpu::platform(),
        Some(Checked::NAME) => Ok(Box::new(Checked::from_env()?)),
        Some(Host::NAME | "") => Ok(Box::new(Host::from_env()?)),
        other => panic!("there is no platform {other:?}"),
    }
}

offload_conformance::suite!(platform);

#[cfg(debug_assertions)]
mod again_on_the_checked_device {
    offload_conformance::suite!(|| Ok(Box::new(offload_checked::Checked::new()?)));
}

mod again_on_another_crates_backend {
    offload_conformance::suite!(offload_toy_backend::platform, without_kernels);
}

#[test]
fn again_on_each_stand_in() {
    Driver::run_again_on(&Driver::ALL);
}

#[test]
fn again_as_checked_ptx() {
    Driver::run_again_on(&[Driver::CUDA_CHECKED]);
}

#[test]
fn again_on_a_stand_in_with_no_context_switch_or_event_wait_it_fails() {
    for (driver, call, complaint) in [
        (Driver::CUDA_13, "cuCtxSetCurrent", "no context is current"),
        (Driver::HIP_7, "hipSetDevice", "hipModuleLoadDataEx failed with error 209"),
        (Driver::CUDA_13, "cuStreamWaitEvent", "the queue did not wait"),
        (Driver::HIP_7, "hipStreamWaitEvent", "the queue did not wait"),
    ] {
        let printed = Driver { ignores: Some(call), ..driver }.run_again().expect_err(call);
        assert!(printed.contains(complaint), "{printed}");
    }
}
