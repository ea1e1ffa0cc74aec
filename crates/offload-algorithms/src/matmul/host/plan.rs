//! How a product is cut up.

use offload_kernel::ByValue;

use super::LANES;
use super::ahead::Ahead;

/// The fewest multiplications for which waking another core pays.
const WORTH_SHARING: usize = 1 << 19;

/// With this many patches for each core, it matters little that some core has one more.
const ENOUGH_PATCHES: usize = 8;

#[derive(Clone, Copy, ByValue)]
pub(super) struct Plan {
    pub(super) along_depth: [bool; 2],
    /// Whether the kernel makes the result's transpose.
    pub(super) is_swapped: bool,
    pub(super) cuts: Cuts,
    pub(super) ahead: Ahead,
}

/// The rows and the columns of a patch, and the depth of a slab.
#[derive(Clone, Copy, ByValue)]
pub(super) struct Cuts {
    pub(super) rows: usize,
    pub(super) columns: usize,
    pub(super) depth: usize,
}

/// What a kernel has room for.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub(super) most: Cuts,
    /// The most that a patch's columns times a slab's depth may be.
    pub(super) area: usize,
}

impl Cuts {
    /// Equal parts within the limits, and as many patches for each core. Only the depth may be 0.
    pub(super) fn new(
        [batch, rows, columns, depth]: [usize; 4],
        Limits { most, area }: Limits,
        cores: usize,
    ) -> Self {
        let slab = size_of_part(depth, depth.div_ceil(most.depth), LANES);
        let most_columns = (area / slab / LANES * LANES).min(most.columns);
        let (mut down, mut across) = (rows.div_ceil(most.rows), columns.div_ceil(most_columns));

        // A product of few rows takes as long to read as one of eight.
        let work = [rows.max(8), columns, depth].into_iter().fold(batch, usize::saturating_mul);
        let cores = cores.min(work / WORTH_SHARING + 1);
        let is_uneven =
            |patches: usize| !patches.is_multiple_of(cores) && patches < ENOUGH_PATCHES * cores;
        while is_uneven(batch * down * across) {
            // A patch copies its part of both factors, which is least for a square.
            let (height, width) = (rows / down, columns.div_ceil(across));
            if width > LANES && width >= height {
                across += 1;
            } else if height >= 16 {
                down += 1;
            } else {
                break;
            }
        }
        Self {
            rows: size_of_part(rows, down, 4),
            columns: size_of_part(columns, across, LANES),
            depth: slab,
        }
    }
}

/// A multiple of `step`, of which `parts` cover `len`.
fn size_of_part(len: usize, parts: usize, step: usize) -> usize {
    len.div_ceil(parts.max(1)).next_multiple_of(step).max(step)
}

#[cfg(test)]
mod tests {
    use super::super::{blocked, thin};
    use super::*;

    #[test]
    fn cuts_keep_within_the_limits_for_any_number_of_cores() {
        let sizes = [1, 7, 33, 257, 513, 1000, 1057, 4097, 100_000];
        for limits @ Limits { most, area } in
            [blocked::LIMITS, blocked::limits_for_few_rows(700), thin::LIMITS]
        {
            for index in 0..sizes.len().pow(3) {
                let [rows, columns, depth] =
                    [0, 1, 2].map(|axis| sizes[index / sizes.len().pow(axis) % sizes.len()]);
                for cores in [1, 2, 7, 192] {
                    let cuts = Cuts::new([1, rows, columns, depth], limits, cores);
                    assert!(
                        cuts.rows <= most.rows
                            && cuts.columns <= most.columns
                            && cuts.depth <= most.depth
                    );
                    assert!(cuts.columns * cuts.depth <= area, "{rows} by {columns} by {depth}");
                }
            }
        }
    }
}
