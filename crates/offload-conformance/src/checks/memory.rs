//! Descriptions, allocations, copies and fills.

use std::mem::ManuallyDrop;
use std::slice;

use offload_core::abi::{MAX_ALIGN, MAX_BLOCK_THREADS};
use offload_core::image::{Entry, Image};
use offload_core::{ErrorKind, MemoryKind, Result, Rows};

use crate::Rig;
use crate::rig::Span;

fn noise(len: usize) -> Vec<u8> {
    Vec::from_iter((0..251).map(|at| at as u8 ^ 0x5a)).repeat(len.div_ceil(251))[..len].to_vec()
}

pub fn the_description_is_consistent(rig: &Rig<'_>) -> Result<()> {
    let (info, all) = (&rig.info, rig.platform.devices()?);
    assert_eq!(&all[info.ordinal], info);
    assert_eq!(all.iter().filter(|other| other.unique_id == info.unique_id).count(), 1);
    assert!(info.compute_units > 0 && info.lanes.is_power_of_two() && info.memory_bytes > 0);
    let limits = info.limits;
    assert!((1..=MAX_BLOCK_THREADS).contains(&limits.block_threads));
    assert!(!limits.block.contains(&0) && !limits.grid.contains(&0));
    match rig.device.free_bytes() {
        Ok(free) => assert!(free <= info.memory_bytes),
        Err(error) => assert_eq!(error.kind(), ErrorKind::Unsupported),
    }
    Ok(())
}

pub fn allocations_are_aligned_and_apart(rig: &Rig<'_>) -> Result<()> {
    let mut spans = Vec::new();
    for kind in rig.kinds() {
        for bytes in [1, 255, 257, 1 << 20] {
            spans.push(rig.allocate(kind, bytes)?);
        }
    }
    spans.sort_by_key(|span| span.address);
    assert!(spans.iter().all(|span| span.address.0.is_multiple_of(MAX_ALIGN as u64)));
    assert!(spans.is_sorted_by(|a, b| a.address.0 + a.bytes as u64 <= b.address.0));

    let too_much = rig.allocate(MemoryKind::Device, 1 << 60).err();
    assert_eq!(too_much.map(|error| error.kind()), Some(ErrorKind::OutOfMemory));
    rig.holding(&[1]).map(drop)
}

pub fn copies_keep_every_byte_at_any_offset(rig: &Rig<'_>) -> Result<()> {
    for (from_kind, to_kind) in rig.kinds().into_iter().zip(rig.kinds().into_iter().rev()) {
        for (offset, bytes) in [(0, 1), (1, 7), (3, 4096), (64, (1 << 20) + 5)] {
            let (from, to) =
                (rig.allocate(from_kind, bytes + 1)?, rig.allocate(to_kind, bytes + 99)?);
            let (data, mut expected) = (noise(bytes), vec![0; to.bytes]);
            rig.upload(0, from.part(1, bytes), &data)?;
            rig.fill(0, to, &[0])?;
            rig.copy(0, to.part(offset, bytes), from.part(1, bytes))?;
            expected[offset..][..bytes].copy_from_slice(&data);
            assert!(rig.download::<u8>(0, to)? == expected, "{from_kind:?} to {to_kind:?}");
        }
    }
    Ok(())
}

pub fn rows_are_copied_and_what_lies_between_is_kept(rig: &Rig<'_>) -> Result<()> {
    for (from_kind, to_kind) in rig.kinds().into_iter().zip(rig.kinds().into_iter().rev()) {
        for (bytes, count, to_pitch, from_pitch) in
            [(1, 9, 7, 1), (5, 1, 5, 8), (3001, 200, 3001, 3100)]
        {
            let (to, from) = (
                rig.allocate(to_kind, count * to_pitch + 3)?,
                rig.allocate(from_kind, count * from_pitch)?,
            );
            let (data, mut expected) = (noise(from.bytes), vec![0; to.bytes]);
            rig.upload(0, from, &data)?;
            rig.fill(0, to, &[0])?;
            let rows = Rows::new(
                (to.part(3, 0).address, to_pitch),
                (from.address, from_pitch),
                bytes,
                count,
            );
            // SAFETY: all the rows are inside memory that lasts as long as the rig.
            unsafe { rig.queues[0].copy_rows(&rows) }?;
            for row in 0..count {
                expected[3 + row * to_pitch..][..bytes]
                    .copy_from_slice(&data[row * from_pitch..][..bytes]);
            }
            assert!(
                rig.download::<u8>(0, to)? == expected,
                "{rows:?}, {from_kind:?} to {to_kind:?}"
            );
        }
    }
    Ok(())
}

pub fn patterns_of_any_length_fill_at_any_offset(rig: &Rig<'_>) -> Result<()> {
    let memory = rig.allocate(MemoryKind::Device, 2000)?;
    for (len, offset) in
        [1, 2, 3, 4, 16, 17].into_iter().flat_map(|len| [0, 1, 2].map(|at| (len, at)))
    {
        let (mut pattern, mut expected) = (noise(len), vec![0xff; memory.bytes]);
        expected[offset..][..101 * len].copy_from_slice(&pattern.repeat(101));
        rig.fill(0, memory, &[0xff])?;
        rig.fill(0, memory.part(offset, 101 * len), &pattern)?;
        pattern.fill(0);
        assert!(rig.download::<u8>(0, memory)? == expected, "{len} bytes at {offset}");
    }
    Ok(())
}

pub fn empty_work_takes_its_place(rig: &Rig<'_>) -> Result<()> {
    let memory = rig.holding(&[1u8, 2])?;
    let (none, before) = (memory.part(1, 0), rig.queues[0].submitted());
    let numbers = [
        before,
        rig.upload::<u8>(0, none, &[])?,
        rig.copy(0, none, none)?,
        rig.fill(0, none, &[9])?,
    ];
    assert!(numbers.is_sorted_by(|a, b| a < b) && numbers[3] == rig.queues[0].submitted());
    rig.download::<u8>(0, none)?;
    assert_eq!(rig.download::<u8>(0, memory)?, [1, 2]);
    Ok(())
}

pub fn the_host_addresses_pinned_and_managed_memory(rig: &Rig<'_>) -> Result<()> {
    let is_addressed = |kind: &_| *kind != MemoryKind::Device || rig.info.features.host_memory;
    for kind in rig.kinds().into_iter().filter(is_addressed) {
        let (memory, other) = (rig.allocate(kind, 4)?, rig.holding(&[0u8; 4])?);
        let start = memory.address.0 as *mut u8;
        // SAFETY: the host may use such memory while no submission does.
        unsafe {
            start.copy_from([1, 2, 3, 4].as_ptr(), 4);
            rig.copy(0, other, memory)?;
            rig.queues[0].wait(rig.fill(0, memory, &[7])?)?;
            assert_eq!(slice::from_raw_parts(start, 4), [7; 4], "{kind:?}");
        }
        assert_eq!(rig.download::<u8>(0, other)?, [1, 2, 3, 4], "{kind:?}");
    }
    Ok(())
}

pub fn the_callers_memory_is_pinned_or_declined(rig: &Rig<'_>) -> Result<()> {
    // A failure must not free memory that the device may still use.
    let mut own = ManuallyDrop::new(vec![0; 5000]);
    let (start, source) = (own.as_mut_ptr(), rig.holding(&noise(5000))?);
    // SAFETY: the memory is kept until it is unpinned.
    let address = match unsafe { rig.device.pin(start, 5000) } {
        Err(error) if error.kind() == ErrorKind::Unsupported => {
            drop(ManuallyDrop::into_inner(own));
            return Ok(());
        }
        pinned => pinned?,
    };
    rig.queues[0].wait(rig.copy(0, Span { address, bytes: 5000 }, source)?)?;
    // SAFETY: the copy is complete.
    unsafe { rig.device.unpin(start) }?;
    assert!(ManuallyDrop::into_inner(own) == noise(5000));
    Ok(())
}

pub fn memory_crosses_to_a_peer(rig: &Rig<'_>) -> Result<()> {
    let Some(peer) = rig.peer()? else { return Ok(()) };
    let (ours, theirs) = (rig.holding(&[0u8; 100])?, peer.holding(&[0u8; 100])?);
    // Copies work before the devices are connected, and connecting twice is harmless.
    for round in 1..=3 {
        rig.fill(0, ours, &[round])?;
        peer.follow(0, &*rig.queues[0])?;
        peer.copy(0, theirs, ours)?;
        assert_eq!(peer.download::<u8>(0, theirs)?, [round; 100]);
        peer.device.connect(&*rig.device)?;
    }
    Ok(())
}

pub fn code_for_no_device_is_refused(rig: &Rig<'_>) -> Result<()> {
    let image = Image::new(Default::default(), vec![Entry::new("no-such-triple", "none", b"")]);
    // SAFETY: there is no code to run.
    let error = unsafe { rig.device.load(&image) }.err();
    assert_eq!(error.map(|error| error.kind()), Some(ErrorKind::IncompatibleImage));
    let foreseen = rig.device.check(&image).err().map(|error| error.kind());
    assert!(matches!(foreseen, Some(ErrorKind::IncompatibleImage | ErrorKind::Unsupported)));
    Ok(())
}
