//! Compares each kernel with the same Rust run natively, or with a sequential model.

mod cooperation;
mod ecosystem;
mod macros;
mod maths;
mod panics;
mod prints;

use offload_test_support::start;

offload_test_support::again_on_other_devices!();
