//! Fused chains, sorts, scans and matrix products on any Offload device.
//!
//! ```ignore
//! use offload_algorithms::prelude::*;
//! offload::kernels!();
//!
//! let dot: f32 = queue.iter(&x).zip(&y).map(|(a, b)| a * b).sum()?;
//! let positive = queue.iter(&x).filter(|v| *v > 0.0).collect()?;
//! queue.sort(&mut x)?;
//! ```
//!
//! All of it is generic kernels, which the calling crate compiles. So that crate needs `offload::kernels!()` at its root or
//! a `#[kernel]` of its own, and a `build.rs` that calls `offload_build::kernels()`.
//!
//! | For | See |
//! |---|---|
//! | `map`, `filter`, reductions, scans and histograms | [`Chain`] |
//! | Sorts, runs, segments, gathers and searches | [`Algorithms`] |
//! | Results that stay on the device, `async` and graphs | [`Defer`], [`Deferred`] |
//! | Random numbers | [`Random`] |
//! | Matrix products | [`matmul::Matmul`] |

mod algorithms;
pub mod chain;
mod each;
mod folds;
mod histogram;
mod index;
mod look_back;
mod lookups;
pub mod matmul;
mod operands;
mod random;
mod reduce;
mod results;
mod runs;
mod scan;
mod segments;
mod select;
mod sort;
mod tiling;
mod work;

pub use algorithms::Algorithms;
pub use chain::Chain;
pub use index::Index;
pub use operands::{Inputs, Operands, ReadOnly};
pub use random::Random;
pub use results::{Deferred, Delivery, Later, Now};
pub use sort::key::Key;
pub use work::{Defer, Deferring, Submit};

/// The traits that give a queue and a recorder their algorithms.
pub mod prelude {
    pub use crate::matmul::Matmul;
    pub use crate::{Algorithms, Defer, Random};
}
