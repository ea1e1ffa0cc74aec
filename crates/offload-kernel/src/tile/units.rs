//! Tiles on matrix units.
//!
//! Every unit is used to add to a *square* of 16 by 16 sums. For that a lane gives some *lines*, which are rows of the
//! left factor and columns of the right one, with a run of adjacent `k` in each. The vendors' manuals scatter a lane's
//! `k`, but a sum is over all of them, so any order will do that both factors share.

use bytemuck::Zeroable;

use super::factor::{Encoded, Factor, Format};
use super::{MAX_COLUMNS, unrolled};
use crate::{intrinsics, lane, target};

const SQUARE: usize = 16;

/// A lane's part of a square, or of one factor. A unit may use only the first words.
type Fragment = [u32; 8];

/// A family of chips. The compiler has each one's instructions, in a file beside its target.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Unit {
    /// NVIDIA's `mma.sync`, twice for a square.
    Ampere,
    /// AMD's MFMA, with 64 lanes.
    Cdna,
    /// AMD's WMMA, for which both halves of the lanes give all of `k`.
    Rdna3,
    Rdna4,
}

impl Unit {
    /// The target's unit for a tile of so many rows, if it has one.
    #[inline]
    pub(super) fn of<T: Factor>(rows: usize) -> Option<Self> {
        let is_narrow = size_of::<T>() < 4;
        match (target::nvidia_sm(), target::amd_gfx()) {
            _ if !rows.is_multiple_of(SQUARE) => None,
            (Some(80..), _) if is_narrow => Some(Self::Ampere),
            (_, Some(0x90a | 0x942 | 0x950)) if T::FORMAT != Format::I32 => Some(Self::Cdna),
            (_, Some(0x1100..0x1200)) if is_narrow => Some(Self::Rdna3),
            (_, Some(0x1200..0x1250)) if is_narrow => Some(Self::Rdna4),
            _ => None,
        }
    }

    /// The row and the column of one of this lane's sums, in a tile of so many columns. Its squares go row by row.
    #[inline]
    pub(super) fn place(self, index: usize, columns: usize) -> (usize, usize) {
        let (square, word) = (index / sums_of_square(), index % sums_of_square());
        let (line, part) = self.line_and_part();
        let (row, column) = match self {
            Self::Ampere => (line + word / 2 % 2 * 8, 2 * part + word % 2 + word / 4 * 8),
            Self::Cdna => (4 * part + word, line),
            Self::Rdna3 => (2 * word + part, line),
            Self::Rdna4 => (8 * part + word, line),
        };
        let across = columns / SQUARE;
        (square / across * SQUARE + row, square % across * SQUARE + column)
    }

    /// This lane's first line in a square, and its number among the lanes that have that line.
    #[inline]
    fn line_and_part(self) -> (usize, usize) {
        let lane = lane::index() % lane::count();
        if self == Self::Ampere { (lane / 4, lane % 4) } else { (lane % SQUARE, lane / SQUARE) }
    }

    /// How many `k` a lane has in each line, and how many one step takes.
    #[inline]
    fn run_and_step<T>(self) -> (usize, usize) {
        match self {
            Self::Ampere | Self::Cdna => (8 / size_of::<T>(), 32 / size_of::<T>()),
            Self::Rdna3 => (16, 16),
            Self::Rdna4 => (8, 16),
        }
    }

    /// Packs `element(line, k)` for one step, one line after another.
    #[inline]
    fn fragment<T: Factor>(self, element: impl Fn(usize, usize) -> T) -> Fragment {
        let ((line, part), (run, step)) = (self.line_and_part(), self.run_and_step::<T>());
        let (lines, first_k) = (if self == Self::Ampere { 2 } else { 1 }, part * run % step);
        let mut words = Fragment::zeroed();
        unrolled(lines * run, |index| {
            let bits = element(line + index / run * 8, first_k + index % run).to_word();
            let byte = index * size_of::<T>();
            words[byte / 4] |= bits << (byte % 4 * 8);
        });
        words
    }

    #[inline]
    pub(super) fn add_product<T: Factor, const ROWS: usize, const COLUMNS: usize>(
        self,
        sums: &mut [T::Sum],
        depth: usize,
        left: impl Fn(usize, usize) -> T,
        right: impl Fn(usize, usize) -> T,
    ) {
        let (_, step) = self.run_and_step::<T>();
        for number in 0..depth / step {
            let start = number * step;
            let (left, right) =
                (|row, k| left(row, start + k), |k, column| right(start + k, column));
            self.add_step::<T, ROWS, COLUMNS>(sums, left, right);
        }
        let (start, rest) = (depth / step * step, depth % step);
        if rest > 0 {
            let left = |row, k| if k < rest { left(row, start + k) } else { T::zeroed() };
            let right = |k, column| if k < rest { right(start + k, column) } else { T::zeroed() };
            self.add_step::<T, ROWS, COLUMNS>(sums, left, right);
        }
    }

    #[inline]
    fn add_step<T: Factor, const ROWS: usize, const COLUMNS: usize>(
        self,
        sums: &mut [T::Sum],
        left: impl Fn(usize, usize) -> T,
        right: impl Fn(usize, usize) -> T,
    ) {
        let (across, count) = (COLUMNS / SQUARE, sums_of_square());
        let mut rights = [Fragment::zeroed(); MAX_COLUMNS / SQUARE];
        unrolled(across, |x| rights[x] = self.fragment(|line, k| right(k, x * SQUARE + line)));
        unrolled(ROWS / SQUARE, |y| {
            let left = self.fragment(|line, k| left(y * SQUARE + line, k));
            unrolled(across, |x| {
                let (first, mut square) = ((y * across + x) * count, Fragment::zeroed());
                unrolled(count, |word| square[word] = sums[first + word].to_word());
                multiply(T::FORMAT, &left, &rights[x], &mut square);
                unrolled(count, |word| sums[first + word] = bytemuck::cast(square[word]));
            });
        });
    }
}

/// How many of a square's sums each lane has.
#[inline]
fn sums_of_square() -> usize {
    SQUARE * SQUARE / lane::count()
}

#[inline]
fn multiply(format: Format, left: &Fragment, right: &Fragment, square: &mut Fragment) {
    match format {
        Format::F16 => intrinsics::multiply_f16(left, right, square),
        Format::Bf16 => intrinsics::multiply_bf16(left, right, square),
        Format::F32 => intrinsics::multiply_f32(left, right, square),
        Format::I8 => intrinsics::multiply_i8(left, right, square),
        Format::I32 => unreachable!("no unit takes it"),
    }
}
