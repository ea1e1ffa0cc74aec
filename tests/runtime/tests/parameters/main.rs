//! Each kind of parameter, and the buffers and views that a launch passes for them.

mod borrowed;
mod shapes;
mod values;
mod views;

use offload_stand_in::Driver;
use offload_test_support::start;

offload_test_support::again_on_other_devices!();

#[test]
fn again_on_each_stand_in() {
    Driver::run_again_on(&Driver::ALL);
}

#[test]
fn again_as_checked_ptx() {
    Driver::run_again_on(&[Driver::CUDA_CHECKED]);
}

/// The message of an error that is the caller's mistake.
#[track_caller]
fn refusal<T>(result: Result<T, impl Into<offload::Error>>) -> String {
    let error: offload::Error = result.err().expect("an error").into();
    assert_eq!(error.kind(), offload::ErrorKind::InvalidArgument, "{error}");
    error.to_string()
}
