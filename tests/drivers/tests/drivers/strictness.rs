//! The stand-ins notice each mistake that they claim to.

use std::ffi::c_void;
use std::ptr::null_mut;

use offload_stand_in::Driver;
use offload_sys::{Api, Common, Context, Device, DevicePointer, Status, Stream, cuda};

struct Raw {
    api: Common,
    own: cuda::Functions,
    stream: Stream,
    memory: DevicePointer,
}

impl Raw {
    fn enter(&self, device: i32) {
        let mut context = Context::default();
        // SAFETY: the pointer is valid for writes.
        unsafe {
            _ = (self.own.primary_retain.call)(&mut context, Device(device));
            _ = (self.own.set_current.call)(context);
        }
    }

    /// Queues the setting of every byte.
    fn set(&self, value: u8) {
        // SAFETY: the stand-in checks all the arguments.
        _ = unsafe { (self.api.set_bytes.call)(self.memory, value, 64, self.stream) };
    }

    fn new_stream(&self) -> Stream {
        let mut stream = Stream::default();
        // SAFETY: the pointer is valid for writes.
        _ = unsafe { (self.api.stream_create.call)(&mut stream, 1) };
        stream
    }
}

/// A stream and 64 bytes on device 0, which is current.
fn start() -> Raw {
    let library = cuda::library().unwrap();
    let (symbols, (stream, memory)) = (|name: &str| library.symbol(name), Default::default());
    // SAFETY: the library has the driver's ABI.
    unsafe {
        let (api, own) = (Common::load(Api::Cuda, &symbols), cuda::Functions::load(&symbols));
        let mut raw = Raw { api: api.unwrap(), own: own.unwrap(), stream, memory };
        _ = (raw.api.init.call)(0);
        raw.enter(0);
        raw.stream = raw.new_stream();
        _ = (raw.api.allocate.call)(&mut raw.memory, 64);
        raw
    }
}

fn assert_noticed(complaint: &str, mistake: impl FnOnce(&Raw) -> Status) {
    for outcome in Driver::outcomes(&[Driver::CUDA_13], |_| _ = mistake(&start())) {
        let printed = outcome.expect_err("the mistake passed");
        assert!(printed.contains("stand-in driver: ") && printed.contains(complaint), "{printed}");
    }
}

#[test]
fn the_wrong_context() {
    assert_noticed("belongs to device 0, and device 1 is current", |raw| {
        raw.enter(1);
        raw.set(0);
        Status::SUCCESS
    });
}

#[test]
fn a_stale_handle() {
    // SAFETY: the stand-in checks the handle.
    assert_noticed("is not a live stream", |raw| unsafe {
        _ = (raw.api.stream_destroy.call)(raw.stream);
        (raw.api.stream_query.call)(raw.stream)
    });
}

#[test]
fn a_leak() {
    // SAFETY: the context is retained.
    assert_noticed(r#"has leaked ["memory", "stream"]"#, |raw| unsafe {
        (raw.own.primary_release.call)(Device(0))
    });
}

#[test]
fn a_call_inside_a_callback() {
    unsafe extern "C" fn callback(_: Stream, _: Status, raw: *mut c_void) {
        // SAFETY: it is the test's, which waits.
        unsafe { &*raw.cast::<Raw>() }.set(0);
    }
    // SAFETY: the callback is waited for.
    assert_noticed("a callback may not call the driver", |raw| unsafe {
        let data = std::ptr::from_ref(raw).cast_mut().cast();
        _ = (raw.api.stream_add_callback.call)(raw.stream, callback, data, 0);
        (raw.api.stream_synchronize.call)(raw.stream)
    });
}

#[test]
fn host_memory_that_is_freed_too_early() {
    // SAFETY: the stand-in reads a small block that the C library keeps mapped, and stops.
    assert_noticed("were changed or freed too early", |raw| unsafe {
        let data = vec![1u8; 64];
        _ = (raw.api.upload.call)(raw.memory, data.as_ptr().cast(), 64, raw.stream);
        drop(data);
        (raw.api.stream_synchronize.call)(raw.stream)
    });
}

#[test]
fn device_memory_that_is_freed_too_early() {
    assert_noticed("queued work still uses the memory", |raw| {
        raw.set(0);
        // SAFETY: the stand-in checks for such work.
        unsafe { (raw.api.free.call)(raw.memory) }
    });
}

#[test]
fn a_copy_out_of_bounds() {
    // SAFETY: the stand-in checks the range first.
    assert_noticed("are in no live allocation", |raw| unsafe {
        (raw.api.download.call)(null_mut(), raw.memory, 65, raw.stream)
    });
}

#[test]
fn a_missing_wait_gives_the_wrong_result() {
    Driver::each(&[Driver::CUDA_13], |_| {
        let (raw, mut seen) = (start(), [0u8]);
        let other = raw.new_stream();
        raw.set(7);
        // SAFETY: the copy is waited for.
        unsafe {
            _ = (raw.api.download.call)(seen.as_mut_ptr().cast(), raw.memory, 1, other);
            _ = (raw.api.stream_synchronize.call)(other);
        }
        assert_ne!(seen, [7]);
    });
}
