//! The order of locks, and the bound on threads.

use std::sync::{Arc, Barrier, mpsc};
use std::thread;

use offload_core::sync::Threads;

#[cfg(debug_assertions)]
mod a_debug_build {
    use offload_core::sync::{Condvar, Mutex, may_block, rank};

    #[test]
    fn lets_locks_be_taken_in_order_and_released_in_any() {
        let setups = [(); 2].map(Mutex::<(), { rank::SETUP }>::new);
        let (pool, leaf) = (Mutex::<(), { rank::POOL }>::new(()), Mutex::<()>::new(()));
        let _setups = setups.each_ref().map(Mutex::lock);
        let (outer, inner) = (pool.lock(), leaf.lock());
        drop((outer, inner));
        may_block();
        assert!(pool.try_lock().is_some());
    }

    #[test]
    #[should_panic = "a lock of rank 4 is taken under one of rank 9"]
    fn notices_the_wrong_order() {
        let queue = Mutex::<(), { rank::QUEUE }>::new(());
        let _queue = queue.lock();
        drop(Mutex::<(), { rank::POOL }>::new(()).lock());
    }

    #[test]
    #[should_panic = "a lock of rank 31 is taken under one of rank 31"]
    fn notices_two_locks_of_one_rank() {
        let leaves = [(); 2].map(Mutex::<()>::new);
        drop(leaves.each_ref().map(Mutex::lock));
    }

    #[test]
    #[should_panic = "a call that can block is under a lock of rank 4"]
    fn notices_a_wait_under_a_lock() {
        let (pool, leaf) = (Mutex::<(), { rank::POOL }>::new(()), Mutex::<()>::new(()));
        let _pool = pool.lock();
        drop(Condvar::new().wait_for(leaf.lock(), Default::default()));
    }
}

#[test]
fn tasks_that_block_get_threads_up_to_the_bound_and_the_rest_take_turns() {
    static THREADS: Threads = Threads::new("test", 3, 1 << 20);
    let (barrier, (report, reports)) = (Arc::new(Barrier::new(3)), mpsc::channel());
    for _ in 0..30 {
        let (barrier, report) = (barrier.clone(), report.clone());
        let task = move || {
            barrier.wait();
            report.send(thread::current().id()).unwrap();
        };
        THREADS.start(task).unwrap();
    }
    let threads = std::collections::HashSet::<_>::from_iter(reports.iter().take(30));
    assert_eq!(threads.len(), 3);
}

#[test]
fn a_thread_that_cannot_start_is_an_error() {
    static THREADS: Threads = Threads::new("test", 1, 1 << 60);
    assert!(THREADS.start(|| {}).is_err());
}
