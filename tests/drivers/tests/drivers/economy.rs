//! Which calls the backends make, where that decides their speed or their manners.

use offload::unmanaged::{self, Destination};
use offload::{Device, Grid, MemoryKind, Result};
use offload_conformance::kernels;
use offload_stand_in::{Api, Driver, controls};
use offload_sys::{self as sys, cuda, hip};

use crate::{hold, queue_on};

/// The calls that `work` makes whose names contain `part`.
fn calls(part: &str, work: impl FnOnce() -> Result<()>) -> Vec<&'static str> {
    (controls().restart)(None);
    work().unwrap();
    (controls().calls)().into_iter().filter(|name| name.contains(part)).collect()
}

#[test]
fn listing_devices_starts_none() {
    Driver::each(&[Driver::CUDA_13], |_| {
        assert!(calls("Ctx", || Device::list().map(drop)).is_empty())
    });
}

#[test]
fn a_launch_is_two_calls_and_one_queue_needs_no_event() {
    Driver::each(&Driver::LATEST, |driver| {
        let queue = queue_on(driver, 0);
        let (step, mut values) =
            (queue.device().kernel(kernels::step).unwrap(), queue.zeroed(1).unwrap());
        let mut launch = || queue.launch(&step, Grid::cover(1), (1, &mut values));
        let expected =
            [["cuCtxGetCurrent", "cuLaunchKernel"], ["hipGetDevice", "hipModuleLaunchKernel"]];
        assert_eq!(calls("", &mut launch), expected[driver.api as usize]);
        assert!(calls("Event", || launch().and_then(|()| queue.sync())).is_empty());
    });
}

#[test]
fn events_are_used_again_and_complete_work_needs_none() {
    Driver::each(&Driver::LATEST, |driver| {
        let (queue, other) = (queue_on(driver, 1), queue_on(driver, 1));
        let mut values = queue.zeroed::<u8>(1).unwrap();
        let round = |_| queue.fill(&mut values, 1).and_then(|()| queue.event()?.wait());
        assert_eq!(calls("EventCreate", || (0..10).try_for_each(round)).len(), 1);
        assert!(calls("Event", || other.download(&values).map(drop)).is_empty());
    });
}

#[test]
fn a_prefetch_is_a_hint_that_a_driver_may_lack_or_refuse() {
    Driver::each(&Driver::ALL, |driver| {
        let queue = queue_on(driver, 1);
        let values = queue.upload_in(MemoryKind::Managed, &[7u8; 64]).unwrap();
        // SAFETY: the memory is managed, and outlives the waits.
        let prefetch = |to| unsafe { unmanaged::prefetch(&queue, values.as_ptr(), 64, to) };
        let both = || [Destination::Device, Destination::Host].into_iter().try_for_each(prefetch);
        let is_missing = driver == Driver::CUDA_12;
        assert_eq!(calls("Prefetch", both).len(), if is_missing { 0 } else { 2 });

        let at = calls("", both).iter().position(|name| name.contains("Prefetch"));
        (controls().restart)(at.map(|at| (at, sys::Status::INVALID_VALUE.0)));
        both().unwrap();
        assert_eq!(queue.download(&values).unwrap(), [7; 64]);
    });
}

#[test]
fn dropping_a_queue_waits_for_no_other() {
    Driver::each(&[Driver::CUDA_12, Driver::HIP_6], |driver| {
        let held = queue_on(driver, 0);
        let _hold = hold(&held);
        let cycle = |_| held.device().queue().map(drop);
        let pinned = calls("Host", || (0..10).try_for_each(cycle));
        assert_eq!(pinned.iter().filter(|call| !call.contains("GetDevicePointer")).count(), 1);
    });
}

#[test]
fn a_graph_is_one_launch_and_reports_a_panic() {
    Driver::each(&Driver::LATEST, |driver| {
        let queue = queue_on(driver, 1);
        let (kernel, mut recorder) =
            (queue.device().kernel(kernels::panic_at).unwrap(), queue.record());
        for place in [1000, 3] {
            recorder.launch(&kernel, Grid::cover(4), (place,)).unwrap();
        }
        let graph = recorder.finish().unwrap();
        assert_eq!(calls("Launch", || graph.replay()).len(), 1);
        assert_eq!(queue.sync().unwrap_err().kernel_panic().unwrap().thread(), [3, 0, 0]);
    });
}

#[test]
fn a_fill_with_a_wide_value_is_one_launch_on_cuda() {
    Driver::each(&[Driver::CUDA_13], |driver| {
        let (queue, value) = (queue_on(driver, 1), [1, 2, 3]);
        let _program = queue.device().kernel(kernels::step).unwrap();
        let mut values = queue.zeroed::<[u64; 3]>(10_000).unwrap();
        let made = calls("", || queue.fill(values.slice_mut(1..9999)?, value));
        assert_eq!(
            Vec::from_iter(made.into_iter().filter(|call| !call.contains("Ctx"))),
            ["cuLaunchKernel"]
        );
        assert!(
            queue.download(&values).unwrap() == [&[[0; 3]], &[value; 9998][..], &[[0; 3]]].concat()
        );
    });
}

#[test]
fn cuda_opts_in_to_more_shared_memory_once_and_only_when_it_must() {
    Driver::each(&[Driver::CUDA_13], |driver| {
        let queue = queue_on(driver, 1);
        let (mirror, mut found) =
            (queue.device().kernel(kernels::mirror).unwrap(), queue.zeroed(64).unwrap());
        for (kibibytes, count) in [(47, 0), (48, 1), (90, 0)] {
            let grid = Grid::cover(64).dynamic_shared_bytes(kibibytes << 10);
            assert_eq!(
                calls("SetAttribute", || queue.launch(&mirror, grid, (&mut found,))).len(),
                count
            );
        }
    });
}

#[test]
fn another_librarys_current_device_survives() {
    Driver::each(&Driver::LATEST, |driver| {
        let queues = [0, 1].map(|ordinal| queue_on(driver, ordinal));
        let work = || {
            queues
                .iter()
                .for_each(|queue| _ = queue.download(&queue.upload(&[1]).unwrap()).unwrap())
        };
        for (ordinal, queue) in (0..).zip(&queues) {
            // SAFETY: the library has the driver's ABI, and the context is live.
            unsafe {
                if driver.api == Api::Cuda {
                    let library = cuda::library().unwrap();
                    let api = cuda::Functions::load(&|name| library.symbol(name)).unwrap();
                    let theirs = sys::Context(queue.device().raw_context().unwrap().unwrap());
                    let (_, (), mut after) =
                        ((api.set_current.call)(theirs), work(), sys::Context::default());
                    _ = (api.current.call)(&mut after);
                    assert_eq!(after, theirs);
                } else {
                    let library = hip::library().unwrap();
                    let api = hip::Functions::load(&|name| library.symbol(name)).unwrap();
                    let (_, (), mut after) =
                        ((api.set_current.call)(sys::Device(ordinal)), work(), sys::Device(9));
                    _ = (api.current.call)(&mut after);
                    assert_eq!(after.0, ordinal);
                }
            }
        }
    });
}

#[test]
fn a_borrowed_context_is_used_and_not_retained() {
    Driver::each(&[Driver::CUDA_13], |driver| {
        let device = queue_on(driver, 1).device().clone();
        let context = device.raw_context().unwrap().unwrap();
        let work = || {
            // SAFETY: the first device keeps the context for good.
            let queue = unsafe { device.in_raw_context(context) }?.queue()?;
            queue.download(&queue.upload(&[7])?).map(|values| assert_eq!(values, [7]))
        };
        assert!(calls("PrimaryCtx", work).is_empty());
    });
}
