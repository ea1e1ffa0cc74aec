//! When work runs, and what waits for it.

use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use offload_core::{ErrorKind, Result, Submission};

use crate::Rig;

/// What has not happened by then never will.
const PATIENCE: Duration = Duration::from_secs(60);

pub fn work_progresses_with_nobody_waiting(rig: &Rig<'_>) -> Result<()> {
    let (queue, memory) = (&rig.queues[0], rig.holding(&[0u8; 100])?);
    assert!(queue.is_complete(Submission::NONE)?);
    let (first, deadline) = (rig.fill(0, memory, &[1])?, Instant::now() + PATIENCE);
    // The queue is never left idle, and must show progress even so.
    while !queue.is_complete(first)? {
        assert!(Instant::now() < deadline, "the work never completed");
        rig.fill(0, memory, &[2])?;
        thread::sleep(Duration::from_millis(1));
    }
    let (finish, finished) = mpsc::channel();
    queue.call(Box::new(move || _ = finish.send(())))?;
    finished.recv_timeout(PATIENCE).expect("the function never ran");
    Ok(())
}

pub fn a_function_holds_back_only_later_work_of_its_queue(rig: &Rig<'_>) -> Result<()> {
    let (queue, ours, theirs) = (&rig.queues[0], rig.holding(&[0u8])?, rig.holding(&[0u8])?);
    let before = rig.fill(0, ours, &[1])?;
    let hold = rig.hold(0)?;
    let after = rig.fill(0, ours, &[2])?;
    queue.wait(before)?;
    rig.queues[1].wait(rig.fill(1, theirs, &[3])?)?;
    assert!(queue.is_complete(before)?);
    assert_eq!(queue.is_complete(after)?, hold.is_none());
    drop(hold);
    assert_eq!(rig.download::<u8>(0, ours)?, [2]);
    assert!(queue.is_complete(after)?);
    Ok(())
}

pub fn a_queue_follows_another(rig: &Rig<'_>) -> Result<()> {
    let (from, to) = (rig.holding(&[0u8; 100])?, rig.holding(&[0u8; 100])?);
    for (leader, follower, value) in [(0, 1, 1), (1, 0, 2), (0, 1, 3)] {
        rig.fill(leader, from, &[value])?;
        rig.follow(follower, &*rig.queues[leader])?;
        rig.copy(follower, to, from)?;
        assert_eq!(rig.download::<u8>(follower, to)?, [value; 100], "the queue did not wait");
    }
    let hold = rig.hold(0)?;
    let following = rig.follow(1, &*rig.queues[0])?;
    assert!(hold.is_none() || !rig.queues[1].is_complete(following)?);
    drop(hold);
    rig.queues[1].wait(following)
}

pub fn dropping_a_queue_waits(rig: &Rig<'_>) -> Result<()> {
    let (memory, queue) = (rig.holding(&[0u8; 100])?, rig.device.queue()?);
    // SAFETY: the memory outlives the queue, and no other uses it meanwhile.
    unsafe { queue.fill(memory.address, &[5], memory.bytes) }?;
    drop(queue);
    assert_eq!(rig.download::<u8>(0, memory)?, [5; 100]);
    Ok(())
}

pub fn timestamps_enclose_work_or_are_declined(rig: &Rig<'_>) -> Result<()> {
    let (queue, pause) = (&rig.queues[0], Duration::from_millis(10));
    if !rig.info.features.timed_events {
        assert_eq!(queue.timestamp().err().map(|error| error.kind()), Some(ErrorKind::Unsupported));
        return Ok(());
    }
    let (_, start) = queue.timestamp()?;
    queue.call(Box::new(move || thread::sleep(pause)))?;
    let (last, end) = queue.timestamp()?;
    queue.wait(last)?;
    // The device's clock is not the host's.
    assert!(end.since(&*start)? > pause / 2);
    assert_eq!(start.since(&*end)?, Duration::ZERO);
    Ok(())
}

pub fn a_lent_queue_keeps_its_order(rig: &Rig<'_>) -> Result<()> {
    let (queue, memory, mut calls) = (&rig.queues[0], rig.holding(&[0u8])?, 0);
    let before = rig.fill(0, memory, &[1])?;
    let lent = queue.lend(&mut || calls += 1)?;
    assert!(calls == 1 && lent >= before);
    if let Some(raw) = queue.raw() {
        // SAFETY: the queue and the memory outlive the one that borrows it.
        unsafe { rig.device.queue_from_raw(raw)?.fill(memory.address, &[2], 1) }?;
    }
    assert_eq!(rig.download::<u8>(0, memory)?, [if queue.raw().is_some() { 2 } else { 1 }]);
    Ok(())
}
