//! Buffers of every size, and sizes that cannot be had.

use offload::{ErrorKind, Result};

#[test]
fn data_comes_back_as_it_was_when_it_was_uploaded() -> Result<()> {
    let (_, queue) = crate::start();
    for len in [0, 1, 255, 3_000_001] {
        let data = || Vec::from_iter((0..len).map(|at: u32| (at % 65_521) as u16));
        let mut source = data();
        let buffer = queue.upload(&source)?;
        source.fill(0);
        assert_eq!((buffer.len(), buffer.is_empty()), (len as usize, len == 0));
        assert!(queue.download(&buffer)? == data(), "{len} elements");
    }
    Ok(())
}

#[test]
fn memory_that_is_used_again_is_cleared() -> Result<()> {
    let (_, queue) = crate::start();
    for len in [1, 1000, 1_000_003] {
        drop(queue.upload(&vec![0xffu8; len])?);
        assert!(queue.download(&queue.zeroed::<u8>(len)?)? == vec![0; len], "{len} bytes");
    }
    Ok(())
}

#[test]
fn too_much_memory_is_an_error() -> Result<()> {
    let (device, queue) = crate::start();
    let beyond_the_device = device.info().memory_bytes as usize / 8 + 1;
    for len in [usize::MAX, usize::MAX / 8, beyond_the_device] {
        assert_eq!(queue.zeroed::<u64>(len).unwrap_err().kind(), ErrorKind::OutOfMemory);
    }
    assert_eq!(queue.download(&queue.zeroed::<u64>(2)?)?, [0, 0]);
    Ok(())
}
