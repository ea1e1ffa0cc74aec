//! The checked device's time as the number of threads grows. Add `--profile dev` to see what
//! `cargo test` gets.

use std::time::Instant;

use offload::{Device, Grid, Queue, Result};
use offload_checked_tests::right::atomics::count_in_order;
use offload_checked_tests::right::blocks::{saxpy, tree_sums};

/// Prints the best of three times from a launch to the end of its wait.
fn time(
    name: &str,
    threads: usize,
    queue: &Queue,
    mut launch: impl FnMut() -> Result<()>,
) -> Result<()> {
    let mut best = f64::INFINITY;
    for _ in 0..3 {
        let start = Instant::now();
        launch()?;
        queue.sync()?;
        best = best.min(start.elapsed().as_secs_f64());
    }
    println!("{name:<20} {threads:>8} threads {best:>7.3} s");
    Ok(())
}

fn main() -> Result<()> {
    let device = Device::checked(32)?;
    let (queue, saxpy) = (device.queue()?, device.kernel(saxpy)?);
    let (sums, count) = (device.kernel(tree_sums)?, device.kernel(count_in_order)?);
    for n in [250_048, 1_000_000] {
        let (x, mut y) = (queue.zeroed(n)?, queue.zeroed(n)?);
        time("saxpy", n, &queue, || queue.launch(&saxpy, Grid::cover(n), (2.0, &x, &mut y)))?;
        let (x, mut y, grid) = (queue.zeroed(n)?, queue.zeroed(n)?, Grid::new(n / 64, 64));
        time("tree reduction", n, &queue, || queue.launch(&sums, grid, (&x, &mut y)))?;
        time("AcqRel counter", n, &queue, || queue.launch(&count, grid, (&mut y,)))?;
    }
    Ok(())
}
