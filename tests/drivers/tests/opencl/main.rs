//! The OpenCL backend: on a fake loader, and on a real driver in the tests that are ignored.
#![allow(unsafe_code)]

mod calls;
mod fake;
mod listing;
mod on_opencl;
#[path = "../../../../crates/offload-foreign/tests/foreign/spirv_samples.rs"]
mod spirv_samples;

use std::process::Command;
use std::{env, thread};

/// A child process that runs the calling test alone.
fn this_test() -> Command {
    let mut child = Command::new(env::current_exe().unwrap());
    child.args(["--exact", thread::current().name().unwrap(), "--include-ignored", "--nocapture"]);
    child
}
