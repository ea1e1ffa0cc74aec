//! Each form that release 0.1.0's macros took. It is built with `tests/library`, and never edited.

use offload_kernel::prelude::*;
use offload_kernel::signature::{In, Out};
use offload_kernel::{Global, KernelDescriptor};

/// A struct with padding.
#[derive(Clone, Copy, ByValue)]
pub struct Step(pub bool, pub *const u8, pub [f64; 2]);

/// A generic one.
#[derive(Clone, Copy, ByValue)]
pub struct Pair<T: bytemuck::Pod> {
    /// Its values.
    pub values: [T; 2],
}

/// A variable.
#[global]
pub static TOTALS: [Slot<u32>; 2] = [const { Slot::new(1) }; 2];

/// Takes each kind of parameter.
#[kernel(block = (2, 2, 2))]
#[inline]
pub fn plain(x: &[u32], y: &'_ [Slot<u32>], mut n: u32, Step(go, ..): Step, _: Pair<u8>) {
    #![allow(unused_assignments)]
    n += TOTALS[0].get();
    y[0].set(x[0] + n + u32::from(go));
    kprintln!();
    kprintln!("{n} {}", x[0]);
}

/// Writes through a pointer.
///
/// # Safety
///
/// The pointer must be valid.
#[kernel(block = 1)]
pub unsafe fn r#unsafe(to: *mut u32) {
    // SAFETY: the caller's promise.
    unsafe { to.write(1) }
}

/// Has an instance whose block names an item of its type.
#[kernel(block = (N, T::BITS as usize), instances(instance = <u8, 4>))]
pub fn generic<T: bytemuck::Pod, const N: usize>(values: [T; N], y: &[Slot<T>]) {
    y[0].set(values[0]);
}

type Plain = (In<u32>, Out<u32>, u32, Step, Pair<u8>);
type Instance = ([u8; 4], Out<u8>);

const _: &Global<[Slot<u32>; 2]> = &TOTALS;
const _: fn() -> KernelDescriptor<Plain> = plain;
const _: unsafe fn() -> KernelDescriptor<(*mut u32,)> = r#unsafe;
const _: fn() -> KernelDescriptor<Instance> = instance;
const _: fn([u8; 1], &[Slot<u8>]) = generic;
