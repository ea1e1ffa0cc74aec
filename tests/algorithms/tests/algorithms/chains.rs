//! Each step and each end of a chain.

use offload::Result;
use offload_algorithms::prelude::*;

use crate::{SAME, Wide, affine, assert_same, compose, draw, is_slow, lengths, long, queue, wide};

fn scanned<T: Copy>(items: &[T], join: impl Fn(T, T) -> T) -> Vec<T> {
    let next =
        |total: &mut Option<T>, &item| Some(*total.insert(total.map_or(item, |it| join(it, item))));
    items.iter().scan(None, next).collect()
}

#[test]
fn steps_fuse_over_views() -> Result<()> {
    let queue = queue();
    for (len, mut rng) in lengths(&queue) {
        let (x, y) =
            (draw(len + 3, &mut rng, |it| it.u8(..)), draw(len, &mut rng, |it| it.u64(..1000)));
        let table = draw(256, &mut rng, |it| it.u64(..1000));
        let (x_there, y_there, table_there) =
            (queue.upload(&x)?, queue.upload(&y)?, queue.upload(&table)?);
        let k = rng.u64(..9);
        let chain = || {
            Ok::<_, offload::Error>(
                queue
                    .iter(x_there.slice(3..)?)
                    .zip(&y_there)
                    .enumerate()
                    .map_with(&table_there, move |(at, (x, y)), table| {
                        at as u64 + table[usize::from(x)] + k * y
                    }),
            )
        };
        let expected = Vec::from_iter(
            (0..len).map(|at| at as u64 + table[usize::from(x[at + 3])] + k * y[at]),
        );
        assert_same(&queue, &chain()?.collect()?, &expected);
        assert_eq!(chain()?.sum()?, expected.iter().sum::<u64>(), "{len}");
    }
    Ok(())
}

#[test]
fn filters_keep_their_order_and_guard_later_steps() -> Result<()> {
    let queue = queue();
    for (len, mut rng) in lengths(&queue) {
        let x = draw(len, &mut rng, |it| it.u32(..100));
        let there = queue.upload(&x)?;
        for least in [1, 90, 100] {
            let chain = || {
                queue
                    .iter(&there)
                    .filter(move |x| *x >= least)
                    .map(|x| [(1000 / x) as u8, x as u8, 7])
            };
            let expected = Vec::from_iter(
                x.iter().filter(|x| **x >= least).map(|&x| [(1000 / x) as u8, x as u8, 7]),
            );
            assert_same(&queue, &chain().collect()?, &expected);
            assert_eq!(chain().count()?, expected.len());
            let mut room = queue.upload(&vec![[9; 3]; expected.len() + 2])?;
            assert_eq!(chain().write(room.slice_mut(1..)?)?, expected.len());
            assert_same(&queue, &room, &[&[[9; 3]], &expected[..], &[[9; 3]]].concat());
        }
    }
    Ok(())
}

#[test]
fn functions_need_not_commute() -> Result<()> {
    let queue = queue();
    for (len, mut rng) in lengths(&queue) {
        let (maps, first) = (draw(len, &mut rng, affine), affine(&mut rng));
        let (there, inclusive) = (queue.upload(&maps)?, scanned(&maps, compose));
        assert_eq!(
            queue.iter(&there).reduce(SAME, compose)?,
            *inclusive.last().unwrap_or(&SAME),
            "{len}"
        );
        assert_same(&queue, &queue.iter(&there).scan(compose)?, &inclusive);
        let exclusive = scanned(&[&[first], &maps[..]].concat(), compose);
        assert_same(&queue, &queue.iter(&there).exclusive_scan(first, compose)?, &exclusive[..len]);
    }
    Ok(())
}

#[test]
fn elements_can_be_wide_or_odd() -> Result<()> {
    let queue = queue();
    let join = |a: Wide, b: Wide| Wide {
        map: compose(a.map, b.map),
        rest: [a.rest[0], b.rest[1], a.rest[2] ^ b.rest[2]],
    };
    let join_odd = |a: [u8; 3], b: [u8; 3]| [a[0], a[1].wrapping_add(b[1]), b[2]];
    for (len, mut rng) in lengths(&queue) {
        let (large, odd) = (
            draw(len, &mut rng, wide),
            draw(len, &mut rng, |it| [it.u8(..), it.u8(..), it.u8(..)]),
        );
        assert_same(
            &queue,
            &queue.iter(&queue.upload(&large)?).scan(join)?,
            &scanned(&large, join),
        );
        let kept = Vec::from_iter(odd.iter().copied().filter(|it| it[0] > 9));
        let found = queue.iter(&queue.upload(&odd)?).filter(|it| it[0] > 9).scan(join_odd)?;
        assert_same(&queue, &found, &scanned(&kept, join_odd));
    }
    Ok(())
}

#[test]
fn extremes_are_the_first_and_pass_over_nan() -> Result<()> {
    let queue = queue();
    for (len, mut rng) in lengths(&queue) {
        let x = draw(len, &mut rng, |it| if it.bool() { f32::NAN } else { it.i8(..) as f32 });
        let there = queue.upload(&x)?;
        let placed = |best: Option<f32>| {
            Some((x.iter().position(|&it| Some(it) == best).unwrap_or(0), best?.to_bits()))
        };
        let (least, greatest) =
            (x.iter().copied().reduce(f32::min), x.iter().copied().reduce(f32::max));
        assert_eq!(queue.iter(&there).min()?.map(f32::to_bits), least.map(f32::to_bits), "{len}");
        assert_eq!(
            queue.iter(&there).argmax()?.map(|(at, it)| (at, it.to_bits())),
            placed(greatest),
            "{len}"
        );

        let negative = || queue.iter(&there).filter(|it| *it < 0.0).map(|it| it as i8);
        let expected =
            || x.iter().enumerate().filter(|(_, it)| **it < 0.0).map(|(at, it)| (at, *it as i8));
        assert_eq!(negative().max()?, expected().map(|it| it.1).max(), "{len}");
        assert_eq!(negative().argmin()?, expected().min_by_key(|it| it.1), "{len}");
    }
    Ok(())
}

#[test]
fn extremes_compare_only_their_items() -> Result<()> {
    #[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(C)]
    struct Divisor(u32);

    impl PartialOrd for Divisor {
        fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
            (600 / self.0).partial_cmp(&(600 / other.0))
        }
    }
    assert_eq!(queue().range(2..7).map(|at| Divisor(at as u32)).min()?, Some(Divisor(6)));
    Ok(())
}

#[test]
fn one_item_decides_any_and_all() -> Result<()> {
    let queue = queue();
    for (len, mut rng) in lengths(&queue) {
        for odd_one in [5, 5 + rng.usize(..=len), 4 + len, 5 + len] {
            let is_there = (5..5 + len).contains(&odd_one);
            assert_eq!(
                queue.range(5..5 + len).any(move |it| it == odd_one)?,
                is_there,
                "{odd_one} in {len}"
            );
            assert_eq!(
                queue.range(5..5 + len).all(move |it| it != odd_one)?,
                !is_there,
                "{odd_one} in {len}"
            );
        }
    }
    Ok(())
}

#[test]
fn any_stops_once_it_knows() -> Result<()> {
    let queue = queue();
    assert!(queue.range(0..usize::MAX).any(|at| at % 1000 == 3)?);
    Ok(())
}

#[test]
fn histograms_have_any_number_of_bins() -> Result<()> {
    let queue = queue();
    for (len, mut rng) in lengths(&queue) {
        let x = draw(len, &mut rng, |it| it.u32(..));
        for bins in [1, 100, 20_000] {
            let mut expected = vec![0; bins as usize];
            x.iter().filter(|it| **it % 3 > 0).for_each(|it| expected[(it % bins) as usize] += 1);
            let there = queue.upload(&x)?;
            let found = queue
                .iter(&there)
                .filter(|it| *it % 3 > 0)
                .map(move |it| it % bins)
                .histogram(bins as usize)?;
            assert_same(&queue, &found, &expected);
        }
    }
    Ok(())
}

#[test]
fn closures_write_buffers_of_any_shape() -> Result<()> {
    let queue = queue();
    let image = queue.upload(&[1u32, 2, 3, 4, 5, 6])?.into_shaped([2, 3])?;
    let (mut turned, mut total) =
        (queue.zeroed::<u32>(6)?.into_shaped([3, 2])?, queue.zeroed::<u32>(1)?);
    queue.range(0..6).for_each_with(
        (&image, &mut turned, &mut total),
        |at, (image, turned, total)| {
            turned[at % 3][at / 3].set(image[at / 3][at % 3]);
            total[0].fetch_add(image[at / 3][at % 3]);
        },
    )?;
    queue.update(&mut total, |total| 2 * total)?;
    assert_eq!(
        (queue.download_shaped(&turned)?, queue.download(&total)?),
        (vec![1, 4, 2, 5, 3, 6], vec![42])
    );
    Ok(())
}

#[test]
fn floats_round_alike_on_every_run() -> Result<()> {
    let queue = queue();
    let len = if is_slow(&queue) { long(&queue) } else { 3_000_000 };
    let x = draw(len, &mut fastrand::Rng::with_seed(3), |it| it.f32());
    let (there, exact) = (queue.upload(&x)?, x.iter().map(|&it| f64::from(it)).sum::<f64>());
    let run = || {
        Ok::<_, offload::Error>((queue.iter(&there).sum()?, queue.iter(&there).scan(|a, b| a + b)?))
    };
    let (sum, running) = run()?;
    let running = queue.download(&running)?;
    assert!([sum, running[len - 1]].iter().all(|&it| (f64::from(it) / exact - 1.0).abs() < 1e-5));
    for _ in 0..3 {
        let again = run()?;
        assert_eq!(again.0.to_bits(), sum.to_bits());
        assert_same(&queue, &again.1, &running);
    }
    Ok(())
}

/// Its name keeps it from the slower devices.
#[test]
fn again_beyond_32_bits() -> Result<()> {
    let (queue, len) = (queue(), (1 << 32) + 5);
    let mut found = queue.zeroed(3)?;
    assert_eq!(queue.range(0..len).filter(|at| *at as u32 == 3).write(&mut found)?, 2);
    assert_same(&queue, &found, &[3, (1 << 32) + 3, 0]);
    assert_eq!(queue.range(0..len).count()?, len);
    Ok(())
}

/// The look-back's tree has a level for each power of 32, and a GPU takes larger tiles of a long chain.
#[test]
fn over_a_thousand_tiles_are_joined_in_order() -> Result<()> {
    const PRIME: usize = 65_521;
    const STEP: usize = 4093;
    let queue = queue();
    let len = if is_slow(&queue) { 35 << 13 } else { 1060 << 15 };
    // Each item is a span, and only spans that meet have a join.
    let span = |at: usize| [at, at + 1].map(|end| (end % PRIME) as u16);
    let join = |[a, b]: [u16; 2], [c, d]: [u16; 2]| if b == c { [a, d] } else { [u16::MAX; 2] };
    let spans = queue.download(&queue.range(0..len).map(span).scan(join)?)?;
    for at in (0..len).step_by(STEP) {
        assert_eq!(spans[at], [0, span(at)[1]], "{at}");
    }
    let kept =
        queue.range(0..len).map(|at| at as u32).filter(|at| at % STEP as u32 == 0).collect()?;
    assert_same(&queue, &kept, &Vec::from_iter((0..len as u32).step_by(STEP)));
    Ok(())
}
