//! With `OFFLOAD_DEVICE=checked`, these tests also look for data races.

use offload::{Device, Grid};

#[test]
fn saxpy_reaches_every_element() -> offload::Result<()> {
    let device = Device::best()?;
    let queue = device.queue()?;
    let saxpy = device.kernel(PACKAGE::saxpy)?;

    // Several blocks, the last of which is not full.
    let values: Vec<f32> = (0..1000u16).map(f32::from).collect();
    let x = queue.upload(&values)?;
    let mut y = queue.upload(&[2.0f32; 1000])?;
    queue.launch(&saxpy, Grid::cover(y.len()), (3.0, &x, &mut y))?;

    let expected: Vec<f32> = values.iter().map(|x| 3.0 * x + 2.0).collect();
    assert_eq!(queue.download(&y)?, expected);
    Ok(())
}
