//! What many queues and many buffers cost the process.

use std::fs;

use futures_lite::future::{block_on, poll_once};
use offload::{Device, Result};
use offload_stand_in::Driver;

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
