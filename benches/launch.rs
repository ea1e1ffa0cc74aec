//! `cargo bench --bench launch -- [CASE...]`
//!
//! What the runtime costs around kernels that do next to nothing. Prints `name median_ns min_ns`.

mod c_api;
mod drivers;
mod timing;

use std::error::Error;
use std::process::ExitCode;

use futures_lite::future::block_on;
use offload::{Device, ErrorKind, Grid, MemoryKind, Queue, Result};
use offload_benches::{BLOCK, empty, saxpy};
use timing::measure;

const BATCH: usize = 1000;
const SMALL: usize = 64;
const LARGE: usize = 64 << 20;

type Case = (&'static str, fn(&str, &Queue) -> Result<()>);

const CASES: &[Case] = &[
    ("launch_sync", |name, queue| launch_empty(name, queue, 1)),
    ("launch_batch", |name, queue| launch_empty(name, queue, BATCH)),
    ("buffers_sync", |name, queue| launch_with_buffers(name, queue, 1, 2)),
    ("buffers_batch", |name, queue| launch_with_buffers(name, queue, BATCH, 2)),
    ("c_launch_sync", |name, _| c_api::launch_empty(name, 1)),
    ("c_launch_batch", |name, _| c_api::launch_empty(name, BATCH)),
    ("c_buffers_sync", |name, _| c_api::launch_with_buffers(name, 1)),
    ("c_buffers_batch", |name, _| c_api::launch_with_buffers(name, BATCH)),
    ("live_10", |name, queue| launch_with_buffers(name, queue, BATCH, 10)),
    ("live_100000", |name, queue| launch_with_buffers(name, queue, BATCH, 100_000)),
    ("graph_replay", graph_replay),
    ("allocate_free", allocate_and_free),
    ("event_round_trip", |name, queue| launch_and(name, queue, || queue.event()?.wait())),
    ("launch_await", |name, queue| {
        launch_and(name, queue, || block_on(queue.event()?.into_future()))
    }),
    ("upload_small", |name, queue| upload(name, queue, SMALL)),
    ("upload_large", |name, queue| upload(name, queue, LARGE)),
    ("download_small", |name, queue| download(name, queue, SMALL)),
    ("download_large", |name, queue| download(name, queue, LARGE)),
    ("copy_small", |name, queue| copy(name, queue, MemoryKind::Device, SMALL)),
    ("copy_large", |name, queue| copy(name, queue, MemoryKind::Device, LARGE)),
    ("copy_pinned_large", |name, queue| copy(name, queue, MemoryKind::Pinned, LARGE)),
    ("two_queues", alternate_queues),
    ("round_trip", round_trip),
    ("idle_sync", |name, queue| measure(name, BATCH, || (0..BATCH).try_for_each(|_| queue.sync()))),
    ("beside_driver", |name, queue| {
        let comparison = drivers::compare(name, queue);
        comparison.map_err(|error| offload::Error::new(ErrorKind::Backend, error.to_string()))
    }),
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

/// The same with one block that reads one buffer and writes another, among `live` buffers in all.
fn launch_with_buffers(name: &str, queue: &Queue, batch: usize, live: usize) -> Result<()> {
    let saxpy = queue.device().kernel(saxpy)?;
    let (x, mut y) = (queue.zeroed(BLOCK)?, queue.zeroed(BLOCK)?);
    let _others = (2..live).map(|_| queue.zeroed::<f32>(BLOCK)).collect::<Result<Vec<_>>>()?;
    measure(name, batch, || {
        (0..batch).try_for_each(|_| queue.launch(&saxpy, Grid::cover(BLOCK), (2.0, &x, &mut y)))?;
        queue.sync()
    })
}

/// One replay of a batch of those launches, then one wait.
fn graph_replay(name: &str, queue: &Queue) -> Result<()> {
    let saxpy = queue.device().kernel(saxpy)?;
    let (x, mut y) = (queue.zeroed(BLOCK)?, queue.zeroed(BLOCK)?);
    let mut recorder = queue.record();
    for _ in 0..BATCH {
        recorder.launch(&saxpy, Grid::cover(BLOCK), (2.0, &x, &mut y))?;
    }
    let graph = recorder.finish()?;
    measure(name, BATCH, || graph.replay().and_then(|()| queue.sync()))
}

/// A zeroed buffer of 1 KiB is made and dropped.
fn allocate_and_free(name: &str, queue: &Queue) -> Result<()> {
    measure(name, BATCH, || {
        (0..BATCH).try_for_each(|_| queue.zeroed::<f32>(BLOCK).map(drop))?;
        queue.sync()
    })
}

/// An empty launch, and some way of waiting for it.
fn launch_and(name: &str, queue: &Queue, wait: impl Fn() -> Result<()>) -> Result<()> {
    let empty = queue.device().kernel(empty)?;
    measure(name, 1, || queue.launch(&empty, Grid::new(1, 1), ()).and_then(|()| wait()))
}

fn upload(name: &str, queue: &Queue, bytes: usize) -> Result<()> {
    let (mut to, from) = (queue.zeroed(bytes)?, vec![1u8; bytes]);
    measure(name, 1, || queue.upload_into(&mut to, &from))
}

fn download(name: &str, queue: &Queue, bytes: usize) -> Result<()> {
    let (mut to, from) = (vec![1u8; bytes], queue.zeroed(bytes)?);
    measure(name, 1, || queue.download_into(&mut to, &from))
}

/// From memory of some kind to the device's, then a wait.
fn copy(name: &str, queue: &Queue, kind: MemoryKind, bytes: usize) -> Result<()> {
    let (mut to, from) = (queue.zeroed::<u8>(bytes)?, queue.zeroed_in(kind, bytes)?);
    measure(name, 1, || queue.copy(&mut to, &from).and_then(|()| queue.sync()))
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
