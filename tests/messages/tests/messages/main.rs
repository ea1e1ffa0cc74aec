//! Compares the messages of kernels with those of the same Rust run natively.

mod panics;
mod prints;

use offload_test_support::start;

offload_test_support::again_on_other_devices!();
