//! Kernels are compiled one at a time, and still share what one module's would.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use offload::{Grid, KernelDescriptor, Out, Result};
use offload_core::image::Image;
use offload_instance_tests::mapped;
use offload_kernel::prelude::*;

use crate::start;

#[global]
static BASE: Slot<f32> = Slot::new(0.0);

static COUNT: AtomicU32 = AtomicU32::new(0);

static TABLE: [u32; 1024] = {
    let (mut table, mut at) = ([0; 1024], 0);
    while at < table.len() {
        (table[at], at) = (0x5eed_0000 + at as u32, at + 1);
    }
    table
};

#[kernel]
fn raise(out: &[Slot<u32>]) {
    BASE.set(BASE.get() + 2.0);
    out[0].set(TABLE[COUNT.fetch_add(3, Relaxed) as usize]);
}

#[kernel]
fn look_up(out: &[Slot<u32>]) {
    out[0].set(TABLE[COUNT.load(Relaxed) as usize]);
}

#[kernel]
fn look_up_in_place(out: &[Slot<u32>]) {
    out[0].set(TABLE[out[0].get() as usize]);
}

fn run(kernel: fn() -> KernelDescriptor<(Out<u32>,)>, value: u32) -> Result<u32> {
    let (device, queue) = start();
    let mut out = queue.upload(&[value])?;
    queue.launch(&device.kernel(kernel)?, Grid::new(1, 1), (&mut out,))?;
    Ok(queue.download(&out)?[0])
}

#[test]
fn kernels_and_instances_of_one_crate_share_its_variables() -> Result<()> {
    assert_eq!([run(raise, 0)?, run(look_up, 0)?], [TABLE[0], TABLE[3]]);
    assert_eq!(mapped(&start().1, &[1.0], |x| x + BASE.get())?, [3.0]);
    Ok(())
}

#[test]
fn each_target_has_a_table_once() {
    assert_eq!(run(look_up_in_place, 5).unwrap(), TABLE[5]);
    let bytes: &[u8] = bytemuck::cast_slice(&TABLE[..4]);
    let numbers = Vec::from_iter(bytes.iter().map(u8::to_string)).join(", ");
    for entry in Image::parse(look_up().image()).unwrap().entries() {
        let wanted = if entry.arch.starts_with("sm_") { numbers.as_bytes() } else { bytes };
        assert_eq!(
            entry.code.windows(wanted.len()).filter(|it| *it == wanted).count(),
            1,
            "{}",
            entry.arch
        );
    }
}
