//! The backends of this build. Each is asked for its devices once, when they are first wanted.

use std::sync::OnceLock;

use offload_core::Platform;

use crate::{Device, Error, ErrorKind, Result};

pub(crate) const HOST: &str = "host";

/// In the order in which [`Device::best`] prefers them.
pub(crate) static BACKENDS: [Backend; COUNT] = [
    #[cfg(feature = "cuda")]
    Backend::new(offload_cuda::NAME, offload_cuda::platform),
    #[cfg(feature = "amdgpu")]
    Backend::new(offload_amdgpu::NAME, offload_amdgpu::platform),
    #[cfg(feature = "host")]
    Backend::new(HOST, || Ok(Box::new(offload_host::Host::from_env()?))),
];

const COUNT: usize = cfg!(feature = "cuda") as usize
    + cfg!(feature = "amdgpu") as usize
    + cfg!(feature = "host") as usize;

pub(crate) struct Backend {
    pub(crate) name: &'static str,
    connect: fn() -> Result<Box<dyn Platform>>,
    devices: OnceLock<Result<Vec<Device>>>,
}

impl Backend {
    #[allow(dead_code, reason = "a build may have no backend")]
    const fn new(name: &'static str, connect: fn() -> Result<Box<dyn Platform>>) -> Self {
        Self { name, connect, devices: OnceLock::new() }
    }

    /// The platform's devices, or why it is absent.
    pub(crate) fn devices(&self) -> Result<&[Device]> {
        let devices = self.devices.get_or_init(|| Device::all_of((self.connect)()?.into()));
        devices.as_deref().map_err(Error::clone)
    }
}

/// Finds the device that `PLATFORM` or `PLATFORM:ORDINAL` names.
pub(crate) fn find(id: &str) -> Result<Device> {
    let (name, ordinal) = id.split_once(':').unwrap_or((id, "0"));
    let Some(backend) = BACKENDS.iter().find(|backend| backend.name == name) else {
        let names: Vec<_> = BACKENDS.iter().map(|backend| backend.name).collect();
        let message = format!("there is no platform {name:?}; this build has {names:?}");
        return Err(Error::new(ErrorKind::InvalidSetting, message));
    };
    let ordinal: usize = ordinal.parse().map_err(|_| {
        let message = format!("{ordinal:?} is not a device's number, as in `{name}:0`");
        Error::new(ErrorKind::InvalidSetting, message)
    })?;
    let devices = backend.devices().map_err(|error| error.context(format!("{name} is absent")))?;
    devices.get(ordinal).cloned().ok_or_else(|| {
        let ids: Vec<_> = devices.iter().map(|device| device.info().id()).collect();
        let message = format!("there is no device {name}:{ordinal}; {name} has {ids:?}");
        Error::new(ErrorKind::Unavailable, message)
    })
}
