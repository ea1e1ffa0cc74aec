//! Broken promises in `unsafe` code.
#![allow(unsafe_code, clippy::missing_safety_doc, clippy::undocumented_unsafe_blocks)]

use offload_kernel::prelude::*;

#[kernel]
pub fn read_past_the_end(x: &[u32], y: &[Slot<u32>]) {
    let i = thread::global_index().x;
    y[i].set(unsafe { *x.get_unchecked(i + 1) }); // here
}

#[kernel]
pub fn write_before_the_start(_x: &[u32], y: &[Slot<u32>]) {
    unsafe { y[thread::index().x].as_ptr().sub(1).write(0) }; // here
}

#[kernel]
pub fn overrun_of_a_shared_variable(_x: &[u32], y: &[Slot<u32>]) {
    let first: &[Slot<u32>; 64] = block::shared();
    let second: &[Slot<u32>; 64] = block::shared();
    let t = thread::index().x;
    second[t].set(1);
    unsafe { first.get_unchecked(t + 1) }.set(2); // here
    y[t].set(second[t].get());
}

#[kernel]
pub fn overrun_of_dynamic_memory(_x: &[u32], _y: &[Slot<u32>]) {
    let words = block::dynamic_shared::<u32>();
    unsafe { words.get_unchecked(2 * thread::index().x) }.set(1); // here
}

#[kernel]
pub fn overrun_of_a_local_array(x: &[u32], y: &[Slot<u32>]) {
    let (mut counts, t) = ([0u32; 8], thread::index().x);
    unsafe { *counts.get_unchecked_mut(x[t] as usize) = 1 }; // here
    y[t].set(counts[t % 8]);
}

static PRIMES: [u32; 5] = [2, 3, 5, 7, 11];

#[kernel]
pub fn overrun_of_a_constant(_x: &[u32], y: &[Slot<u32>]) {
    let t = thread::index().x;
    y[t].set(unsafe { *PRIMES.get_unchecked(t) }); // here
}

#[kernel]
pub fn copy_that_is_too_long(x: &[u32], y: &[Slot<u32>]) {
    unsafe { y[250].as_ptr().copy_from_nonoverlapping(x.as_ptr(), x[9] as usize) }; // here
}

#[kernel]
pub fn misaligned_read(x: &[u32], y: &[Slot<u32>]) {
    let t = thread::index().x;
    y[t].set((unsafe { x.as_ptr().add(t).cast::<u64>().read() } % 1001) as u32); // here
}

#[kernel]
pub fn write_to_an_input(x: &[u32], _y: &[Slot<u32>]) {
    unsafe { x.as_ptr().cast_mut().add(3).write(0) }; // here
}

#[kernel]
pub fn broken_promise(x: &[u32], y: &[Slot<u32>]) {
    let t = thread::index().x;
    if x[t] == 9 {
        block::sync();
        unsafe { match *x.as_ptr().cast::<core::convert::Infallible>() {} } // here
    }
    y[t].set(1);
}

/// The bug is in the pointer that the host passes.
#[kernel]
pub unsafe fn fill_raw(to: *mut u32) {
    unsafe { to.add(thread::global_index().x).write(7) }; // here
}
