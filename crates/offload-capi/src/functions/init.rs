//! Starting and stopping.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};

use offload_core::sync::{Mutex, rank};

use super::{event, memory, pinning, program, queue};
use crate::error::{Result, refuse_if};
use crate::machine;
use crate::types::Errc;

/// It is held while the library starts or stops.
static USERS: Mutex<usize, { rank::SETUP }> = Mutex::new(0);
static IS_STARTED: AtomicBool = AtomicBool::new(false);

#[inline]
pub(crate) fn check_started() -> Result<()> {
    refuse_if(
        !IS_STARTED.load(Acquire),
        Errc::Uninitialized,
        "the library is not started; call olInit",
    )
}

pub(crate) fn init() -> Result<()> {
    let mut users = USERS.lock();
    offload_bindings::survey()?;
    *users += 1;
    IS_STARTED.store(true, Release);
    Ok(())
}

pub(crate) fn shut_down() -> Result<()> {
    let mut users = USERS.lock();
    check_started()?;
    *users -= 1;
    if *users > 0 {
        return Ok(());
    }
    IS_STARTED.store(false, Release);
    // This waits for all work, so nothing that follows is put off.
    queue::destroy_queues();
    event::destroy_events();
    program::destroy_programs();
    pinning::PINS.clear();
    memory::ADDRESSES.free_all();
    Ok(machine::devices().iter().try_for_each(machine::Device::trim)?)
}
