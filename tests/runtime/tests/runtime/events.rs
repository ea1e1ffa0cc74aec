//! Events and host functions.

use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::Duration;

use offload::{ErrorKind, Grid, Result};
use offload_runtime_tests::{panic_at, step};

#[test]
fn an_event_covers_the_work_before_it_and_none_after() -> Result<()> {
    let (_, queue) = crate::start();
    let _buffer = queue.zeroed::<u8>(1 << 20)?;
    let (before, release, after) = (queue.event()?, crate::hold(&queue), queue.event()?);
    before.wait()?;
    assert!(before.is_complete()? && !after.is_complete()? && !queue.is_idle()?);
    drop(release);
    after.wait()?;
    assert!(after.is_complete()? && queue.is_idle()?);
    drop(queue);
    after.wait()
}

#[test]
fn a_queue_waits_for_an_event_and_the_caller_does_not() -> Result<()> {
    let (device, first) = crate::start();
    let (second, log) = (device.queue()?, Arc::new(Mutex::new(Vec::new())));
    let note = |text| {
        let log = log.clone();
        move || log.lock().unwrap().push(text)
    };
    let release = crate::hold(&first);
    first.call(note("first"))?;
    second.wait_for(&first.event()?)?;
    second.call(note("second"))?;
    thread::sleep(Duration::from_millis(10));
    assert!(!second.is_idle()?);
    drop(release);
    second.sync()?;
    assert_eq!(*log.lock().unwrap(), ["first", "second"]);
    Ok(())
}

#[test]
fn blocked_host_functions_hold_up_no_other_queue() -> Result<()> {
    let device = offload::Device::host()?;
    let (mut queues, mut releases) = (Vec::new(), Vec::new());
    for _ in 0..=device.info().compute_units {
        let (blocked, follower) = (device.queue()?, device.queue()?);
        releases.push(crate::hold(&blocked));
        follower.wait_for(&blocked.event()?)?;
        queues.extend([blocked, follower]);
    }
    thread::sleep(Duration::from_millis(10));
    let (queue, (finish, finished)) = (device.queue()?, mpsc::channel());
    let _buffer = queue.zeroed::<u8>(1000)?;
    queue.call(move || finish.send(()).unwrap())?;
    finished.recv().unwrap();
    assert!(queues.iter().all(|queue| !queue.is_idle().unwrap()));
    drop(releases);
    queues.iter().try_for_each(|queue| queue.sync())
}

#[test]
fn timed_events_enclose_the_work_between_them() -> Result<()> {
    let ((_, queue), pause) = (crate::start(), Duration::from_millis(20));
    let start = queue.timed_event()?;
    queue.call(move || thread::sleep(pause))?;
    let end = queue.timed_event()?;
    assert!(end.elapsed_since(&start)? >= pause);
    assert_eq!(start.elapsed_since(&end)?, Duration::ZERO);
    assert_eq!(
        queue.event()?.elapsed_since(&start).unwrap_err().kind(),
        ErrorKind::InvalidArgument
    );
    Ok(())
}

#[test]
fn a_host_function_that_panics_is_an_error_and_the_queue_goes_on() -> Result<()> {
    let (device, queue) = crate::start();
    let (from, mut to) = (queue.upload(&[1])?, queue.zeroed(1)?);
    let before = queue.event()?;
    queue.call(|| panic!("number {}", 1))?;
    queue.call(|| panic!("number 2"))?;
    queue.launch(&device.kernel(step)?, Grid::cover(1), (4, &from, &mut to))?;
    while !queue.is_idle()? {
        thread::yield_now();
    }
    before.wait()?;
    let error = queue.sync().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::HostFunctionPanic);
    assert_eq!(error.to_string(), "a host function panicked: number 1");
    assert_eq!(queue.download(&to)?, [7]);

    queue.launch(&device.kernel(panic_at)?, Grid::cover(1), ([0; 3],))?;
    queue.call(|| std::panic::panic_any(5))?;
    assert_eq!(queue.sync().unwrap_err().kind(), ErrorKind::KernelPanic);
    assert_eq!(queue.sync().unwrap_err().kind(), ErrorKind::HostFunctionPanic);
    queue.sync()
}

#[test]
fn a_host_function_may_drop_handles_and_not_use_them() -> Result<()> {
    let (_, queue) = crate::start();
    let (buffer, (answer, answered)) = (queue.zeroed::<u8>(100)?, mpsc::channel());
    let (release, last) = (crate::hold(&queue), queue.clone());
    queue.call(move || {
        let refusal = last.download(&buffer).unwrap_err();
        drop((buffer, last));
        answer.send(refusal.kind()).unwrap();
    })?;
    drop((queue, release));
    assert_eq!(answered.recv(), Ok(ErrorKind::Forbidden));
    Ok(())
}
