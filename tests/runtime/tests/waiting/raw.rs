//! Queues that another library adds work to.

use std::sync::mpsc;
use std::thread;

use offload::{Access, Device, Grid, Program, Queue};
use offload_runtime_tests::{WEIGHTS, nothing, weigh};
use offload_stand_in::Driver;

use crate::{everywhere, hold, let_others_block, on_each};

#[test]
fn with_raw_on_a_blocked_queue_holds_up_no_replay() {
    everywhere(|device| {
        let (held, queue) = (device.queue()?, device.queue()?);
        let (mut buffer, mut recorder) = (queue.upload(&[1u8])?, queue.record());
        recorder.zero(&mut buffer)?;
        let (graph, mut weights) = (recorder.finish()?, device.global(&WEIGHTS)?);
        let release = hold(&held);
        thread::scope(|scope| {
            scope.spawn(|| held.with_raw([Access::write(&mut weights)], |_| {}).unwrap());
            let_others_block();
            graph.replay()?;
            assert_eq!(queue.download(&buffer)?, [0]);
            drop(release);
            Ok(())
        })
    });
}

#[test]
fn a_function_that_the_driver_holds_does_not_hold_up_another_queues_backlog() {
    on_each(&Driver::ALL, |device| {
        let (held, queue, nothing) = (device.queue()?, device.queue()?, device.kernel(nothing)?);
        let release = hold(&held);
        held.with_raw([], |_| {})?;
        let_others_block();

        let (call, called) = mpsc::channel();
        queue.launch(&nothing, Grid::new(1, 1), ())?;
        queue.call(move || _ = call.send(()))?;
        called.recv().unwrap();
        drop(release);
        Ok(())
    });
}

#[test]
fn with_raw_that_waits_for_the_host_holds_up_no_other_use_of_its_variable() {
    on_each(&[Driver::CUDA_13], |_| {
        let device = Device::host()?;
        let (held, queue, weigh) = (device.queue()?, device.queue()?, device.kernel(weigh)?);
        let (mut weights, mut sum) = (device.global(&WEIGHTS)?, queue.zeroed(1)?);
        let release = hold(&held);
        thread::scope(|scope| {
            let first = scope.spawn(|| {
                let start = weights.as_ptr();
                // SAFETY: the host's memory is the device's, and no work uses it now.
                held.with_raw([Access::write(&mut weights)], |_| unsafe { start.read() })
            });
            let_others_block();
            queue.launch(&weigh, Grid::cover(1), (&mut sum,))?;
            drop(release);
            assert_eq!(first.join().unwrap()?, 2);
            Ok(())
        })
    });
}

#[test]
fn foreign_work_comes_after_a_blocked_function_and_all_that_was_held_back() {
    on_each(&Driver::ALL, |device| {
        for (is_lent, has_started) in [(true, true), (true, false), (false, true), (false, false)] {
            let (leader, queue) = (device.queue()?, device.queue()?);
            let (mut from, mut to) = (queue.upload(&[0u8])?, queue.upload(&[0u8])?);
            let release = hold(&leader);
            if has_started {
                let_others_block();
            }
            leader.fill(&mut from, 7)?;
            queue.wait_for(&leader.event()?)?;
            let raw = if is_lent { queue.with_raw([], |raw| raw)? } else { queue.raw() };
            // SAFETY: the stream and the memory outlive these, and the stream orders the copy.
            let (foreign, source) = unsafe {
                let source = offload::Buffer::from_raw(device, from.as_ptr(), 1, ())?;
                (Queue::from_raw(device, raw.unwrap())?, source)
            };
            foreign.copy(&mut to, &source)?;
            let_others_block();
            assert!(!foreign.is_idle()?);
            drop(release);
            assert_eq!(foreign.download(&to)?, [7]);
        }
        Ok(())
    });
}

#[test]
fn a_copy_that_blocks_as_it_is_handed_over_holds_up_no_poll() {
    on_each(&Driver::ALL, |device| {
        let (leader, queue) = (device.queue()?, device.queue()?);
        let (buffer, release) = (leader.upload(&[7u8])?, hold(&leader));
        let (_download, event) = (leader.download_async(&buffer)?, leader.event()?);
        queue.raw();
        thread::scope(|scope| {
            let follow = scope.spawn(|| queue.wait_for(&event));
            let_others_block();
            queue.is_idle()?;
            drop(release);
            follow.join().unwrap()
        })
    });
}

#[test]
fn a_load_that_waits_for_a_function_in_the_drivers_stream_holds_up_no_other_call() {
    on_each(&[Driver::CUDA_12, Driver::CUDA_13], |device| {
        let (held, queue) = (device.queue()?, device.queue()?);
        // SAFETY: the build made the image.
        let load = || unsafe { Program::load(device, nothing().image()) };
        // The stand-in's first load is slow to reach its wait.
        drop(load()?);
        held.raw();
        let release = hold(&held);
        thread::scope(|scope| {
            let load = scope.spawn(load);
            let_others_block();
            assert_eq!(queue.download(&queue.upload(&[7])?)?, [7]);
            drop(release);
            load.join().unwrap().map(drop)
        })
    });
}
