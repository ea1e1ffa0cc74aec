//! What many queues and many buffers cost the process.

use std::fs;
use std::time::Instant;

use futures_lite::future::{block_on, poll_once};
use offload::{Buffer, Device, MemoryKind, Result, unmanaged};
use offload_stand_in::{Driver, controls};

use crate::{hold, let_others_block, on_each};

const QUEUES: usize = 500;

fn status(field: &str) -> usize {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix(field)).unwrap();
    line.trim().trim_end_matches(" kB").parse().unwrap()
}

#[test]
fn queues_that_wait_and_are_awaited_share_a_few_threads() {
    on_each(&Driver::LATEST, |device| {
        let first = device.queue()?;
        let release = hold(&first);
        let (mut last, mut queues, mut futures) = (first.event()?, Vec::new(), Vec::new());
        for _ in 0..QUEUES {
            let queue = device.queue()?;
            queue.wait_for(&last)?;
            queue.call(|| {})?;
            last = queue.event()?;
            let mut future = (&last).into_future();
            assert!(block_on(poll_once(&mut future)).is_none());
            futures.push(future);
            queues.push(queue);
        }
        let_others_block();
        let threads = status("Threads:");
        drop(release);
        futures.into_iter().rev().try_for_each(block_on)?;
        assert!(threads < 40, "{threads}");
        Ok(())
    });
}

#[test]
fn a_blocked_queue_keeps_no_stream_of_a_dropped_one() {
    on_each(&Driver::LATEST, |device| {
        let streams = || (controls().live)().iter().filter(|&&what| what == "stream").count();
        let held = device.queue()?;
        let (memory, _release, before) = (held.upload(&[0u8])?, hold(&held), streams());
        for _ in 0..20 {
            let queue = device.queue()?;
            // SAFETY: the memory outlives this buffer, and has no other user.
            let mut foreign = unsafe { Buffer::from_raw(device, memory.as_ptr(), 1, ()) }?;
            queue.fill(&mut foreign, 1)?;
            queue.sync()?;
            drop((foreign, unmanaged::Memory::new(device, MemoryKind::Device, 1)?));
        }
        assert_eq!(streams(), before);
        Ok(())
    });
}

#[test]
fn a_wait_does_not_look_at_every_queue_that_its_own_has_followed() {
    on_each(&[Driver::CUDA_13], |_| {
        let device = Device::host()?;
        let (hub, start) = (device.queue()?, Instant::now());
        let follow_one = |_| {
            let leader = device.queue()?;
            hub.wait_for(&leader.timed_event()?)?;
            hub.timed_event()
        };
        let events = (0..10_000).map(follow_one).collect::<Result<Vec<_>>>()?;
        let (making, start) = (start.elapsed(), Instant::now());
        events.iter().try_for_each(|event| event.wait())?;
        assert!(start.elapsed() < 5 * making, "{:?} after {making:?}", start.elapsed());
        Ok(())
    });
}

#[test]
fn a_trim_gives_the_memory_of_small_buffers_back_to_the_system() {
    on_each(&[Driver::CUDA_13], |_| {
        let device = Device::host()?;
        let (queue, before) = (device.queue()?, status("VmRSS:"));
        let buffers = (0..100_000).map(|_| queue.zeroed::<u8>(200)).collect::<Result<Vec<_>>>()?;
        // This keeps the allocator from shrinking the heap at its end.
        let _last = queue.zeroed::<u8>(2000)?;
        queue.sync()?;
        let grown = status("VmRSS:") - before;
        drop(buffers);
        device.trim()?;
        let left = status("VmRSS:").saturating_sub(before);
        assert!(left < grown / 8, "{left} KiB of {grown}");
        Ok(())
    });
}
