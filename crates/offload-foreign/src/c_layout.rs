//! Where a C struct has the parameters of a cubin's kernel.
//!
//! `ptxas` aligns each parameter within a bank of constants, in which the first may start at any
//! multiple of 16. So the offset of one that is aligned to 32 or more need not be C's. A cubin gives
//! no alignments, and several structs may have led to it. Their sizes mostly tell them apart.

use std::collections::BTreeMap;
use std::ops::Range;
use std::{iter, mem};

use offload_core::abi::MAX_ALIGN;

/// Up to this alignment, a cubin has the same padding as C.
const BANK_ALIGN: usize = 16;
/// Of all layouts together. It takes ten or more parameters of at least 32 bytes to reach this.
const MAX_OFFSETS: usize = 1 << 14;

/// The C structs that a kernel's parameters may be, in a cubin or as the CUDA driver gives them.
#[derive(Clone, Debug)]
pub struct CLayouts {
    /// The first has the least alignment for every parameter.
    all: Vec<Layout>,
    /// The size of the shortest that was left out, if there were too many.
    left_out_from: Option<usize>,
}

#[derive(Clone, Debug)]
struct Layout {
    offsets: Vec<usize>,
    /// Without tail padding.
    bytes: usize,
    /// The most that the struct may be aligned to.
    align: usize,
}

/// The size of a struct is that of more than one layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ambiguous;

impl CLayouts {
    /// `parameters` are those of a kernel for `chip`, such as `sm_90`.
    pub fn new(parameters: &[Range<usize>], chip: &str) -> Self {
        let empty = Layout { offsets: Vec::new(), bytes: 0, align: BANK_ALIGN };
        let (mut this, mut end) = (Self { all: vec![empty], left_out_from: None }, 0);
        for place in parameters {
            this.add(place.len(), &Reading::all(place, end, first_address(chip)));
            this.keep_at_most((MAX_OFFSETS / parameters.len()).max(1));
            end = place.end;
        }
        this
    }

    fn add(&mut self, size: usize, readings: &[Reading]) {
        self.left_out_from = self.left_out_from.map(|bytes| readings[0].place(bytes).0 + size);
        for before in mem::take(&mut self.all) {
            // Of readings that agree about the offset, the last has the greatest alignment.
            let places = BTreeMap::from_iter(readings.iter().map(|it| it.place(before.bytes)));
            for (mut layout, (start, align)) in iter::repeat_n(before, places.len()).zip(places) {
                layout.offsets.push(start);
                (layout.bytes, layout.align) = (start + size, layout.align.max(align));
                self.all.push(layout);
            }
        }
    }

    fn keep_at_most(&mut self, count: usize) {
        let left_out = self.all.iter().skip(count).map(|layout| layout.bytes);
        self.left_out_from = left_out.chain(self.left_out_from).min();
        self.all.truncate(count);
    }

    /// The offsets and the size, without tail padding, if no parameter is more aligned than it must be.
    pub fn shortest(&self) -> (&[usize], usize) {
        (&self.all[0].offsets, self.all[0].bytes)
    }

    /// The offsets in a struct of `bytes`, with or without its tail padding, if there is such a struct.
    pub fn offsets(&self, bytes: usize) -> Result<Option<&[usize]>, Ambiguous> {
        let mut fitting = self.all.iter().filter(|layout| layout.has_size(bytes));
        let found = fitting.next();
        if fitting.next().is_some() || self.left_out_from.is_some_and(|least| least <= bytes) {
            return Err(Ambiguous);
        }
        Ok(found.map(|layout| &*layout.offsets))
    }
}

impl Layout {
    fn has_size(&self, bytes: usize) -> bool {
        (0..=self.align.ilog2()).any(|shift| self.bytes.next_multiple_of(1 << shift) == bytes)
    }
}

/// What may have put a parameter where it is.
#[derive(Clone, Copy)]
enum Reading {
    /// An alignment of at most [`BANK_ALIGN`], which left this many bytes before it.
    Padded(usize),
    /// This larger one.
    Aligned(usize),
}

impl Reading {
    /// For the parameter at `place`, after one that ends at `end`. The least alignment is first.
    fn all(place: &Range<usize>, end: usize, first_address: Option<usize>) -> Vec<Self> {
        let gap = place.start.saturating_sub(end);
        let is_aligned = |align: usize| match first_address {
            Some(first) => (first + place.start).is_multiple_of(align),
            None => place.start.is_multiple_of(BANK_ALIGN),
        };
        let large = (BANK_ALIGN.ilog2() + 1..=MAX_ALIGN.ilog2())
            .map(|shift| 1 << shift)
            .filter(|&align| gap < align && place.len().is_multiple_of(align) && is_aligned(align));
        let mut all = Vec::from_iter(large.map(Self::Aligned));
        if gap < BANK_ALIGN || all.is_empty() {
            all.insert(0, Self::Padded(gap));
        }
        all
    }

    /// The parameter's offset in a struct that has `bytes` so far, and the most that it is aligned to.
    fn place(self, bytes: usize) -> (usize, usize) {
        match self {
            Self::Padded(gap) => (bytes + gap, BANK_ALIGN),
            Self::Aligned(align) => (bytes.next_multiple_of(align), align),
        }
    }
}

/// Where parameters start in the bank. It is not documented, and is as `ptxas` has it.
fn first_address(chip: &str) -> Option<usize> {
    let number: u32 = chip.strip_prefix("sm_")?.trim_end_matches(['a', 'f']).parse().ok()?;
    match number / 10 {
        7 | 8 => Some(0x160),
        9 => Some(0x210),
        10..=12 => Some(0x380),
        _ => None,
    }
}
