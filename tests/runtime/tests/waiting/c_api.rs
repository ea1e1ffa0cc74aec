//! The C API's own locks and lists.

use std::ffi::c_void;
use std::sync::Barrier;
use std::{ptr, thread};

use offload_c as _;
use offload_stand_in::{Driver, controls};

use crate::{let_others_block, on_each};

type Handle = usize;
/// Null for success.
type Outcome = *const c_void;

unsafe extern "C" {
    safe fn olInit() -> Outcome;
    safe fn olIterateDevices(
        each: extern "C" fn(Handle, &mut Handle) -> bool,
        data: &mut Handle,
    ) -> Outcome;
    safe fn olCreateQueue(device: Handle, queue: &mut Handle) -> Outcome;
    safe fn olDestroyQueue(queue: Handle) -> Outcome;
    safe fn olCreateEvent(queue: Handle, event: &mut Handle) -> Outcome;
    safe fn olWaitEvents(queue: Handle, events: &Handle, count: usize) -> Outcome;
    safe fn olLaunchHostFunction(
        queue: Handle,
        function: extern "C" fn(usize),
        data: usize,
    ) -> Outcome;
    fn olMemRegister(
        device: Handle,
        start: *mut u8,
        size: usize,
        flags: u32,
        to: &mut *mut u8,
    ) -> Outcome;
    safe fn olMemUnregister(device: Handle, start: *const u8) -> Outcome;
}

static RELEASE: Barrier = Barrier::new(2);

#[track_caller]
fn check(outcome: Outcome) {
    assert!(outcome.is_null());
}

fn made(make: impl FnOnce(&mut Handle) -> Outcome) -> Handle {
    let mut handle = 0;
    check(make(&mut handle));
    handle
}

/// The chosen device, and a queue that is blocked until [`RELEASE`] is waited for.
fn start_blocked() -> (Handle, Handle) {
    extern "C" fn take_first(device: Handle, first: &mut Handle) -> bool {
        *first = device;
        false
    }
    extern "C" fn block(_: usize) {
        RELEASE.wait();
    }
    check(olInit());
    let device = made(|first| olIterateDevices(take_first, first));
    let queue = made(|queue| olCreateQueue(device, queue));
    check(olLaunchHostFunction(queue, block, 0));
    (device, queue)
}

#[test]
fn unregistering_memory_holds_up_no_other_range() {
    static mut MEMORY: [[u8; 64]; 2] = [[0; _]; _];
    on_each(&Driver::LATEST, |_| {
        let (device, _queue) = start_blocked();
        let range = |at| (&raw mut MEMORY).cast::<[u8; 64]>().wrapping_add(at).cast::<u8>();
        // SAFETY: the memory is never freed.
        let register =
            |at| check(unsafe { olMemRegister(device, range(at), 64, 0, &mut ptr::null_mut()) });
        register(0);
        thread::scope(|scope| {
            scope.spawn(|| check(olMemUnregister(device, range(0))));
            let_others_block();
            register(1);
            RELEASE.wait();
        });
        register(0);
        Ok(())
    });
}

#[test]
fn destroying_a_busy_queue_does_not_poll_all_the_others() {
    const QUEUES: usize = 300;
    on_each(&[Driver::CUDA_13], |_| {
        let (device, blocked) = start_blocked();
        let event = made(|event| olCreateEvent(blocked, event));
        (controls().restart)(None);
        for _ in 0..QUEUES {
            let queue = made(|queue| olCreateQueue(device, queue));
            check(olWaitEvents(queue, &event, 1));
            check(olDestroyQueue(queue));
        }
        let polls = (controls().calls)().iter().filter(|call| call.contains("Query")).count();
        assert!(polls < 20 * QUEUES, "{polls}");
        Ok(())
    });
}
