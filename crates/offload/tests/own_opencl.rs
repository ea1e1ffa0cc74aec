//! Another crate's backend may be called `opencl`. It then takes the place of ours for the whole process.

use offload::{Error, ErrorKind, Platform, Result};

#[test]
fn a_registered_backend_keeps_the_name() -> Result<()> {
    Platform::list()?;
    offload_core::register("opencl", || Err(Error::new(ErrorKind::Unavailable, "theirs")))?;
    let mut platforms = Platform::list()?;
    platforms.retain(|platform| platform.name() == "opencl");
    let [platform] = &platforms[..] else { panic!("there are {platforms:?}") };
    assert_eq!(platform.devices().unwrap_err().to_string(), "theirs");
    Ok(())
}
