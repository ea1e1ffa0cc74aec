use offload_kernel::prelude::*;

#[kernel]
fn not_plain(_: &[bool]) {}

#[kernel]
fn slot_of_not_plain(_: &[Slot<char>]) {}

fn main() {}
