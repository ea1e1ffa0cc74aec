//! What work uses on a device: an [`allocation`], with the history that keeps it alive for that work.

pub(crate) mod allocation;
pub(crate) mod staging;
