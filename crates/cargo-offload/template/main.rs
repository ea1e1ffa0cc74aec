use offload::{Device, Grid};
use offload_kernel::prelude::*;

/// Sets `y` to `a * x + y`. Each thread takes one element.
#[kernel]
fn saxpy(a: f32, x: &[f32], y: &[Slot<f32>]) {
    let i = thread::global_index().x;
    if i < y.len() {
        y[i].set(a.mul_add(x[i], y[i].get()));
    }
}

fn run_saxpy(device: &Device, a: f32, x: &[f32], y: &[f32]) -> offload::Result<Vec<f32>> {
    let queue = device.queue()?;
    let (x, mut y) = (queue.upload(x)?, queue.upload(y)?);
    queue.launch(&device.kernel(saxpy)?, Grid::cover(y.len()), (a, &x, &mut y))?;
    queue.download(&y)
}

fn main() -> offload::Result<()> {
    let device = Device::best()?; // a GPU if there is one, else every core of the CPU
    let y = run_saxpy(&device, 10.0, &[1.0, 2.0, 3.0, 4.0], &[0.5; 4])?;
    println!("{device} says {y:?}");
    Ok(())
}

/// With `OFFLOAD_DEVICE=checked`, this also looks for data races.
#[test]
fn saxpy_reaches_every_element() -> offload::Result<()> {
    // Several blocks, the last of which is not full.
    let x: Vec<f32> = (0..1000u16).map(f32::from).collect();
    let expected: Vec<f32> = x.iter().map(|x| 3.0 * x + 2.0).collect();
    assert_eq!(run_saxpy(&Device::best()?, 3.0, &x, &[2.0; 1000])?, expected);
    Ok(())
}
