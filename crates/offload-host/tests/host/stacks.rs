//! Work takes none of the stack of a thread that waits for it.

use std::cell::RefCell;
use std::hint::black_box;
use std::sync::Barrier;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use crate::rig::{Rig, leak, on_thread};

const SMALL_STACK: usize = 32 << 10;

/// Takes about 16 MiB of stack.
fn use_stack() {
    fn descend(depth: u32) {
        let frame = [0u8; 64 << 10];
        if depth > 0 {
            descend(black_box(depth - 1));
        }
        black_box(&frame);
    }
    descend(256);
}

#[test]
fn a_thread_with_a_small_stack_runs_its_share_of_a_deep_kernel() {
    let (rig, meeting) = (Rig::new(2), leak(Barrier::new(2)));
    on_thread(SMALL_STACK, move || {
        rig.launch(0, [2, 1, 1], |_| {
            meeting.wait();
            use_stack();
        });
        assert!(rig.queues[0].wait(rig.queues[0].submitted()).is_ok());
    });
}

#[test]
fn a_thread_may_wait_while_it_ends() {
    struct LastWait(Rig, &'static AtomicU32);
    impl Drop for LastWait {
        fn drop(&mut self) {
            let runs = self.1;
            self.0.launch(0, [1; 3], move |_| {
                use_stack();
                runs.fetch_add(1, SeqCst);
            });
            self.0.sync(0);
        }
    }
    thread_local!(static LAST_WAIT: RefCell<Option<LastWait>> = const { RefCell::new(None) });

    let runs = leak(AtomicU32::new(0));
    let [late, early] = [(); 2].map(|()| LastWait(Rig::new(1), runs));
    on_thread(SMALL_STACK, move || {
        // Thread-locals are dropped from the newest, so the device's own go before this one.
        LAST_WAIT.set(Some(late));
        drop(early);
    });
    assert_eq!(runs.load(SeqCst), 2);
}
