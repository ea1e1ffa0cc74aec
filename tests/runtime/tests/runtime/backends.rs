//! Discovery, and a backend from another crate.

use std::sync::Once;

use futures_lite::future::block_on;
use offload::{
    Device, DeviceKind, Error, ErrorKind, Grid, MemoryKind, Platform, Program, Queue, Result,
};
use offload_runtime_tests::{nothing, step};

fn toy(ordinal: usize) -> Result<Queue> {
    static REGISTER: Once = Once::new();
    REGISTER.call_once(|| offload_toy_backend::register().unwrap());
    Device::by_id(&format!("toy:{ordinal}"))?.queue()
}

#[test]
fn platforms_list_their_devices_or_say_why_they_are_absent() -> Result<()> {
    offload_core::register("absent", || Err(Error::new(ErrorKind::Unavailable, "no cable")))?;
    let toy = toy(1)?;
    let platforms = Platform::list()?;
    let devices =
        |name| platforms.iter().find(|platform| platform.name() == name).unwrap().devices();
    assert_eq!(devices("absent").unwrap_err().to_string(), "no cable");
    assert!(devices("toy")?[1] == *toy.device() && Device::list()?.contains(toy.device()));

    let [host] = &devices("host")?[..] else { panic!("there is one host") };
    let info = host.info();
    assert!(info.kind == DeviceKind::Cpu && info.features.host_memory && !info.vendor.is_empty());
    assert!(
        info.unique_id != toy.device().info().unique_id && host.free_bytes()? <= info.memory_bytes
    );
    for name in ["toy", "host", "", "a:b"] {
        let error = offload_core::register(name, || unreachable!()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidArgument);
    }
    Ok(())
}

#[test]
fn another_crates_backend_runs_kernels_and_graphs_and_refuses_what_it_lacks() -> Result<()> {
    let queue = toy(0)?;
    let (device, mut values) = (queue.device(), queue.upload(&[1, 2, 3])?);
    // SAFETY: the toy takes any code, and the launch is within its buffer.
    let double = unsafe { Program::load(device, b"toy")?.bind::<(*mut u32, usize)>("double") }?;
    let mut recorder = queue.record();
    recorder.launch(&double, Grid::cover(1), (&mut values, 2))?;
    recorder.finish()?.replay()?;
    queue.launch(&double, Grid::cover(1), (&mut values, 3))?;
    assert_eq!(block_on(queue.download_async(&values)?)?, [4, 8, 6]);

    assert_eq!(queue.timed_event().unwrap_err().kind(), ErrorKind::Unsupported);
    assert_eq!(
        queue.zeroed_in::<u8>(MemoryKind::Pinned, 1).unwrap_err().kind(),
        ErrorKind::Unsupported
    );
    let error = device.kernel(nothing).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::IncompatibleImage);
    assert!(
        error.to_string().contains("has code for") && error.to_string().contains("toy:0 needs")
    );
    Ok(())
}

#[test]
fn copies_cross_between_peers_and_between_vendors() -> Result<()> {
    const LEN: usize = (17 << 20) / 4;
    let ((device, best), first, peer, alone) = (crate::start(), toy(0)?, toy(1)?, toy(2)?);
    let (seed, mut a) = (best.upload(&Vec::from_iter(0..LEN as u32))?, best.zeroed(LEN)?);
    let (mut b, mut c, mut d) = (first.zeroed(LEN)?, peer.zeroed(LEN)?, alone.zeroed(LEN)?);
    best.launch(&device.kernel(step)?, Grid::cover(LEN), (1, &seed, &mut a))?;
    first.copy(&mut b, &a)?;
    first.copy(&mut c, &b)?;
    peer.wait_for(&first.event()?)?;
    peer.copy(&mut d, &c)?;
    best.copy(a.slice_mut(1..)?, d.slice(..LEN - 1)?)?;
    assert!(best.download(a.slice(1..)?)? == Vec::from_iter((1..LEN as u32).map(|at| 3 * at - 2)));
    Ok(())
}

#[test]
fn a_handle_of_the_wrong_device_is_an_error_and_the_queue_goes_on() -> Result<()> {
    let ((device, queue), toy) = (crate::start(), toy(0)?);
    let (step, grid) = (device.kernel(step)?, Grid::cover(1));
    let (ours, mut to) = (queue.upload(&[1])?, queue.zeroed(1)?);
    let (theirs, mut theirs_too) = (toy.upload(&[1])?, toy.zeroed(1)?);
    for result in [
        queue.launch(&step, grid, (0, &theirs, &mut to)),
        toy.launch(&step, grid, (0, &theirs, &mut theirs_too)),
        queue.record().launch(&step, grid, (0, &ours, &mut theirs_too)).map(drop),
        queue.record().copy(&mut to, &theirs),
        queue.copy(&mut theirs_too, &theirs),
        queue.fill(&mut theirs_too, 1),
        queue.upload_into(&mut theirs_too, &[1]),
        queue.download_async(&theirs).map(drop),
        queue.wait_for(&toy.event()?),
    ] {
        assert_eq!(result.unwrap_err().kind(), ErrorKind::WrongDevice);
    }
    queue.launch(&step, grid, (0, &ours, &mut to))?;
    assert_eq!(queue.download(&to)?, [3]);
    Ok(())
}

#[test]
fn a_task_wakes_when_its_device_faults() -> Result<()> {
    let queue = toy(2)?;
    // SAFETY: the toy takes any code, and the kernel has no parameters.
    let fault = unsafe { Program::load(queue.device(), b"toy")?.bind::<()>("fault") }?;
    queue.launch(&fault, Grid::cover(1), ())?;
    assert_eq!(block_on(queue.event()?.into_future()).unwrap_err().kind(), ErrorKind::DeviceLost);
    Ok(())
}
