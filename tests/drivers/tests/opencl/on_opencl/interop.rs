//! Foreign code, raw handles and the cache, on a real driver.

use std::ptr::{null, null_mut};
use std::{env, fs};

use offload::{Access, Device, ErrorKind, Grid, Program, Queue, Result};
use offload_sys::opencl as cl;

use super::conformance::API;
use crate::spirv_samples::{bytes, module};

fn device() -> Device {
    Device::by_id("opencl").unwrap()
}

fn load(device: &Device) -> Result<Program> {
    // SAFETY: its instructions are valid.
    unsafe { Program::load(device, &bytes(&module())) }
}

fn assert_scales(queue: &Queue) -> Result<()> {
    // SAFETY: that is its signature, and there is a thread for each element.
    let scale = unsafe { load(queue.device())?.bind::<(f32, *mut f32, u16)>("scale") }?;
    let mut y = queue.upload(&[1.0, 2.0, 3.0, 4.0])?;
    queue.launch(&scale, Grid::new(2, 2), (2.0, &mut y, 1))?;
    queue.launch(&scale, Grid::new(1, 2), (10.0, y.slice_mut(2..)?, 0))?;
    assert_eq!(queue.download(&y)?, [3.0, 5.0, 70.0, 90.0]);
    Ok(())
}

#[test]
#[ignore = "needs an OpenCL driver"]
fn foreign_kernels_take_numbers_structs_vectors_and_local_memory() -> Result<()> {
    let queue = device().queue()?;
    assert_scales(&queue)?;
    let (program, sum) = (load(queue.device())?, queue.zeroed::<u64>(1)?);
    let mixed = program.kernel("mixed")?;
    let arguments = [1, 20, 300, 0, 9, 4000, sum.as_ptr().addr() as u64];
    // SAFETY: the arguments are the kernel's, and the memory outlives the launches.
    let launch = |threads: usize, bytes| unsafe {
        queue.launch_raw(
            &mixed,
            Grid::new(1, threads).dynamic_shared_bytes(16),
            arguments.as_ptr().cast(),
            bytes,
            [],
        )
    };
    launch(2, 56)?;
    assert_eq!(queue.download(&sum)?, [4321]);
    assert_eq!(launch(2, 48).unwrap_err().kind(), ErrorKind::SignatureMismatch);
    assert_eq!(launch(4, 56).unwrap_err().kind(), ErrorKind::InvalidLaunch);

    assert_eq!(program.kernel("two_spares")?.name(), "two_spares");
    let kinds = ["sampled", "absent"].map(|name| program.kernel(name).unwrap_err().kind());
    assert_eq!(kinds, [ErrorKind::Unsupported, ErrorKind::NotFound]);
    Ok(())
}

/// A context of the test's own, and its device.
fn own_context() -> (cl::Context, cl::Device) {
    let ours = cl::Context(device().raw_context().unwrap().unwrap());
    let (mut id, mut status) = (cl::Device::default(), cl::SUCCESS);
    // SAFETY: the context is live and has one device.
    unsafe {
        let found =
            (API.context_info.call)(ours, cl::CONTEXT_DEVICES, 8, (&raw mut id).cast(), null_mut());
        let context = (API.context_create.call)(null(), 1, &id, None, null_mut(), &mut status);
        assert_eq!([found, status], [cl::SUCCESS; 2]);
        (context, id)
    }
}

#[test]
#[ignore = "needs an OpenCL driver"]
fn another_librarys_context_and_queue_are_used_and_checked() -> Result<()> {
    let (context, id) = own_context();
    // SAFETY: the handles are live, and are never released.
    unsafe {
        let [in_order, out_of_order] = [0, cl::QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE].map(|flags| {
            let list = [cl::QUEUE_PROPERTIES.into(), flags, 0];
            (API.queue_create.call)(context, id, list.as_ptr(), null_mut()).0
        });
        let adopted = device().in_raw_context(context.0)?;
        assert_scales(&Queue::from_raw(&adopted, in_order)?)?;
        // The first has not destroyed it.
        assert_scales(&Queue::from_raw(&adopted, in_order)?)?;
        let refusals =
            [Queue::from_raw(&adopted, out_of_order), Queue::from_raw(&device(), in_order)];
        assert_eq!(
            refusals.map(|it| it.unwrap_err().kind()),
            [ErrorKind::InvalidArgument, ErrorKind::WrongDevice]
        );
    }
    Ok(())
}

#[test]
#[ignore = "needs an OpenCL driver"]
fn another_librarys_event_holds_back_the_users_of_a_buffer() -> Result<()> {
    let (queue, other) = (device().queue()?, device().queue()?);
    let (mut from, mut to) = (queue.upload(&[7])?, queue.zeroed(1)?);
    let context = cl::Context(device().raw_context()?.unwrap());
    // SAFETY: the handles are live.
    unsafe {
        let event = (API.user_event_create.call)(context, null_mut());
        let hold =
            |raw: Option<_>| (API.barrier.call)(cl::Queue(raw.unwrap()), 1, &event, null_mut());
        assert_eq!(queue.with_raw([Access::write(&mut from)], hold)?, cl::SUCCESS);
        other.copy(&mut to, &from)?;
        assert!(!other.is_idle()?);
        assert_eq!((API.user_event_set.call)(event, cl::SUCCESS), cl::SUCCESS);
    }
    assert_eq!(other.download(&to)?, [7]);
    Ok(())
}

#[test]
#[ignore = "needs an OpenCL driver"]
fn a_module_is_built_once_unless_its_file_is_damaged() -> Result<()> {
    const CACHE: &str = "OFFLOAD_OPENCL_CACHE";
    if env::var_os("OFFLOAD_TEST_CHILD").is_some() {
        return assert_scales(&device().queue()?);
    }
    let folder = tempfile::tempdir().unwrap();
    // A file that is written again is a new one.
    let run = || {
        let output = crate::this_test()
            .env(CACHE, folder.path())
            .env("OFFLOAD_TEST_CHILD", "1")
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        let files = fs::read_dir(&folder).unwrap().flatten();
        Vec::from_iter(files.map(|file| (file.path(), std::os::unix::fs::DirEntryExt::ino(&file))))
    };
    let (first, info) = (run(), device().info().clone());
    let has_own_cache = info.vendor != "Intel"
        || info.kind == offload::DeviceKind::Gpu
        || info.driver_version.unwrap().starts_with("Portable");
    assert_eq!(first.len(), usize::from(!has_own_cache));
    assert_eq!(run(), first);
    for (path, _) in &first {
        fs::write(path, "damaged").unwrap();
        assert_ne!(run(), first);
    }
    Ok(())
}
