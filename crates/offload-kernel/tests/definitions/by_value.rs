use offload_kernel::prelude::*;

#[derive(Clone, Copy, ByValue)]
enum Choice {
    Left,
}

#[derive(Clone, Copy, ByValue)]
struct Borrows<'a>(&'a f32);

#[derive(Clone, Copy, ByValue)]
struct HoldsAReference {
    name: &'static str,
}

fn main() {}
