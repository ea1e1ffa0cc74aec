//! The platforms and devices, which the first `olInit` lists for as long as the process lasts.

use std::env;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use offload::{DeviceInfo, Queue};
use offload_core::sync::Mutex;

use crate::error::{Error, Result};
use crate::types::{DeviceHandle, Errc, PlatformHandle};

static DEVICES: OnceLock<Vec<Device>> = OnceLock::new();

pub(crate) struct Device {
    pub(crate) handle: DeviceHandle,
    /// A platform is numbered as its first device is.
    pub(crate) platform: PlatformHandle,
    pub(crate) runtime: offload::Device,
    /// Idle queues for calls that are given none. Each call has its own, and so its own errors.
    spare_queues: Mutex<Vec<Queue>>,
    /// Whether its pool may hold something.
    has_pool: AtomicBool,
}

/// Lists the devices, unless that is done. A failure is not remembered.
pub(crate) fn survey() -> Result<()> {
    if DEVICES.get().is_some() {
        return Ok(());
    }
    let mut all = offload::Device::list()?;
    if env::var_os("OFFLOAD_DEVICE").is_some_and(|id| !id.to_string_lossy().trim().is_empty()) {
        let chosen = offload::Device::best()?;
        all.retain(|device| *device != chosen);
        all.insert(0, chosen);
    }
    let describe = |(index, runtime): (usize, &offload::Device)| {
        let first = all.iter().position(|other| other.info().platform == runtime.info().platform);
        Device {
            handle: DeviceHandle::new(index, 0),
            platform: PlatformHandle::new(first.unwrap_or(index), 0),
            runtime: runtime.clone(),
            spare_queues: Mutex::default(),
            has_pool: AtomicBool::new(false),
        }
    };
    DEVICES.get_or_init(|| all.iter().enumerate().map(describe).collect());
    Ok(())
}

#[inline]
pub(crate) fn devices() -> &'static [Device] {
    DEVICES.get().map_or(&[], |devices| devices)
}

#[inline]
pub(crate) fn device(handle: DeviceHandle) -> Result<&'static Device> {
    handle.find_in(devices())
}

impl Device {
    pub(crate) fn info(&self) -> &DeviceInfo {
        self.runtime.info()
    }

    pub(crate) fn is_host(&self) -> bool {
        self.info().features.host_memory
    }

    /// Checks that `what`, which belongs to `owner`, may be used on this device.
    #[inline]
    pub(crate) fn check_owns(&self, what: &str, owner: &Self) -> Result<()> {
        if self.handle == owner.handle { Ok(()) } else { Err(self.does_not_own(what, owner)) }
    }

    #[cold]
    pub(crate) fn does_not_own(&self, what: &str, owner: &Self) -> Error {
        let (theirs, ours) = (&owner.runtime, &self.runtime);
        Error::new(
            Errc::InvalidDevice,
            format_args!("{what} belongs to {theirs:?}, not to {ours:?}"),
        )
    }

    /// Submits work to a queue that has no other, and waits for it.
    pub(crate) fn run_now(&self, submit: impl FnOnce(&Queue) -> offload::Result<()>) -> Result<()> {
        let spare = self.spare_queues.lock().pop();
        let queue = spare.map_or_else(|| self.runtime.queue(), Ok)?;
        let outcome = submit(&queue).and_then(|()| queue.sync());
        self.spare_queues.lock().push(queue);
        Ok(outcome?)
    }

    /// Notes that the device has started, and has memory or code for [`trim`](Self::trim) to free.
    pub(crate) fn note_use(&self) {
        self.has_pool.store(true, Relaxed);
    }

    /// Gives the driver all that the device keeps for reuse.
    pub(crate) fn trim(&self) -> Result<()> {
        let spare_queues = std::mem::take(&mut *self.spare_queues.lock());
        drop(spare_queues);
        if self.has_pool.swap(false, Relaxed) {
            self.runtime.trim()?;
        }
        Ok(())
    }
}
