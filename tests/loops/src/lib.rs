//! Random nests of loops, as kernels and as ordinary functions.

use offload_kernel::KernelDescriptor;
use offload_kernel::prelude::*;
use offload_kernel::signature::{In, Out};

#[cfg(not(offload_device))]
pub use generated::CASES;

/// How many words of `out` each thread owns.
pub const ROW: usize = 8;

/// A kernel's slices.
#[derive(Clone, Copy)]
pub struct Memory<'a> {
    /// One input.
    pub words: &'a [u32],
    /// Another.
    pub bytes: &'a [u8],
    /// A third.
    pub fours: &'a [[u32; 4]],
    /// A [`ROW`] for each thread.
    pub out: &'a [Slot<u32>],
}

/// Four small numbers, a number to add to loops' bounds, and a step.
pub type Numbers = [i64; 6];

/// The parameters of each kernel.
pub type Signature = (Numbers, In<u32>, In<u8>, In<[u32; 4]>, Out<u32>);

/// A random kernel, for blocks of 8 by 8 or 64 threads.
pub struct Case {
    /// What it was drawn from.
    pub seed: u64,
    /// The kernel.
    pub kernel: fn() -> KernelDescriptor<Signature>,
    /// What it calls, with its block and its thread's number there.
    pub body: fn(usize, usize, Numbers, Memory<'_>),
}

/// What bodies tell as they run natively.
#[cfg(not(offload_device))]
pub mod native {
    use std::cell::Cell;

    thread_local! {
        /// How many more turns of loops may start, before a panic.
        pub static FUEL: Cell<u32> = const { Cell::new(0) };
        /// The highest index of elements of 4, 1 and 16 bytes.
        pub static HIGHEST: Cell<[usize; 3]> = const { Cell::new([0; 3]) };
    }
}

fn burn() {
    #[cfg(not(offload_device))]
    native::FUEL.set(native::FUEL.get().checked_sub(1).expect("out of fuel"));
}

fn seen<T>(_slice: &[T], index: usize) -> usize {
    #[cfg(not(offload_device))]
    native::HIGHEST.with(|highest| {
        let (mut all, slice) =
            (highest.get(), [4, 1, 16].iter().position(|&size| size == size_of::<T>()));
        slice.inspect(|&slice| all[slice] = all[slice].max(index));
        highest.set(all);
    });
    index
}

fn mix(sum: u32, word: u32) -> u32 {
    sum.wrapping_mul(31).rotate_left(3) ^ word
}

#[allow(warnings, missing_docs, unused, clippy::all, reason = "random code is odd code")]
mod generated {
    use offload_kernel::unroll;

    use super::*;

    include!(concat!(env!("OUT_DIR"), "/random.rs"));
}
