use offload_kernel::prelude::*;

type Hidden = &'static [f32];

#[kernel]
fn boxed(_: Box<f32>) {}

#[kernel]
fn reference_behind_an_alias(_: Hidden) {}

#[kernel]
fn function_pointer(_: fn()) {}

fn main() {}
