//! The backends of this process. Each is asked for its devices once, when they are first wanted.

use std::fmt;
use std::sync::OnceLock;

use offload_core::sync::Mutex;
use offload_core::{Connect, Error, ErrorKind, Result};

use crate::device::Device;
use crate::support::guard;
use crate::support::trace::operation;

pub(crate) const HOST: &str = "host";
pub(crate) const CHECKED: &str = "checked";
pub(crate) const OPENCL: &str = "opencl";

const BUILT_IN: &[(&str, Connect)] = &[
    #[cfg(all(feature = "cuda", not(offload_device)))]
    (offload_cuda::NAME, offload_cuda::platform),
    #[cfg(all(feature = "amdgpu", not(offload_device)))]
    (offload_amdgpu::NAME, offload_amdgpu::platform),
    #[cfg(feature = "host")]
    (HOST, || Ok(Box::new(offload_host::Host::from_env()?))),
    #[cfg(feature = "checked")]
    (CHECKED, || Ok(Box::new(offload_checked::Checked::from_env()?))),
    #[cfg(all(feature = "opencl", not(offload_device)))]
    (OPENCL, offload_opencl::platform),
];

/// A family of devices behind one driver, whether or not this machine has it.
///
/// ```
/// for platform in offload::Platform::list()? {
///     match platform.devices() {
///         Ok(devices) => println!("{platform}: {devices:?}"),
///         Err(reason) => println!("{platform} is absent: {reason}"),
///     }
/// }
/// # Ok::<(), offload::Error>(())
/// ```
#[derive(Clone)]
pub struct Platform(&'static Shared);

struct Shared {
    name: &'static str,
    connect: Connect,
    is_built_in: bool,
    found: OnceLock<Result<Found>>,
}

struct Found {
    devices: Vec<Device>,
    left_out: Vec<String>,
}

impl Platform {
    /// The platforms of this build, and then those that other crates have
    /// [registered](offload_core::register). No driver is loaded yet.
    pub fn list() -> Result<Vec<Self>> {
        static KNOWN: Mutex<Vec<Platform>> = Mutex::new(Vec::new());
        guard::check()?;
        guard::watch_for_forks();
        let all = BUILT_IN.iter().copied().chain(offload_core::registered());
        let mut known = KNOWN.lock();
        for (name, connect) in all.skip(known.len()) {
            let is_built_in = known.len() < BUILT_IN.len();
            known.push(Self(Box::leak(Box::new(Shared {
                name,
                connect,
                is_built_in,
                found: OnceLock::new(),
            }))));
        }
        // A backend could have the name `opencl` before ours did.
        let is_replaced = known.iter().any(|it| it.name() == OPENCL && !it.0.is_built_in);
        Ok(known.iter().filter(|it| !(is_replaced && it.is_our_opencl())).cloned().collect())
    }

    /// Its name in device ids, such as `cuda`.
    pub fn name(&self) -> &'static str {
        self.0.name
    }

    /// Its devices, none of which this starts, or why it is absent.
    pub fn devices(&self) -> Result<Vec<Device>> {
        operation!("devices", [platform = self.name()], || Ok(self.found()?.devices.clone()))
    }

    /// Names each device that its driver has and that cannot be used, and says why.
    ///
    /// For a platform that is absent, the error of [`devices`](Self::devices) says that.
    pub fn left_out(&self) -> Vec<String> {
        let found = guard::check().and_then(|()| self.found());
        found.map(|found| found.left_out.clone()).unwrap_or_default()
    }

    fn found(&self) -> Result<&'static Found> {
        let survey = || {
            let platform = (self.0.connect)()?;
            Ok(Found { left_out: platform.left_out(), devices: Device::all_of(platform)? })
        };
        self.0.found.get_or_init(survey).as_ref().map_err(Error::clone)
    }

    /// All of them, in the order in which their devices are preferred. OpenCL is last, since a device
    /// that it shares with another platform is better served by its maker's own driver.
    pub(crate) fn by_preference() -> Result<Vec<Self>> {
        let mut all = Self::list()?;
        all.sort_by_key(Self::is_our_opencl);
        Ok(all)
    }

    fn is_our_opencl(&self) -> bool {
        self.0.is_built_in && self.name() == OPENCL
    }

    /// Whether it is worth loading its driver in search of a GPU.
    pub(crate) fn may_have_gpu(&self) -> bool {
        match self.name() {
            HOST => false,
            #[cfg(all(feature = "opencl", not(offload_device)))]
            OPENCL if self.0.is_built_in => offload_opencl::may_have_gpu(),
            _ => true,
        }
    }
}

/// Finds the device that `PLATFORM` or `PLATFORM:ORDINAL` names.
pub(crate) fn find(id: &str) -> Result<Device> {
    let ((name, ordinal), platforms) = (id.split_once(':').unwrap_or((id, "0")), Platform::list()?);
    let Some(platform) = platforms.iter().find(|platform| platform.name() == name) else {
        let message = format!("there is no platform {name:?}; this build has {platforms:?}");
        return Err(Error::new(ErrorKind::InvalidSetting, message));
    };
    let ordinal: usize = ordinal.parse().map_err(|_| {
        let message = format!("{ordinal:?} is not a device's number, as in `{name}:0`");
        Error::new(ErrorKind::InvalidSetting, message)
    })?;
    let devices = platform.devices().map_err(|error| error.context(format!("{name} is absent")))?;
    devices.get(ordinal).cloned().ok_or_else(|| {
        let ids: Vec<_> = devices.iter().map(|device| device.info().id()).collect();
        let message = format!("there is no device {name}:{ordinal}; {name} has {ids:?}");
        Error::new(ErrorKind::Unavailable, message)
    })
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name().fmt(f)
    }
}
