use offload_kernel::prelude::*;

#[derive(Parameter)]
struct Unnamed<'a>(&'a [f32]);

#[derive(Parameter)]
struct Owns {
    value: f32,
}

#[derive(Parameter)]
struct TwoLifetimes<'a, 'b> {
    first: &'a [f32],
    second: &'b [f32],
}

#[derive(Parameter)]
struct Exclusive<'a> {
    values: &'a mut [f32],
}

#[derive(Parameter)]
struct NotPlain<'a> {
    letters: &'a [char],
}

#[derive(Parameter)]
struct Outlives<'a> {
    values: &'a [f32],
    table: &'static [f32],
}

fn main() {}
