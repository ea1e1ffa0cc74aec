use offload_kernel::prelude::*;

#[kernel]
struct NotAFunction;

#[kernel]
async fn asynchronous() {}

#[kernel]
const fn constant() {}

#[kernel]
extern "C" fn foreign() {}

#[kernel]
fn anonymous_generic(_: &[impl Copy]) {}

#[kernel]
fn returns() -> u32 {
    1
}

struct Owner;

impl Owner {
    #[kernel]
    fn method(&self) {}
}

fn main() {}
