use offload_kernel::prelude::*;

#[kernel]
fn declared_lifetime<'a>(_: &'a [f32]) {}

#[kernel]
fn static_lifetime(_: &'static [f32]) {}

#[kernel]
fn exclusive(_: &mut [f32]) {}

#[kernel]
fn text(_: &str) {}

#[kernel]
fn each_is_reported(_: &f32, _: &[f32; 4]) {}

fn main() {
    let _ = exclusive().name();
}
