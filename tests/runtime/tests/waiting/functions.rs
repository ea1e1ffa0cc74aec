//! A host function that blocks holds back its own queue's work, and nothing else.

use std::thread;

use futures_lite::future::{block_on, poll_once};
use offload::unmanaged::{self, Place};
use offload::{Device, ErrorKind, Grid, MemoryKind, Program, Result};
use offload_runtime_tests::{WEIGHTS, nothing, say, step, weigh};
use offload_stand_in::{Driver, controls};

use crate::{everywhere, hold, let_others_block, on_each, on_opencl_or};

/// More than CUDA stages without waiting.
const LEN: usize = 40_000;

#[test]
fn every_call_that_submits_returns_at_once_and_keeps_its_place() {
    everywhere(|device| {
        let (queue, other, step) = (device.queue()?, device.queue()?, device.kernel(step)?);
        let release = hold(&queue);
        let (mut a, mut b) = (queue.zeroed(LEN)?, queue.upload(&vec![0; LEN])?);
        let mut pinned = queue.zeroed_in(MemoryKind::Pinned, LEN)?;
        let mut twin = queue.zeroed_in(MemoryKind::Pinned, LEN)?;
        let mut patterned = queue.zeroed(LEN)?;

        let upload = queue.upload_async(&mut a, vec![1u32; LEN])?;
        queue.launch(&step, Grid::cover(LEN), (1, &a, &mut b))?;
        queue.fill(&mut pinned, 9)?;
        queue.copy(pinned.slice_mut(1..)?, b.slice(1..)?)?;
        other.copy(&mut twin, &pinned)?;
        queue.fill_pattern(&mut patterned, &Vec::from_iter(0..LEN as u32 / 2))?;
        let (download, time) = (other.download_async(&patterned)?, queue.timed_event()?);
        other.wait_for(&time)?;
        let mut recorder = queue.record();
        recorder.zero(&mut pinned)?;
        recorder.finish()?.replay()?;

        let mut idle = twin.idle()?;
        assert!(block_on(poll_once(&mut idle)).is_none());
        assert!(!(queue.is_idle()? || time.is_complete()? || download.is_complete()?));
        drop((idle, upload, a, b, time, release));
        assert_eq!((twin.map()?[0], twin.map()?[LEN - 1], pinned.map()?[0]), (9, 4, 0));
        assert_eq!(download.wait()?[LEN / 2 + 7], 7);
        Ok(())
    });
}

#[test]
fn copies_fills_and_drops_by_address_return_at_once() {
    everywhere(|device| {
        let (host, queue) = (Device::host()?, device.queue()?);
        let (from, mut to, mut end) = (vec![1u8; LEN], vec![0u8; LEN], vec![0u8; LEN]);
        let memory = unmanaged::Memory::new(device, MemoryKind::Device, LEN)?;
        let (mut buffer, release) = (queue.zeroed::<u8>(LEN)?, hold(&queue));
        // SAFETY: the build made the image, and the vectors are left alone until the queue is idle.
        unsafe {
            let program = unmanaged::Program::load(device, step().image())?;
            let (start, place) = (memory.as_ptr(), Place::new(device, memory.as_ptr()));
            queue.upload_raw(&mut buffer, from.as_ptr())?;
            queue.download_raw(to.as_mut_ptr(), &buffer)?;
            unmanaged::copy(&queue, place, Place::new(&host, to.as_mut_ptr()), LEN)?;
            unmanaged::fill(&queue, start, &[2], 1)?;
            unmanaged::copy(&queue, Place::new(&host, end.as_mut_ptr()), place, LEN)?;
            drop((memory, program));
        }
        drop(release);
        queue.sync()?;
        assert_eq!((end[0], end[LEN - 1]), (2, 1));
        Ok(())
    });
}

#[test]
fn no_other_queue_or_function_waits_for_it() {
    everywhere(|device| {
        let queues = (0..12).map(|_| device.queue()).collect::<Result<Vec<_>>>()?;
        let (held, free) = queues.split_at(6);
        let _releases = Vec::from_iter(held.iter().map(hold));
        for queue in free {
            queue.call(|| {})?;
            assert_eq!(queue.download(&queue.upload(&[7])?)?, [7]);
        }
        Ok(())
    });
}

#[test]
fn code_is_loaded_and_unloaded_meanwhile() {
    everywhere(|device| {
        let (held, queue) = (device.queue()?, device.queue()?);
        let _release = hold(&held);
        queue.launch(&device.kernel(nothing)?, Grid::cover(1), ())?;
        // SAFETY: the build made the image.
        drop(unsafe { Program::load(device, step().image()) }?);
        device.trim().and_then(|()| queue.sync())
    });
}

#[test]
fn a_copy_of_a_variable_that_waits_for_it_holds_up_no_replay() {
    everywhere(|device| {
        let (held, queue) = (device.queue()?, device.queue()?);
        let (mut buffer, mut recorder) = (queue.upload(&[1u8])?, queue.record());
        recorder.zero(&mut buffer)?;
        let (graph, weights, release) = (recorder.finish()?, device.global(&WEIGHTS)?, hold(&held));
        thread::scope(|scope| {
            scope.spawn(|| assert_eq!(held.download(&weights).unwrap(), [1, 2, 3, 4]));
            let_others_block();
            graph.replay()?;
            assert_eq!((queue.download(&buffer)?[0], queue.download(&weights)?[0]), (0, 1));
            drop(release);
            Ok(())
        })
    });
}

#[test]
fn a_full_queue_holds_up_no_other_that_shares_a_buffer_with_it() {
    everywhere(|device| {
        let (full, queue, weigh) = (device.queue()?, device.queue()?, device.kernel(weigh)?);
        let (mut sum, mut recorder) = (queue.zeroed(1)?, queue.record());
        let mut shared = queue.zeroed_in::<u8>(MemoryKind::Pinned, 1)?;
        recorder.zero(&mut shared)?;
        let (graph, release) = (recorder.finish()?, hold(&full));
        thread::scope(|scope| {
            let (full, sum) = (&full, &mut sum);
            let launch = move |_| full.launch(&weigh, Grid::cover(1), (&mut *sum,));
            let filler = scope.spawn(|| (0..20_000).try_for_each(launch));
            for _ in 0..5 {
                let_others_block();
                graph.replay()?;
                assert_eq!(*shared.map()?, [0]);
                assert!(!full.is_idle()?);
            }
            drop(release);
            filler.join().unwrap()
        })?;
        assert_eq!(queue.download(&sum)?, [10 + 19_999]);
        Ok(())
    });
}

#[test]
fn work_of_any_length_waits_behind_it_and_all_runs() {
    on_opencl_or(&[Driver::CUDA_13], |device| {
        let queue = device.queue()?;
        let (mut buffer, release) = (queue.upload(&[0u8])?, hold(&queue));
        thread::scope(|scope| {
            let filler = scope.spawn(|| {
                (0..70_000).try_for_each(|_| queue.fill(buffer.slice_mut(..0)?, 0))?;
                queue.fill(&mut buffer, 1)
            });
            (0..5).for_each(|_| let_others_block());
            assert!(!filler.is_finished(), "the queue is never full");
            drop(release);
            filler.join().unwrap()
        })?;
        assert_eq!(queue.download(&buffer)?, [1]);
        Ok(())
    });
}

#[test]
fn threads_that_use_one_variable_on_their_own_queues_take_turns() {
    everywhere(|device| {
        let weigh = device.kernel(weigh)?;
        let count = || {
            let queue = device.queue()?;
            let mut sum = queue.zeroed(1)?;
            (0..200).try_for_each(|turn| {
                queue.launch(&weigh, Grid::cover(1), (&mut sum,))?;
                if turn % 50 == 0 { queue.call(thread::yield_now) } else { Ok(()) }
            })
        };
        thread::scope(|scope| [(); 4].map(|()| scope.spawn(count)).map(|it| it.join().unwrap()))
            .into_iter()
            .collect::<Result<()>>()?;
        assert_eq!(device.queue()?.download(&device.global(&WEIGHTS)?)?[0], 801);
        Ok(())
    });
}

#[test]
fn a_kernel_that_can_print_does_not_wait_and_fetches_only_what_it_printed() {
    everywhere(|device| {
        let (queue, say) = (device.queue()?, device.kernel(say)?);
        // Only a stand-in counts.
        let downloaded = || (device.info().platform != "opencl").then(|| (controls().downloaded)());
        let (before, release) = (downloaded(), hold(&queue));
        [0, 1, 0].into_iter().try_for_each(|value| queue.launch(&say, Grid::cover(1), (value,)))?;
        drop(release);
        queue.sync()?;
        assert!(downloaded().zip(before).is_none_or(|(after, before)| after - before < 4096));
        Ok(())
    });
}

#[test]
fn work_that_the_driver_refuses_once_its_turn_comes_fails_its_queue_alone() {
    on_each(&Driver::LATEST, |device| {
        let (queue, other, step) = (device.queue()?, device.queue()?, device.kernel(step)?);
        let (from, mut to, before) = (queue.upload(&[1])?, queue.upload(&[0])?, queue.event()?);
        let (started, has_started) = std::sync::mpsc::channel();
        let (release, released) = std::sync::mpsc::channel::<()>();
        queue.call(move || _ = (started.send(()), released.recv()))?;
        queue.launch(&step, Grid::cover(1), (1, &from, &mut to))?;
        has_started.recv().unwrap();
        // The call after the two that switch to the device is the launch.
        (controls().restart)(Some((2, 701)));
        drop(release);
        while (controls().calls)().len() < 3 {
            thread::yield_now();
        }
        for error in [queue.sync(), queue.sync(), other.download(&to).map(drop)] {
            assert_eq!(error.unwrap_err().kind(), ErrorKind::InvalidLaunch);
        }
        before.wait()?;
        assert_eq!(other.download(&other.upload(&[7])?)?, [7]);
        Ok(())
    });
}
