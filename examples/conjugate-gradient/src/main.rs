//! Records one iteration as a graph, replays it until the system is solved, and checks the solution.

use std::time::Instant;

use anyhow::{Result, bail, ensure};
use clap::{Parser, value_parser};
use conjugate_gradient::{descend, multiply, row_times, turn};
use offload::{Device, Grid};

/// The residual at which to stop, as a share of the right-hand side.
const TOLERANCE: f64 = 1e-12;
/// Looking at the residual waits for the device, so it is done only this often.
const REPLAYS_PER_LOOK: usize = 20;

/// Solves Poisson's equation on a square.
#[derive(Parser)]
struct Options {
    /// The points along each side
    #[arg(default_value_t = 512, value_parser = value_parser!(u16).range(1..=8192))]
    side: u16,
}

fn main() -> Result<()> {
    run(Options::parse().side.into())
}

fn run(side: usize) -> Result<()> {
    // Choose the answer, and make the question from it.
    let answer = Vec::from_iter((0..side * side).map(|i| (i as f64).sqrt().cos()));
    let b = Vec::from_iter((0..answer.len()).map(|i| row_times(side, i, &answer)));

    let (device, start) = (Device::best()?, Instant::now());
    let (x, iterations) = solve(&device, side, &b)?;
    println!("{device}: {} unknowns, {iterations} iterations, {:.2?}", x.len(), start.elapsed());

    let squares: f64 = x.iter().zip(&answer).map(|(x, answer)| (x - answer).powi(2)).sum();
    let error = (squares / x.len() as f64).sqrt();
    ensure!(error < 1e-6, "the solution is out by {error:.1e}");
    println!("the solution is right, with a root-mean-square error of {error:.1e}");
    Ok(())
}

/// Gives the solution, and the number of iterations.
fn solve(device: &Device, side: usize, b: &[f64]) -> Result<(Vec<f64>, usize)> {
    let queue = device.queue()?;
    let (multiply, descend) = (device.kernel(multiply)?, device.kernel(descend)?);
    let turn = device.kernel(turn)?;

    let bb: f64 = b.iter().map(|b| b * b).sum();
    let (mut x, mut q) = (queue.zeroed(b.len())?, queue.zeroed(b.len())?);
    let (mut r, mut p) = (queue.upload(b)?, queue.upload(b)?);
    let (mut rr, mut next_rr, mut pq) = (queue.upload(&[bb])?, queue.zeroed(1)?, queue.zeroed(1)?);

    // Just enough blocks to fill the device, so that there are few sums to add up.
    let blocks = multiply.best_occupancy(0)?.blocks;
    let grid = Grid::new(blocks.min(b.len().div_ceil(256)), 256);

    let mut iteration = queue.record();
    iteration.zero(&mut pq)?;
    iteration.launch(&multiply, grid, (side, &p, &mut q, &mut pq))?;
    iteration.zero(&mut next_rr)?;
    iteration.launch(&descend, grid, (&rr, &pq, &p, &q, &mut x, &mut r, &mut next_rr))?;
    iteration.launch(&turn, grid, (&rr, &next_rr, &r, &mut p))?;
    iteration.copy(&mut rr, &next_rr)?;
    let iteration = iteration.finish()?;

    for looks in 1..=side {
        (0..REPLAYS_PER_LOOK).try_for_each(|_| iteration.replay())?;
        if queue.download(&rr)?[0] <= TOLERANCE * TOLERANCE * bb {
            return Ok((queue.download(&x)?, looks * REPLAYS_PER_LOOK));
        }
    }
    bail!("the solver did not converge")
}

#[cfg(test)]
mod tests {
    offload_test_support::again_on_other_devices!();

    #[test]
    fn one_point_and_more_than_a_block() -> anyhow::Result<()> {
        [1, 17].into_iter().try_for_each(super::run)
    }

    #[test]
    fn again_on_each_stand_in() {
        use offload_stand_in::Driver;
        Driver::run_again_on(&Driver::ALL);
    }
}
