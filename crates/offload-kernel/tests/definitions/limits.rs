use offload_kernel::prelude::*;

#[kernel(block = 0)]
fn no_threads() {}

#[kernel(block = (32, 33))]
fn too_many_threads() {}

#[kernel]
fn too_many_bytes(_: [u8; 4065]) {}

#[derive(Clone, Copy, ByValue)]
#[repr(align(512))]
struct Page(u8);

#[kernel]
fn too_aligned(_: Page) {}

fn main() {}
