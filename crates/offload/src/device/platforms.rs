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

/// In the order in which [`Device::best`] prefers them.
const BUILT_IN: &[(&str, Connect)] = &[
    #[cfg(feature = "cuda")]
    (offload_cuda::NAME, offload_cuda::platform),
    #[cfg(feature = "amdgpu")]
    (offload_amdgpu::NAME, offload_amdgpu::platform),
    #[cfg(feature = "host")]
    (HOST, || Ok(Box::new(offload_host::Host::from_env()?))),
    #[cfg(feature = "checked")]
    (CHECKED, || Ok(Box::new(offload_checked::Checked::from_env()?))),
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
    devices: OnceLock<Result<Vec<Device>>>,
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
            known.push(Self(Box::leak(Box::new(Shared {
                name,
                connect,
                devices: OnceLock::new(),
            }))));
        }
        Ok(known.clone())
    }

    /// Its name in device ids, such as `cuda`.
    pub fn name(&self) -> &'static str {
        self.0.name
    }

    /// Its devices, none of which this starts, or why it is absent.
    pub fn devices(&self) -> Result<Vec<Device>> {
        let Shared { name, connect, devices } = self.0;
        operation!("devices", [platform = name], || {
            devices.get_or_init(|| Device::all_of(connect()?)).clone()
        })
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
