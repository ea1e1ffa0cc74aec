//! The crate's own streams and pool, under loom. Each test tries every interleaving with up to two
//! preemptions, or `LOOM_MAX_PREEMPTIONS`, and fails on a deadlock, a data race or a wrong order.
#![allow(unsafe_code, dead_code, unreachable_pub)]

#[path = "../../src/batch.rs"]
mod batch;
mod command;
#[path = "../../src/failure.rs"]
mod failure;
#[path = "../../src/followers.rs"]
mod followers;
#[path = "../../src/function_threads.rs"]
mod function_threads;
#[path = "../../src/pool.rs"]
mod pool;
mod primitive;
#[path = "../../src/ranges.rs"]
mod ranges;
#[path = "../../src/shared_loop.rs"]
mod shared_loop;
#[path = "../../src/stream.rs"]
mod stream;
#[path = "../../src/sync.rs"]
mod sync;
#[path = "../../src/try_lock.rs"]
mod try_lock;
#[path = "../../src/watch_list.rs"]
mod watch_list;

use std::sync::Arc;

use loom::cell::UnsafeCell;
use loom::sync::mpsc;

use command::Command;
use pool::Workers;
use stream::Stream;

/// A number that loom checks every access to.
#[derive(Clone, Default)]
struct Counter(Arc<UnsafeCell<u32>>);

// SAFETY: loom runs one thread at a time, and reports accesses that are not ordered.
unsafe impl Send for Counter {}
// SAFETY: as above.
unsafe impl Sync for Counter {}

impl Counter {
    fn bump(&self) -> u32 {
        // SAFETY: as above.
        self.0.with_mut(|count| unsafe { count.replace(*count + 1) })
    }

    /// A command that must be the one to raise the number from `turn`.
    fn at(&self, turn: u32) -> Command {
        let this = self.clone();
        Command::Blocks(1, Box::new(move |_| assert_eq!(this.bump(), turn)))
    }
}

fn submit(stream: &Stream, command: Command) -> u64 {
    // SAFETY: the commands own all that they use.
    unsafe { stream.submit(|| command, &[]) }.unwrap()
}

/// A command, and what hears that it has run.
fn signal() -> (Command, mpsc::Receiver<()>) {
    let (finish, finished) = mpsc::channel();
    let finish = std::sync::Mutex::new(Some(finish));
    let body = move |_| {
        let finish = finish.lock().unwrap().take();
        finish.unwrap().send(()).unwrap();
    };
    (Command::Blocks(1, Box::new(body)), finished)
}

fn explore(test: impl Fn() + Copy + Send + Sync + 'static) {
    let mut model = loom::model::Builder::new();
    model.preemption_bound.get_or_insert(2);
    model.max_branches = 20_000;
    model.check(move || primitive::spawn(String::new(), test).unwrap());
}

/// Runs `test` with a pool of one worker, in whose shared loops two threads fit.
fn model<const STREAMS: usize>(test: fn(&[Arc<Stream>; STREAMS])) {
    explore(move || {
        let workers = Workers::start(2).unwrap();
        let streams = [(); STREAMS].map(|()| Stream::new(workers.pool().clone()));
        test(&streams);
        for stream in &streams {
            stream.wait(stream.submitted());
            workers.pool().release(stream);
        }
    });
}

#[test]
fn work_finishes_with_nobody_waiting_however_the_worker_parks() {
    model(|[stream]| {
        for _ in 0..2 {
            let (command, finished) = signal();
            submit(stream, command);
            finished.recv().unwrap();
        }
    });
}

#[test]
#[ignore = "slow; run by `cargo xtask vendor-checks`"]
fn one_of_two_searchers_stays_while_the_other_is_blocked_in_its_work() {
    explore(|| {
        let workers = Workers::start(3).unwrap();
        let streams = [(); 2].map(|()| Stream::new(workers.pool().clone()));
        let ((command, signalled), (finish, finished)) = (signal(), mpsc::channel());
        // Only the one block takes this lock, which loom need not see.
        let signalled = std::sync::Mutex::new(signalled);
        let blocks = move |_| {
            signalled.lock().unwrap().recv().unwrap();
            finish.send(()).unwrap();
        };
        submit(&streams[0], Command::Blocks(1, Box::new(blocks)));
        submit(&streams[1], command);
        finished.recv().unwrap();
        for stream in &streams {
            stream.wait(1);
            workers.pool().release(stream);
        }
    });
}

#[test]
fn a_full_stream_runs_each_command_once_and_in_order() {
    model(|[stream]| {
        let counter = Counter::default();
        let last = (0..3).map(|turn| submit(stream, counter.at(turn))).max().unwrap();
        stream.wait(last);
        assert_eq!(counter.bump(), 3);
    });
}

#[test]
fn shared_blocks_each_run_once_before_the_wait_ends() {
    model(|[stream]| {
        let counters = [(); 2].map(|()| Counter::default());
        let blocks = counters.clone();
        let body = move |block| _ = blocks[block as usize].bump();
        stream.wait(submit(stream, Command::Blocks(2, Box::new(body))));
        assert_eq!(counters.map(|counter| counter.bump()), [1, 1]);
    });
}

#[test]
fn a_stream_follows_another() {
    model(|[first, second]| {
        let counter = Counter::default();
        let work = submit(first, counter.at(0));
        second.wait(submit(second, Command::Follow(first.clone(), work)));
        assert_eq!(counter.bump(), 1);
    });
}

#[test]
fn a_stalled_stream_resumes() {
    model(|[stream]| {
        let counter = Counter::default();
        let called = counter.clone();
        stream.wait(submit(stream, Command::Call(Some(Box::new(move || _ = called.bump())))));
        assert_eq!(counter.bump(), 1);
    });
}

#[test]
fn a_stream_that_has_lost_its_slot_finishes_with_nobody_waiting() {
    model(|streams: &[_; 2]| {
        let signals = streams.each_ref().map(|stream| {
            let (command, finished) = signal();
            submit(stream, command);
            finished
        });
        signals.iter().for_each(|finished| finished.recv().unwrap());
    });
}

#[test]
fn a_follower_is_resumed_with_nobody_waiting_for_it() {
    model(|[first, second]| {
        let (work, (command, finished)) = (submit(first, Counter::default().at(0)), signal());
        submit(second, Command::Follow(first.clone(), work));
        submit(second, command);
        first.wait(work);
        finished.recv().unwrap();
    });
}

#[test]
fn a_function_that_blocks_holds_up_no_other() {
    explore(|| {
        let (function_threads, (open, gate), (finish, finished)) =
            (function_threads::FunctionThreads::new(1), mpsc::channel(), mpsc::channel());
        function_threads.run(Box::new(move || finish.send(gate.recv()).unwrap()));
        function_threads.run(Box::new(move || open.send(()).unwrap()));
        assert_eq!(finished.recv(), Ok(Ok(())));
    });
}
