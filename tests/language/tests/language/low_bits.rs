use offload::{Grid, Result};
use offload_language_tests::low_bits::{low_bits, thirds};

#[test]
fn the_low_bits_of_a_float_are_stored_as_they_are() -> Result<()> {
    let (device, queue) = crate::start();
    let (mut bytes, mut halves, mut words) =
        (queue.zeroed(64)?, queue.zeroed(64)?, queue.zeroed(64)?);
    queue.launch(
        &device.kernel(low_bits)?,
        Grid::new(1, 64),
        (&mut bytes, &mut halves, &mut words),
    )?;
    let all = || (0..64).map(thirds);
    assert_eq!(queue.download(&bytes)?, Vec::from_iter(all().map(|it| it.map(|bits| bits as u8))));
    assert_eq!(
        queue.download(&halves)?,
        Vec::from_iter(all().map(|it| it.map(|bits| bits as u16)))
    );
    assert_eq!(queue.download(&words)?, Vec::from_iter(all().map(|it| it.map(|bits| bits as u32))));
    Ok(())
}
