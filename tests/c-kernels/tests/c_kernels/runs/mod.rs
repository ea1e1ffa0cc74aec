//! Kernels whose results are checked on the best device, and [again](crate::elsewhere) on others.

mod basics;
mod blocks;
mod extensions;
mod maths;
mod objects;

use std::env;

use offload::{Device, Program, Queue};

fn load(file: &str) -> (Program, Queue) {
    let (device, image) = (Device::best().unwrap(), crate::image(file));
    if env::var_os(crate::elsewhere::STAND_IN_VARIABLE).is_some() {
        (offload_stand_in::controls().set_twin)(image);
    }
    (unsafe { Program::load(&device, image) }.unwrap(), device.queue().unwrap())
}

/// Binds a kernel of a program to a signature, and launches it.
macro_rules! launch {
    ($program:ident $queue:ident $name:literal ($($ty:ty),*), $grid:expr, $($argument:expr),*) => {{
        let kernel = unsafe { $program.bind::<($($ty,)*)>($name) }.unwrap();
        $queue.launch(&kernel, $grid, ($($argument,)*)).unwrap()
    }};
}
use launch;
