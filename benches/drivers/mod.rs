//! A safe launch beside the raw driver call and beside cudarc.
//!
//! With no GPU, the benchmark runs again on stand-in drivers whose launch does nothing, so that all
//! that is timed is what each caller adds.
#![allow(unsafe_code)]

mod cudarc;
mod opencl;
mod raw;

use std::error::Error;
use std::time::{Duration, Instant};

use offload::{DeviceKind, Grid, Queue};
use offload_benches::{BLOCK, saxpy};
use offload_stand_in::{Driver, Temper};

use crate::BATCH;

const BUDGET: Duration = Duration::from_secs(2);

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Launches one block of `saxpy` [`BATCH`] times, and waits.
type Batch<'a> = Box<dyn FnMut() -> Result<()> + 'a>;

pub(crate) fn compare(name: &str, queue: &Queue) -> Result<()> {
    let info = queue.device().info();
    if info.platform == "opencl" {
        return opencl::compare(queue);
    }
    if info.kind != DeviceKind::Gpu {
        return Driver::LATEST.into_iter().try_for_each(|driver| on_stand_in(name, driver));
    }
    let mut callers = vec![("raw", raw::batch(queue)?), ("offload", safe(queue)?)];
    if info.platform == "cuda" {
        callers.push(("cudarc", cudarc::batch(info.ordinal, true)?));
        callers.push(("cudarc_untracked", cudarc::batch(info.ordinal, false)?));
    }

    // They take turns, so that noise and clock speed are the same for all.
    let (mut samples, deadline) = (vec![Vec::new(); callers.len()], Instant::now() + BUDGET);
    while Instant::now() < deadline {
        for ((_, batch), samples) in callers.iter_mut().zip(&mut samples) {
            let start = Instant::now();
            batch()?;
            samples.push(start.elapsed().as_nanos() as f64 / BATCH as f64);
        }
    }
    samples.iter_mut().for_each(|samples| samples.sort_by(f64::total_cmp));
    let median = |samples: &[f64]| samples[samples.len() / 2];
    for ((caller, _), own) in callers.iter().zip(&samples) {
        println!("{}_{caller} {:.0} {:.0}", info.platform, median(own), own[0]);
    }
    let (raw, ours) = (median(&samples[0]), median(&samples[1]));
    eprintln!("Offload adds {:.0} ns to a raw launch, a ratio of {:.2}", ours - raw, ours / raw);
    Ok(())
}

fn on_stand_in(name: &str, driver: Driver) -> Result<()> {
    let installed = Driver { temper: Temper::Hollow, ..driver }.install();
    let mut command = installed.command();
    // cudarc looks for its library on the loader's path.
    command.env("OFFLOAD_DEVICE", driver.platform()).env("LD_LIBRARY_PATH", installed.folder());
    let succeeded = command.arg(name).status()?.success();
    if succeeded { Ok(()) } else { Err(format!("the run on {driver} failed").into()) }
}

fn safe(queue: &Queue) -> Result<Batch<'_>> {
    let saxpy = queue.device().kernel(saxpy)?;
    let (x, mut y) = (queue.zeroed(BLOCK)?, queue.zeroed(BLOCK)?);
    Ok(Box::new(move || {
        for _ in 0..BATCH {
            queue.launch(&saxpy, Grid::cover(BLOCK), (2.0, &x, &mut y))?;
        }
        Ok(queue.sync()?)
    }))
}
