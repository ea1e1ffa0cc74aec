//! What several targets need.

pub(super) mod bfloat;
pub(crate) mod cpu;
pub(super) mod gpu;
pub(super) mod lines;
pub(super) mod names;
pub(super) mod workarounds;
