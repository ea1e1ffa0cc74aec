//! Fused chains, sorts, scans and matrix products on any Offload device.

mod operands;
#[allow(dead_code)]
mod work;

pub use operands::{Inputs, Operands, ReadOnly};
pub use work::Submit;

/// The traits that give a queue and a recorder their algorithms.
pub mod prelude {}
