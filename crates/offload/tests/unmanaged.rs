//! Memory and copies that are known only by address.
#![cfg(all(feature = "host", feature = "checked"))]
#![allow(unsafe_code)]

use std::sync::Mutex;
use std::sync::mpsc::{self, Sender};

use offload::unmanaged::{self, Memory, Place};
use offload::{Device, ErrorKind, MemoryKind, Queue, Result};

/// Any queue's work holds back all memory, so the tests take turns.
static TURN: Mutex<()> = Mutex::new(());

/// Holds up a queue until the result is dropped.
fn block(queue: &Queue) -> Result<Sender<()>> {
    let (release, released) = mpsc::channel();
    queue.call(move || _ = released.recv()).map(|()| release)
}

#[test]
fn dropped_memory_outlasts_the_earlier_work_of_every_device() -> Result<()> {
    let _turn = TURN.lock();
    let (host, other) = (Device::host()?, Device::checked(32)?.queue()?);
    let allocate = || Memory::new(&host, MemoryKind::Device, 12_345);
    let (first, earlier) = (allocate()?, block(&other)?);
    let (address, reached) = (first.as_ptr(), other.event()?);
    drop(first);
    let second = allocate()?;
    assert_ne!(second.as_ptr(), address);

    let _later = block(&other)?;
    drop(earlier);
    reached.wait()?;
    assert_eq!(allocate()?.as_ptr(), address);
    Ok(())
}

#[test]
fn any_queue_copies_between_any_two_devices_in_its_order() -> Result<()> {
    let _turn = TURN.lock();
    let devices = [Device::host()?, Device::checked(32)?, Device::checked(64)?];
    for (case, value) in (0..27).zip(1u8..) {
        let [on, to, from] = [case % 3, case / 3 % 3, case / 9].map(|at| &devices[at]);
        // One copy goes through the host in two pieces.
        let bytes = if case == 15 { (16 << 20) + 3 } else { 3 };
        let (queue, filler) = (on.queue()?, from.queue()?);
        let [target, source] = [to, from].map(|it| Memory::new(it, MemoryKind::Managed, bytes));
        let (target, source) = (target?, source?);
        // SAFETY: both have that many bytes, which the host can reach, and all work is in order.
        let copied = unsafe {
            unmanaged::fill(
                if on == from { &queue } else { &filler },
                source.as_ptr(),
                &[value],
                bytes,
            )?;
            filler.sync()?;
            let (to, from) = (Place::new(to, target.as_ptr()), Place::new(from, source.as_ptr()));
            [unmanaged::copy, unmanaged::copy_before_wait][case % 2](&queue, to, from, bytes)?;
            queue.sync()?;
            std::slice::from_raw_parts(target.as_ptr(), bytes)
        };
        assert!(copied == vec![value; bytes], "from {from:?} to {to:?} on {on:?}");
    }
    Ok(())
}

#[test]
fn overlaps_and_patterns_that_do_not_fit_are_refused() -> Result<()> {
    let _turn = TURN.lock();
    let (host, mut bytes) = (Device::host()?, [0u8; 8]);
    let (queue, start) = (host.queue()?, bytes.as_mut_ptr());
    let at = |offset| Place::new(&host, start.wrapping_add(offset));
    // SAFETY: every range is in the array.
    let outcomes = unsafe {
        unmanaged::copy(&queue, at(0), at(0), 8)?;
        [
            unmanaged::copy(&queue, at(3), at(0), 4),
            unmanaged::copy(&queue, at(0), at(3), 4),
            unmanaged::fill(&queue, start, &[], 0),
            unmanaged::fill(&queue, start, &[1, 2, 3], 8),
        ]
    };
    assert_eq!(outcomes.map(|it| it.unwrap_err().kind()), [ErrorKind::InvalidArgument; 4]);
    Ok(())
}
