//! `cargo bench --bench nvcc -- [WORKLOAD...]`
//!
//! Each workload beside the same one in CUDA C. Both are checked against the scalar
//! reference and launched by the same code. Prints `name offload_ns nvcc_ns ratio`.
//!
//! On an NVIDIA GPU, `BENCH_FATBIN` names `peers/kernels.cu` as `nvcc -O3` has compiled it, and the GPU
//! bundle has that. On any other device, `BENCH_IMAGE` names an image of nvcc's PTX for it, which
//! `cargo xtask ptx-speed` makes. It can also name the image of another build of the Rust kernels.

#[allow(dead_code, reason = "this benchmark samples two things in turn")]
mod timing;
mod twins;
#[allow(dead_code, reason = "every workload has the same batch here")]
mod workloads;

use std::error::Error;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use offload::Result;
use workloads::{WORKLOADS, scale};

const BUDGET: Duration = Duration::from_millis(500);
/// Launches for each wait, so that the wait is a small part of a sample.
const BATCH: usize = 20;

fn main() -> ExitCode {
    match run_all() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn run_all() -> Result<(), Box<dyn Error>> {
    let workloads = timing::select(WORKLOADS, |workload| workload.name, &timing::requested())?;
    let (device, factor) = (offload::Device::best()?, scale::requested()?);
    if ["BENCH_FATBIN", "BENCH_IMAGE"].map(std::env::var_os) == [None, None] {
        eprintln!("nothing to compare: neither BENCH_FATBIN nor BENCH_IMAGE is set");
        return Ok(());
    }
    let twin = twins::of(&device)?;
    let queues = [device.queue()?, twin.queue()?];
    eprintln!("device: {device}");

    let mut failures = 0;
    for workload in workloads {
        let prepare = |queue, by| {
            (workload.prepare)(queue, scale::size(workload, factor))
                .inspect_err(|failure| eprintln!("{} by {by}: {failure}", workload.name))
        };
        match (prepare(&queues[0], "Offload"), prepare(&queues[1], "nvcc")) {
            (Ok(ours), Ok(theirs)) => {
                let [ours, theirs] = medians([ours, theirs], &queues)?;
                println!("{} {ours:.0} {theirs:.0} {:.2}", workload.name, ours / theirs);
            }
            _ => failures += 1,
        }
    }
    if failures == 0 { Ok(()) } else { Err(format!("{failures} workloads failed").into()) }
}

/// Nanoseconds for each launch. The two take turns, so that clock speed is the same for both.
fn medians(mut launches: [workloads::Launch; 2], queues: &[offload::Queue; 2]) -> Result<[f64; 2]> {
    let (mut samples, deadline) = ([Vec::new(), Vec::new()], Instant::now() + BUDGET);
    while samples[0].len() < 3 || Instant::now() < deadline {
        for ((launch, queue), samples) in launches.iter_mut().zip(queues).zip(&mut samples) {
            let start = Instant::now();
            (0..BATCH).try_for_each(|_| launch(queue)).and_then(|()| queue.sync())?;
            samples.push(start.elapsed());
        }
    }
    Ok(samples.map(|mut samples| {
        samples.sort();
        samples[samples.len() / 2].as_nanos() as f64 / BATCH as f64
    }))
}
