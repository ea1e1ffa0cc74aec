//! The sorts.

use std::cmp::Ordering;

use fastrand::Rng;
use offload::{Queue, Result};
use offload_algorithms::Key;
use offload_algorithms::prelude::*;

use crate::{assert_same, draw, lengths, queue, wide};

fn sorts_a_view<K: Key + std::fmt::Debug>(
    queue: &Queue,
    one: impl Fn(&mut Rng) -> K,
    order: impl Fn(&K, &K) -> Ordering,
) -> Result<()> {
    for (len, mut rng) in lengths(queue) {
        let mut keys = draw(len + 2, &mut rng, &one);
        let mut there = queue.upload(&keys)?;
        queue.sort(there.slice_mut(1..=len)?)?;
        keys[1..=len].sort_by(&order);
        assert_same(queue, &there, &keys);
    }
    Ok(())
}

#[test]
fn integers_are_sorted() -> Result<()> {
    sorts_a_view(&queue(), |it| it.i8(..), Ord::cmp)?;
    // Some of their digits are all the same.
    sorts_a_view(&queue(), |it| it.u128(..) & (0xf0f << 115 | 0xff << 40 | 3), Ord::cmp)
}

#[test]
fn floats_have_their_total_order() -> Result<()> {
    sorts_a_view(&queue(), |it| half::f16::from_bits(it.u16(..)), half::f16::total_cmp)?;
    let special = [0.0, -0.0, f64::NAN, -f64::NAN, f64::INFINITY, f64::NEG_INFINITY];
    sorts_a_view(
        &queue(),
        |it| special.get(it.usize(..40)).copied().unwrap_or(f64::from_bits(it.u64(..))),
        f64::total_cmp,
    )
}

/// One bucket has nearly all, or keys tie in their highest bits.
#[test]
fn skewed_keys_are_sorted() -> Result<()> {
    let from = |bits: u64| f64::from_bits(bits);
    sorts_a_view(
        &queue(),
        |it| from(if it.u16(..) < 9 { !0 } else { it.u64(..1 << 20) }),
        f64::total_cmp,
    )?;
    sorts_a_view(&queue(), |it| from(it.u64(..16) << 58 | it.u64(..1000)), f64::total_cmp)
}

/// Each half is in order, and so is each chunk of a core.
#[test]
fn keys_that_are_nearly_in_order_are_sorted() -> Result<()> {
    let queue = queue();
    for (len, _) in lengths(&queue) {
        let in_order = Vec::from_iter((0..len).map(|at| at as f64));
        for turn in [0, len / 2] {
            let mut there = queue.upload(&[&in_order[turn..], &in_order[..turn]].concat())?;
            queue.sort(&mut there)?;
            assert_same(&queue, &there, &in_order);
        }
    }
    Ok(())
}

#[test]
fn pairs_are_sorted_stably() -> Result<()> {
    let queue = queue();
    for (len, mut rng) in lengths(&queue) {
        let spread = 1 << rng.u32(..30);
        let keys = draw(len, &mut rng, |it| it.i32(-spread..spread) | 1);
        let mut order = Vec::from_iter(0..len);
        order.sort_by_key(|&at| keys[at]);
        let (mut there, mut values) =
            (queue.upload(&keys)?, queue.upload(&Vec::from_iter(0..len))?);
        assert_same(&queue, &queue.argsort(&there)?, &order);
        queue.sort_pairs(&mut there, &mut values)?;
        assert_same(&queue, &values, &order);
        assert_same(&queue, &there, &Vec::from_iter(order.iter().map(|&at| keys[at])));
    }
    Ok(())
}

#[test]
fn wide_elements_are_sorted_stably() -> Result<()> {
    let queue = queue();
    for (len, mut rng) in lengths(&queue) {
        let mut elements = draw(len, &mut rng, wide);
        let (mut by_key, mut by_order) = (queue.upload(&elements)?, queue.upload(&elements)?);
        queue.sort_by_key(&mut by_key, |it| it.rest[0] as u8)?;
        queue.sort_by(&mut by_order, |one, other| one.rest[0].cmp(&other.rest[0]))?;
        elements.sort_by_key(|it| it.rest[0]);
        assert_same(&queue, &by_key, &elements);
        assert_same(&queue, &by_order, &elements);
    }
    Ok(())
}

#[test]
fn a_comparison_sorts_stably_whatever_the_pattern() -> Result<()> {
    let queue = queue();
    let patterns: [fn(u32, &mut Rng) -> u32; 4] =
        [|_, it| it.u32(..999), |at, _| at, |at, _| !at, |at, _| at % 100];
    for (len, mut rng) in lengths(&queue) {
        for pattern in patterns {
            let mut pairs = Vec::from_iter((0..len as u32).map(|at| [pattern(at, &mut rng), at]));
            let mut there = queue.upload(&pairs)?;
            queue.sort_by(&mut there, |one, other| other[0].cmp(&one[0]))?;
            pairs.sort_by(|one, other| other[0].cmp(&one[0]));
            assert_same(&queue, &there, &pairs);
        }
    }
    Ok(())
}

#[test]
fn a_comparison_that_is_no_order_loses_nothing() -> Result<()> {
    let queue = queue();
    for (len, mut rng) in lengths(&queue) {
        // It is always `Less`, a toss of a coin, or an order with rare faults.
        for faults in [u32::MAX, 1 << 31, 1 << 22] {
            let mut numbers = Vec::from_iter(0..len as u32);
            rng.shuffle(&mut numbers);
            let mut there = queue.upload(&numbers)?;
            queue.sort_by(&mut there, move |one, other| {
                let toss = (one.wrapping_mul(0x9e37_79b9) ^ other).wrapping_mul(0x85eb_ca6b);
                if toss <= faults { Ordering::Less } else { one.cmp(other) }
            })?;
            numbers = queue.download(&there)?;
            numbers.sort_unstable();
            assert!(numbers.into_iter().eq(0..len as u32), "{len} with {faults}");
        }
    }
    Ok(())
}
