//! The host's radix sort, in scalar code.
//!
//! The cores first split the elements into *buckets* by their highest digit that varies, which is one pass over memory.
//! Then one core [sorts each bucket](super::radix_core) in its cache. If a bucket would be more than a core's share, they
//! instead all work on each digit in turn, from the lowest up.
//!
//! Only the kernels know which of those the keys need. So the steps of both are launched, and some return at once.

use std::ops::Range;

use bytemuck::Pod;
use offload::{Grid, Result};
use offload_kernel::prelude::*;

use super::Sides;
use super::key::Key;
use super::radix_core::{
    Digit, MOST_BITS, MOST_DIGITS, Records, RecordsArguments, differences, is_sorted, sort_bucket,
};
use super::serial::copy;
use crate::tiling::on_host;
use crate::work::Work;

/// Fewer elements are one bucket.
const LEAST_SPLIT: usize = 1 << 14;

/// The bytes of a bucket, if the keys are even. Fewer would be more streams in the first pass, for no gain.
const BUCKET_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, PartialEq, ByValue)]
enum Phase {
    /// Sorts all the elements as one bucket.
    Whole,
    /// Finds whether each chunk is in order, and the bits in which its keys differ from the very first.
    Survey,
    /// Counts each chunk's digits, of a pass or else the highest.
    Count(Option<u32>),
    Move(Option<u32>),
    /// Sorts a bucket back to the caller's side.
    Bucket,
    /// Puts the elements back, if the passes have left them on the spare side.
    Return,
}

#[derive(Clone, Copy, ByValue)]
struct Plan {
    /// The elements of each block that is not for a bucket.
    chunk: usize,
    chunks: usize,
    /// The widths of the highest digit, and of those of the passes.
    top_bits: u32,
    pass_bits: u32,
}

/// What the steps leave for later ones.
#[derive(Clone, Copy, Parameter)]
struct Notes<'a> {
    /// These two are by chunk.
    differences: &'a [Slot<u128>],
    is_sorted: &'a [Slot<u8>],
    /// By chunk and then by digit.
    counts: &'a [Slot<usize>],
    /// Where each bucket starts, and then the length. They are all 0 if there are to be passes instead.
    starts: &'a [Slot<usize>],
}

pub(super) fn sort<T: Pod, V: Pod, K: Key, F: Fn(&T) -> K + Copy>(
    work: &mut Work<'_>,
    elements: Sides<'_, T>,
    values: Sides<'_, V>,
    key: F,
) -> Result<()> {
    let (len, cores) = (elements.own.len(), work.device().info().compute_units as usize);
    // Each chunk sums every chunk's counts, which must stay a small part of its work.
    let chunk = len.div_ceil(cores).max(24 * len.isqrt()).max(1);
    let chunks = if len < LEAST_SPLIT { 0 } else { len.div_ceil(chunk) };
    let widest = if chunk >= 4 * chunks * MOST_DIGITS { MOST_BITS } else { 8 };
    let passes = K::BITS.div_ceil(widest);
    let buckets = len.saturating_mul(size_of::<(T, V)>()) / BUCKET_BYTES;
    let top_bits = buckets.max(1 << 8).ilog2().min(widest).min(K::BITS);
    let plan = Plan { chunk, chunks, top_bits, pass_bits: K::BITS.div_ceil(passes) };

    let mut own = RecordsArguments { elements: elements.own, values: values.own };
    let mut spare = RecordsArguments { elements: elements.spare, values: values.spare };
    let mut notes = NotesArguments {
        differences: work.scratch(chunks)?,
        is_sorted: work.scratch(chunks)?,
        counts: work.scratch(chunks << widest)?,
        starts: work.scratch(if chunks == 0 { 0 } else { (1 << top_bits) + 1 })?,
    };
    let mut launch = |phase, blocks: usize| {
        let arguments = (phase, plan, key, &mut own, &mut spare, &mut notes);
        work.launch(radix_step::<T, V, K, F>, Grid::new(blocks, 1), arguments)
    };
    if chunks == 0 {
        return launch(Phase::Whole, 1);
    }
    launch(Phase::Survey, chunks)?;
    for pass in [None].into_iter().chain((0..passes).map(Some)) {
        launch(Phase::Count(pass), chunks)?;
        launch(Phase::Move(pass), chunks)?;
    }
    launch(Phase::Bucket, 1 << top_bits)?;
    launch(Phase::Return, chunks)
}

#[kernel(block = 1)]
fn radix_step<T: Pod, V: Pod, K: Key, F: Fn(&T) -> K>(
    phase: Phase,
    plan: Plan,
    key: F,
    own: Records<'_, T, V>,
    spare: Records<'_, T, V>,
    notes: Notes<'_>,
) {
    assert!(on_host());
    let (index, len) = (block::index().x, own.elements.len());
    let places: &[Slot<usize>; MOST_DIGITS] = block::shared();
    if !matches!(phase, Phase::Whole | Phase::Survey)
        && notes.is_sorted.iter().all(|it| it.get() == 1)
    {
        return;
    } else if let Phase::Whole | Phase::Bucket = phase {
        let (part, from, other) = match phase {
            Phase::Whole => (0..len, own, spare),
            _ => (notes.starts[index].get()..notes.starts[index + 1].get(), spare, own),
        };
        return sort_bucket(
            from.part(part.clone()),
            other.part(part),
            phase == Phase::Bucket,
            &key,
            places,
        );
    }
    let chunk = index * plan.chunk..len.min((index + 1) * plan.chunk);
    if phase == Phase::Survey {
        let with_neighbour = &own.elements[chunk.start.saturating_sub(1)..chunk.end];
        notes.is_sorted[index].set(is_sorted(with_neighbour, &key).into());
        return notes.differences[index].set(differences(
            with_neighbour,
            own.elements[0].get(),
            &key,
        ));
    }

    let differences = notes.differences.iter().fold(0, |all, own| all | own.get());
    let of_pass = |pass: u32| Digit { shift: pass * plan.pass_bits, bits: plan.pass_bits };
    let (pass, digit) = match phase {
        Phase::Count(None) | Phase::Move(None) => (0, Digit::highest(differences, plan.top_bits)),
        _ if notes.starts[1 << plan.top_bits].get() > 0 => return,
        Phase::Count(Some(pass)) | Phase::Move(Some(pass)) if of_pass(pass).varies(differences) => {
            (pass, of_pass(pass))
        }
        Phase::Return => (K::BITS.div_ceil(plan.pass_bits), of_pass(0)),
        _ => return,
    };
    let is_on_spare = (0..pass).filter(|&pass| of_pass(pass).varies(differences)).count() % 2 == 1;
    let (from, to) = if is_on_spare { (spare, own) } else { (own, spare) };
    let (from, digits) = (from.part(chunk.clone()), digit.count());
    match phase {
        Phase::Count(_) => {
            from.count(digit, &key, places);
            copy(&notes.counts[index * digits..][..digits], &places[..digits]);
        }
        Phase::Move(pass) => {
            let starts = if pass.is_none() && index == 0 { notes.starts } else { &[] };
            let largest = first_places(notes.counts, plan.chunks, &places[..digits], starts);
            if pass.is_some() || largest <= plan.chunk {
                from.scatter(to, digit, &key, places);
            } else {
                starts.iter().for_each(|start| start.set(0));
            }
        }
        _ if is_on_spare => from.copy_to(to.part(chunk)),
        _ => {}
    }
}

/// Finds where this chunk's first element with each digit goes, and any `starts`. Gives the most that any digit has.
fn first_places(
    counts: &[Slot<usize>],
    chunks: usize,
    places: &[Slot<usize>],
    starts: &[Slot<usize>],
) -> usize {
    let (mut next, mut largest) = (0, 0);
    for (digit, place) in places.iter().enumerate() {
        let total = |chunks: Range<usize>| {
            chunks.map(|it| counts[it * places.len() + digit].get()).sum::<usize>()
        };
        let (before, rest) = (total(0..block::index().x), total(block::index().x..chunks));
        starts.get(digit).inspect(|start| start.set(next));
        place.set(next + before);
        (next, largest) = (next + before + rest, (before + rest).max(largest));
    }
    starts.last().inspect(|end| end.set(next));
    largest
}
