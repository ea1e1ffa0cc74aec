//! A call that does not wait, does not wait for a long kernel either.

use std::thread;

use offload::{Buffer, Device, Grid, MemoryKind, Program, Queue, Result, unmanaged};
use offload_runtime_tests::{nothing, step};
use offload_stand_in::{Driver, controls};

use crate::{let_others_block, on_each};

/// Launches a kernel that runs until [`resume`].
fn stall(queue: &Queue) -> Result<()> {
    let nothing = queue.device().kernel(nothing)?;
    (controls().set_stalled)(true);
    queue.launch(&nothing, Grid::cover(1), ())
}

fn resume() {
    (controls().set_stalled)(false);
}

#[test]
fn an_event_that_threads_wait_for_can_be_polled_and_followed() {
    on_each(&Driver::ALL, |device| {
        for has_later_work in [false, true] {
            let (queue, follower) = (device.queue()?, device.queue()?);
            stall(&queue)?;
            let event = queue.event()?;
            let _later = has_later_work.then(|| queue.zeroed::<u8>(1));
            thread::scope(|scope| {
                let waiters = [(); 2].map(|()| scope.spawn(|| event.wait()));
                let_others_block();
                follower.wait_for(&event)?;
                assert!(!(event.is_complete()? || queue.is_idle()? || follower.is_idle()?));
                queue.event()?;
                resume();
                waiters.into_iter().try_for_each(|waiter| waiter.join().unwrap())
            })?;
            follower.sync()?;
        }
        Ok(())
    });
}

#[test]
fn an_event_that_a_thread_waits_for_still_takes_in_no_later_work() {
    on_each(&Driver::ALL, |device| {
        let (queue, follower) = (device.queue()?, device.queue()?);
        stall(&queue)?;
        let event = queue.event()?;
        // On a queue whose stream is known, a function is the driver's to run.
        queue.raw();
        thread::scope(|scope| {
            let waiter = scope.spawn(|| event.wait());
            let_others_block();
            let _release = crate::hold(&queue);
            follower.wait_for(&event)?;
            resume();
            waiter.join().unwrap()?;
            follower.sync()
        })
    });
}

#[test]
fn copies_and_fills_that_a_driver_would_make_in_the_call_return_at_once() {
    on_each(&Driver::ALL, |device| {
        const LEN: usize = 1 << 17;
        let queue = device.queue()?;
        let mut from = queue.upload_in(MemoryKind::Pinned, &vec![1u8; LEN])?;
        let mut to = queue.upload_in(MemoryKind::Pinned, &vec![0u8; LEN])?;
        let mut buffer = queue.zeroed(LEN)?;
        let mut submissions: [&mut dyn FnMut() -> Result<()>; _] = [
            &mut || queue.fill(&mut from, 2).and_then(|()| queue.copy(&mut to, &from)),
            &mut || queue.upload_async(&mut buffer, vec![3u8; LEN]).map(drop),
            &mut || queue.download_async(&queue.zeroed::<u8>(LEN)?).map(drop),
        ];
        for submit in &mut submissions {
            stall(&queue)?;
            submit()?;
            let_others_block();
            assert!(!queue.event()?.is_complete()?);
            resume();
            queue.sync()?;
        }
        assert_eq!((to.map()?[LEN - 1], queue.download(&buffer)?[LEN - 1]), (2, 3));
        Ok(())
    });
}

/// Frees memory through the driver when it is dropped, as another library's would.
struct Foreign(Box<dyn offload_core::Device>, offload_core::Address);

impl Foreign {
    fn buffer(device: &Device) -> Result<Buffer<u8>> {
        let platform = match &*device.info().platform {
            offload_cuda::NAME => offload_cuda::platform(),
            _ => offload_amdgpu::platform(),
        };
        let backend = platform?.open(device.info())?;
        // SAFETY: the size is not 0, and the memory is never read.
        unsafe {
            let address = backend.allocate(MemoryKind::Device, 1)?;
            Buffer::from_raw(device, address.0 as _, 1, Self(backend, address))
        }
    }
}

impl Drop for Foreign {
    fn drop(&mut self) {
        // SAFETY: the runtime drops an owner after the work that uses its memory.
        unsafe { self.0.free(MemoryKind::Device, self.1, 1) }.unwrap();
    }
}

#[test]
fn dropping_memory_and_code_does_not_wait_for_the_driver_to_release_it() {
    on_each(&Driver::ALL, |device| {
        let (queue, memory) = (device.queue()?, || (controls().live)().len());
        device.set_cache_limit(0)?;
        queue.launch(&device.kernel(nothing)?, Grid::cover(1), ())?;
        let buffers = [MemoryKind::Device, MemoryKind::Pinned].map(|it| queue.upload_in(it, &[1]));
        let unmanaged = unmanaged::Memory::new(device, MemoryKind::Device, 1)?;
        let foreign = Foreign::buffer(device)?;
        // SAFETY: the build made the image.
        let program = unsafe { Program::load(device, step().image()) }?;
        stall(&queue)?;
        let modules = || (controls().live)().iter().filter(|&&what| what == "module").count();
        let (live, loaded) = (memory(), modules());
        drop((buffers, unmanaged, foreign, program));
        resume();
        device.trim()?;
        assert!(memory() < live && modules() == loaded - 1);
        Ok(())
    });
}
