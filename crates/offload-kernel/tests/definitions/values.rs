use offload_kernel::prelude::*;

type Hidden = &'static [f32];

#[kernel]
fn boxed(_: Box<f32>) {}

#[kernel]
fn reference_behind_an_alias(_: Hidden) {}

#[kernel]
fn function_pointer(_: fn()) {}

#[kernel]
fn hidden_lifetime(_: Slice2<f32>) {}

#[kernel]
fn optional_of_a_named_lifetime(_: Option<&'static [f32]>) {}

fn main() {}
