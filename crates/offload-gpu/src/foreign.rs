//! Chooses among the modules of another compiler's code.

use std::cmp::Reverse;

use offload_core::{DeviceInfo, ErrorKind, Result};
use offload_foreign::{Checked, Module, Package};

use crate::session::Session;

/// Gives `load` the module that suits the device best. If the driver cannot use that, as when PTX
/// is too new for it, the next best has its turn.
pub(crate) fn load_best<T>(
    session: &Session,
    code: &[u8],
    device: &DeviceInfo,
    load: impl Fn(&Module<'_>, Checked<'_>) -> Result<T>,
) -> Result<T> {
    let (driver, package) = (session.driver(), Package::open(code)?);
    let (modules, mut ranked) = (package.modules()?, Vec::new());
    for module in &modules {
        let rank = driver.vendor.rank(driver, session.device(), device, module)?;
        ranked.extend(rank.map(|rank| (rank, module)));
    }
    ranked.sort_by_key(|&(rank, _)| Reverse(rank));

    let mut refusal = None;
    for (_, module) in ranked {
        match load(module, module.check()?) {
            Err(error) if error.kind() == ErrorKind::IncompatibleImage => {
                refusal.get_or_insert(error);
            }
            outcome => return outcome,
        }
    }
    Err(refusal.unwrap_or_else(|| {
        let driver = device.driver_version.as_deref().unwrap_or("?");
        let needs = format!("code for {} that driver {driver} can load", device.arch);
        offload_foreign::none_fits(&modules, device, &needs)
    }))
}
