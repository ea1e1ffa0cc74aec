use offload_kernel::prelude::*;

// Inside the kernel's expansion this name is another, longer constant.
const __OFFLOAD_NAME: &str = "a";

#[kernel]
fn overruns(_: &[Slot<[u8; __OFFLOAD_NAME.len()]>]) {}

fn main() {}
