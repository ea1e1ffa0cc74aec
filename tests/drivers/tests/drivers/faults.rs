//! Driver calls that fail, and devices that are lost.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use futures_lite::future::block_on;
use offload::{ErrorKind, Grid, MemoryKind, Queue, Result};
use offload_conformance::{Rig, checks, kernels};
use offload_stand_in::{Driver, controls};

use crate::{hold, platform, queue_on};

const UNKNOWN: i32 = 999;
const ILLEGAL_ADDRESS: i32 = 700;
const LAUNCH_TIMEOUT: i32 = 702;

/// Where there is nobody to tell of a failure: a release, the wait before one, and the switches of
/// context around those, which are tried again.
pub(crate) const CLEAN_UP: [&str; 7] =
    ["Destroy", "Free", "Unload", "Release", "Synchronize", "Current", "etDevice"];

/// Makes each call of a scenario fail in turn. It must end in an error, and leave nothing behind.
///
/// A failure may go unreported only in a call whose name contains one of `unheard`.
pub(crate) fn fail_each_call(status: i32, unheard: &[&str], scenario: impl Fn() -> Result<()>) {
    let controls = controls();
    scenario().unwrap();
    (controls.restart)(None);
    scenario().unwrap();
    let (calls, live) = ((controls.calls)().len(), (controls.live)());
    let mut reported = 0;
    for index in 0..calls {
        (controls.restart)(Some((index, status)));
        let outcome = scenario();
        let Some(&call) = (controls.calls)().get(index) else { continue };
        let context = format!("call {index} of {calls}, {call}");
        match outcome {
            Err(error) => {
                assert_eq!(
                    error.driver().map(|failed| failed.code),
                    Some(status),
                    "{context}: {error}"
                );
                reported += 1;
            }
            Ok(()) => {
                assert!(
                    unheard.iter().any(|part| call.contains(part)),
                    "{context} went unreported"
                );
            }
        }
        assert_eq!((controls.live)(), live, "{context}");
    }
    assert!(reported > calls / 3, "{reported} of {calls}");
}

fn everything(driver: Driver) -> Result<()> {
    let platform = platform(driver)?;
    let rig = Rig::new(&*platform, platform.devices()?.remove(1))?;
    checks::everything_works_together(&rig)
}

#[test]
fn each_call_fails_in_turn() {
    Driver::each(&Driver::LATEST, |driver| {
        // The thread that watches a stream for a backlog polls again. A caller's poll is the next test's.
        let unheard = [&CLEAN_UP[..], &["StreamQuery"]].concat();
        fail_each_call(UNKNOWN, &unheard, || everything(driver))
    });
}

#[test]
fn each_call_of_a_poll_fails_in_turn() {
    Driver::each(&Driver::LATEST, |driver| {
        let queue = queue_on(driver, 1);
        let mut bytes = queue.zeroed::<u8>(1).unwrap();
        queue.fill(&mut bytes, 1).unwrap();
        fail_each_call(UNKNOWN, &CLEAN_UP, || queue.is_idle().map(drop))
    });
}

#[test]
fn the_device_is_lost_at_each_call_in_turn() {
    Driver::each(&Driver::LATEST, |driver| {
        // The thread that watches a stream may poll once more after its device's last use. Any earlier
        // loss fails the next call.
        let unheard = [&CLEAN_UP[..], &["StreamQuery"]].concat();
        fail_each_call(ILLEGAL_ADDRESS, &unheard, || everything(driver))
    });
}

#[test]
fn each_call_of_the_safe_api_fails_in_turn() {
    Driver::each(&Driver::LATEST, |driver| {
        let devices = [0, 1].map(|ordinal| queue_on(driver, ordinal).device().clone());
        let job = || {
            let (first, second, peer) =
                (devices[1].queue()?, devices[1].queue()?, devices[0].queue()?);
            let step = devices[1].kernel(kernels::step)?;
            let (mut values, mut far) =
                (first.upload(&[1u32; 6])?, peer.zeroed_in(MemoryKind::Pinned, 6)?);
            let upload = first.upload_async(&mut values, vec![2; 6])?;
            second.launch(&step, Grid::cover(6), (1, &mut values))?;
            let mut recorder = first.record();
            recorder.launch(&step, Grid::cover(6), (2, &mut values))?;
            recorder.finish()?.replay()?;
            peer.copy(&mut far, &values)?;
            assert_eq!(second.download_async(&values)?.wait()?, [23; 6]);
            assert_eq!(far.map()?[..], [23; 6]);
            upload.wait().and_then(|_| first.download(&values)).map(drop)
        };
        // The pool takes a poll that fails to mean that the memory is still in use.
        let unheard = [&CLEAN_UP[..], &["Query", "EventCreate", "EventRecord"]].concat();
        fail_each_call(UNKNOWN, &unheard, || {
            let outcome = job();
            devices.iter().try_for_each(|device| device.trim()).and(outcome)
        });
    });
}

fn works(queue: &Queue) -> Result<()> {
    let mut values = queue.upload(&[1])?;
    queue.launch(&queue.device().kernel(kernels::step)?, Grid::cover(1), (1, &mut values))?;
    queue.download(&values).map(|values| assert_eq!(values, [4]))
}

#[test]
fn a_fault_wakes_all_who_wait_and_spares_the_other_device() {
    Driver::each(&Driver::ALL, |driver| {
        let (queue, follower, healthy) =
            (queue_on(driver, 1), queue_on(driver, 1), queue_on(driver, 0));
        let (mut buffer, mut copy) = (queue.zeroed::<u8>(9).unwrap(), healthy.zeroed(9).unwrap());
        let (release, token) = (hold(&queue), Arc::new(()));
        let held = token.clone();
        queue.call(move || unreachable!("{held:?}")).unwrap();
        queue.fill(&mut buffer, 1).unwrap();
        follower.wait_for(&queue.event().unwrap()).unwrap();
        healthy.copy(&mut copy, &buffer).unwrap();
        let (event, awaited) = (queue.event().unwrap(), queue.event().unwrap());
        thread::scope(|scope| {
            let waiters = [
                scope.spawn(|| queue.sync()),
                scope.spawn(|| follower.sync()),
                scope.spawn(|| event.wait()),
                scope.spawn(|| block_on(awaited.into_future())),
            ];
            thread::sleep(Duration::from_millis(30));
            (controls().fault)(1, ILLEGAL_ADDRESS);
            for waiter in waiters {
                assert_eq!(waiter.join().unwrap().unwrap_err().kind(), ErrorKind::DeviceLost);
            }
        });
        assert_eq!(works(&queue).unwrap_err().kind(), ErrorKind::DeviceLost);
        assert_eq!(queue.device().queue().unwrap_err().kind(), ErrorKind::DeviceLost);
        // The copy from the lost device has no result, and the queue that made it goes on.
        assert_eq!(healthy.sync().unwrap_err().kind(), ErrorKind::DeviceLost);
        works(&healthy).unwrap();

        drop(release);
        while Arc::strong_count(&token) > 1 {
            thread::yield_now();
        }
    });
}

#[test]
fn a_device_stays_lost_though_its_driver_says_so_only_once() {
    Driver::each(&Driver::LATEST, |driver| {
        let queue = queue_on(driver, 0);
        let _buffer = queue.zeroed::<u8>(1).unwrap();
        (controls().restart)(Some((1, LAUNCH_TIMEOUT)));
        for error in [queue.sync(), works(&queue)].map(Result::unwrap_err) {
            assert_eq!(error.kind(), ErrorKind::DeviceLost);
            assert_eq!(error.driver().unwrap().code, LAUNCH_TIMEOUT);
        }
    });
}
