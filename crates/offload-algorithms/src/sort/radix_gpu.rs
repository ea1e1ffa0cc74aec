//! A GPU's radix sort, which is the Onesweep of Adinets and Merrill.
//!
//! One launch counts every digit of all keys. Each pass is then one launch, in which a block ranks a tile, and learns by
//! [look-back](crate::look_back) where each digit's elements go. There each thread looks back for one digit.

use std::array;

use bytemuck::Pod;
use offload::{Grid, Result};
use offload_kernel::lane::Lanes;
use offload_kernel::prelude::*;
use offload_kernel::unroll;

use super::Sides;
use super::key::Key;
use crate::look_back::take_ticket;
use crate::tiling::{self, GROUPS, THREADS, Tiling, earlier_in, on_host};
use crate::work::Work;

const BITS: u32 = 8;
const DIGITS: usize = 1 << BITS;
const MOST_PASSES: usize = (u128::BITS / BITS) as usize;
const _: () = assert!(DIGITS == THREADS);

/// The elements that a thread ranks.
const ROWS: usize = 16;
const TILE: usize = ROWS * THREADS;

/// A post has a count below this bit, and above it its pass and whether it is a prefix. So posts are cleared only once.
const TAG: u32 = 56;

fn digit<K: Key>(key: K, pass: u32) -> usize {
    key.bits_from(pass.wrapping_mul(BITS)) as usize % DIGITS
}

pub(super) fn sort<T: Pod, V: Pod, K: Key, F: Fn(&T) -> K + Copy>(
    work: &mut Work<'_>,
    mut elements: Sides<'_, T>,
    mut values: Sides<'_, V>,
    key: F,
) -> Result<()> {
    let (len, passes) = (elements.own.len(), K::BITS / BITS);
    let (tiles, all_digits) = (len.div_ceil(TILE), passes as usize * DIGITS);
    let mut cleared = work.zeroed::<usize>(MOST_PASSES + all_digits + tiles * DIGITS)?;
    let (control, rest) = cleared.split_at_mut(MOST_PASSES)?;
    let (mut control, (mut totals, mut posts)) = (control.cast()?, rest.split_at(all_digits)?);

    let blocks = (4 * work.device().info().compute_units as usize).max(len >> 30);
    let tiling = Tiling::new(len, TILE, blocks);
    work.launch(count_digits::<T, K, F>, tiling.grid(), (key, &elements.own, tiling, &mut totals))?;
    for pass in 0..passes {
        let ((from, to), (from_values, to_values)) = (elements.after(pass), values.after(pass));
        let arguments =
            (pass, key, from, to, from_values, to_values, &totals, &mut control, &mut posts);
        work.launch(sweep::<T, V, K, F>, Grid::new(tiles, THREADS), arguments)?;
    }
    if passes % 2 == 1 {
        work.copy(elements.own, (&elements.spare).into())?;
        work.copy(values.own, (&values.spare).into())?;
    }
    Ok(())
}

#[kernel(block = THREADS)]
fn count_digits<T: Pod, K: Key, F: Fn(&T) -> K>(
    key: F,
    elements: &[T],
    tiling: Tiling,
    totals: &[Slot<usize>],
) {
    assert!(!on_host());
    let counts: &[[Slot<u32>; DIGITS]; MOST_PASSES] = block::shared();
    let (own, counts) = (thread::index().x, &counts[..(K::BITS / BITS) as usize]);
    counts.iter().for_each(|pass| pass[own].set(0));
    block::sync();
    let tile = tiling.tile(block::index().x);
    for at in (tile.start + own..tile.end).step_by(THREADS) {
        let key = key(&elements[at]);
        (0..).zip(counts).for_each(|(pass, counts)| _ = counts[digit(key, pass)].fetch_add(1));
    }
    block::sync();
    for (pass, counts) in counts.iter().enumerate() {
        totals[pass * DIGITS + own].fetch_add(counts[own].get() as usize);
    }
}

/// `control` has the flag of a panic, and then each pass's tickets.
#[kernel(block = THREADS)]
#[allow(clippy::too_many_arguments, reason = "each is a buffer")]
fn sweep<T: Pod, V: Pod, K: Key, F: Fn(&T) -> K>(
    pass: u32,
    key: F,
    from: &[T],
    to: &[Slot<T>],
    from_values: &[V],
    to_values: &[Slot<V>],
    totals: &[usize],
    control: &[Slot<u32>],
    posts: &[Slot<usize>],
) {
    assert!(!on_host());
    grid::flag_panics(control);
    let (own, counts) = (thread::index().x, block::shared::<[[Slot<u32>; DIGITS]; GROUPS]>());
    let counts = &counts[..tiling::groups()];
    counts.iter().for_each(|group| group[own].set(0));
    let Some((lanes, group)) = tiling::own_group() else { return };
    let tile = take_ticket(&control[1 + pass as usize]);
    let start = tile * TILE;
    let from = &from[start..from.len().min(start + TILE)];
    let place = |row: usize| (group * ROWS + row) * lane::count() + lane::index() % lane::count();

    // A place beyond the end has the last digit, and so is ranked after every element.
    let digit_at =
        |row| from.get(place(row)).map_or(DIGITS - 1, |element| digit(key(element), pass));
    let digits: [u32; ROWS] = array::from_fn(|row| digit_at(row) as u32);
    // Each has a rank above its digit, which saves registers.
    let mut ranks =
        digits.map(|digit| rank_in_group(lanes, &counts[group], digit as usize) << BITS | digit);
    block::sync();

    let in_tile = counts.iter().fold(0u32, |sum, group| sum.wrapping_add(group[own].get()));
    let post = |tile: usize| &posts[tile * DIGITS + own];
    let (total_tag, prefix_tag) = (2 * pass as usize + 1, 2 * pass as usize + 2);
    // The first tile posts only its prefix, which has where each digit starts.
    if tile > 0 {
        post(tile).store(total_tag << TAG | in_tile as usize);
    }
    let first_rank = block::exclusive_scan(in_tile, u32::wrapping_add).unwrap_or(0);
    counts.iter().fold(first_rank, |next, group| {
        let count = group[own].get();
        group[own].set(next);
        next.wrapping_add(count)
    });
    block::sync();

    let ranked = Ranked { digits: block::shared(), shifts: block::shared(), len: from.len() };
    for rank in &mut ranks {
        let digit = *rank as u8;
        *rank = (*rank >> BITS).wrapping_add(counts[group][usize::from(digit)].get()) % TILE as u32;
        ranked.digits[*rank as usize].set(digit);
    }

    let mut before = 0usize;
    if tile == 0 {
        before = block::exclusive_scan(totals[pass as usize * DIGITS + own], usize::wrapping_add)
            .unwrap_or(0);
    }
    let mut unread = tile;
    while unread > 0 {
        let posted = post(unread - 1).load();
        if posted >> TAG >= total_tag {
            before = before.wrapping_add(posted % (1 << TAG));
            unread = if posted >> TAG == prefix_tag { 0 } else { unread - 1 };
        } else if control[0].load() != 0 {
            break;
        }
    }
    post(tile).store((prefix_tag << TAG) | (before.wrapping_add(in_tile as usize) % (1 << TAG)));
    ranked.shifts[own].set(before.wrapping_sub(first_rank as usize));

    let stage: &[Slot<u32>] = if const { size_of::<T>() <= 4 && size_of::<V>() <= 4 } {
        block::shared::<[Slot<u32>; TILE]>()
    } else {
        block::shared::<[Slot<u32>; 2 * TILE]>()
    };
    ranked.scatter(place(0), &ranks, from, to, stage);
    if size_of::<V>() > 0 {
        ranked.scatter(place(0), &ranks, &from_values[start..][..from.len()], to_values, stage);
    }
}

/// Counts a digit for each lane, and gives how many of those its group had before this lane's.
fn rank_in_group(lanes: Lanes, counts: &[Slot<u32>; DIGITS], digit: usize) -> u32 {
    let peers = (0..BITS).fold(lanes.mask(), |peers, bit| {
        let has_bit = digit >> bit & 1 == 1;
        peers & (lanes.ballot(has_bit) ^ if has_bit { 0 } else { u64::MAX })
    });
    let (earlier, so_far) = (earlier_in(peers), counts[digit].get());
    lanes.sync();
    if earlier == 0 {
        counts[digit].set(so_far.wrapping_add(peers.count_ones()));
    }
    lanes.sync();
    so_far.wrapping_add(earlier)
}

/// A tile in the order of its digits.
struct Ranked {
    /// By rank.
    digits: &'static [Slot<u8>; TILE],
    /// For each digit, from an element's rank to its place in the result.
    shifts: &'static [Slot<usize>; DIGITS],
    len: usize,
}

impl Ranked {
    /// Moves a thread's elements, given the first one's place and each one's rank.
    ///
    /// Small ones are put in order in `stage` first, so that neighbouring threads write neighbouring places.
    fn scatter<T: Pod>(
        &self,
        first: usize,
        ranks: &[u32; ROWS],
        from: &[T],
        to: &[Slot<T>],
        stage: &[Slot<u32>],
    ) {
        let target = |rank: usize| {
            &to[self.shifts[usize::from(self.digits[rank].get())].get().wrapping_add(rank)]
        };
        let each_row = |action: &dyn Fn(usize, T)| {
            for (row, &rank) in ranks.iter().enumerate() {
                if let Some(&element) = from.get(first + row * lane::count()) {
                    action(rank as usize % TILE, element);
                }
            }
        };
        block::sync();
        if size_of::<T>() > 8 {
            return each_row(&|rank, element| target(rank).set(element));
        }
        let words = size_of::<T>().div_ceil(4);
        each_row(&|rank, element| {
            let packed: [u32; 2] = resized(element);
            (0..words).for_each(|word| stage[word * TILE + rank].set(packed[word]));
        });
        block::sync();
        for row in 0..ROWS {
            unroll::fully();
            let rank = row * THREADS + thread::index().x;
            let word = |word: usize| if word < words { stage[word * TILE + rank].get() } else { 0 };
            if (rank as u32) < self.len as u32 {
                target(rank).set(resized([word(0), word(1)]));
            }
        }
    }
}

/// The same bytes, cut short or followed by zeros.
fn resized<T: Pod, U: Pod>(value: T) -> U {
    let (mut result, len) = (U::zeroed(), size_of::<T>().min(size_of::<U>()));
    bytemuck::bytes_of_mut(&mut result)[..len].copy_from_slice(&bytemuck::bytes_of(&value)[..len]);
    result
}
