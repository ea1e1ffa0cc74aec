//! An image of each released format still runs. `format-1.image` has the quickstart's kernels, and
//! `format-2.image` one that reads a large table. Both are for `x86-64`, `checked`, `sm_70`, `gfx942` and
//! `gfx1100`. Never rebuild them: add one for a new format.
#![cfg(target_arch = "x86_64")]

use offload::{Device, Grid, Program};
use offload_kernel::signature::{In, Out};

#[test]
fn an_image_of_format_1_runs() {
    for device in [Device::host().unwrap(), Device::checked(32).unwrap()] {
        let queue = device.queue().unwrap();
        // SAFETY: the compiler wrote the image, and these are the signatures of its safe kernels.
        let (saxpy, block_sums) = unsafe {
            let program = Program::load(&device, include_bytes!("format-1.image")).unwrap();
            (
                program.bind::<(f32, In<f32>, Out<f32>)>("quickstart::saxpy").unwrap(),
                program.bind::<(In<f32>, Out<f32>)>("quickstart::block_sums").unwrap(),
            )
        };
        let (x, mut y) = (queue.upload(&[1.0; 300]).unwrap(), queue.upload(&[2.0; 300]).unwrap());
        let mut sums = queue.zeroed(2).unwrap();
        queue.launch(&saxpy, Grid::cover(300), (3.0, &x, &mut y)).unwrap();
        queue.launch(&block_sums, Grid::cover(300), (&y, &mut sums)).unwrap();
        assert_eq!(queue.download(&sums).unwrap(), [256.0 * 5.0, 44.0 * 5.0]);

        queue.launch(&saxpy, Grid::cover(300), (3.0, x.slice(..299).unwrap(), &mut y)).unwrap();
        let error = queue.sync().unwrap_err();
        let message = error.kernel_panic().unwrap().message();
        assert_eq!(message, "index out of bounds: the len is 299 but the index is 299");
    }
}

#[test]
fn an_image_of_format_2_runs() {
    for device in [Device::host().unwrap(), Device::checked(32).unwrap()] {
        let queue = device.queue().unwrap();
        // SAFETY: the compiler wrote the image, and that is the signature of its safe kernel.
        let look = unsafe {
            let program = Program::load(&device, include_bytes!("format-2.image")).unwrap();
            program.bind::<(In<u32>, Out<u8>)>("tables::look").unwrap()
        };
        let (at, mut found) =
            (queue.upload(&[3, 1, (1 << 20) - 1]).unwrap(), queue.zeroed(3).unwrap());
        queue.launch(&look, Grid::cover(3), (&at, &mut found)).unwrap();
        assert_eq!(queue.download(&found).unwrap(), [30, 10, 0]);
    }
}
