//! The CUDA and AMD backends, against a fake table of driver functions.
#![allow(unsafe_code)]

mod exports;
mod features;
mod model;
mod rig;

use offload_core::{DeviceKind, ErrorKind, MemoryKind, Result, Submission};
use offload_sys::Api;

use model::{Model, Trigger};
use rig::{Rig, on_both};

fn fail(call: &'static str, status: i32) {
    model::with(|model| model.failure = Some((Trigger::Named(call), status)));
}

fn count(call: &str) -> usize {
    model::with(|model| model.count(call))
}

#[test]
fn devices_are_described_and_not_started() {
    on_both(|api| {
        let devices = rig::platform(api).unwrap().devices().unwrap();
        let [_, info] = &devices[..] else { panic!("{devices:?}") };
        let (text, version, axis_threads) = match api {
            Api::Cuda => ("cuda:1 (Fake 1, sm_86)", "12.4", u64::MAX),
            _ => ("amdgpu:1 (Fake 1, gfx1101)", "6.4.43482", u32::MAX.into()),
        };
        assert_eq!(info.to_string(), text);
        assert_eq!(info.driver_version.as_deref(), Some(version));
        assert_eq!((info.kind, info.memory_bytes), (DeviceKind::Gpu, 8 << 30));
        assert_eq!((info.compute_units, info.lanes), (108, 32));
        let limits = info.limits;
        assert_eq!((limits.block_threads, limits.block), (1024, [1024, 1024, 64]));
        assert_eq!(limits.grid, [i32::MAX as u32, 65535, 65535]);
        assert_eq!((limits.shared_bytes, limits.axis_threads), (65536, axis_threads));
        assert_eq!(count("retain"), 0);
    });
}

#[test]
fn an_absent_platform_says_why() {
    on_both(|api| {
        let (status, reason) = match api {
            Api::Cuda => (34, "the toolkit's stub, not a driver: cuInit failed with error 34"),
            _ => (101, "no AMD GPU that it can use: hipInit failed with error 101 (FAKE_ERROR)"),
        };
        fail("init", status);
        let error = rig::platform(api).err().unwrap();
        assert_eq!(error.kind(), ErrorKind::Unavailable);
        assert!(error.to_string().ends_with(reason), "{error}");

        let lacking = |name: &str| exports::symbol(name).filter(|_| !name.contains("LaunchK"));
        let error = rig::platform_from(api, &lacking).err().unwrap();
        assert_eq!(error.kind(), ErrorKind::Unavailable);
        assert!(error.to_string().ends_with("LaunchKernel`"), "{error}");
    });
}

#[test]
fn work_on_one_queue_runs_in_order_with_no_events() {
    on_both(|api| {
        let rig = Rig::new(api, 0).unwrap();
        assert_eq!(rig.add.attributes().max_block_threads, 512);
        assert_eq!(rig.upload(0, &[1, 2, 3, 4]).unwrap(), Submission(1));
        assert_eq!(rig.add(0, 1000).unwrap(), Submission(2));
        assert_eq!(rig.download(0).unwrap(), [1001, 1002, 1003, 1004]);
        rig.zero(0).unwrap();
        rig.add(0, 5).unwrap();
        assert_eq!(rig.download(0).unwrap(), [5; 4]);
        assert_eq!(count("event_create"), 0);
    });
}

#[test]
fn a_queue_follows_another_without_blocking() {
    on_both(|api| {
        let rig = Rig::new(api, 1).unwrap();
        let upload = rig.upload(0, &[7; 4]).unwrap();
        rig.follow(1, upload).unwrap();
        rig.add(1, 1).unwrap();
        assert_eq!(count("synchronize"), 0);
        assert_eq!(rig.download(1).unwrap(), [8; 4]);

        rig.follow(0, rig.queues[1].submitted()).unwrap();
        assert_eq!(count("wait_event"), 1, "complete work needs no event");
    });
}

#[test]
fn a_stream_that_is_never_idle_shows_progress() {
    on_both(|api| {
        let rig = Rig::new(api, 0).unwrap();
        let queue = &rig.queues[0];
        let first = rig.zero(0).unwrap();
        assert!(!queue.is_complete(first).unwrap());
        let second = rig.add(0, 1).unwrap();
        assert!(!queue.is_complete(first).unwrap());
        assert_eq!(count("event_record"), 1);

        model::with(|model| model.run(0, 1));
        assert!(queue.is_complete(first).unwrap());
        assert!(!queue.is_complete(second).unwrap());
        model::with(|model| model.run(0, 2));
        assert!(queue.is_complete(second).unwrap());
        assert_eq!(count("synchronize"), 0);
    });
}

#[test]
fn the_first_panic_is_taken_once() {
    on_both(|api| {
        let rig = Rig::new(api, 0).unwrap();
        let queue = &rig.queues[0];
        let before = rig.zero(0).unwrap();
        let first = rig.add(0, 0).unwrap();
        let last = rig.add(0, 0).unwrap();
        queue.wait(last).unwrap();
        assert_eq!(queue.take_panic(before).unwrap(), None);
        assert_eq!(rig.queues[1].take_panic(last).unwrap(), None);

        let record = queue.take_panic(last).unwrap().unwrap();
        assert_eq!((record.submission, record.kernel), (first.0, rig::TAG));
        assert_eq!((record.block, record.thread), ([1, 2, 3], [4, 5, 6]));
        assert_eq!(queue.take_panic(last).unwrap(), None);

        let again = rig.add(0, 0).unwrap();
        queue.wait(again).unwrap();
        assert_eq!(queue.take_panic(again).unwrap().unwrap().submission, again.0);
    });
}

#[test]
fn two_devices_alternate_and_the_callers_context_survives() {
    for outside in [0, 1] {
        on_both(|api| {
            model::with(|model| model.current = Some(outside));
            let rigs = [0, 1].map(|ordinal| Rig::new(api, ordinal).unwrap());
            rigs.iter().for_each(|rig| _ = rig.zero(0).unwrap());
            rigs.iter().zip([10, 20]).for_each(|(rig, amount)| _ = rig.add(0, amount).unwrap());
            assert_eq!(rigs.map(|rig| rig.download(0).unwrap()), [[10; 4], [20; 4]]);
            assert_eq!(model::with(|model| model.current), Some(outside));
        });
    }
}

#[test]
fn a_launch_on_the_first_device_is_two_calls() {
    on_both(|api| {
        let rig = Rig::new(api, 0).unwrap();
        rig.zero(0).unwrap();
        model::with(|model| model.calls.clear());
        rig.add(0, 1).unwrap();
        let query = if api == Api::Cuda { "context" } else { "device" };
        model::with(|model| assert_eq!(model.calls, [query, "launch"]));
    });
}

#[test]
fn empty_copies_are_numbered_and_never_reach_the_driver() {
    on_both(|api| {
        let rig = Rig::new(api, 0).unwrap();
        // SAFETY: no memory is touched.
        assert_eq!(unsafe { rig.queues[0].fill(rig.values, &[0], 0) }.unwrap(), Submission(1));
        assert_eq!(count("set_bytes"), 0);
    });
}

#[test]
fn dropping_a_queue_waits_for_its_work() {
    on_both(|api| {
        let device = rig::open(api, 1).unwrap();
        let (queue, mut byte) = (device.queue().unwrap(), 0u8);
        // SAFETY: both bytes outlive the queue.
        unsafe {
            let memory = device.allocate(MemoryKind::Device, 1).unwrap();
            queue.download(&raw mut byte, memory, 1).unwrap();
            drop(queue);
            device.free(MemoryKind::Device, memory, 1).unwrap();
        }
        assert_eq!(byte, 0xa5);
    });
}

#[test]
fn errors_have_their_kind_and_the_drivers_details() {
    on_both(|api| {
        let device = rig::open(api, 0).unwrap();
        // SAFETY: the size is not 0.
        let error = unsafe { device.allocate(MemoryKind::Device, 1 << 30) }.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::OutOfMemory);
        let details = error.driver().unwrap();
        assert_eq!(details.call, if api == Api::Cuda { "cuMemAlloc_v2" } else { "hipMalloc" });
        assert_eq!((details.code, details.name.as_deref()), (2, Some("FAKE_ERROR")));

        let program = rig::load(&*device, ".version 7.0").unwrap();
        assert_eq!(rig::kernel(&*program, "other").err().unwrap().kind(), ErrorKind::NotFound);
    });
}

#[test]
fn ptx_that_is_too_new_gives_both_versions_and_the_log() {
    model::with(|model| *model = Model::new(Api::Cuda));
    let error = rig::load(&*rig::open(Api::Cuda, 0).unwrap(), ".version 9.0\n").err().unwrap();
    assert_eq!(error.kind(), ErrorKind::IncompatibleImage);
    assert_eq!(
        error.to_string(),
        "the CUDA 12.4 driver refused PTX 9.0 for sm_70: \
         cuModuleLoadDataEx failed with error 222 (FAKE_ERROR)\nunsupported"
    );
}

#[test]
fn a_failure_of_any_call_is_an_error_and_leaks_nothing() {
    fn scenario(api: Api) -> Result<[u32; 4]> {
        let rig = Rig::new(api, 1)?;
        let upload = rig.upload(0, &[1; 4])?;
        rig.queues[0].is_complete(upload)?;
        rig.queues[0].is_complete(upload)?;
        rig.follow(1, rig.add(0, 2)?)?;
        rig.add(1, 3)?;
        rig.download(1)
    }
    // Nothing can be done about a failure to destroy, or to switch devices for that.
    const CLEAN_UP: [&str; 6] =
        ["destroy", "release", "context", "set_context", "device", "set_device"];

    on_both(|api| {
        assert_eq!(scenario(api).unwrap(), [6; 4]);
        let calls = model::with(|model| model.calls.clone());
        let before_drop = calls.iter().position(|call| call.ends_with("synchronize")).unwrap();
        for (number, call) in calls[..=before_drop].iter().enumerate() {
            if !CLEAN_UP.contains(call) {
                model::with(|model| {
                    *model = Model::new(api);
                    model.failure = Some((Trigger::Numbered(number), 999));
                });
                let error = scenario(api).expect_err(call);
                assert_eq!(error.driver().unwrap().code, 999, "{call}");
                model::with(|model| model.assert_clean());
            }
        }
    });
}
