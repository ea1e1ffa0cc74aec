//! What many queues and programs cost. The measures are the whole process's, so the tests take turns.
//! The numbers are such that quadratic work would pass for a hang.
#![allow(unsafe_code)]

#[path = "host/rig.rs"]
#[allow(dead_code, reason = "the other tests use the rest")]
mod rig;

use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Barrier, Mutex, PoisonError, mpsc};
use std::{env, fs, iter, ptr, thread};

use offload_core::{ErrorKind, Launch, Program};
use rig::{BASELINE, Rig, compile, kernel, leak, library_with, load, on_thread};

const ONE: [u32; 3] = [1; 3];
/// The pool's, the test harness's, and some that a busy machine makes look blocked.
const FEW_THREADS: usize = 100;

fn take_turn(test: impl FnOnce() + Send + 'static) {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    on_thread(256 << 10, test);
}

fn status(name: &str) -> usize {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix(name)).unwrap();
    line.split_whitespace().nth(1).unwrap().parse().unwrap()
}

fn rig_with_queues(count: usize) -> Rig {
    let mut rig = Rig::new(2);
    rig.queues = (0..count).map(|_| rig.device.queue().unwrap()).collect();
    rig
}

/// Holds queue 0 until the result is dropped.
fn hold(rig: &Rig) -> mpsc::Sender<()> {
    let (gate, opened) = mpsc::channel();
    rig.queues[0].call(Box::new(move || _ = opened.recv())).unwrap();
    gate
}

fn follow(rig: &Rig, follower: usize, leader: usize) {
    let leader = &*rig.queues[leader];
    // SAFETY: it is another queue's work.
    unsafe { rig.queues[follower].follow(leader, leader.submitted()) }.unwrap();
}

/// Waits for a queue, and lends it no thread.
fn watch(rig: &Rig, queue: usize) {
    while !rig.queues[queue].is_complete(rig.queues[queue].submitted()).unwrap() {
        thread::yield_now();
    }
}

#[test]
fn queues_that_wait_for_one_have_no_threads() {
    take_turn(|| {
        const QUEUES: usize = 10_000;
        let (rig, runs) = (rig_with_queues(QUEUES), leak(AtomicUsize::new(0)));
        let (before, gate) = (status("Threads"), hold(&rig));
        for queue in 1..QUEUES {
            rig.launch(queue, ONE, |_| {});
            follow(&rig, queue, 0);
            rig.launch(queue, ONE, |_| _ = runs.fetch_add(1, SeqCst));
        }
        for queue in &rig.queues[1..] {
            while !queue.is_complete(offload_core::Submission(1)).unwrap() {
                assert!(status("Threads") < before + FEW_THREADS);
            }
        }
        assert!(status("Threads") < before + FEW_THREADS);
        assert_eq!(runs.load(SeqCst), 0);
        drop(gate);
        (0..QUEUES).for_each(|queue| watch(&rig, queue));
        assert_eq!(runs.load(SeqCst), QUEUES - 1);
    });
}

#[test]
fn a_long_chain_of_queues_runs_in_order() {
    take_turn(|| {
        const QUEUES: usize = 100_000;
        let (rig, turn) = (rig_with_queues(QUEUES), leak(AtomicUsize::new(1)));
        let gate = hold(&rig);
        for queue in 1..QUEUES {
            follow(&rig, queue, queue - 1);
            let take = move || turn.compare_exchange(queue, queue + 1, SeqCst, SeqCst);
            rig.launch(queue, ONE, move |_| _ = take());
        }
        drop(gate);
        rig.sync(QUEUES - 1);
        assert_eq!(turn.load(SeqCst), QUEUES);
    });
}

#[test]
fn quick_host_functions_share_threads() {
    take_turn(|| {
        const QUEUES: usize = 10_000;
        let (rig, threads) = (rig_with_queues(QUEUES), leak(Mutex::new(Vec::new())));
        for queue in &rig.queues {
            queue.call(Box::new(|| threads.lock().unwrap().push(thread::current().id()))).unwrap();
        }
        drop(rig);
        let threads = threads.lock().unwrap();
        let different = std::collections::HashSet::<_>::from_iter(&*threads).len();
        assert!(threads.len() == QUEUES && different < FEW_THREADS, "{different} threads");
    });
}

#[test]
fn host_functions_that_block_all_run_at_once_and_then_give_their_threads_back() {
    take_turn(|| {
        const QUEUES: usize = 300;
        let (rig, meeting) = (rig_with_queues(QUEUES), leak(Barrier::new(QUEUES)));
        let before = status("Threads");
        for queue in &rig.queues {
            queue.call(Box::new(|| _ = meeting.wait())).unwrap();
        }
        (0..QUEUES).for_each(|queue| rig.sync(queue));
        while status("Threads") > before + FEW_THREADS {
            thread::yield_now();
        }
    });
}

/// How many libraries the dynamic loader has. Each load and unload goes through them all.
fn libraries() -> usize {
    unsafe extern "C" fn count(_: *mut libc::dl_phdr_info, _: usize, n: *mut libc::c_void) -> i32 {
        // SAFETY: it is the counter below.
        unsafe { *n.cast::<usize>() += 1 };
        0
    }
    let mut libraries = 0usize;
    // SAFETY: the callback uses the pointer only during this call.
    unsafe { libc::dl_iterate_phdr(Some(count), (&raw mut libraries).cast()) };
    libraries
}

fn descriptors() -> usize {
    fs::read_dir("/proc/self/fd").unwrap().count()
}

fn variable<T>(program: &dyn Program, symbol: &str) -> *mut T {
    let (address, bytes) = program.global(symbol).unwrap();
    assert_eq!(bytes, size_of::<T>());
    ptr::with_exposed_provenance_mut(address.0 as usize)
}

/// Loads `count` copies of a program that ends with `more`, and checks that each works by itself.
fn load_many(count: usize, more: &str, while_loaded: impl Fn()) {
    let code = compile(&format!(
        "int total = 5, *place = &total, *unloads;
         _Alignas(8192) char zeros[20000];
         __attribute__((constructor)) static void start(void) {{ total *= 2; }}
         __attribute__((destructor)) static void end(void) {{ ++*unloads; }}
         static unsigned run(const char *arguments) {{
             __builtin_memcpy(zeros, arguments, total / 10);
             *place += zeros[0] + zeros[19999] + (long)zeros % 8192;
             return 0;
         }}
         const struct {{ void *run; long scratch; }} add = {{ run, 0 }};
         {more}"
    ));
    let (rig, mut unloads) = (Rig::new(2), 0i32);
    // SAFETY: the kernel reads one byte, and the variables are used while no kernel runs.
    unsafe {
        let programs = Vec::from_iter((0..count).map(|_| rig.device.load_foreign(&code).unwrap()));
        for program in &programs {
            variable::<*mut i32>(&**program, "unloads").write(&raw mut unloads);
        }
        for (index, program) in programs.iter().enumerate() {
            let (add, amount) = (kernel(&**program, "add").unwrap(), index as u8 % 100);
            let arguments = [std::mem::MaybeUninit::new(amount)];
            rig.queues[0].launch(&*add, &Launch::new(ONE, ONE, &arguments)).unwrap();
            rig.sync(0);
            assert_eq!(*variable::<i32>(&**program, "total"), 10 + i32::from(amount));
            assert_eq!(program.global("memcpy").unwrap_err().kind(), ErrorKind::NotFound);
        }
        while_loaded();
    }
    assert_eq!(unloads, count as i32);
}

#[test]
fn programs_hold_no_descriptors_and_stay_out_of_the_loaders_list() {
    take_turn(|| {
        let before = (descriptors(), libraries());
        load_many(10_000, "", || {
            assert!(descriptors() < before.0 + 10 && libraries() < before.1 + 10);
        });
        assert_eq!((descriptors(), libraries()), before);
    });
}

#[test]
fn programs_that_need_the_dynamic_loader_hold_no_descriptors() {
    take_turn(|| {
        let before = descriptors();
        for more in ["int getpid(void); int id(void) { return getpid(); }", "__thread int own;"] {
            load_many(100, more, || assert!(descriptors() < before + 10));
        }
    });
}

#[test]
fn running_out_of_address_space_is_an_error() {
    const CHILD: &str = "OFFLOAD_TEST_CHILD";
    if env::var_os(CHILD).is_none() {
        return take_turn(|| {
            let mut child = Command::new(env::current_exe().unwrap());
            let output = child.arg("running_out_of").env(CHILD, "1").output().unwrap();
            assert!(output.status.success(), "{output:?}");
        });
    }
    let (rig, runs) = (Rig::new(2), leak(AtomicUsize::new(0)));
    let greedy = library_with("greedy", 1 << 30);
    let greedy = kernel(&*load(&*rig.device, &[(BASELINE, &greedy)]).unwrap(), "greedy").unwrap();
    let mut queues = Vec::with_capacity(1 << 20);
    rig.launch(0, ONE, |_| {});
    watch(&rig, 0);

    let bytes = (status("VmSize") as u64 + (32 << 10)) << 10;
    let limit = libc::rlimit { rlim_cur: bytes, rlim_max: bytes };
    // SAFETY: the pointer is valid.
    assert_eq!(unsafe { libc::setrlimit(libc::RLIMIT_AS, &limit) }, 0);

    // There is no room for a kernel's scratch memory, for a stack to wait on, or for a thread.
    // SAFETY: the kernel does not start.
    let launch = unsafe { rig.queues[0].launch(&*greedy, &Launch::new(ONE, ONE, &[])) }.unwrap();
    rig.launch(0, ONE, |_| _ = runs.fetch_add(1, SeqCst));
    rig.queues[0].call(Box::new(|| _ = runs.fetch_add(1, SeqCst))).unwrap();
    rig.sync(0);
    assert_eq!(rig.queues[0].take_error(launch).unwrap().kind(), ErrorKind::OutOfMemory);
    assert_eq!(runs.load(SeqCst), 2);

    let mut refusals = iter::repeat_with(|| rig.device.queue().map(|queue| queues.push(queue)));
    assert_eq!(refusals.find_map(Result::err).unwrap().kind(), ErrorKind::OutOfMemory);

    // SAFETY: no byte is filled.
    let fill = || unsafe { rig.queues[1].fill(offload_core::Address(0), &[0; 1 << 16], 0) };
    let (gate, opened) = mpsc::channel::<()>();
    rig.queues[1].call(Box::new(move || _ = opened.recv())).unwrap();
    let refusal = (0..8000).find_map(|_| fill().err());
    drop(gate);
    assert_eq!(refusal.unwrap().kind(), ErrorKind::OutOfMemory);
}
