//! Draws keys on the best device, sorts them and finds the commonest, all with `offload-algorithms`.

use std::time::Instant;

use anyhow::{Result, ensure};
use clap::Parser;
use offload::Device;
use offload_algorithms::prelude::*;

offload::kernels!();

/// Sorts random 32-bit keys, beside `sort_unstable`.
#[derive(Parser)]
struct Options {
    /// How many
    #[arg(default_value_t = 1 << 24)]
    keys: usize,
}

fn main() -> Result<()> {
    run(Options::parse().keys)
}

fn run(len: usize) -> Result<()> {
    let device = Device::best()?;
    let (queue, random) = (device.queue()?, Random::new(1));
    let mut keys = queue.range(0..len).map(move |i| random.u32(i)).collect()?;
    let mut expected = queue.download(&keys)?;

    let start = queue.timed_event()?;
    queue.sort(&mut keys)?;
    let ours = queue.timed_event()?.elapsed_since(&start)?;

    let start = Instant::now();
    expected.sort_unstable();
    let plain = start.elapsed();
    ensure!(queue.download(&keys)? == expected, "the two sorts disagree");

    let (distinct, counts) = queue.run_lengths(&keys)?;
    let most = queue.iter(&counts).max()?.unwrap_or(0);
    let runs = expected.chunk_by(u32::eq).map(<[u32]>::len);
    ensure!(
        (distinct.len(), most) == (runs.clone().count(), runs.max().unwrap_or(0)),
        "the counts are wrong"
    );

    println!(
        "{len} keys, of which {} are distinct and none is there over {most} times",
        distinct.len()
    );
    println!("{plain:>10.2?}  sort_unstable, on one core");
    println!("{ours:>10.2?}  sort, on {device}");
    Ok(())
}

#[cfg(test)]
mod tests {
    offload_test_support::again_on_other_devices!();

    #[test]
    fn no_keys_one_key_and_several_tiles() -> anyhow::Result<()> {
        [0, 1, 20_000].into_iter().try_for_each(super::run)
    }
}
