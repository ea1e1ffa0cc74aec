//! Fills, graphs, host functions, marks, shared memory and raw queues.

use std::mem::MaybeUninit;
use std::sync::mpsc;
use std::time::Duration;

use offload_core::{Address, Launch, MemoryKind, Step};
use offload_sys::Api;

use crate::count;
use crate::rig::{self, Rig, on_both};

#[test]
fn a_driver_without_graphs_keeps_its_devices_and_other_features() {
    on_both(|api| {
        let lacking = |name: &str| {
            crate::exports::symbol(name)
                .filter(|_| !name.contains("Memset") || !name.contains("Node"))
        };
        let platform = rig::platform_from(api, &lacking).unwrap();
        let info = platform.devices().unwrap().remove(1);
        assert!(!info.features.driver_graphs && info.features.managed_memory);
        let id = match api {
            Api::Cuda => "GPU-30313233-3435-3637-3839-616263646531",
            _ => "GPU-0123456789abcde1",
        };
        assert_eq!(info.unique_id, id);
        let queue = platform.open(&info).unwrap().queue().unwrap();
        // SAFETY: there are no steps.
        assert!(unsafe { queue.record(&[]) }.unwrap().is_none());
    });
}

#[test]
fn patterns_of_any_length_fill_at_any_offset() {
    on_both(|api| {
        let device = rig::open(api, 1).unwrap();
        let queue = device.queue().unwrap();
        for (len, offset) in [(1, 0), (2, 2), (2, 1), (4, 4), (4, 2), (16, 0), (17, 3)] {
            let (pattern, bytes) = (Vec::from_iter(1..=len as u8), len * 11);
            let mut seen = vec![0; bytes];
            // SAFETY: the range is within the allocation, and the work is waited for.
            unsafe {
                let memory = device.allocate(MemoryKind::Pinned, 256).unwrap();
                let start = Address(memory.0 + offset);
                queue.fill(start, &pattern.clone(), bytes).unwrap();
                queue.wait(queue.submitted()).unwrap();
                (start.0 as *const u8).copy_to(seen.as_mut_ptr(), bytes);
                device.free(MemoryKind::Pinned, memory, 256).unwrap();
            }
            assert_eq!(seen, pattern.repeat(11));
        }
    });
}

#[test]
fn earlier_work_is_waited_for_and_followed_without_a_later_host_function() {
    on_both(|api| {
        let (rig, (send, ran)) = (Rig::new(api, 0).unwrap(), mpsc::channel());
        let upload = rig.upload(0, &[7; 4]).unwrap();
        let call = rig.queues[0].call(Box::new(move || send.send(()).unwrap())).unwrap();
        rig.follow(1, upload).unwrap();
        assert_eq!(rig.download(1).unwrap(), [7; 4]);
        rig.queues[0].wait(upload).unwrap();
        assert!(ran.try_recv().is_err() && !rig.queues[0].is_complete(call).unwrap());
        rig.queues[0].wait(call).unwrap();
        assert!(ran.try_recv().is_ok());
    });
}

#[test]
fn events_are_recorded_again_and_timestamps_are_the_drivers() {
    on_both(|api| {
        let rig = Rig::new(api, 0).unwrap();
        let queue = &rig.queues[0];
        for _ in 0..10 {
            rig.zero(0).unwrap();
            queue.wait(queue.mark().unwrap()).unwrap();
        }
        assert_eq!((count("event_create"), count("synchronize")), (1, 0));

        let (_, start) = queue.timestamp().unwrap();
        (0..3).for_each(|_| _ = rig.zero(0).unwrap());
        let (last, end) = queue.timestamp().unwrap();
        queue.wait(last).unwrap();
        assert_eq!(end.since(&*start).unwrap(), Duration::from_millis(3));
        assert_eq!(start.since(&*end).unwrap(), Duration::ZERO);
    });
}

#[test]
fn cuda_opts_in_to_more_shared_memory_once_and_only_when_it_must() {
    on_both(|api| {
        let rig = Rig::new(api, 0).unwrap();
        let arguments = arguments(&rig, 1);
        let mut launch = Launch::new([1; 3], [1; 3], &arguments);
        for (kibibytes, calls) in [(8, 0), (16, 1), (24, 1)] {
            launch.dynamic_shared_bytes = kibibytes << 10;
            // SAFETY: the arguments are the kernel's.
            unsafe { rig.queues[0].launch(&*rig.add, &launch) }.unwrap();
            assert_eq!(count("set_function_attribute"), if api == Api::Cuda { calls } else { 0 });
        }
        assert_eq!(rig.add.resident_blocks(256, 0).unwrap(), 8);
    });
}

#[test]
fn a_borrowed_stream_is_used_and_not_destroyed() {
    on_both(|api| {
        let rig = Rig::new(api, 1).unwrap();
        rig.upload(0, &[3; 4]).unwrap();
        // SAFETY: the rig's queue outlives this one.
        let borrowed = unsafe { rig.device.queue_from_raw(rig.queues[0].raw().unwrap()) }.unwrap();
        borrowed.wait(borrowed.lend(&mut || {}).unwrap()).unwrap();
        drop(borrowed);
        assert_eq!(rig.download(1).unwrap(), [3; 4]);
        assert_eq!(rig.download(0).unwrap(), [3; 4]);
    });
}

fn arguments(rig: &Rig, amount: u64) -> Vec<MaybeUninit<u8>> {
    let bytes = [amount, rig.values.0, 4].map(u64::to_le_bytes).concat();
    bytes.into_iter().map(MaybeUninit::new).collect()
}

#[test]
fn a_graph_is_one_call_to_replay_and_takes_new_arguments() {
    on_both(|api| {
        let rig = Rig::new(api, 1).unwrap();
        let (queue, element) = (&rig.queues[0], |at: u64| Address(rig.values.0 + 4 * at));
        let arguments = [10, 100, 0].map(|amount| arguments(&rig, amount));
        let [ten, hundred, panic] =
            arguments.each_ref().map(|a| Launch::new([2, 3, 4], [5, 6, 7], a));
        let steps = [
            Step::Zero { to: element(0), bytes: 4 },
            Step::Launch(&*rig.add, ten),
            Step::Copy { to: element(3), from: element(0), bytes: 4 },
        ];
        rig.upload(0, &[1, 2, 3, 4]).unwrap();
        // SAFETY: the steps are within the rig's memory, and the replays are waited for.
        unsafe {
            let graph = queue.record(&steps).unwrap().unwrap();
            queue.replay(&*graph).unwrap();
            graph.update(1, &*rig.add, &hundred).unwrap();
            queue.replay(&*graph).unwrap();
            assert_eq!(rig.download(0).unwrap(), [100, 112, 113, 100]);
            assert_eq!((count("launch"), count("graph_launch")), (0, 2));

            graph.update(1, &*rig.add, &panic).unwrap();
            let last = queue.replay(&*graph).unwrap();
            queue.wait(last).unwrap();
            let record = queue.take_panic(last).unwrap().unwrap();
            assert_eq!((record.block, record.thread), ([1, 2, 3], [4, 5, 6]));
        }
    });
}
