//! Devices and contexts. A device's handle is its platform's too.

use std::env;
use std::sync::OnceLock;

use offload::DeviceKind;

use crate::abi::numbers::error::INVALID_NULL_POINTER;
use crate::abi::numbers::{context_info, device_type};
use crate::abi::{Handle, In, Object, Out, Shared, Unused};
use crate::answer::Answer;
use crate::error::{self, Error, Result};
use crate::event::Epoch;

const TYPE_VARIABLE: &str = "OFFLOAD_SYCL_TYPE";

pub(crate) struct Device {
    pub(crate) own: &'static offload_bindings::Device,
    /// The type that it has for SYCL.
    pub(crate) ty: u32,
    pub(crate) epoch: OnceLock<Epoch>,
}

pub(crate) struct Context {
    pub(crate) device: Shared<Device>,
}

/// SYCL's default is the device that scores best, so one that `OFFLOAD_DEVICE` names is the only one.
fn list() -> Result<Vec<Shared<Device>>> {
    let claimed = match env::var_os(TYPE_VARIABLE).filter(|text| !text.is_empty()) {
        None => None,
        Some(text) if text == "cpu" => Some(DeviceKind::Cpu),
        Some(text) if text == "gpu" => Some(DeviceKind::Gpu),
        Some(text) => {
            return Err(Error::new(format_args!(
                "{TYPE_VARIABLE} is {text:?}, and must be `cpu` or `gpu`"
            )));
        }
    };
    let describe = |own: &'static offload_bindings::Device| {
        let is_gpu = claimed.unwrap_or(own.info().kind) == DeviceKind::Gpu;
        Object::new(Device {
            own,
            ty: if is_gpu { device_type::GPU } else { device_type::CPU },
            epoch: OnceLock::new(),
        })
    };
    let count = if offload_bindings::is_first_chosen() { 1 } else { usize::MAX };
    Ok(offload_bindings::survey()?.iter().take(count).map(describe).collect())
}

/// The runtime would say only that there is no device, so a failure is printed.
pub(crate) fn all() -> &'static [Shared<Device>] {
    static ALL: OnceLock<Vec<Shared<Device>>> = OnceLock::new();
    ALL.get_or_init(|| list().inspect_err(|why| error::print(why)).unwrap_or_default())
}

pub(crate) fn platforms(_adapter: Unused) -> Result<Vec<usize>> {
    Ok(all().iter().map(|device| device.address()).collect())
}

pub(crate) fn of_platform(platform: Handle<Device>, wanted: u32) -> Result<Vec<usize>> {
    let device = platform.get()?;
    let is_wanted = [device_type::DEFAULT, device_type::ALL, device.ty].contains(&wanted);
    Ok(Vec::from_iter(is_wanted.then(|| device.address())))
}

pub(crate) fn create_context(
    count: u32,
    devices: In<Handle<Device>>,
    _hints: Unused,
    to: Out<Handle<Context>>,
) -> Result {
    if count != 1 {
        return Err(Error::new(format_args!("a context has one device, and not {count}")));
    }
    let device = devices.get().ok_or(INVALID_NULL_POINTER)?.share()?;
    to.put_with(|| Ok(Handle::give(Object::new(Context { device }))))
}

pub(crate) fn context_info(context: Handle<Context>, name: u32) -> Result<Answer> {
    match name {
        context_info::NUM_DEVICES => Answer::of(1u32),
        context_info::DEVICES => Answer::of(context.get()?.device.address()),
        context_info::REFERENCE_COUNT => Answer::of(context.references()?),
        context_info::USM_MEMCPY2D_SUPPORT => Answer::of(true),
        // DPC++ would give its width in elements, where bytes are due. It fills with a kernel instead.
        context_info::USM_FILL2D_SUPPORT => Answer::of(false),
        _ => Answer::unsupported(),
    }
}
