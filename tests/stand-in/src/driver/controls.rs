//! What a test can ask of the driver.

use std::ffi::c_int;
use std::sync::atomic::Ordering::SeqCst;

use super::state::lock;
use super::{kernels, schedule, twins};

/// What a test can ask of the driver. See [`controls`](crate::controls).
#[derive(Debug)]
pub struct Controls {
    /// Starts a new log of calls, and mends every device. With `Some((index, status))`, the call at
    /// that index fails. Status 700 also ruins the current device.
    pub restart: fn(failure: Option<(usize, c_int)>),
    /// The log.
    pub calls: fn() -> Vec<&'static str>,
    /// What has been made and not destroyed: `memory`, `stream`, `context` and so on.
    pub live: fn() -> Vec<&'static str>,
    /// Ruins a device with this status, as a kernel's bad access would.
    pub fault: fn(device: usize, status: c_int),
    /// Sets the twin of machine code that is in no image of this program. It is a shared object with
    /// the host's kernel ABI, whose arguments are laid out as the module says. Or it is an image
    /// with host code, which is then one more of the program's.
    pub set_twin: fn(code: &[u8]),
    /// With `true`, the next launch goes on running until this is called with `false`.
    pub set_stalled: fn(bool),
    /// The bytes of all downloads so far.
    pub downloaded: fn() -> usize,
    /// The limit on each thread's stack that a device has been given, if any.
    pub stack_bytes: fn(device: usize) -> Option<usize>,
    /// Whether a kernel's atomic operations do nothing at this address.
    pub drops_atomics: fn(address: usize) -> bool,
    /// How many launches have been told that their buffers are in the device's own memory.
    pub told_of_own_memory: fn() -> usize,
}

#[unsafe(no_mangle)]
static OFFLOAD_STAND_IN_CONTROLS: Controls = Controls {
    restart: |failure| {
        let mut state = lock();
        (state.log, state.failure) = (Some(Vec::new()), failure);
        state.devices.iter_mut().for_each(|device| device.fault = None);
    },
    calls: || lock().log.clone().unwrap_or_default(),
    live: || {
        let state = lock();
        let contexts = state.devices.iter().flat_map(|device| vec!["context"; device.references]);
        state.live(None).into_iter().chain(contexts).collect()
    },
    fault: |device, status| schedule::fault(&mut lock(), device, status),
    set_twin: twins::set,
    set_stalled: kernels::set_stalled,
    downloaded: || lock().downloaded,
    stack_bytes: |device| lock().devices[device].stack_bytes,
    drops_atomics: |address| lock().block(address, 1).drops_atomics(),
    told_of_own_memory: || kernels::TOLD_OF_OWN_MEMORY.load(SeqCst),
};
