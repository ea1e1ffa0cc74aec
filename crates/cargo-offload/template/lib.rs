//! Kernels live in the library, and `build.rs` compiles them for every device.

use offload_kernel::prelude::*;

/// Sets `y` to `a * x + y`. Each thread takes one element.
#[kernel]
pub fn saxpy(a: f32, x: &[f32], y: &[Slot<f32>]) {
    let i = thread::global_index().x;
    if i < y.len() {
        y[i].set(a.mul_add(x[i], y[i].get()));
    }
}
