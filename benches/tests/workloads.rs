//! Every workload gives the right result at a size that a debug build checks quickly.

#[path = "../twins.rs"]
mod twins;
#[path = "../workloads/mod.rs"]
#[allow(dead_code, reason = "only the benchmark needs the batch and the scale")]
mod workloads;

use offload::Device;

offload_test_support::again_on_other_devices!();

#[test]
fn every_workload_matches_its_reference() {
    check(&Device::best().unwrap());
}

#[test]
#[ignore = "needs an image of nvcc's PTX"]
fn so_does_nvccs_ptx_for_it() {
    for device in [Device::host(), Device::checked(32)] {
        check(&twins::of(&device.unwrap()).unwrap());
    }
}

fn check(device: &Device) {
    let queue = device.queue().unwrap();
    for workload in workloads::WORKLOADS {
        if let Err(failure) = (workload.prepare)(&queue, workload.small) {
            panic!("{} on {device}: {failure}", workload.name);
        }
    }
}
