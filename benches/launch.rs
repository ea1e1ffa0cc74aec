//! `cargo bench --bench launch -- [CASE...]`
//!
//! What the runtime costs around kernels that do next to nothing. Prints `name median_ns min_ns`.

mod timing;

use std::error::Error;
use std::process::ExitCode;

use offload::{Device, Grid, Queue, Result};
use offload_benches::{BLOCK, empty, saxpy};
use timing::measure;

const BATCH: usize = 1000;

type Case = (&'static str, fn(&str, &Queue) -> Result<()>);

const CASES: &[Case] = &[
    ("launch_sync", |name, queue| launch_empty(name, queue, 1)),
    ("launch_batch", |name, queue| launch_empty(name, queue, BATCH)),
    ("buffers_sync", |name, queue| launch_with_buffers(name, queue, 1)),
    ("buffers_batch", |name, queue| launch_with_buffers(name, queue, BATCH)),
    ("two_queues", alternate_queues),
    ("round_trip", round_trip),
    ("idle_sync", |name, queue| measure(name, BATCH, || (0..BATCH).try_for_each(|_| queue.sync()))),
];

fn main() -> ExitCode {
    match run_all() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::from(2)
        }
    }
}

fn run_all() -> std::result::Result<(), Box<dyn Error>> {
    let cases = timing::select(CASES, |case| case.0, &timing::requested())?;
    let queue = Device::best()?.queue()?;
    eprintln!("device: {}", queue.device());
    Ok(cases.into_iter().try_for_each(|(name, run)| run(name, &queue))?)
}

/// `batch` launches of one thread with no arguments, then one wait.
fn launch_empty(name: &str, queue: &Queue, batch: usize) -> Result<()> {
    let empty = queue.device().kernel(empty)?;
    measure(name, batch, || {
        (0..batch).try_for_each(|_| queue.launch(&empty, Grid::new(1, 1), ()))?;
        queue.sync()
    })
}

/// The same with one block that reads one buffer and writes another.
fn launch_with_buffers(name: &str, queue: &Queue, batch: usize) -> Result<()> {
    let saxpy = queue.device().kernel(saxpy)?;
    let (x, mut y) = (queue.zeroed(BLOCK)?, queue.zeroed(BLOCK)?);
    measure(name, batch, || {
        (0..batch).try_for_each(|_| queue.launch(&saxpy, Grid::cover(BLOCK), (2.0, &x, &mut y)))?;
        queue.sync()
    })
}

/// Each launch writes a buffer that the other queue wrote last, and so waits for that queue.
fn alternate_queues(name: &str, queue: &Queue) -> Result<()> {
    let saxpy = queue.device().kernel(saxpy)?;
    let queues = [queue, &queue.device().queue()?];
    let (x, mut y) = (queue.zeroed(BLOCK)?, queue.zeroed(BLOCK)?);
    measure(name, BATCH, || {
        for queue in queues.iter().cycle().take(BATCH) {
            queue.launch(&saxpy, Grid::cover(BLOCK), (2.0, &x, &mut y))?;
        }
        queues.iter().try_for_each(|queue| queue.sync())
    })
}

/// Two uploads of 1 KiB into new buffers, a launch and a download.
fn round_trip(name: &str, queue: &Queue) -> Result<()> {
    let saxpy = queue.device().kernel(saxpy)?;
    measure(name, 1, || {
        let (x, mut y) = (queue.upload(&[1.0; BLOCK])?, queue.upload(&[1.0; BLOCK])?);
        queue.launch(&saxpy, Grid::cover(BLOCK), (2.0, &x, &mut y))?;
        queue.download(&y).map(drop)
    })
}
