//! `cargo bench --bench nvcc -- [WORKLOAD...]`
//!
//! Each workload beside the same one in CUDA C, on an NVIDIA GPU. Both are checked against the scalar
//! reference and launched by the same code. Prints `name offload_ns nvcc_ns ratio`.
//!
//! `BENCH_FATBIN` names `peers/kernels.cu` as `nvcc -O3` has compiled it. The GPU bundle has one.
#![allow(unsafe_code)]

#[allow(dead_code, reason = "this benchmark samples two things in turn")]
mod timing;
#[allow(dead_code, reason = "every workload has the same batch here")]
mod workloads;

use std::error::Error;
use std::process::ExitCode;
use std::time::{Duration, Instant};
use std::{env, fs};

use offload_core::image::{Image, KernelInfo};
use offload_core::{
    Address, Device, DeviceInfo, ErrorKind, Kernel, MemoryKind, Platform, Program, Queue, Result,
};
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
    if device.info().platform != offload_cuda::NAME {
        eprintln!("nothing to compare: {device} is not an NVIDIA GPU");
        return Ok(());
    }
    offload_core::register("nvcc", || Ok(Box::new(Twin(offload_cuda::platform()?))))?;
    let twin = offload::Device::by_id(&format!("nvcc:{}", device.info().ordinal))?;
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

/// The CUDA backend, but for loading the CUDA C kernels in place of the package's own.
struct Twin<T: ?Sized>(Box<T>);

// SAFETY: the CUDA backend does the work.
unsafe impl Platform for Twin<dyn Platform> {
    fn devices(&self) -> Result<Vec<DeviceInfo>> {
        self.0.devices()
    }

    fn open(&self, info: &DeviceInfo) -> Result<Box<dyn Device>> {
        Ok(Box::new(Twin(self.0.open(info)?)))
    }
}

// SAFETY: as above.
unsafe impl Device for Twin<dyn Device> {
    unsafe fn allocate(&self, kind: MemoryKind, bytes: usize) -> Result<Address> {
        // SAFETY: the caller's promise.
        unsafe { self.0.allocate(kind, bytes) }
    }

    unsafe fn free(&self, kind: MemoryKind, address: Address, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.0.free(kind, address, bytes) }
    }

    fn queue(&self) -> Result<Box<dyn Queue>> {
        self.0.queue()
    }

    unsafe fn load(&self, _: &Image<'_>) -> Result<Box<dyn Program>> {
        let path = env::var_os("BENCH_FATBIN").unwrap_or_default();
        let code = fs::read(&path).map_err(|error| {
            offload::Error::new(
                ErrorKind::InvalidSetting,
                format!("BENCH_FATBIN={path:?}: {error}"),
            )
        })?;
        // SAFETY: whoever runs the benchmark vouches for the file.
        Ok(Box::new(Twin(unsafe { self.0.load_foreign(&code) }?)))
    }
}

// SAFETY: each CUDA C kernel takes the arguments of the Rust one that it is named after, which
// `cargo xtask vendor-checks` verifies, and the workloads stay within their buffers.
unsafe impl Program for Twin<dyn Program> {
    unsafe fn kernel(&self, info: &KernelInfo) -> Result<Box<dyn Kernel>> {
        let name = info.name.rsplit("::").next().unwrap_or_default();
        // SAFETY: foreign code is asked only by name.
        unsafe { self.0.kernel(&KernelInfo::new(name, name)) }
    }
}
