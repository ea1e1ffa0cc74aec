//! Two kernels, and a program that runs them on the best device and checks what they give.

use offload::{Device, Grid};
use offload_kernel::prelude::*;

/// Sets `y` to `a * x + y`.
#[kernel]
fn saxpy(a: f32, x: &[f32], y: &[Slot<f32>]) {
    let i = thread::global_index().x;
    if i < y.len() {
        y[i].set(a.mul_add(x[i], y[i].get()));
    }
}

/// Adds up each run of 256 elements of `x`, as a tree in shared memory.
#[kernel(block = 256)]
fn block_sums(x: &[f32], sums: &[Slot<f32>]) {
    let tile: &[Slot<f32>; 256] = block::shared();
    let t = thread::index().x;
    tile[t].set(x.get(thread::global_index().x).copied().unwrap_or(0.0));
    let mut step = 128;
    while step > 0 {
        block::sync();
        if t < step {
            tile[t].set(tile[t].get() + tile[t + step].get());
        }
        step /= 2;
    }
    if t == 0 {
        sums[block::index().x].set(tile[0].get());
    }
}

fn main() -> offload::Result<()> {
    let device = Device::best()?; // a GPU if there is one, else every core of the CPU
    let queue = device.queue()?;
    println!("device: {device}");

    let saxpy = device.kernel(saxpy)?;
    let x = queue.upload(&[1.0f32; 1000])?;
    let mut y = queue.upload(&[2.0f32; 1000])?;
    queue.launch(&saxpy, Grid::cover(1000), (3.0, &x, &mut y))?;
    assert_eq!(queue.download(&y)?, [5.0; 1000]);
    println!("saxpy: 3 * 1 + 2 = 5 in all 1000 elements, as expected");

    let block_sums = device.kernel(block_sums)?;
    let values: Vec<f32> = (1..=1000u16).map(f32::from).collect();
    let expected: Vec<f32> = values.chunks(256).map(|chunk| chunk.iter().sum()).collect();
    let x = queue.upload(&values)?;
    let mut sums = queue.zeroed(expected.len())?;
    queue.launch(&block_sums, Grid::cover(values.len()), (&x, &mut sums))?;
    let sums = queue.download(&sums)?;
    assert_eq!(sums, expected);
    println!("block_sums: 1 to 1000 in blocks of 256 give {sums:?}, as expected");
    Ok(())
}
