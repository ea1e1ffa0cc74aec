//! The limit on each thread's stack.

use std::ffi::c_int;

use offload_core::abi::STACK_ROOM;

use super::state::{State, is_cuda, lock};
use super::twins::Twin;
use super::{INVALID_VALUE, OUT_OF_MEMORY, Outcome, give, require, schedule, violation};

const LIMIT_STACK_SIZE: c_int = 0;
const DEFAULT_BYTES: usize = 1 << 10;
/// HIP accepts a higher limit, and cuts each dispatch down to this.
const MAX_HIP_BYTES: usize = 16 << 10;
/// CUDA sets the memory aside at once, and its first device has enough only for this.
const MAX_BYTES_OF_FIRST: usize = 15 << 10;

impl State {
    fn stack_bytes(&self, device: usize) -> usize {
        self.devices[device].stack_bytes.unwrap_or(DEFAULT_BYTES)
    }

    /// Checks that a program's guard lets no recursion run off the stack.
    pub(super) fn check_stack(&self, device: usize, twin: &Twin) {
        let Some(frame) = twin.stack_before_recursion() else { return };
        let (room, _) = twin.global(STACK_ROOM).expect("it has a guard");
        // SAFETY: the variable is a word in the twin.
        let room = unsafe { (room as *const usize).read() };
        let limit = self.stack_bytes(device);
        let given = if is_cuda() { limit } else { limit.min(MAX_HIP_BYTES) };
        if room > given.saturating_sub(frame) {
            violation!("recursion may take {room} bytes after {frame}, and the stack has {given}");
        }
    }
}

pub(super) unsafe fn get_limit(to: *mut usize, which: c_int) -> Outcome {
    require(which == LIMIT_STACK_SIZE, INVALID_VALUE)?;
    let state = lock();
    give(to, state.stack_bytes(state.current()?))
}

pub(super) unsafe fn set_limit(which: c_int, bytes: usize) -> Outcome {
    require(which == LIMIT_STACK_SIZE, INVALID_VALUE)?;
    let mut state = lock();
    let device = state.current()?;
    if is_cuda() {
        require(device > 0 || bytes <= MAX_BYTES_OF_FIRST, OUT_OF_MEMORY)?;
        state = schedule::reach_all_under_lock(state, device);
    }
    state.devices[device].stack_bytes = Some(bytes);
    Ok(())
}
