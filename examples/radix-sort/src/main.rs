//! Sorts random keys on the best device, and compares the result and the time with `sort_unstable`.

use std::time::{Duration, Instant};
use std::{iter, mem};

use anyhow::{Result, ensure};
use clap::Parser;
use offload::{Device, Grid};
use radix_sort::{BITS, DIGITS, THREADS, TILE, count, scan, scatter};

/// Sorts random 32-bit keys.
#[derive(Parser)]
struct Options {
    /// How many
    #[arg(default_value_t = 1 << 24)]
    keys: u32,
}

fn main() -> Result<()> {
    run(random_keys(Options::parse().keys as usize))
}

fn random_keys(len: usize) -> Vec<u32> {
    let mut random = fastrand::Rng::with_seed(1);
    iter::repeat_with(|| random.u32(..)).take(len).collect()
}

fn run(mut keys: Vec<u32>) -> Result<()> {
    let device = Device::best()?;
    let (sorted, time) = sort(&device, &keys)?;

    let start = Instant::now();
    keys.sort_unstable();
    let plain = start.elapsed();
    ensure!(sorted == keys, "the two sorts disagree");

    println!("{} keys, in the same order from both sorts", keys.len());
    println!("{plain:>10.2?}  sort_unstable, on one core");
    println!("{time:>10.2?}  radix sort, on {device}, without the copies");
    Ok(())
}

/// Gives the keys in order, and how long the device took by its own clock.
fn sort(device: &Device, keys: &[u32]) -> offload::Result<(Vec<u32>, Duration)> {
    let queue = device.queue()?;
    let (count, scan) = (device.kernel(count)?, device.kernel(scan)?);
    let scatter = device.kernel(scatter)?;

    let tiles = keys.len().div_ceil(TILE);
    let (mut from, mut to) = (queue.upload(keys)?, queue.zeroed(keys.len())?);
    let mut counts = queue.zeroed(DIGITS * tiles)?;

    let start = queue.timed_event()?;
    for shift in (0..u32::BITS).step_by(BITS as usize) {
        queue.launch(&count, Grid::new(tiles, THREADS), (shift, &from, &mut counts))?;
        queue.launch(&scan, Grid::new(1, THREADS), (&mut counts,))?;
        queue.launch(&scatter, Grid::new(tiles, THREADS), (shift, &from, &counts, &mut to))?;
        mem::swap(&mut from, &mut to);
    }
    let time = queue.timed_event()?.elapsed_since(&start)?;
    Ok((queue.download(&from)?, time))
}

#[cfg(test)]
mod tests {
    use super::*;

    offload_test_support::again_on_other_devices!();

    #[test]
    fn no_keys_one_key_and_more_than_a_tile() -> Result<()> {
        [0, 1, TILE + 300].into_iter().try_for_each(|len| run(random_keys(len)))
    }

    #[test]
    fn a_whole_row_with_one_digit() -> Result<()> {
        run([[u32::MAX; THREADS], [0x7777_7777; THREADS]].concat())
    }

    #[test]
    fn the_scan_carries_from_row_to_row() -> Result<()> {
        let (device, queue) = offload_test_support::start();
        let mut counts = queue.upload(&[1; 600])?;
        queue.launch(&device.kernel(scan)?, Grid::new(1, THREADS), (&mut counts,))?;
        assert_eq!(queue.download(&counts)?, Vec::from_iter(0..600));
        Ok(())
    }
}
