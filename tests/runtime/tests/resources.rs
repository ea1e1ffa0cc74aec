//! What the runtime holds on to. The measures are the whole process's, so the tests take turns.
#![allow(unsafe_code)]

mod common;

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{fs, thread};

use futures_lite::future::block_on;
use offload::{Device, Grid, Program, Result};
use offload_runtime_tests::{nothing, step};

/// What the allocator and the queue's own batches may add.
const SLACK_BYTES: usize = 4 << 20;

fn take_turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

fn resident_bytes() -> usize {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
    line.trim().trim_end_matches(" kB").parse::<usize>().unwrap() << 10
}

#[test]
#[ignore = "slow; run by `cargo xtask vendor-checks`"]
fn ten_million_launches_with_no_wait_hold_memory_flat() -> Result<()> {
    let _turn = take_turn();
    let device = Device::host()?;
    let (queue, nothing) = (device.queue()?, device.kernel(nothing)?);
    let launch = |count| (0..count).try_for_each(|_| queue.launch(&nothing, Grid::new(1, 1), ()));
    launch(100_000)?;
    let before = resident_bytes();
    launch(9_900_000)?;
    let grown = resident_bytes().saturating_sub(before);
    assert!(grown < SLACK_BYTES, "{grown} bytes");
    queue.sync()
}

#[test]
fn loading_a_program_ten_thousand_times_leaks_nothing() -> Result<()> {
    let _turn = take_turn();
    let device = Device::host()?;
    let queue = device.queue()?;
    let (from, mut to) = (queue.upload(&[1])?, queue.zeroed(1)?);
    let mut measure_after = |count| {
        for _ in 0..count {
            // SAFETY: the code is well formed, and the launch is within its buffers.
            let offset = unsafe {
                Program::load(&device, &common::FOREIGN)?.bind::<common::Offset>("offset")
            }?;
            queue.launch(&offset, Grid::new(1, 1), (&from, &mut to, 1))?;
        }
        assert_eq!(queue.download(&to)?, [101]);
        let descriptors = fs::read_dir("/proc/self/fd").unwrap().count();
        let libraries = fs::read_to_string("/proc/self/maps").unwrap().matches("memfd:").count();
        Result::<_>::Ok((resident_bytes(), descriptors, libraries))
    };
    let (before, after) = (measure_after(200)?, measure_after(10_000)?);
    assert_eq!((after.1, after.2), (before.1, before.2));
    assert!(after.0 < before.0 + SLACK_BYTES, "{before:?}, and then {after:?}");
    Ok(())
}

#[test]
fn an_idle_runtime_uses_no_processor() -> Result<()> {
    let _turn = take_turn();
    let device = Device::host()?;
    let (queue, step) = (device.queue()?, device.kernel(step)?);
    let (from, mut to) = (queue.zeroed(1 << 20)?, queue.zeroed(1 << 20)?);
    queue.launch(&step, Grid::cover(1 << 20), (1, &from, &mut to))?;
    queue.call(|| {})?;
    block_on(queue.event()?.into_future())?;

    // Each of the runtime's threads, with its state and how often it has left a core.
    let threads = || {
        let statuses = fs::read_dir("/proc/self/task").unwrap();
        let statuses =
            statuses.filter_map(|task| fs::read_to_string(task.ok()?.path().join("status")).ok());
        let matters = |line: &&str| line.starts_with("State:") || line.contains("ctxt_switches");
        let ours = statuses.filter(|status| status.starts_with("Name:\toffload-"));
        Vec::from_iter(ours.map(|status| status.lines().filter(matters).collect::<String>()))
    };
    let sleeps_through_a_while = |_| {
        let before = threads();
        thread::sleep(Duration::from_millis(200));
        !before.is_empty()
            && before.iter().all(|status| status.contains("sleeping"))
            && threads() == before
    };
    assert!((0..50).any(sleeps_through_a_while), "{:?}", threads());
    Ok(())
}
