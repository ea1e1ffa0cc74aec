//! One iteration of conjugate gradients for `A x = b`, where `A` is Poisson's equation on a square.
//!
//! The dot products stay on the device, in buffers of one element, so no step waits for the host.

use offload_kernel::prelude::*;

/// Sets `q = A p`, and adds `p · q` to `pq`.
#[kernel(block = 256)]
pub fn multiply(side: usize, p: &[f64], q: &[Slot<f64>], pq: &[Slot<f64>]) {
    let mut sum = 0.0;
    for i in grid::stride(p.len()) {
        let product = row_times(side, i, p);
        q[i].set(product);
        sum += p[i] * product;
    }
    add_up(sum, &pq[0]);
}

/// Moves `x` along `p` to where the error is least, updates the residual `r`, and adds the new
/// `r · r` to `next_rr`.
#[kernel(block = 256)]
pub fn descend(
    rr: &[f64],
    pq: &[f64],
    p: &[f64],
    q: &[f64],
    x: &[Slot<f64>],
    r: &[Slot<f64>],
    next_rr: &[Slot<f64>],
) {
    let (alpha, mut sum) = (ratio(rr[0], pq[0]), 0.0);
    for i in grid::stride(p.len()) {
        let residual = r[i].get() - alpha * q[i];
        x[i].set(x[i].get() + alpha * p[i]);
        r[i].set(residual);
        sum += residual * residual;
    }
    add_up(sum, &next_rr[0]);
}

/// Turns `p` to the next direction.
#[kernel(block = 256)]
pub fn turn(rr: &[f64], next_rr: &[f64], r: &[f64], p: &[Slot<f64>]) {
    let beta = ratio(next_rr[0], rr[0]);
    for i in grid::stride(p.len()) {
        p[i].set(r[i] + beta * p[i].get());
    }
}

/// Element `i` of `A v`: four times that point, less its neighbours in the square.
pub fn row_times(side: usize, i: usize, v: &[f64]) -> f64 {
    let column = i % side;
    let left = if column > 0 { v[i - 1] } else { 0.0 };
    let right = if column + 1 < side { v[i + 1] } else { 0.0 };
    let above = if i >= side { v[i - side] } else { 0.0 };
    let below = if i + side < v.len() { v[i + side] } else { 0.0 };
    4.0 * v[i] - left - right - above - below
}

/// Adds every thread's value to `total`, with one atomic operation for each block.
fn add_up(value: f64, total: &Slot<f64>) {
    let sum = block::reduce(value, |a, b| a + b);
    if thread::index().x == 0 {
        total.fetch_add(sum);
    }
}

/// Makes an iteration do nothing once the solution is exact.
fn ratio(a: f64, b: f64) -> f64 {
    if b == 0.0 { 0.0 } else { a / b }
}
