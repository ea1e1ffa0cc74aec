//! Runs the package's kernels on the best device, and compares them with native Rust.

mod blocks;
mod cases;
mod cells;
mod random;

use offload_test_support::start;

offload_test_support::again_on_other_devices!();
