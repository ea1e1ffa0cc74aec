use offload::{Device, Grid};

fn main() -> offload::Result<()> {
    let device = Device::best()?; // a GPU if there is one, else every core of the CPU
    let queue = device.queue()?;
    let saxpy = device.kernel(PACKAGE::saxpy)?;

    let x = queue.upload(&[1.0f32, 2.0, 3.0, 4.0])?;
    let mut y = queue.upload(&[0.5f32; 4])?;
    queue.launch(&saxpy, Grid::cover(y.len()), (10.0, &x, &mut y))?;
    println!("{device} says {:?}", queue.download(&y)?);
    Ok(())
}
