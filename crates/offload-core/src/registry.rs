//! The backends that other crates have added to this process.

use crate::sync::Mutex;
use crate::{Error, ErrorKind, Platform, Result};

/// Loads a backend's driver. An error says why the platform is absent.
pub type Connect = fn() -> Result<Box<dyn Platform>>;

const RESERVED: [&str; 4] = ["host", "checked", "cuda", "amdgpu"];

static BACKENDS: Mutex<Vec<(&str, Connect)>> = Mutex::new(Vec::new());

/// Adds a backend to the process, at any time. `connect` is called once, when devices are wanted.
///
/// `name` is the platform's in device ids, and is made of ASCII letters, digits, `-` and `_`. One
/// that is taken is an error, but `opencl` takes the place of the built-in platform.
pub fn register(name: &'static str, connect: Connect) -> Result<()> {
    let refuse = |reason| {
        let message = format!("cannot register the platform {name:?}: {reason}");
        Err(Error::new(ErrorKind::InvalidArgument, message))
    };
    if name.is_empty() || !name.bytes().all(|c| c.is_ascii_alphanumeric() || b"-_".contains(&c)) {
        return refuse("a name is made of ASCII letters, digits, `-` and `_`");
    }
    let mut backends = BACKENDS.lock();
    if RESERVED.contains(&name) || backends.iter().any(|(taken, _)| *taken == name) {
        return refuse("the name is taken");
    }
    backends.push((name, connect));
    Ok(())
}

/// The backends that have been [registered](register), in that order.
pub fn registered() -> Vec<(&'static str, Connect)> {
    BACKENDS.lock().clone()
}
