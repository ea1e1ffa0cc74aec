//! What several targets need.

pub(crate) mod cpu;
pub(super) mod gpu;
pub(super) mod workarounds;
