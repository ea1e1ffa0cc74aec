//! The pool, with memory whose work is blocked.

use std::thread;

use offload::{Buffer, MemoryKind, unmanaged};

use crate::{everywhere, hold, let_others_block};

const LEN: usize = 1 << 20;

#[test]
fn no_allocation_waits_for_blocked_memory_over_the_limit() {
    everywhere(|device| {
        let (held, free) = (device.queue()?, device.queue()?);
        device.set_cache_limit(0)?;
        let release = hold(&held);
        drop(held.zeroed::<u8>(LEN)?);
        for (queue, len) in [(&held, 1000), (&free, 2000)] {
            drop((queue.upload(&vec![1u8; len])?, queue.zeroed::<u8>(2 * len)?));
            drop(unmanaged::Memory::new(device, MemoryKind::Device, 3 * len)?);
        }
        device.set_cache_limit(1)?;
        assert!(device.pool_stats()?.cached_bytes >= LEN);
        drop(release);
        device.trim()?;
        assert_eq!(device.pool_stats()?.cached_bytes, 0);
        Ok(())
    });
}

#[test]
fn blocked_memory_keeps_no_idle_memory_in_the_cache() {
    everywhere(|device| {
        let queue = device.queue()?;
        device.set_cache_limit(LEN)?;
        let _release = hold(&queue);
        drop(queue.zeroed::<u8>(LEN)?);
        for len in [LEN, LEN / 2, LEN / 4] {
            drop(queue.upload(&vec![0u8; len])?);
            assert_eq!(device.pool_stats()?.cached_bytes, LEN);
        }
        Ok(())
    });
}

#[test]
fn no_copy_waits_for_blocked_vectors_over_the_limit() {
    everywhere(|device| {
        let (held, free) = (device.queue()?, device.queue()?);
        let (mut blocked, mut buffer) = (held.zeroed(LEN)?, free.zeroed(LEN)?);
        device.set_cache_limit(0)?;
        let _release = hold(&held);
        for _ in 0..3 {
            drop(held.upload_async(&mut blocked, vec![1u8; LEN])?);
        }
        free.upload_async(&mut buffer, vec![2u8; LEN])?.wait()?;
        // SAFETY: the buffer outlives this one, which no work uses.
        drop(unsafe { Buffer::from_raw(device, buffer.as_ptr(), LEN, ()) }?);
        assert_eq!(free.download_vec(free.upload_vec(vec![3])?)?, [3]);
        Ok(())
    });
}

#[test]
fn a_trim_that_waits_holds_up_no_other_thread() {
    everywhere(|device| {
        let (held, free) = (device.queue()?, device.queue()?);
        let release = hold(&held);
        drop(held.zeroed::<u8>(LEN)?);
        thread::scope(|scope| {
            let trim = scope.spawn(|| device.trim());
            let_others_block();
            device.set_cache_limit(0)?;
            drop(held.zeroed::<u8>(2 * LEN)?);
            assert_eq!(free.download(&free.upload(&[7])?)?, [7]);
            drop(release);
            trim.join().unwrap()
        })
    });
}
