//! Gives a program that recurses a stack to do it in.
#![allow(unsafe_code)]

use offload_core::abi::STACK_ROOM;
use offload_core::image::{KernelTable, PanicSite, Piece};
use offload_core::sync::{Mutex, rank};
use offload_core::{Address, Error, ErrorKind, Program, Result};
use offload_sys::{self as sys, DevicePointer};

use crate::program::GpuProgram;
use crate::stream::Stream;
use crate::{Driver, call};

/// What both drivers start with.
const FIRST_LIMIT: usize = 1 << 10;
/// What is asked for, beyond a kernel's own frame. The driver sets it aside for every thread that
/// the device can hold.
const WANTED_ROOM: usize = 16 << 10;
/// With less, the guard would allow no call.
const LEAST_ROOM: usize = 4 << 10;

/// Keeps one load from lowering a limit that another has just raised. Two sessions may share a limit.
static RAISING: Mutex<(), { rank::SETUP }> = Mutex::new(());

/// Raises the device's limit if the program needs that, and tells its guard how much it has.
pub(crate) fn provide(program: &GpuProgram, table: &KernelTable) -> Result<()> {
    if table.stack_before_recursion.is_none() && !table.panic_sites.iter().any(counts_calls) {
        return Ok(());
    }
    let (session, frame) = (program.session(), table.stack_before_recursion.unwrap_or(0));
    let limit = session.device_wide(|| {
        let _raising = RAISING.lock();
        session.enter(|driver| raise_limit(driver, frame))
    })?;
    if table.stack_before_recursion.is_none() {
        return Ok(());
    }

    let room = limit.saturating_sub(frame) as u64;
    let (Address(variable), bytes) = program.global(STACK_ROOM)?;
    if bytes != size_of_val(&room) {
        return Err(Error::new(ErrorKind::InvalidImage, format!("{STACK_ROOM} has {bytes} bytes")));
    }
    let (stream, from) = (Stream::new(session)?, (&raw const room).cast());
    // SAFETY: both sides have that many bytes, and the copy is waited for.
    session.enter(|driver| unsafe {
        call!(driver, driver.api.upload(DevicePointer(variable), from, bytes, stream.handle))
    })?;
    stream.synchronize()
}

/// Whether this is the guard of release 0.1.0, whose images have no other sign of recursion.
fn counts_calls(site: &PanicSite) -> bool {
    matches!(&site.message[..], [Piece::Text(text)] if text.starts_with("recursion is more than"))
}

/// Gives the bytes that each thread then has. If memory is short, that is less than was wanted.
fn raise_limit(driver: &Driver, frame: usize) -> Result<usize> {
    let Some(api) = driver.vendor.limits() else { return Ok(FIRST_LIMIT) };
    let (mut limit, most) = (0, driver.vendor.max_stack_bytes());
    // SAFETY: the pointer is valid for writes.
    unsafe { call!(driver, api.get(&mut limit, sys::LIMIT_STACK_BYTES)) }?;

    let mut room = WANTED_ROOM;
    while room >= LEAST_ROOM {
        let wanted = frame.saturating_add(room).min(most);
        if wanted <= limit {
            break;
        }
        // SAFETY: the driver checks the size.
        match unsafe { call!(driver, api.set(sys::LIMIT_STACK_BYTES, wanted)) } {
            Ok(()) => limit = wanted,
            Err(error) if error.kind() == ErrorKind::OutOfMemory => room /= 2,
            Err(error) => return Err(error.context("raising the stack limit for recursion")),
        }
    }
    Ok(limit.min(most))
}

/// Refuses a kernel whose own frame may be more than a kernel that recurses is given.
pub(crate) fn check_frame(driver: &Driver, largest_recursing: usize, frame: usize) -> Result<()> {
    let most = driver.vendor.max_stack_bytes();
    if frame.min(largest_recursing) <= most {
        return Ok(());
    }
    let message = format!(
        "the kernel needs {frame} bytes of stack, and this driver gives one that recurses {most}"
    );
    Err(Error::new(ErrorKind::Unsupported, message))
}
