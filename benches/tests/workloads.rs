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
        let size = match workload.name {
            "matmul" | "transpose" | "stencil" => 96,
            "mandelbrot" => 256,
            // Not whole blocks.
            "convolution" | "raycast" | "matmul_naive" | "sepia" => 75,
            "spmv" | "hash" => 700,
            "softmax" => 5,
            _ => workload.size.min(768),
        };
        if let Err(failure) = (workload.prepare)(&queue, size) {
            panic!("{} on {device}: {failure}", workload.name);
        }
    }
}
