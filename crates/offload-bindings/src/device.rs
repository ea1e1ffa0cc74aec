//! The devices, which keep their numbers for as long as the process lasts.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{env, fmt, mem};

use offload::{DeviceInfo, Queue, Result};
use offload_core::sync::Mutex;

static DEVICES: OnceLock<Vec<Device>> = OnceLock::new();

/// One of the [`devices`].
pub struct Device {
    number: usize,
    platform: usize,
    runtime: offload::Device,
    /// Idle queues for calls that are given none. Each call has its own, and so its own errors.
    spare_queues: Mutex<Vec<Queue>>,
    /// Whether its pool may hold something.
    has_pool: AtomicBool,
}

/// Lists the devices, unless that is done. The one that `OFFLOAD_DEVICE` names is first. A failure is
/// not remembered.
pub fn survey() -> Result<&'static [Device]> {
    if let Some(known) = DEVICES.get() {
        return Ok(known);
    }
    let mut all = offload::Device::list()?;
    if is_first_chosen() {
        let chosen = offload::Device::best()?;
        all.retain(|device| *device != chosen);
        all.insert(0, chosen);
    }
    let describe = |(number, runtime): (usize, &offload::Device)| {
        let first = all.iter().position(|other| other.info().platform == runtime.info().platform);
        let (platform, (spare_queues, has_pool)) = (first.unwrap_or(number), Default::default());
        Device { number, platform, runtime: runtime.clone(), spare_queues, has_pool }
    };
    Ok(DEVICES.get_or_init(|| all.iter().enumerate().map(describe).collect()))
}

/// Whether `OFFLOAD_DEVICE` names a device, which is then the first.
pub fn is_first_chosen() -> bool {
    env::var_os("OFFLOAD_DEVICE").is_some_and(|id| !id.to_string_lossy().trim().is_empty())
}

/// What [`survey`] has found, or nothing before that.
#[inline]
pub fn devices() -> &'static [Device] {
    DEVICES.get().map_or(&[], |devices| devices)
}

impl Device {
    /// Its place among the [`devices`].
    #[inline]
    pub fn number(&self) -> usize {
        self.number
    }

    /// The number of its platform's first device.
    #[inline]
    pub fn platform(&self) -> usize {
        self.platform
    }

    /// The number of the first device that shares its pinned and managed memory. Each OpenCL device has its own.
    #[inline]
    pub fn memory_owner(&self) -> usize {
        if self.runtime.info().platform == "opencl" { self.number } else { self.platform }
    }

    /// The runtime's handle.
    #[inline]
    pub fn runtime(&self) -> &offload::Device {
        &self.runtime
    }

    /// Its description and limits.
    pub fn info(&self) -> &DeviceInfo {
        self.runtime.info()
    }

    /// Whether its memory is the host's.
    pub fn is_host(&self) -> bool {
        self.info().features.host_memory
    }

    /// Submits work to a queue that has no other, and waits for it.
    pub fn run_now(&self, submit: impl FnOnce(&Queue) -> Result<()>) -> Result<()> {
        let spare = self.spare_queues.lock().pop();
        let queue = spare.map_or_else(|| self.runtime.queue(), Ok)?;
        let outcome = submit(&queue).and_then(|()| queue.sync());
        // A queue that has stopped would fail every later call.
        if outcome.is_ok() || queue.is_idle().is_ok() {
            self.spare_queues.lock().push(queue);
        }
        outcome
    }

    /// Notes that the device has started, and has memory or code for [`trim`](Self::trim) to free.
    pub fn note_use(&self) {
        self.has_pool.store(true, Relaxed);
    }

    /// Gives the driver all that the device keeps for reuse. It starts no device.
    pub fn trim(&self) -> Result<()> {
        let spare_queues = mem::take(&mut *self.spare_queues.lock());
        drop(spare_queues);
        if self.has_pool.swap(false, Relaxed) {
            self.runtime.trim()?;
        }
        Ok(())
    }
}

/// Shows the id.
impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.runtime.fmt(f)
    }
}
