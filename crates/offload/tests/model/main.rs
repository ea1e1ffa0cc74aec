//! The crate's own memory pool and histories, under loom, which tries every interleaving.
#![allow(unsafe_code, dead_code, unreachable_pub)]

mod ordering;
#[path = "../../src/pool/mod.rs"]
mod pool;
mod support;

use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Release};

use loom::thread;
use offload_core::image::Image;
use offload_core::{
    Address, Device, DeviceInfo, DeviceKind, Error, ErrorKind, MemoryKind, Program, Queue, Result,
    Submission,
};

use ordering::history::{History, Records, Span};
use ordering::timeline::Timeline;
use pool::{Block, Pool};
use support::primitive::Mutex;

fn span(start: usize, end: usize, writes: bool) -> Span {
    Span { start, end, writes }
}

/// Has room for 1024 bytes. Its first block is in use until submission 1 of `user` is complete.
struct Small {
    /// The bytes that are free, and the number of allocations.
    state: Mutex<(usize, u64)>,
    user: Arc<Timeline>,
}

const FIRST: Address = Address(1);

// SAFETY: nothing uses the addresses.
unsafe impl Device for Small {
    unsafe fn allocate(&self, _: MemoryKind, bytes: usize) -> Result<Address> {
        let (free, count) = &mut *self.state.lock();
        *free =
            free.checked_sub(bytes).ok_or_else(|| Error::new(ErrorKind::OutOfMemory, "full"))?;
        *count += 1;
        Ok(Address(*count))
    }

    unsafe fn free(&self, _: MemoryKind, address: Address, bytes: usize) -> Result<()> {
        assert!(address != FIRST || self.user.completed.load(Acquire) == 1, "freed in use");
        self.state.lock().0 += bytes;
        Ok(())
    }

    fn queue(&self) -> Result<Box<dyn Queue>> {
        unreachable!("a pool makes no queue")
    }

    unsafe fn load(&self, _: &Image<'_>) -> Result<Box<dyn Program>> {
        unreachable!("a pool loads nothing")
    }
}

fn allocate(pool: &Pool, bytes: usize, on: Option<&Timeline>) -> Block {
    // SAFETY: no size is 0.
    unsafe { pool.allocate(MemoryKind::Device, bytes, on) }.unwrap().0
}

/// A pool that has cached a block of `bytes`, which the queue is still using.
fn pool_with_busy_block(bytes: usize) -> (Arc<Pool>, Arc<Timeline>) {
    let user = Timeline::new(1);
    let mut info = DeviceInfo::new("small", 0, DeviceKind::Gpu);
    info.memory_bytes = 1 << 20;
    let pool =
        Pool::new(Arc::new(Small { state: Mutex::new((1024, 0)), user: user.clone() }), &info);
    let (block, mut history) = (allocate(&pool, bytes, None), History::new(Records::default()));
    history.after(&user, Submission(1), span(0, bytes, true));
    // SAFETY: the block is the pool's, and the history has its work.
    unsafe { pool.release(block, history.take()) };
    (Arc::new(pool), user)
}

#[test]
fn a_block_goes_to_one_taker_and_to_another_queue_only_after_its_work() {
    loom::model(|| {
        let (pool, user) = pool_with_busy_block(256);
        let device = thread::spawn({
            let user = user.clone();
            move || user.completed.store(1, Release)
        });
        let other = thread::spawn({
            let (pool, user) = (pool.clone(), user.clone());
            move || {
                let address = allocate(&pool, 256, Some(&Timeline::new(2))).address;
                assert!(address != FIRST || user.completed.load(Acquire) == 1);
                address
            }
        });
        let addresses = [allocate(&pool, 256, Some(&user)).address, other.join().unwrap()];
        device.join().unwrap();
        assert!(addresses.contains(&FIRST) && addresses[0] != addresses[1]);
        assert_eq!((pool.stats().used_bytes, pool.stats().cached_bytes), (512, 0));
    });
}

#[test]
fn memory_that_another_thread_is_freeing_is_not_out_of_memory() {
    for trims in [false, true] {
        let mut model = loom::model::Builder::new();
        model.preemption_bound = Some(3);
        model.check(move || {
            let (pool, _) = pool_with_busy_block(1024);
            let other = thread::spawn({
                let pool = pool.clone();
                move || if trims { pool.trim() } else { _ = allocate(&pool, 512, None) }
            });
            allocate(&pool, 512, None);
            other.join().unwrap();
            assert_eq!(pool.stats().cached_bytes, 0);
        });
    }
}

#[test]
fn an_owner_is_dropped_once_and_after_its_work() {
    struct Owner(Arc<Timeline>);
    impl Drop for Owner {
        fn drop(&mut self) {
            assert_eq!(self.0.completed.load(Acquire), 1);
        }
    }
    loom::model(|| {
        let ((pool, _), user) = (pool_with_busy_block(256), Timeline::new(2));
        let mut history = History::new(Records::default());
        history.after(&user, Submission(1), span(0, 1, false));
        pool.retire(Box::new(Owner(user.clone())), 1, history.take());
        let other = thread::spawn({
            let pool = pool.clone();
            move || pool.collect()
        });
        user.completed.store(1, Release);
        pool.collect();
        other.join().unwrap();
        pool.collect();
        assert_eq!(Arc::strong_count(&user), 1);
    });
}

#[test]
fn concurrent_uses_each_follow_what_conflicts_and_are_all_followed_later() {
    fn take_turn(history: &History, queue: u64, submission: u64, span: Span) -> Vec<(u64, u64)> {
        let timeline = Timeline::new(queue);
        // SAFETY: the model's queues can all follow each other.
        unsafe { history.before(&timeline, span) }.unwrap();
        history.after(&timeline, Submission(submission), span);
        let mut followed = timeline.followed.lock().clone();
        followed.sort_unstable();
        followed
    }
    loom::model(|| {
        let history = Arc::new(History::new(Records::default()));
        take_turn(&history, 1, 1, span(0, 8, true));
        let others =
            [(2, 5, span(0, 4, false)), (3, 6, span(4, 8, true))].map(|(queue, at, span)| {
                let history = history.clone();
                thread::spawn(move || assert_eq!(take_turn(&history, queue, at, span), [(1, 1)]))
            });
        assert!(take_turn(&history, 1, 2, span(0, 4, false)).is_empty());
        others.into_iter().for_each(|other| other.join().unwrap());
        assert_eq!(take_turn(&history, 4, 1, span(0, 8, true)), [(1, 1), (1, 2), (2, 5), (3, 6)]);
    });
}
