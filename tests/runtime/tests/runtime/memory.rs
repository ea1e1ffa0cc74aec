//! Buffers of every size, and sizes that cannot be had.

use offload::{Device, ErrorKind, Grid, MemoryKind, Result};
use offload_runtime_tests::{bump, step};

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
fn an_uncleared_buffer_is_written_and_cut_short_like_any_other() -> Result<()> {
    let (_, queue) = crate::start();
    let (mut new, mut adopted) =
        (queue.uncleared::<u32>(2_000_000)?, queue.upload_vec(vec![7u32; 9])?);
    queue.fill(new.slice_mut(..3)?, 7)?;
    for buffer in [&mut new, &mut adopted] {
        buffer.truncate(3);
        buffer.truncate(4);
    }
    assert_eq!([queue.download_vec(new)?, queue.download_vec(adopted)?], [[7; 3]; 2]);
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

#[test]
fn patterns_of_any_length_fill_a_view() -> Result<()> {
    let (_, queue) = crate::start();
    for len in [1, 2, 4, 16, 17, 9000] {
        let (pattern, repeats) = (Vec::from_iter((0..len).map(|at| at as u8 | 1)), 600_000 / len);
        let mut buffer = queue.zeroed::<u8>(len * repeats + 2)?;
        queue.fill_pattern(buffer.slice_mut(1..=len * repeats)?, &pattern)?;
        let expected = [&[0][..], &pattern.repeat(repeats), &[0]].concat();
        assert!(queue.download(&buffer)? == expected, "{len} bytes");
    }
    let mut buffer = queue.zeroed(3)?;
    for pattern in [&[][..], &[[1.0f32; 3]; 2]] {
        let error = queue.fill_pattern(&mut buffer, pattern).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidArgument);
    }
    queue.fill(&mut buffer, [1.5, 2.5, 3.5])?;
    assert_eq!(queue.download(&buffer)?, [[1.5, 2.5, 3.5]; 3]);
    Ok(())
}

#[test]
#[expect(clippy::reversed_empty_ranges, reason = "it must be refused")]
fn a_range_out_of_bounds_is_an_error() -> Result<()> {
    let (_, queue) = crate::start();
    let mut buffer = queue.upload(&[1u32, 2, 3, 4])?;
    let error = buffer.slice(2..5).unwrap_err();
    assert_eq!(error.to_string(), "the range 2..5 is not within 4 elements");
    for result in [
        buffer.slice(3..2).map(drop),
        buffer.slice(..=usize::MAX).map(drop),
        buffer.slice(1..)?.slice(..4).map(drop),
        buffer.slice_mut(5..).map(drop),
        buffer.split_at_mut(5).map(drop),
        queue.upload_into(&mut buffer, &[0; 3]),
        queue.download_into(&mut [0; 5], &buffer),
        queue.copy(&mut buffer, &queue.zeroed(2)?),
    ] {
        assert_eq!(result.unwrap_err().kind(), ErrorKind::InvalidArgument);
    }
    assert_eq!(queue.download(buffer.slice(1..)?.slice(1..=1)?)?, [3]);
    Ok(())
}

#[test]
fn the_host_maps_pinned_and_managed_memory_after_its_work() -> Result<()> {
    const LEN: usize = 300_000;
    let (device, queue) = crate::start();
    let (step, managed) = (device.kernel(step)?, device.info().features.managed_memory);
    for kind in
        [Some(MemoryKind::Pinned), managed.then_some(MemoryKind::Managed)].into_iter().flatten()
    {
        let (mut from, mut to) = (queue.upload_in(kind, &[1; LEN])?, queue.zeroed_in(kind, LEN)?);
        for value in 2..10 {
            from.map_mut()?.fill(value);
            queue.launch(&step, Grid::cover(LEN), (1, &from, &mut to))?;
            from.map_mut()?.fill(0);
            queue.fill(&mut from, 7)?;
            assert!(*from.map()? == [7; LEN] && *to.map()? == [3 * value + 1; LEN]);
        }
        assert_eq!(to.kind(), kind);
        assert!(queue.zeroed_in::<u64>(kind, 0)?.map()?.is_empty());
    }
    assert_eq!(queue.zeroed::<u8>(1)?.map().unwrap_err().kind(), ErrorKind::InvalidArgument);
    Ok(())
}

#[test]
fn a_vector_becomes_a_host_buffer_and_comes_back_with_no_copy() -> Result<()> {
    let device = Device::host()?;
    let (queue, other, step) = (device.queue()?, device.queue()?, device.kernel(step)?);
    let data = vec![0u32; 100_001];
    let address = data.as_ptr();
    let (from, mut to) = (queue.upload_vec(vec![2; 100_001])?, queue.upload_vec(data)?);
    assert_eq!(to.as_ptr().cast_const(), address);
    other.launch(&step, Grid::cover(to.len()), (1, &from, &mut to))?;
    drop(from);
    let data = queue.download_vec(to)?;
    assert!(data.as_ptr() == address && data == [7; 100_001]);
    assert_eq!(queue.download_vec(queue.upload(&[1, 2])?)?, [1, 2]);
    assert_eq!(queue.download_vec(queue.upload_vec(vec![(); 3])?)?, [(); 3]);
    Ok(())
}

#[test]
#[ignore = "needs 4 GiB of the device's memory"]
fn every_element_past_32_bits_is_reached() -> Result<()> {
    const LEN: usize = (1 << 32) + 5;
    let (device, queue) = crate::start();
    let (bump, mut bytes) = (device.kernel(bump)?, queue.zeroed::<u8>(LEN)?);
    queue.fill(&mut bytes, 6)?;
    // AMD counts a launch's threads in 32 bits.
    let piece = device.info().limits.axis_threads.min(LEN as u64 + 256) as usize / 256 * 256;
    for start in (0..LEN).step_by(piece) {
        let view = bytes.slice_mut(start..LEN.min(start + piece))?;
        queue.launch(&bump, Grid::cover(view.len()), (view,))?;
    }
    let (expected, mut found) = (vec![7; 1 << 26], vec![0; 1 << 26]);
    for start in (0..LEN).step_by(found.len()) {
        let len = found.len().min(LEN - start);
        queue.download_into(&mut found[..len], bytes.slice(start..start + len)?)?;
        assert!(found[..len] == expected[..len], "from {start}");
    }
    drop(bytes);
    device.trim()
}
