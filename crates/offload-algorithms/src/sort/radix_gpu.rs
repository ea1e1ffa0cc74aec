//! A GPU's radix sort, which is the Onesweep of Adinets and Merrill.
//!
//! One launch counts every digit of all keys. Each pass is then one launch, in which a block ranks a tile, and learns where
//! each digit's elements go. For that each thread posts one digit's count, and adds up those of earlier tiles, back to one that
//! has posted a *prefix*: the count up to its end. Tickets and panics are as in [`look_back`](crate::look_back).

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

/// For each digit, a bit for each thread.
const MASK_WORDS: usize = DIGITS * THREADS / 32;

/// The posts that a thread reads at once. Blocks start far quicker than one read returns.
const WINDOW: usize = 4;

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
    let stage: &[Slot<u32>] = if const { size_of::<T>() <= 4 && size_of::<V>() <= 4 } {
        block::shared::<[Slot<u32>; TILE]>()
    } else {
        block::shared::<[Slot<u32>; 2 * TILE]>()
    };
    // It holds the masks of `next_rank` first.
    (0..GROUPS).for_each(|part| stage[part * THREADS + own].set(0));
    let Some((lanes, group)) = tiling::own_group() else { return };
    let tile = take_ticket(&control[1 + pass as usize]);
    let start = tile * TILE;
    let from = &from[start..from.len().min(start + TILE)];
    let first = (group * ROWS * lane::count() + lane::index() % lane::count()) as u32;

    // A place beyond the end has the last digit, and so is ranked after every element.
    let digits: [u32; ROWS] = array::from_fn(|row| {
        let (element, is_own) = in_row(from, first, row);
        let digit = digit(key(element), pass);
        (if is_own { digit } else { DIGITS - 1 }) as u32
    });
    // Counting before ranking lets the tile post early, so that later ones seldom wait for it.
    digits.iter().for_each(|&digit| _ = counts[group][digit as usize].fetch_add(1));
    block::sync();

    let in_tile = counts.iter().fold(0u32, |sum, group| sum.wrapping_add(group[own].get()));
    let (posts, _) = posts.as_chunks::<DIGITS>();
    let (earlier_posts, post) = (&posts[..tile], &posts[tile][own]);
    let (total_tag, prefix_tag) = (2 * pass as usize + 1, 2 * pass as usize + 2);
    // The first tile posts only its prefix, which has where each digit starts.
    if tile > 0 {
        post.store(total_tag << TAG | in_tile as usize);
    }
    let first_rank = block::exclusive_scan(in_tile, u32::wrapping_add).unwrap_or(0);
    counts.iter().fold(first_rank, |next, group| {
        let count = group[own].get();
        group[own].set(next);
        next.wrapping_add(count)
    });
    block::sync();

    let digits_by_rank: &[Slot<u8>; TILE] = block::shared();
    let masks = &stage[group * MASK_WORDS / tiling::groups()..][..MASK_WORDS / tiling::groups()];
    let ranks = digits.map(|digit| {
        let rank = next_rank(lanes, &counts[group], masks, digit as usize) % TILE as u32;
        digits_by_rank[rank as usize].set(digit as u8);
        rank
    });
    let shifts = block::shared();
    let ranked = Ranked { first, ranks, digits: digits_by_rank, shifts, stage };
    block::sync();
    ranked.stage(from);

    let before = if tile == 0 {
        block::exclusive_scan(totals[pass as usize * DIGITS + own], usize::wrapping_add)
            .unwrap_or(0)
    } else {
        count_before(earlier_posts, total_tag, &control[0])
    };
    post.store((prefix_tag << TAG) | (before.wrapping_add(in_tile as usize) % (1 << TAG)));
    shifts[own].set(before.wrapping_sub(first_rank as usize));

    ranked.scatter(from, to);
    if size_of::<V>() > 0 {
        let values = &from_values[start..][..from.len()];
        block::sync();
        ranked.stage(values);
        ranked.scatter(values, to_values);
    }
}

/// A thread's element in a row, or else the tile's last and `false`.
///
/// With no branch, a GPU has every row's load in flight at once.
fn in_row<T>(tile: &[T], first: u32, row: usize) -> (&T, bool) {
    let (place, last) = (first.wrapping_add((row * lane::count()) as u32), tile.len() as u32 - 1);
    (&tile[..=last as usize][place.min(last) as usize], place <= last)
}

/// Adds up the earlier tiles' posts of this thread's digit, back to the nearest prefix.
///
/// A prefix's tag is the one after `total_tag`.
fn count_before(posts: &[[Slot<usize>; DIGITS]], total_tag: usize, panicked: &Slot<u32>) -> usize {
    let (mut before, mut unread) = (0usize, posts.len());
    let read = |tile: usize| posts.get(tile).map_or(0, |posts| posts[thread::index().x].load());
    loop {
        let window: [_; WINDOW] = array::from_fn(|back| read(unread.wrapping_sub(back + 1)));
        for posted in window {
            unroll::fully();
            if posted >> TAG < total_tag {
                if panicked.load() != 0 {
                    return before;
                }
                break;
            }
            (before, unread) = (before.wrapping_add(posted % (1 << TAG)), unread.wrapping_sub(1));
            if posted >> TAG > total_tag {
                return before;
            }
        }
    }
}

/// Gives each lane the next rank of its digit, and moves on the group's `counts`.
///
/// Lanes find those with the same digit by setting their bits in `masks`, which are left clear. With a ballot for each bit of
/// the digit, a long sort of `u32` took 8% longer on an H100.
fn next_rank(lanes: Lanes, counts: &[Slot<u32>; DIGITS], masks: &[Slot<u32>], digit: usize) -> u32 {
    let (words, lane) = (lane::count() / 32, lane::index() % lane::count());
    let mask = &masks[digit * words..][..words];
    mask[lane / 32].fetch_or(1 << (lane % 32));
    lanes.sync();
    let peers = mask.iter().rfold(0, |peers: u64, word| peers << 32 | u64::from(word.get()));
    let (earlier, so_far) = (earlier_in(peers), counts[digit].get());
    lanes.sync();
    if earlier == 0 {
        counts[digit].set(so_far.wrapping_add(peers.count_ones()));
        mask.iter().for_each(|word| word.set(0));
    }
    lanes.sync();
    so_far.wrapping_add(earlier)
}

/// A tile in the order of its digits.
struct Ranked {
    /// The place of this thread's first element, and the rank of each.
    first: u32,
    ranks: [u32; ROWS],
    /// By rank.
    digits: &'static [Slot<u8>; TILE],
    /// For each digit, from an element's rank to its place in the result.
    shifts: &'static [Slot<usize>; DIGITS],
    /// Where small elements are put in order, so that neighbouring threads write neighbouring places.
    stage: &'static [Slot<u32>],
}

/// How many words of the stage an element takes, if it is small.
const fn staged_words<T>() -> Option<usize> {
    if size_of::<T>() <= 8 { Some(size_of::<T>().div_ceil(4)) } else { None }
}

impl Ranked {
    /// What lies beyond the end is staged too, after every element.
    fn stage<T: Pod>(&self, from: &[T]) {
        let Some(words) = staged_words::<T>() else { return };
        for (row, &rank) in self.ranks.iter().enumerate() {
            let packed: [u32; 2] = resized(*in_row(from, self.first, row).0);
            (0..words)
                .for_each(|word| self.stage[word * TILE + rank as usize % TILE].set(packed[word]));
        }
    }

    /// Moves the tile's elements to their places, once they are [staged](Self::stage).
    fn scatter<T: Pod>(&self, from: &[T], to: &[Slot<T>]) {
        let place = |rank: usize| {
            self.shifts[usize::from(self.digits[rank].get())].get().wrapping_add(rank)
        };
        block::sync();
        let Some(words) = staged_words::<T>() else {
            for (row, &rank) in self.ranks.iter().enumerate() {
                if let (&element, true) = in_row(from, self.first, row) {
                    to[place(rank as usize % TILE)].set(element);
                }
            }
            return;
        };
        let mut is_inside = true;
        for row in 0..ROWS {
            unroll::fully();
            let rank = row * THREADS + thread::index().x;
            let word =
                |word: usize| if word < words { self.stage[word * TILE + rank].get() } else { 0 };
            let (place, element) = (place(rank), resized([word(0), word(1)]));
            // A panic in each row would keep the next row's reads from starting.
            let is_element = (rank as u32) < from.len() as u32;
            if is_element & (place < to.len()) {
                to[place].set(element);
            }
            is_inside &= !is_element | (place < to.len());
        }
        assert!(is_inside, "the key of an element has changed during the sort");
    }
}

/// The same bytes, cut short or followed by zeros.
fn resized<T: Pod, U: Pod>(value: T) -> U {
    let (mut result, len) = (U::zeroed(), size_of::<T>().min(size_of::<U>()));
    bytemuck::bytes_of_mut(&mut result)[..len].copy_from_slice(&bytemuck::bytes_of(&value)[..len]);
    result
}
