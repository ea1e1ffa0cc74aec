//! The tests that need a real driver. `--skip opencl::` leaves them out of a run of all ignored tests.

mod conformance;
mod interop;
