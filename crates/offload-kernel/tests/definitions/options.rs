use offload_kernel::prelude::*;

#[kernel(threads = 256)]
fn unknown() {}

#[kernel(block = 8, block = 8)]
fn twice() {}

#[kernel(block = (2, 2, 2, 2))]
fn four_dimensions() {}

#[kernel(math = "quick")]
fn unknown_math() {}

#[kernel(math = "fast", math = "exact")]
fn math_twice() {}

fn main() {}
