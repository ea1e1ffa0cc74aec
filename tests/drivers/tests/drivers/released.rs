//! What a backend makes up for in an image that release 0.1.0 wrote.
//!
//! `format-1.image` is for `x86-64`, `sm_70` and `gfx90a`, and is never rebuilt. Its one kernel
//! counts by recursion the ways to climb some steps, and passes that through dynamic shared memory.
#![cfg(target_arch = "x86_64")]

use offload::{ErrorKind, Grid, Program};
use offload_core::image::Image;
use offload_kernel::signature::Out;
use offload_stand_in::{Api, Driver, Temper, controls};

use crate::queue_on;

const IMAGE: &[u8] = include_bytes!("format-1.image");
const HIP_6_0: Driver = Driver::new(Api::Hip, (6, 0), Temper::Blocking);

#[test]
fn it_runs_with_a_larger_stack_and_on_hip_6_0() {
    Driver::each(&[Driver::CUDA_13, HIP_6_0], |driver| {
        (controls().set_twin)(IMAGE);
        let ordinal = usize::from(driver.api == Api::Cuda);
        let queue = queue_on(driver, ordinal);
        // SAFETY: the compiler wrote the image, and this is the signature of its safe kernel.
        let climb = unsafe {
            Program::load(queue.device(), IMAGE).unwrap().bind::<(u32, Out<u32>)>("old::climb")
        };
        assert_eq!((controls().stack_bytes)(ordinal), Some(16 << 10));
        let (grid, mut ways) = (Grid::new(1, 1).dynamic_shared_bytes(4), queue.zeroed(1).unwrap());
        queue.launch(&climb.unwrap(), grid, (10, &mut ways)).unwrap();
        assert_eq!(queue.download(&ways).unwrap(), [89]);
    });
}

#[test]
fn its_code_object_alone_is_another_compilers_and_needs_hip_6_1() {
    Driver::each(&[HIP_6_0], |driver| {
        let image = Image::parse(IMAGE).unwrap();
        let entry = image.entries().iter().find(|entry| entry.arch == "gfx90a").unwrap();
        // SAFETY: it is refused.
        let error = unsafe { Program::load(queue_on(driver, 0).device(), entry.code) }.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::IncompatibleImage);
        assert!(error.to_string().contains("`hidden_dynamic_lds_size`, which needs HIP 6.1"));
    });
}
