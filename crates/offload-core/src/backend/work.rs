//! Descriptions of the work that a queue takes.

use std::mem::MaybeUninit;

use super::{Address, Kernel};

/// One launch of a kernel.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Launch<'a> {
    /// Blocks in the grid.
    pub grid: [u32; 3],
    /// Threads in a block.
    pub block: [u32; 3],
    /// Shared memory for each block, beyond what the kernel declares.
    pub dynamic_shared_bytes: u32,
    /// The argument struct that [`KernelInfo::params`](crate::image::KernelInfo::params) describes,
    /// with or without its tail padding. It need not be aligned, nor its padding initialised.
    pub arguments: &'a [MaybeUninit<u8>],
    /// Comes back as [`PanicRecord::kernel`](crate::abi::PanicRecord::kernel) after a panic.
    pub tag: u64,
}

impl<'a> Launch<'a> {
    /// A launch with tag 0 and no dynamic shared memory.
    #[inline]
    pub fn new(grid: [u32; 3], block: [u32; 3], arguments: &'a [MaybeUninit<u8>]) -> Self {
        Self { grid, block, dynamic_shared_bytes: 0, arguments, tag: 0 }
    }
}

/// One piece of a [`Graph`](super::Graph). No size is 0.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Step<'a> {
    /// As [`Queue::launch`](super::Queue::launch).
    Launch(&'a dyn Kernel, Launch<'a>),
    /// As [`Queue::copy`](super::Queue::copy), within the device.
    Copy {
        /// The destination.
        to: Address,
        /// The source.
        from: Address,
        /// The size of both.
        bytes: usize,
    },
    /// As [`Queue::fill`](super::Queue::fill), with zeros.
    Zero {
        /// The destination.
        to: Address,
        /// Its size.
        bytes: usize,
    },
    /// As [`Queue::fill`](super::Queue::fill), with a pattern that is not all zeros.
    Fill {
        /// The destination.
        to: Address,
        /// What is repeated.
        pattern: &'a [u8],
        /// The size of the destination.
        bytes: usize,
    },
}

/// A copy of rows that are evenly spaced on each side. No size is 0.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Rows {
    /// The first row of the destination.
    pub to: Address,
    /// The bytes from the start of one row of the destination to the next. It is at least `bytes`.
    pub to_pitch: usize,
    /// The first row of the source.
    pub from: Address,
    /// The same for the source.
    pub from_pitch: usize,
    /// The size of a row.
    pub bytes: usize,
    /// How many rows there are.
    pub count: usize,
}

impl Rows {
    /// Each side is its address and its pitch.
    pub fn new(to: (Address, usize), from: (Address, usize), bytes: usize, count: usize) -> Self {
        Self { to: to.0, to_pitch: to.1, from: from.0, from_pitch: from.1, bytes, count }
    }

    /// The destination and the source of one row.
    #[inline]
    pub fn row(&self, index: usize) -> (Address, Address) {
        let at = |first: Address, pitch: usize| Address(first.0 + (index * pitch) as u64);
        (at(self.to, self.to_pitch), at(self.from, self.from_pitch))
    }
}

/// Code for a queue to run on the host. It does not unwind, and neither calling it nor dropping it
/// calls a backend, so both may happen inside a driver's callback.
pub type HostFunction = Box<dyn FnOnce() + Send>;

/// Code that is given the words of a [`Log`](crate::image::Log), under the rules for a
/// [`HostFunction`]. The words that no kernel has filled may be left out.
pub type LogReader = Box<dyn FnOnce(&[u64]) + Send>;
