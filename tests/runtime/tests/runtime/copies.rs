//! Copies to, from and between buffers.

use offload::{MemoryKind, Result};

#[test]
fn views_are_copied_in_out_and_across() -> Result<()> {
    let (_, queue) = crate::start();
    let (mut buffer, mut seen) = (queue.zeroed::<u16>(8)?, [0; 3]);
    queue.upload_into(buffer.slice_mut(1..4)?, &[1, 2, 3])?;
    let (low, high) = buffer.split_at_mut(4)?;
    queue.copy(high, &low)?;
    queue.download_into(&mut seen, buffer.slice(4..7)?)?;
    assert_eq!(seen, [0, 1, 2]);
    assert_eq!(queue.download(&buffer)?, [0, 1, 2, 3, 0, 1, 2, 3]);
    Ok(())
}

#[test]
fn pinned_memory_carries_data_both_ways_without_waiting() -> Result<()> {
    let (_, queue) = crate::start();
    let data = Vec::from_iter(0..400_000u32);
    let from = queue.upload_in(MemoryKind::Pinned, &data)?;
    let (mut between, mut to) =
        (queue.zeroed(data.len())?, queue.zeroed_in(MemoryKind::Pinned, data.len())?);
    let release = crate::hold(&queue);
    queue.copy(&mut between, &from)?;
    queue.copy(&mut to, &between)?;
    assert!(!to.idle()?.is_complete()?);
    drop((from, between, release));
    assert!(*to.map()? == data);
    Ok(())
}

#[test]
fn copies_of_nothing_succeed() -> Result<()> {
    let (_, queue) = crate::start();
    let (mut empty, full) = (queue.zeroed::<u64>(0)?, queue.upload(&[1u64])?);
    queue.copy(&mut empty, full.slice(1..)?)?;
    queue.upload_into(&mut empty, &[])?;
    queue.download_into(&mut [], &empty)?;
    queue.fill(&mut empty, 1)?;
    assert!(queue.upload_async(&mut empty, Vec::new())?.wait()?.is_empty());
    assert!(queue.download_async(&empty)?.wait()?.is_empty());
    Ok(())
}
