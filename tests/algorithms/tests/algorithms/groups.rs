//! Partitions, runs and segments.

use fastrand::Rng;
use offload::Result;
use offload_algorithms::prelude::*;

use crate::{SAME, affine, assert_same, compose, draw, lengths, queue};

/// Ascending offsets from 0 to `len`, for segments from empty ones to most of the whole.
fn offsets(len: usize, rng: &mut Rng) -> Vec<u32> {
    let mut offsets = vec![0];
    while let Some(&last) = offsets.last().filter(|&&last| last < len as u32) {
        let bits = if rng.u8(..8) == 0 { rng.u32(..=len.ilog2()) } else { 2 };
        offsets.push((last + rng.u32(..=1 << bits)).min(len as u32));
    }
    offsets
}

#[test]
fn partitions_keep_their_order() -> Result<()> {
    let queue = queue();
    for (len, mut rng) in lengths(&queue) {
        let x = draw(len, &mut rng, |it| it.i16(..));
        let (first, second) = queue.partition(&queue.upload(&x)?, |it| it % 5 == 0)?;
        let expected: (Vec<_>, Vec<_>) = x.iter().partition(|it| *it % 5 == 0);
        assert_same(&queue, &first, &expected.0);
        assert_same(&queue, &second, &expected.1);
    }
    Ok(())
}

#[test]
fn runs_are_found_and_reduced() -> Result<()> {
    let queue = queue();
    for (len, mut rng) in lengths(&queue) {
        let (ends, maps) = (offsets(len, &mut rng), draw(len, &mut rng, affine));
        let keys = Vec::from_iter(
            ends.windows(2).flat_map(|ends| vec![rng.u8(..5); (ends[1] - ends[0]) as usize]),
        );
        let (mut firsts, mut lens, mut totals, mut rest) =
            (Vec::new(), Vec::new(), Vec::new(), &maps[..]);
        for run in keys.chunk_by(u8::eq) {
            firsts.push(run[0]);
            lens.push(run.len());
            totals.push(rest.split_off(..run.len()).unwrap().iter().copied().fold(SAME, compose));
        }
        let (keys, maps) = (queue.upload(&keys)?, queue.upload(&maps)?);
        assert_same(&queue, &queue.unique(&keys)?, &firsts);
        let (found_firsts, found_lens) = queue.run_lengths(&keys)?;
        assert_same(&queue, &found_firsts, &firsts);
        assert_same(&queue, &found_lens, &lens);
        let ((mut found_firsts, mut found_totals), count) =
            queue.deferred().reduce_by_key(&keys, &maps, compose)?;
        found_firsts.truncate(count.get()?);
        found_totals.truncate(count.get()?);
        assert_same(&queue, &found_firsts, &firsts);
        assert_same(&queue, &found_totals, &totals);
    }
    Ok(())
}

#[test]
fn segments_have_any_lengths() -> Result<()> {
    let queue = queue();
    for (len, mut rng) in lengths(&queue) {
        let maps = draw(len, &mut rng, affine);
        for offsets in [offsets(len, &mut rng), vec![len as u32 / 7, len as u32 / 2 * 2], vec![]] {
            let total = |ends: &[u32]| {
                maps[ends[0] as usize..ends[1] as usize].iter().copied().fold(SAME, compose)
            };
            let found = queue.reduce_segments(
                &queue.upload(&maps)?,
                &queue.upload(&offsets)?,
                SAME,
                compose,
            )?;
            assert_same(&queue, &found, &Vec::from_iter(offsets.windows(2).map(total)));
        }
    }
    Ok(())
}
