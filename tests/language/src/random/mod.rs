//! The kernels that the build script draws at random.

mod parts;

use std::pin::Pin;
use std::task::Poll;

use offload_kernel::KernelDescriptor;
use offload_kernel::prelude::*;
use offload_kernel::signature::{In, Out};

#[cfg(not(offload_device))]
pub use generated::CASES;
pub use parts::{Pair, Word};

/// Four slots for each thread of the largest block.
pub type Shared = [[Slot<u32>; 128]; 4];

/// A kernel's parameters.
#[derive(Clone, Copy)]
pub struct Memory<'a> {
    /// A number for each thread.
    pub input: &'a [u32],
    /// The threads' numbers, shuffled.
    pub order: &'a [u32],
    /// Four results for each thread. The next five have four elements for each, too.
    pub output: &'a [Slot<u32>],
    /// Words.
    pub cells: &'a [Slot<u32>],
    /// Bytes.
    pub smalls: &'a [Slot<u8>],
    /// Long words.
    pub longs: &'a [Slot<u64>],
    /// Floats.
    pub reals: &'a [Slot<f32>],
    /// Structs.
    pub pairs: &'a [Slot<Pair>],
    /// Sixteen counters for the whole grid.
    pub totals: &'a [Slot<u32>],
}

/// The same, as a signature.
pub type Signature =
    (In<u32>, In<u32>, Out<u32>, Out<u32>, Out<u8>, Out<u64>, Out<f32>, Out<Pair>, Out<u32>);

/// One thread of a twin. It is pending once at each barrier.
pub type Thread<'a> = Pin<Box<dyn Future<Output = ()> + 'a>>;

/// Starts one thread of a twin.
pub type Twin = for<'a> fn(Place, Memory<'a>, &'a Shared) -> Thread<'a>;

/// A random kernel.
pub struct Case {
    /// What it was drawn from.
    pub seed: u64,
    /// The kernel.
    pub kernel: fn() -> KernelDescriptor<Signature>,
    /// The block that it declares.
    pub block: Option<(usize, usize, usize)>,
    /// The same code, for the host's own compiler, unless it has lane operations.
    pub twin: Option<Twin>,
}

/// Where a thread is, in a grid of one row of blocks.
#[derive(Clone, Copy)]
pub struct Place {
    x: usize,
    y: usize,
    /// Its number in the grid, and in its block.
    i: usize,
    t: usize,
    threads: usize,
    /// The same throughout a block.
    u: u32,
}

impl Place {
    /// The place of thread `index` of block `block`.
    pub fn new(index: [usize; 3], size: [usize; 3], block: usize) -> Self {
        let ([x, y, z], threads) = (index, size[0] * size[1] * size[2]);
        let t = (z * size[1] + y) * size[0] + x;
        Self { x, y, i: block * threads + t, t, threads, u: block as u32 }
    }

    fn here() -> Self {
        let (index, size) = (thread::index(), block::size());
        Self::new([index.x, index.y, index.z], [size.x, size.y, size.z], block::index().x)
    }
}

fn barrier() -> impl Future<Output = ()> {
    let mut has_waited = false;
    std::future::poll_fn(move |_| {
        if std::mem::replace(&mut has_waited, true) { Poll::Ready(()) } else { Poll::Pending }
    })
}

#[allow(warnings, missing_docs, unused, clippy::all, reason = "random code is odd code")]
#[allow(arithmetic_overflow, invalid_nan_comparisons)]
mod generated {
    use super::parts::*;
    use super::*;

    include!(concat!(env!("OUT_DIR"), "/random.rs"));
}
