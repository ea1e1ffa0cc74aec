//! Runs queued work as late as the contract allows.
//!
//! A thread that waits runs just the work that it depends on. The contract also promises progress
//! with nobody waiting, so a clock starts work that is being polled, that leads to a callback, or
//! that has been left for long.

use std::any::Any;
use std::collections::VecDeque;
use std::ffi::c_int;
use std::sync::{Arc, Condvar, Once};
use std::thread;
use std::time::{Duration, Instant};

use super::state::{CALL, Guard, IN_CALLBACK, State, blocks, lock};
use super::{Handle, Outcome};

const TICK: Duration = Duration::from_millis(4);
const NEGLECT: Duration = Duration::from_secs(2);
/// A thread that runs a kernel's twin may recurse.
const STACK_BYTES: usize = 64 << 20;

/// HIP deals a device's streams out to this many hardware queues.
pub(super) const HARDWARE_QUEUES: usize = 4;

static PROGRESS: Condvar = Condvar::new();

/// A stream, and how many of its operations come before.
pub(super) type Position = (Handle, u64);

/// The memory and code that an operation uses. Neither may be released while it has another owner.
pub(super) type Uses = Vec<Arc<dyn Any + Send + Sync>>;

pub(super) enum Operation {
    Work(Box<dyn FnOnce() + Send>, Uses),
    Wait(Position),
    Callback(Box<dyn FnOnce(c_int) + Send>),
}

#[derive(Default)]
pub(super) struct Stream {
    pub(super) device: usize,
    pub(super) hardware_queue: usize,
    pub(super) is_destroyed: bool,
    pub(super) submitted: u64,
    done: u64,
    /// What the clock is to start.
    wanted: u64,
    pending: VecDeque<(Operation, Instant)>,
    activity: Activity,
    has_own_thread: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Activity {
    #[default]
    None,
    Work,
    Callback,
}

impl Stream {
    pub(super) fn new(device: usize, hardware_queue: usize) -> Self {
        static CLOCK: Once = Once::new();
        CLOCK.call_once(|| _ = thread::spawn(run_clock));
        Self { device, hardware_queue, ..Self::default() }
    }

    pub(super) fn push(&mut self, operation: Operation) {
        self.submitted += 1;
        if matches!(operation, Operation::Callback(_)) {
            self.wanted = self.submitted;
        }
        self.pending.push_back((operation, Instant::now()));
    }
}

/// Whether a position is reached. If not, it will be soon.
pub(super) fn poll(state: &mut State, (handle, count): Position) -> bool {
    state.streams.get_mut(&handle).is_none_or(|stream| {
        stream.wanted = stream.wanted.max(count);
        stream.done >= count
    })
}

/// Blocks until a position is reached, or its device has failed.
pub(super) fn reach(mut state: Guard, position: Position) -> (Guard, Outcome) {
    while let Some(stream) = state.streams.get(&position.0) {
        match state.devices[stream.device].fault {
            Some(status) if stream.activity != Activity::Work => return (state, Err(status)),
            None if stream.done >= position.1 => break,
            _ => state = step(state, position.0),
        }
    }
    (state, Ok(()))
}

/// Blocks until all of a device's work so far is complete.
pub(super) fn reach_all(mut state: Guard, device: usize) -> Guard {
    let streams = state.streams.iter().filter(|(_, stream)| stream.device == device);
    for end in Vec::from_iter(streams.map(|(&handle, stream)| (handle, stream.submitted))) {
        state = reach(state, end).0;
    }
    state
}

/// Like [`reach_all`], while no other call can use the device's context.
pub(super) fn reach_all_under_lock(state: Guard, device: usize) -> Guard {
    let mut state = sleep_while(state, |state| state.devices[device].is_locked);
    state.devices[device].is_locked = true;
    state = reach_all(state, device);
    state.devices[device].is_locked = false;
    wake_sleepers();
    state
}

pub(super) fn sleep_while(state: Guard, condition: impl Fn(&State) -> bool) -> Guard {
    PROGRESS.wait_while(state, |state| condition(state)).expect("see `lock`")
}

pub(super) fn wake_sleepers() {
    PROGRESS.notify_all();
}

/// Abandons a device's work. Its callbacks still run, and are told the status.
pub(super) fn fault(state: &mut State, device: usize, status: c_int) {
    state.devices[device].fault = Some(status);
    for stream in state.streams.values_mut().filter(|stream| stream.device == device) {
        stream.wanted = stream.submitted;
        for (operation, _) in &mut stream.pending {
            let abandoned = std::mem::replace(operation, Operation::Work(Box::new(|| {}), vec![]));
            if let Operation::Callback(callback) = abandoned {
                *operation = Operation::Callback(Box::new(move |_| callback(status)));
            }
        }
    }
    PROGRESS.notify_all();
}

/// Does one thing towards a stream's next operation, or sleeps until something changes.
fn step(mut state: Guard, handle: Handle) -> Guard {
    let State { streams, devices, .. } = &mut *state;
    let stream = &streams[&handle];
    let (device, sleep) = (stream.device, |state| PROGRESS.wait(state).expect("see `lock`"));
    match stream.pending.front() {
        _ if stream.activity != Activity::None => return sleep(state),
        // Callbacks may be serialised.
        Some((Operation::Callback(_), _)) if blocks() && devices[device].is_in_callback => {
            return sleep(state);
        }
        Some(&(Operation::Wait((other, count)), _))
            if streams.get(&other).is_some_and(|other| {
                other.done < count && devices[other.device].fault.is_none()
            }) =>
        {
            return step(state, other);
        }
        _ => {}
    }

    let stream = streams.get_mut(&handle).expect("it was there just now");
    match stream.pending.pop_front().expect("the stream has work left").0 {
        Operation::Wait(_) => finish(state, handle),
        Operation::Work(work, uses) => {
            stream.activity = Activity::Work;
            drop(state);
            let call = CALL.replace("queued work");
            work();
            CALL.set(call);
            drop(uses);
            finish(lock(), handle)
        }
        Operation::Callback(callback) => {
            (stream.activity, devices[device].is_in_callback) = (Activity::Callback, true);
            thread::spawn(move || {
                IN_CALLBACK.set(true);
                callback(0);
                let mut state = lock();
                state.devices[device].is_in_callback = false;
                drop(finish(state, handle));
            });
            state
        }
    }
}

fn finish(mut state: Guard, handle: Handle) -> Guard {
    let stream = state.streams.get_mut(&handle).expect("a stream outlives its work");
    (stream.activity, stream.done) = (Activity::None, stream.done + 1);
    PROGRESS.notify_all();
    state
}

fn run_clock() {
    loop {
        thread::sleep(TICK);
        let mut state = lock();
        state.streams.retain(|_, stream| {
            !stream.is_destroyed || stream.done < stream.submitted || stream.has_own_thread
        });
        for (&handle, stream) in &mut state.streams {
            if stream.pending.front().is_some_and(|(_, since)| since.elapsed() > NEGLECT) {
                stream.wanted = stream.submitted;
            }
            if stream.done < stream.wanted && !std::mem::replace(&mut stream.has_own_thread, true) {
                let thread = thread::Builder::new().stack_size(STACK_BYTES);
                thread.spawn(move || run_wanted(handle)).expect("a thread");
            }
        }
    }
}

fn run_wanted(handle: Handle) {
    let mut state = lock();
    loop {
        let stream = state.streams.get_mut(&handle).expect("a stream outlives its thread");
        if stream.done >= stream.wanted {
            return stream.has_own_thread = false;
        }
        state = step(state, handle);
    }
}
