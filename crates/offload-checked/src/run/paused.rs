//! A thread between two runs.

use offload_core::abi::checked::Thread;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Paused {
    /// See [`Thread::state`].
    pub(crate) state: u32,
    pub(crate) is_ready: bool,
    pub(crate) operands: [u64; 3],
    pub(crate) result: u64,
}

impl Paused {
    pub(crate) const NEW: Self =
        Self { state: Thread::NEW, is_ready: true, operands: [0; 3], result: 0 };
}
