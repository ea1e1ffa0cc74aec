//! `cargo bench --bench kernels -- [WORKLOAD...]`
//!
//! Each workload is launched once and checked against a scalar reference, then timed. A sample is
//! a launch and the wait for it. The exit status is 1 for a wrong result and 2 for any other error.
//! `BENCH_SCALE=10` gives the streaming workloads ten times the data.

mod timing;
#[allow(dead_code, reason = "only the tests use the small sizes")]
mod workloads;

use std::process::ExitCode;

use offload::{Device, Queue};
use workloads::{Failure, WORKLOADS, Workload, scale};

fn main() -> ExitCode {
    match run_all() {
        Ok(()) => ExitCode::SUCCESS,
        Err((status, message)) => {
            eprintln!("{message}");
            ExitCode::from(status)
        }
    }
}

fn run_all() -> Result<(), (u8, String)> {
    let workloads = timing::select(WORKLOADS, |workload| workload.name, &timing::requested());
    let workloads = workloads.map_err(|message| (2, message))?;
    let factor = scale::requested().map_err(|message| (2, message))?;
    let queue = Device::best().and_then(|device| device.queue());
    let queue = queue.map_err(|error| (2, error.to_string()))?;
    eprintln!("device: {}", queue.device());
    for workload in workloads {
        run(workload, factor, &queue).map_err(|failure| {
            let status = if matches!(failure, Failure::Wrong { .. }) { 1 } else { 2 };
            (status, format!("{}: {failure}", workload.name))
        })?;
    }
    Ok(())
}

fn run(workload: &Workload, factor: usize, queue: &Queue) -> Result<(), Failure> {
    let mut launch = (workload.prepare)(queue, scale::size(workload, factor))?;
    Ok(timing::measure(workload.name, workload.batch, || {
        (0..workload.batch).try_for_each(|_| launch(queue))?;
        queue.sync()
    })?)
}
