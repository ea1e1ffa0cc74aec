use offload_kernel::prelude::*;

#[kernel]
fn not_plain(_: &[String]) {}

#[kernel]
fn slot_of_not_plain(_: &[Slot<char>]) {}

#[kernel]
fn optional_reference(_: Option<&f32>) {}

#[kernel]
fn rows_of_not_plain(_: Slice2<'_, char>) {}

struct Underived<'a>(&'a [f32]);

#[kernel]
fn struct_of_slices(_: Underived<'_>) {}

#[kernel]
fn tuple_of_slices(_: (&[f32], &[f32])) {}

struct Bare;

#[kernel]
fn not_even_clone(_: &[Bare]) {}

fn main() {
    let _ = (not_plain().name(), slot_of_not_plain().name());
}
