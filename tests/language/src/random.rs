//! The kernels that the build script draws at random.

use std::pin::Pin;
use std::task::Poll;

use offload_kernel::KernelDescriptor;
use offload_kernel::prelude::*;
use offload_kernel::signature::{In, Out};

#[cfg(not(offload_device))]
pub use generated::CASES;

/// One slot for each thread of the largest block.
pub type Shared = [Slot<u32>; 1024];

/// One thread of a twin. It is pending once at each barrier.
pub type Thread<'a> = Pin<Box<dyn Future<Output = ()> + 'a>>;

/// Starts one thread of a twin.
pub type Twin = for<'a> fn(Place, &'a [u32], &'a [Slot<u32>], &'a Shared) -> Thread<'a>;

/// A kernel that writes four outputs for each thread.
#[allow(clippy::type_complexity)]
pub struct Case {
    /// The kernel.
    pub kernel: fn() -> KernelDescriptor<(In<u32>, Out<u32>)>,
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
mod generated {
    use super::*;

    include!(concat!(env!("OUT_DIR"), "/random.rs"));
}
