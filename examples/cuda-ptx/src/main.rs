//! Runs the CUDA kernel of `dense.cu` from its PTX, and checks what it gives.
//!
//! An NVIDIA GPU takes the PTX as it is. Any other device takes the image that `build.rs` makes of it.
#![allow(unsafe_code)]

#[cfg(test)]
mod tests;

use anyhow::{Result, ensure};
use offload::{Device, Grid, Program};

const PTX: &str = include_str!("dense.ptx");
const IMAGE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/dense.image"));

/// The parameters in `dense.cu`. A pointer takes a buffer.
type Dense = (u32, *const f32, *const f32, f32, *mut f32, u32);

fn main() -> Result<()> {
    run(4000, 1000)
}

fn run(rows: u32, columns: u32) -> Result<()> {
    let device = Device::best()?;
    let code = if device.info().platform == "cuda" { PTX.as_bytes() } else { IMAGE };
    let queue = device.queue()?;
    // SAFETY: the code is sound, it has those parameters, and the launch stays within its buffers.
    let dense = unsafe { Program::load(&device, code)?.bind::<Dense>("dense")? };

    // Small whole numbers add up exactly, however the compiler has fused the operations.
    let (weight, input) = (|i: u32| (i % 11) as f32 - 5.0, |i: u32| (i % 7) as f32 - 3.0);
    let weights = queue.upload(&Vec::from_iter((0..rows * columns).map(weight)))?;
    let x = queue.upload(&Vec::from_iter((0..columns).map(input)))?;
    let (bias, mut y) = (2.0, queue.zeroed(rows as usize)?);
    queue.launch(&dense, Grid::cover(y.len()), (rows, &weights, &x, bias, &mut y, columns))?;

    for (row, found) in (0..).zip(queue.download(&y)?) {
        let sum: f32 = (0..columns).map(|column| weight(column * rows + row) * input(column)).sum();
        let expected = (sum + bias).max(0.0);
        ensure!(found == expected, "output {row} is {found}, and not {expected}");
    }
    println!("{device}: all {rows} outputs of `dense` are as expected");
    Ok(())
}
