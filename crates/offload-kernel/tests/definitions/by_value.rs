use offload_kernel::prelude::*;

#[derive(Clone, Copy, ByValue)]
union Either {
    left: u8,
}

#[derive(Clone, Copy, ByValue)]
struct Borrows<'a>(&'a f32);

#[derive(Clone, Copy, ByValue)]
struct HoldsAReference {
    name: &'static str,
}

#[derive(Clone, Copy, ByValue)]
enum HoldsAFunction {
    Nothing,
    Function(fn()),
}

fn main() {}
