//! Filters a long signal in chunks, on every device at once.
//!
//! Each device has a few tasks, and each task has its own queue and pinned buffers. So while one
//! task's kernel runs, another's chunk is copied in and a third's is copied out. A task takes the
//! next chunk when it is free, which gives a faster device more of them.

use std::array;
use std::f32::consts::PI;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::{Parser, value_parser};
use offload::{Device, DeviceKind, Grid, MemoryKind::Pinned};
use pipeline::{TAPS, filter, weigh};
use tokio::task::JoinSet;

const TASKS_PER_DEVICE: usize = 3;

/// Smooths a signal on every device.
#[derive(Parser)]
struct Options {
    /// How many chunks the signal has
    #[arg(long, default_value_t = 64)]
    chunks: u32,
    /// The samples in each
    #[arg(long, default_value_t = 1 << 20, value_parser = value_parser!(u32).range(1..))]
    samples: u32,
}

/// What all tasks share.
struct Job {
    weights: [f32; TAPS],
    samples: usize,
    chunks: usize,
    next_chunk: AtomicUsize,
}

#[tokio::main]
async fn main() -> Result<()> {
    let Options { chunks, samples } = Options::parse();
    run(&devices()?, chunks as usize, samples as usize).await
}

/// Every GPU, and the host. An OpenCL CPU would only be the host's cores again.
fn devices() -> Result<Vec<Device>> {
    let (mut all, host) = (Device::list()?, Device::host()?);
    all.retain(|device| device.info().kind == DeviceKind::Gpu || *device == host);
    Ok(all)
}

async fn run(devices: &[Device], chunks: usize, samples: usize) -> Result<()> {
    let weights =
        array::from_fn(|i| 2.0 / TAPS as f32 * (PI * i as f32 / TAPS as f32).sin().powi(2));
    let job = Arc::new(Job { weights, samples, chunks, next_chunk: AtomicUsize::new(0) });

    // A GPU takes longer to start than the host takes over the whole job.
    devices.iter().try_for_each(|device| device.kernel(filter).map(drop))?;
    let (mut tasks, start) = (JoinSet::new(), Instant::now());
    for (index, device) in devices.iter().enumerate() {
        for _ in 0..TASKS_PER_DEVICE {
            let work = work(device.clone(), job.clone());
            tasks.spawn(async move { (index, work.await) });
        }
    }
    let mut shares = vec![0; devices.len()];
    while let Some(ended) = tasks.join_next().await {
        let (index, done) = ended?;
        shares[index] += done?;
    }

    let rate = (chunks * samples) as f64 / start.elapsed().as_secs_f64() / 1e6;
    for (device, share) in devices.iter().zip(&shares) {
        println!("{share:>6} chunks on {device}");
    }
    ensure!(shares.iter().sum::<usize>() == chunks, "some chunks were lost");
    println!("{rate:.0} million samples a second, which match the host's where they were checked");
    Ok(())
}

/// Filters chunks until none is left, and says how many.
async fn work(device: Device, job: Arc<Job>) -> Result<usize> {
    let (queue, filter) = (device.queue()?, device.kernel(filter)?);
    let (len, padded) = (job.samples, job.samples + TAPS - 1);
    let (mut inbox, mut input) = (queue.zeroed_in(Pinned, padded)?, queue.zeroed(padded)?);
    let (mut outbox, mut output) = (queue.zeroed_in(Pinned, len)?, queue.zeroed(len)?);
    inbox.idle()?.await?;

    let mut done = 0;
    loop {
        let chunk = job.next_chunk.fetch_add(1, Relaxed);
        if chunk >= job.chunks {
            return Ok(done);
        }
        receive(chunk * len, &mut inbox.map_mut()?);

        // None of these waits, and the `await` leaves this thread to the other tasks.
        queue.copy(&mut input, &inbox)?;
        queue.launch(&filter, Grid::cover(len), (job.weights, &input, &mut output))?;
        queue.copy(&mut outbox, &output)?;
        outbox.idle()?.await?;

        check(&job, chunk * len, &outbox.map()?)?;
        done += 1;
    }
}

/// Stands for a file or a socket: gives the signal from sample `first` on.
fn receive(first: usize, samples: &mut [f32]) {
    for (i, sample) in (first..).zip(samples) {
        *sample = ((i as u32).wrapping_mul(0x9e37_79b9) >> 16) as f32;
    }
}

/// Stands for what uses the result: compares some of it with the host's own arithmetic.
fn check(job: &Job, first: usize, output: &[f32]) -> Result<()> {
    for i in (0..output.len()).step_by(output.len() / 100 + 1).chain([output.len() - 1]) {
        let mut window = [0.0; TAPS];
        receive(first + i, &mut window);
        let (found, expected) = (output[i], weigh(&job.weights, &window));
        ensure!(found == expected, "sample {} is {found}, and not {expected}", first + i);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    offload_test_support::again_on_other_devices!();

    #[tokio::test]
    async fn on_the_best_device() -> Result<()> {
        run(&[Device::best()?], 5, 300).await
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn on_every_device() -> Result<()> {
        run(&devices()?, 40, 1000).await
    }

    #[test]
    fn again_on_each_stand_in() {
        use offload_stand_in::Driver;
        Driver::run_again_on(&Driver::ALL);
    }
}
