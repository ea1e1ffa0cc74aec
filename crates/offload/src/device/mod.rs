//! Finding a device, and starting it. What is made from one is in `handles`.
#![allow(unsafe_code)]

pub(crate) mod context;
#[cfg(all(debug_assertions, feature = "checked"))]
mod debugger;
mod platforms;

use std::sync::Arc;
use std::{env, fmt, ptr};

use offload_core::sync::{Mutex, rank};
use offload_core::{DeviceInfo, DeviceKind, Error, ErrorKind, RawHandle, Result};

use context::Context;
pub use platforms::Platform;
use platforms::{CHECKED, HOST};

use crate::pool::PoolStats;
use crate::support::guard;
use crate::support::trace::operation;

const DEVICE_VARIABLE: &str = "OFFLOAD_DEVICE";

/// A processor that runs kernels: a GPU, or all cores of the CPU.
///
/// All handles to one device are equal, and their buffers, kernels and queues work together. A
/// device starts when it is first used, and lasts as long as the process.
#[derive(Clone)]
pub struct Device(&'static Shared);

struct Shared {
    info: DeviceInfo,
    platform: Arc<dyn offload_core::Platform>,
    context: Mutex<Option<&'static Context>, { rank::SETUP }>,
    /// This device in other libraries' contexts, by the address of each.
    adopted: Mutex<Vec<(usize, Device)>, { rank::SETUP }>,
}

impl Device {
    /// The first GPU that starts, or else the [host](Self::host). NVIDIA's come before AMD's, and OpenCL's last.
    ///
    /// If `OFFLOAD_DEVICE` is set, this is the device with that [id](Self::by_id), or an error.
    pub fn best() -> Result<Self> {
        let setting = env::var_os(DEVICE_VARIABLE).unwrap_or_default();
        match setting.to_string_lossy().trim() {
            "" => {
                let platforms =
                    Platform::by_preference()?.into_iter().filter(Platform::may_have_gpu);
                let mut devices =
                    platforms.flat_map(|platform| platform.devices().unwrap_or_default());
                let is_usable =
                    |gpu: &Self| gpu.info().kind == DeviceKind::Gpu && gpu.context().is_ok();
                devices.find(is_usable).map_or_else(Self::host, Ok)
            }
            id => Self::by_id(id).map_err(|error| error.context(format!("{DEVICE_VARIABLE}={id}"))),
        }
    }

    /// The CPU.
    ///
    /// ```
    /// let host = offload::Device::host()?;
    /// assert_eq!(host.info().kind, offload::DeviceKind::Cpu);
    /// # Ok::<(), offload::Error>(())
    /// ```
    pub fn host() -> Result<Self> {
        Self::by_id(HOST)
    }

    /// The checked device whose lane groups have `lanes` threads: 32 or 64.
    ///
    /// It runs one thread at a time, and reports races and other bugs as [findings](Error::finding).
    /// Only debug builds have code for it, unless `OFFLOAD_TARGETS` lists `checked`.
    ///
    /// ```
    /// assert_eq!(offload::Device::checked(64)?.info().lanes, 64);
    /// # Ok::<(), offload::Error>(())
    /// ```
    pub fn checked(lanes: u32) -> Result<Self> {
        let both = [Self::by_id(CHECKED)?, Self::by_id(&format!("{CHECKED}:1"))?];
        both.into_iter().find(|device| device.info().lanes == lanes).ok_or_else(|| {
            let message = format!("a checked device has 32 or 64 lanes, and not {lanes}");
            Error::new(ErrorKind::InvalidArgument, message)
        })
    }

    /// The device with an id such as `host`, `checked`, `cuda`, `cuda:1`, `amdgpu:0` or `opencl:1`.
    ///
    /// If its platform is absent, the error says why.
    pub fn by_id(id: &str) -> Result<Self> {
        platforms::find(id)
    }

    /// Every device but the [checked](Self::checked) ones, GPUs first. None is started.
    ///
    /// A card that two drivers have is listed [once](Self::same_as). An absent platform adds nothing.
    /// A setting that cannot be understood is an error.
    pub fn list() -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for platform in Platform::by_preference()?.into_iter().filter(|it| it.name() != CHECKED) {
            match platform.devices() {
                Ok(devices) => all.extend(devices.into_iter().filter(|it| it.same_as().is_none())),
                Err(error) if error.kind() == ErrorKind::InvalidSetting => return Err(error),
                Err(_) => {}
            }
        }
        all.sort_by_key(|device: &Self| device.info().kind != DeviceKind::Gpu);
        Ok(all)
    }

    /// For an OpenCL GPU, the device that is the same card and is preferred to it, if there is one.
    ///
    /// Two devices are one card if they have one UUID, or else one address on the PCI bus.
    pub fn same_as(&self) -> Option<Self> {
        let ours = self.info();
        if ours.platform != platforms::OPENCL || ours.kind != DeviceKind::Gpu {
            return None;
        }
        let is_same = |other: &Self| {
            let theirs = other.info();
            // The parts of a card that its driver has split have one address.
            let has_other_driver = theirs.driver_version != ours.driver_version;
            let has_same_address =
                ours.pci_address.is_some() && theirs.pci_address == ours.pci_address;
            theirs.unique_id == ours.unique_id || (has_same_address && has_other_driver)
        };
        let platforms = Platform::by_preference().ok()?.into_iter().filter(|it| it.name() != HOST);
        let first = platforms.flat_map(|it| it.devices().unwrap_or_default()).find(is_same)?;
        (first.info().id() != ours.id()).then_some(first)
    }

    /// The name that the device's maker gives it.
    pub fn name(&self) -> &str {
        &self.0.info.name
    }

    /// The device's description and limits.
    pub fn info(&self) -> &DeviceInfo {
        &self.0.info
    }

    /// The bytes of the device's memory that nothing has allocated. The pool's cache is allocated.
    pub fn free_bytes(&self) -> Result<u64> {
        operation!("free_bytes", [device = self], || self.context()?.backend.free_bytes())
    }

    /// What the device's memory pool holds and has done.
    pub fn pool_stats(&self) -> Result<PoolStats> {
        operation!("pool_stats", [device = self], || Ok(self.context()?.pool.stats()))
    }

    /// Gives the memory of all dropped buffers back to the driver, waiting for work that uses it.
    pub fn trim(&self) -> Result<()> {
        operation!("trim", [device = self], || {
            self.context()?.pool.trim();
            trim_heap();
            Ok(())
        })
    }

    /// Sets how much of the memory of dropped buffers is kept for new ones. It starts as an eighth
    /// of the device's memory. Memory whose work goes on stays until that is over.
    pub fn set_cache_limit(&self, bytes: usize) -> Result<()> {
        operation!("set_cache_limit", [device = self, bytes = bytes], || {
            self.context().map(|context| context.pool.set_limit(bytes))
        })
    }

    /// The device's `CUcontext`, which is its primary one, or its `cl_context`. Other drivers have none,
    /// and HIP's libraries take the [ordinal](DeviceInfo::ordinal).
    pub fn raw_context(&self) -> Result<Option<RawHandle>> {
        operation!("raw_context", [device = self], || Ok(self.context()?.backend.raw_context()))
    }

    /// This device in a `CUcontext` or `cl_context` that another library has created. Its handles do not
    /// mix with those of `self`. A library that uses the primary context needs no such call.
    ///
    /// # Safety
    ///
    /// `raw` must be a context of this device, and live as long as the process.
    pub unsafe fn in_raw_context(&self, raw: RawHandle) -> Result<Self> {
        let Shared { info, platform, adopted, .. } = self.0;
        operation!("in_raw_context", [device = self, raw = raw], || {
            let mut adopted = adopted.lock();
            if let Some((_, known)) = adopted.iter().find(|(address, _)| *address == raw.addr()) {
                return Ok(known.clone());
            }
            // SAFETY: the caller's promise.
            let backend = unsafe { platform.open_raw(info, raw) }?;
            let device = Self::new(info.clone(), platform.clone());
            *device.0.context.lock() = Some(Context::start(device.clone(), backend)?);
            adopted.push((raw.addr(), device.clone()));
            Ok(device)
        })
    }

    fn new(info: DeviceInfo, platform: Arc<dyn offload_core::Platform>) -> Self {
        let (context, adopted) = Default::default();
        Self(Box::leak(Box::new(Shared { info, platform, context, adopted })))
    }

    pub(crate) fn all_of(platform: Box<dyn offload_core::Platform>) -> Result<Vec<Self>> {
        let platform = Arc::<dyn offload_core::Platform>::from(platform);
        Ok(platform.devices()?.into_iter().map(|info| Self::new(info, platform.clone())).collect())
    }

    pub(crate) fn shares_platform(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0.platform, &other.0.platform)
    }

    /// Starts the device, unless that is done. A failure is not remembered.
    pub(crate) fn context(&self) -> Result<&'static Context> {
        guard::check()?;
        let Shared { info, platform, context, .. } = self.0;
        match &mut *context.lock() {
            Some(context) => Ok(context),
            none => operation!("start", [device = self], || {
                let started =
                    platform.open(info).and_then(|backend| Context::start(self.clone(), backend));
                Ok(*none.insert(
                    started.map_err(|error| error.context(format!("starting {}", info.id())))?,
                ))
            }),
        }
    }
}

/// The GNU C library keeps the pages of small allocations that have been freed, until it is asked.
fn trim_heap() {
    #[cfg(target_env = "gnu")]
    // SAFETY: it touches only memory that is free.
    unsafe {
        libc::malloc_trim(0)
    };
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.0, other.0)
    }
}

impl Eq for Device {}

/// Shows the id, the name and the instruction set.
impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.info().fmt(f)
    }
}

/// Shows the id.
impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.info().id())
    }
}
