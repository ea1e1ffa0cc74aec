//! The cost of many queues is linear. It is counted in what the backend is asked.

use std::process::Command;
use std::{env, thread};

use super::mock::PANICKING_BLOCKS;
use super::{ROOM, Rig};
use crate::unmanaged::Memory;
use crate::{ErrorKind, Grid, MemoryKind, Queue};

const QUEUES: usize = 10_000;
const LINEAR: usize = 20 * QUEUES;

/// Whether this process runs only the calling test. If not, that has been run in one that does.
/// Unmanaged memory waits for every queue of the process, which on a mock completes its work.
fn is_alone() -> bool {
    const VARIABLE: &str = "OFFLOAD_TEST_CHILD";
    let is_alone = env::var_os(VARIABLE).is_some();
    if !is_alone {
        let mut child = Command::new(env::current_exe().unwrap());
        child.args(["--exact", thread::current().name().unwrap()]).env(VARIABLE, "1");
        let output = child.output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    }
    is_alone
}

fn many_queues(rig: &Rig) -> Vec<Queue> {
    Vec::from_iter((0..QUEUES).map(|_| rig.device.queue().unwrap()))
}

#[test]
fn an_unmanaged_free_asks_only_queues_with_new_work_and_outlives_that() {
    if !is_alone() {
        return;
    }
    let rig = Rig::new(1 << 30);
    let allocate = || Memory::new(&rig.device, MemoryKind::Device, 1).unwrap();
    let (queues, memory) = (many_queues(&rig), Vec::from_iter((0..1000).map(|_| allocate())));
    queues.iter().for_each(|queue| queue.call(|| {}).unwrap());
    rig.mock.questions();
    drop(memory);
    assert!(rig.mock.questions() < LINEAR);

    queues.iter().for_each(|queue| queue.sync().unwrap());
    rig.device.trim().unwrap();
    let (last, memory) = (&queues[QUEUES - 1], allocate());
    last.call(|| {}).unwrap();
    drop(memory);
    let _other = allocate();
    assert_eq!(rig.device.pool_stats().unwrap().hits, 0);
    rig.device.trim().unwrap();
    assert!(last.is_idle().unwrap());
}

#[test]
fn any_number_of_queues_read_one_buffer_and_a_write_follows_them_all() {
    let rig = Rig::new(1 << 30);
    let (queues, [mut shared]) = (many_queues(&rig), rig.buffers());
    let mut outputs = Vec::from_iter(queues.iter().map(|queue| queue.upload(&[0]).unwrap()));
    rig.mock.questions();
    for (queue, output) in queues.iter().zip(&mut outputs) {
        queue.launch(&rig.copy, Grid::cover(1), (&shared, output)).unwrap();
    }
    assert!(rig.mock.questions() < LINEAR);
    rig.q(1).fill(&mut shared, 1).unwrap();
    assert_eq!(rig.mock.log().len(), QUEUES);
    rig.q(1).sync().unwrap();
}

#[test]
fn a_panic_comes_down_a_chain_of_any_length() {
    let rig = Rig::new(ROOM);
    let (queues, [a, mut b]) = (many_queues(&rig), rig.buffers());
    queues[0].launch(&rig.copy, Grid::new(PANICKING_BLOCKS, 1), (&a, &mut b)).unwrap();
    queues.iter().for_each(|queue| queue.fill(&mut b, 1).unwrap());
    assert_eq!(queues[QUEUES - 1].sync().unwrap_err().kind(), ErrorKind::KernelPanic);
}

#[test]
fn dropping_a_queue_does_not_look_at_every_cached_block() {
    if !is_alone() {
        return;
    }
    let rig = Rig::new(1 << 30);
    let queue = rig.device.queue().unwrap();
    let timeline = std::sync::Arc::downgrade(&queue.timeline);
    drop(Vec::from_iter((0..QUEUES).map(|_| queue.zeroed::<u8>(1).unwrap())));
    drop(queue);
    assert!(timeline.strong_count() > QUEUES / 2);
    drop(many_queues(&rig));
    assert_eq!(timeline.strong_count(), 0, "the blocks let go of it in the end");
}
