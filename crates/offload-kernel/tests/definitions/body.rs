use offload_kernel::prelude::*;

#[kernel]
fn writes_an_input(x: &[f32]) {
    x[0] = 1.0;
}

#[kernel]
fn keeps_a_buffer(x: &[f32]) {
    let _kept: &'static [f32] = x;
}

#[kernel]
fn follows_a_pointer(p: *const u32) {
    let _value = *p;
}

fn main() {}
