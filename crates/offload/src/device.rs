//! Choosing a device, and what is made from one.

use std::sync::{Arc, Mutex};
use std::{env, fmt};

use offload_core::Platform;
use offload_kernel::KernelDescriptor;

use crate::context::Context;
use crate::platforms::{self, BACKENDS, HOST};
use crate::{DeviceInfo, Error, ErrorKind, Kernel, Queue, Result, lock};

const DEVICE_VARIABLE: &str = "OFFLOAD_DEVICE";

/// A processor that runs kernels: a GPU, or all cores of the CPU.
///
/// All handles to one device are equal, and their buffers, kernels and queues work together. A
/// device starts when it is first used, and lasts as long as the process.
#[derive(Clone)]
pub struct Device(Arc<Shared>);

struct Shared {
    info: DeviceInfo,
    platform: Arc<dyn Platform>,
    context: Mutex<Option<Arc<Context>>>,
}

impl Device {
    /// The first GPU that starts, or else the [host](Self::host).
    ///
    /// If `OFFLOAD_DEVICE` is set, this is the device with that [id](Self::by_id), or an error.
    pub fn best() -> Result<Self> {
        let setting = env::var_os(DEVICE_VARIABLE).unwrap_or_default();
        match setting.to_string_lossy().trim() {
            "" => {
                let gpus = BACKENDS.iter().filter(|backend| backend.name != HOST);
                let mut gpus = gpus.flat_map(|backend| backend.devices().unwrap_or_default());
                gpus.find(|gpu| gpu.context().is_ok()).cloned().map_or_else(Self::host, Ok)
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

    /// The device with an id such as `host`, `cuda`, `cuda:1` or `amdgpu:0`.
    ///
    /// If its platform is absent, the error says why.
    pub fn by_id(id: &str) -> Result<Self> {
        platforms::find(id)
    }

    /// Every device, GPUs first. None is started.
    ///
    /// An absent platform adds nothing. A setting that cannot be understood is an error.
    pub fn list() -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for backend in &BACKENDS {
            match backend.devices() {
                Ok(devices) => all.extend_from_slice(devices),
                Err(error) if error.kind() == ErrorKind::InvalidSetting => return Err(error),
                Err(_) => {}
            }
        }
        Ok(all)
    }

    /// The name that the device's maker gives it.
    pub fn name(&self) -> &str {
        &self.0.info.name
    }

    /// The device's description and limits.
    pub fn info(&self) -> &DeviceInfo {
        &self.0.info
    }

    /// Creates a queue.
    pub fn queue(&self) -> Result<Queue> {
        Queue::new(self.clone(), self.context()?)
    }

    /// Looks up a `#[kernel]` function, as in `device.kernel(saxpy)`.
    ///
    /// The first kernel of a package loads that package's code. This fails if the package was not
    /// built for this device, or if the device's code lays out a parameter differently.
    pub fn kernel<S>(&self, kernel: impl FnOnce() -> KernelDescriptor<S>) -> Result<Kernel<S>> {
        let descriptor = kernel();
        Kernel::new(self.context()?, &descriptor).map_err(|error| {
            error.context(format!("loading `{}` on {}", descriptor.name(), self.info().id()))
        })
    }

    pub(crate) fn all_of(platform: Arc<dyn Platform>) -> Result<Vec<Self>> {
        let share = |info| Shared { info, platform: platform.clone(), context: Mutex::default() };
        Ok(platform.devices()?.into_iter().map(|info| Self(Arc::new(share(info)))).collect())
    }

    /// Starts the device, unless that is done. A failure is not remembered.
    fn context(&self) -> Result<Arc<Context>> {
        let Shared { info, platform, context } = &*self.0;
        let explain = |error: Error| error.context(format!("starting {}", info.id()));
        match &mut *lock(context) {
            Some(context) => Ok(context.clone()),
            none => {
                let context = Context::start(&**platform, info).map_err(explain)?;
                Ok(none.insert(Arc::new(context)).clone())
            }
        }
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Device {}

/// Shows the id, the name and the instruction set.
impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.info().fmt(f)
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Device").field(&format_args!("{self}")).finish()
    }
}
