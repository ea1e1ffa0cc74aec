//! Right kernels give the right results and no finding, with 32 lanes and with 64.

use std::ops::Range;

use offload::{Device, Grid, Result};
use offload_checked_tests::right::{atomics::*, blocks::*, lanes::*};

use crate::{checked, run};

/// Each case gives the start of `y`, from the size of a lane group.
macro_rules! right {
    ($($kernel:ident, $blocks:tt x $threads:expr, $expected:expr;)*) => {
        mod passes {$(
            #[test]
            fn $kernel() -> super::Result<()> {
                use super::*;
                for lanes in [32, 64] {
                    let y = run(&Device::checked(lanes)?, super::$kernel, Grid::new($blocks, $threads))?;
                    let expected: fn(u32) -> Vec<u32> = $expected;
                    assert_eq!(y[..expected(lanes).len()], expected(lanes), "{lanes} lanes");
                }
                Ok(())
            }
        )*}
    };
}

fn each(count: u32, value: impl Fn(u32) -> u32) -> Vec<u32> {
    (0..count).map(value).collect()
}

/// The threads of `t`'s lane group, in a block of 100.
fn group(t: u32, lanes: u32) -> Range<u32> {
    t / lanes * lanes..100.min((t / lanes + 1) * lanes)
}

right! {
    tree_sums, 2 x 64, |_| vec![(0..64).sum(), (64..128).sum(), 0];
    scan_between_two_tiles, 2 x 64, |_| each(128, |i| (i / 64 * 64..=i).sum());
    transpose, 1 x (8, 8), |_| each(64, |i| i % 8 * 8 + i / 8);
    writers_return_early, 1 x 64, |_| each(32, |t| 63 - t);
    neighbouring_bytes, 1 x 64, |_| each(16, |t| 0x0302_0100 + t * 0x0404_0404);
    barrier_orders_global_memory, 2 x 64, |_| each(128, |i| i ^ 1);
    guarded_read_of_a_global, 2 x 64, |_| each(128, |i| if i == 3 { 9 } else { 1 });
    private_arrays_across_barriers, 2 x 64, |_| each(128, |i| {
        let mut values = each(9, |k| (i * 7 + k * 31) % 128);
        values.sort();
        values[i as usize % 9]
    });
    deep_recursion, 1 x 64, |_| each(64, |i| {
        let word = ["one", "three", "eleven"][i as usize % 3].as_bytes();
        let letters = (1..=i as usize * 15).map(|depth| u32::from(word[depth % word.len()]));
        let total = letters.enumerate().map(|(at, letter)| if at == 0 { letter } else { 3 * letter });
        if i == 0 { 1 } else { 3 + total.sum::<u32>() }
    });
    long_loop, 1 x 8, |_| each(8, |i| (0..10_000).fold((i, 1u32), |(a, b), _| (b, a.wrapping_add(b))).0);
    progress_only_in_memory, 1 x 4, |_| vec![100];
    unaligned_and_unchecked, 1 x 64, |_| vec![0, 1 << 24, 1 << 16, 1 << 8, 1];

    histogram, 2 x 64, |_| vec![26, 26, 26, 25, 25, 0];
    exchange_loop, 2 x 64, |_| vec![127 * 128];
    append, 2 x 64, |_| [vec![32], vec![1; 32], vec![0]].concat();
    lock, 2 x 64, |_| vec![0, (0..128).sum()];
    turns_from_the_last_thread, 1 x 64, |_| {
        vec![64, (0..64).fold(0u32, |digest, turn| digest.wrapping_mul(3).wrapping_add(turn))]
    };
    last_block_sums, 4 x 32, |_| vec![4, (0..128).sum()];
    last_thread_sums_after_fences, 4 x 32, |_| vec![128, (0..128).sum()];
    block_fences_within_a_block, 2 x 64, |_| vec![1, 40, 40, 1, 40, 40];
    release_sequence, 3 x 1, |_| vec![2, 42, 42];
    chain_of_blocks, 20 x 1, |_| each(20, |b| (0..=b).sum());
    float_sum, 1 x 64, |_| vec![(0..64).sum(); 64];

    lane_scan, 1 x 100, |lanes| each(100, |t| (group(t, lanes).start..=t).sum());
    block_scan, 1 x 100, |_| each(100, |t| (t + 1..100).sum());
    partitions, 1 x 100, |lanes| each(100, |t| {
        let part = group(t, lanes).filter(|other| other % 7 != 6 && other % 2 == t % 2);
        if t % 7 == 6 { 0 } else if t % 2 == 0 { part.sum() } else { part.count() as u32 }
    });
    lanes_share_a_tile, 1 x 104, |_| each(104, |t| (t & !7..=t | 7).sum());
    pairs_pass_a_value_on, 1 x 100, |_| each(100, |t| t ^ 3);
    active_in_a_loop, 1 x 100, |lanes| each(100, |t| {
        let with = |turn| group(t, lanes).filter(|other| (other + turn) % 3 == 0).count() as u32;
        let digest = (0..4).filter(|turn| (t + turn) % 3 == 0).fold(0, |sum, turn| sum * 100 + with(turn));
        digest * 100 + group(t, lanes).len() as u32
    });
}

#[test]
fn the_host_has_the_same_active_lanes() -> Result<()> {
    let on = |device| run(&device, active_in_a_loop, Grid::new(1, 100));
    assert_eq!(on(checked())?, on(Device::host()?)?);
    Ok(())
}

#[test]
fn a_million_threads() -> Result<()> {
    let (device, count) = (checked(), 1_000_000);
    let queue = device.queue()?;
    let (x, mut y) = (queue.upload(&vec![1.0; count])?, queue.upload(&vec![2.0; count])?);
    queue.launch(&device.kernel(saxpy)?, Grid::cover(count), (3.0, &x, &mut y))?;
    assert!(queue.download(&y)?.iter().all(|&value| value == 5.0));
    Ok(())
}

#[test]
fn a_long_chain_of_releases() -> Result<()> {
    let device = checked();
    let (queue, kernel) = (device.queue()?, device.kernel(count_in_order)?);
    let mut count = queue.zeroed(1)?;
    queue.launch(&kernel, Grid::new(100, 256), (&mut count,))?;
    assert_eq!(queue.download(&count)?, [25_600]);
    Ok(())
}
