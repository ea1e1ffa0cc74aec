//! Runs both kernels on the best device, and checks what they give.

use offload::{Device, Grid};
use quickstart::{block_sums, saxpy};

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
