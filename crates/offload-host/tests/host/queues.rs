//! Order, progress and the sharing of blocks.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::sync::{Barrier, Mutex, mpsc};
use std::thread;
use std::time::Duration;

use offload_core::MemoryKind;
use offload_core::abi::MAX_ALIGN;

use crate::rig::{Rig, leak};

const ONE: [u32; 3] = [1; 3];

#[test]
fn each_block_runs_once_with_its_shape_and_scratch_of_its_own() {
    for threads in [1, 2, 7] {
        let rig = Rig::new(threads);
        for grid in [ONE, [2, 1, 1], [7, 5, 3], [100_000, 1, 1]] {
            let count = grid.iter().product::<u32>();
            let runs = leak((0..count).map(|_| AtomicU32::new(0)).collect::<Vec<_>>());
            rig.launch(0, grid, move |call| {
                let mark = call.blocks.start as u8;
                call.scratch.fill(mark);
                thread::yield_now();
                let right = (call.shape.grid, call.shape.block) == (grid, [3, 2, 1])
                    && call.scratch.as_ptr().addr().is_multiple_of(MAX_ALIGN)
                    && call.scratch.iter().all(|&byte| byte == mark);
                for block in call.blocks.clone() {
                    runs[block as usize].fetch_add(right.into(), SeqCst);
                }
            });
            rig.sync(0);
            assert!(runs.iter().all(|runs| runs.load(SeqCst) == 1), "{grid:?} on {threads}");
        }
    }
}

#[test]
fn a_grid_may_have_more_blocks_than_32_bits_count() {
    let (rig, total) = (Rig::new(3), leak(AtomicU64::new(0)));
    rig.launch(0, [u32::MAX, 1000, 3], |call| {
        total.fetch_add(call.blocks.end - call.blocks.start, SeqCst);
    });
    rig.sync(0);
    assert_eq!(total.load(SeqCst), u64::from(u32::MAX) * 3000);
}

#[test]
fn every_thread_takes_a_share_even_after_the_pool_has_parked() {
    let rig = Rig::new(4);
    for pause in [0, 20, 0, 20] {
        thread::sleep(Duration::from_millis(pause));
        let (meeting, threads) = (leak(Barrier::new(4)), leak(Mutex::new(Vec::new())));
        rig.launch(0, [4, 1, 1], |_| {
            meeting.wait();
            threads.lock().unwrap().push(thread::current().id());
        });
        rig.sync(0);
        assert!(threads.lock().unwrap().contains(&thread::current().id()));
    }
}

#[test]
fn work_finishes_with_nobody_waiting() {
    for threads in [1, 3] {
        let (rig, (send, receive)) = (Rig::new(threads), mpsc::channel());
        // The pauses straddle the moment at which the workers park.
        for round in 0..400 {
            thread::sleep(Duration::from_micros(round * 3));
            let send = send.clone();
            rig.launch(round as usize % 2, ONE, move |_| _ = send.send(round));
            assert_eq!(receive.recv(), Ok(round));
        }
    }
}

#[test]
fn eight_threads_fill_one_queue_and_each_keeps_its_order() {
    const EACH: u32 = 5000;
    let (rig, next) = (&Rig::new(2), leak([const { AtomicU32::new(0) }; 8]));
    thread::scope(|scope| {
        for next in next {
            scope.spawn(move || {
                for turn in 0..EACH {
                    rig.launch(0, ONE, move |_| {
                        _ = next.compare_exchange(turn, turn + 1, SeqCst, SeqCst);
                    });
                }
            });
        }
    });
    rig.sync(0);
    assert_eq!(rig.queues[0].submitted().0, u64::from(8 * EACH));
    assert!(next.iter().all(|next| next.load(SeqCst) == EACH));
}

#[test]
fn a_queue_follows_another_without_blocking_the_caller() {
    let (rig, gate, log) = (Rig::new(3), leak(Barrier::new(2)), leak(Mutex::new(Vec::new())));
    let first = rig.launch(0, ONE, |_| {
        gate.wait();
        gate.wait();
        log.lock().unwrap().push("first");
    });
    gate.wait();
    // SAFETY: it is the other queue's work.
    unsafe { rig.queues[1].follow(&*rig.queues[0], first) }.unwrap();
    let second = rig.launch(1, ONE, |_| log.lock().unwrap().push("second"));
    thread::sleep(Duration::from_millis(20));
    assert!(!rig.queues[1].is_complete(second).unwrap());
    gate.wait();
    rig.sync(1);
    assert_eq!(*log.lock().unwrap(), ["first", "second"]);
}

#[test]
fn two_queues_take_turns_on_one_worker() {
    let (rig, next) = (Rig::new(1), leak(AtomicU32::new(0)));
    for turn in 0..20_000 {
        let (queue, other) = (turn as usize % 2, &*rig.queues[1 - turn as usize % 2]);
        // SAFETY: it is the other queue's work.
        unsafe { rig.queues[queue].follow(other, other.submitted()) }.unwrap();
        rig.launch(queue, ONE, move |_| _ = next.compare_exchange(turn, turn + 1, SeqCst, SeqCst));
    }
    drop(rig);
    assert_eq!(next.load(SeqCst), 20_000);
}

#[test]
fn the_first_panic_is_kept_and_later_work_runs() {
    let (rig, ran) = (Rig::new(2), leak(AtomicBool::new(false)));
    let queue = &rig.queues[0];
    let before = rig.launch(0, ONE, |_| {});
    let first = rig.launch(0, [1000, 1, 1], |call| call.panic = Some(1));
    rig.launch(0, ONE, |call| call.panic = Some(2));
    let last = rig.launch(0, ONE, |_| ran.store(true, SeqCst));
    rig.sync(0);
    assert!(ran.load(SeqCst));
    assert_eq!(queue.take_panic(before).unwrap(), None);
    let record = queue.take_panic(last).unwrap().unwrap();
    assert_eq!((record.site, record.submission, record.kernel), (1, first.0, 9));
    assert_eq!(queue.take_panic(last).unwrap(), None);
}

#[test]
fn memory_is_aligned_and_copies_reach_every_byte() {
    let rig = Rig::new(3);
    let queue = &rig.queues[0];
    for (bytes, align) in [(1, MAX_ALIGN), (1000, MAX_ALIGN), ((5 << 20) + 3, 2 << 20)] {
        let data: Vec<u8> = (0..bytes).map(|at| (at % 251 + 1) as u8).collect();
        let (mut copy, mut cleared) = (vec![0; bytes], vec![1; bytes]);
        // SAFETY: every range has `bytes` bytes, and the work is waited for.
        unsafe {
            let memory = rig.device.allocate(MemoryKind::Device, bytes).unwrap();
            assert_eq!(memory.0 % align as u64, 0);
            queue.upload(memory, data.as_ptr(), bytes).unwrap();
            queue.download(copy.as_mut_ptr(), memory, bytes).unwrap();
            queue.fill(memory, &[0], bytes).unwrap();
            queue.wait(queue.download(cleared.as_mut_ptr(), memory, bytes).unwrap()).unwrap();
            rig.device.free(MemoryKind::Device, memory, bytes).unwrap();
        }
        assert!(copy == data && cleared.iter().all(|&byte| byte == 0), "{bytes} bytes");
    }
}
