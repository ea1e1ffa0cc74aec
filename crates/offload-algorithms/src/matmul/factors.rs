//! A product's two factors, as a launch has them and as a kernel reads them.

use offload::{Result, Shaped, View};
use offload_kernel::{Slice2, Slice3};

use crate::work::invalid;

/// The left factor and the right one.
#[derive(Clone, Copy)]
pub(super) struct Factors<'a, T> {
    pub(super) planes: [Shaped<View<'a, T>, 3>; 2],
    /// For each, whether a row in memory is one of its [`Lines`].
    pub(super) along_depth: [bool; 2],
}

impl<'a, T> Factors<'a, T> {
    pub(super) fn new(left: Shaped<View<'a, T>, 3>, right: Shaped<View<'a, T>, 3>) -> Self {
        Self { planes: [left, right], along_depth: [true, false] }
    }

    pub(super) fn transpose(&mut self, side: usize) {
        self.along_depth[side] ^= true;
    }

    /// The factors of the product's transpose.
    pub(super) fn swapped(mut self) -> Self {
        self.planes.reverse();
        self.along_depth.reverse();
        self
    }

    /// Each one's batch, rows and columns, once it is transposed.
    pub(super) fn shapes(&self) -> [[usize; 3]; 2] {
        [0, 1].map(|side| match self.planes[side].shape() {
            shape if self.along_depth[side] == (side == 0) => shape,
            [batch, rows, columns] => [batch, columns, rows],
        })
    }

    pub(super) fn shape_of_product(&self) -> Result<[usize; 3]> {
        let shapes @ [[left_batch, rows, depth], [right_batch, other_depth, columns]] =
            self.shapes();
        let mismatch = |why| {
            let [left, right] = shapes.map(describe);
            Err(invalid(format!("{left} cannot be multiplied by {right}: {why}")))
        };
        match (left_batch, right_batch) {
            _ if depth != other_depth => {
                mismatch("the left needs a column for each row of the right")
            }
            (1, batch) | (batch, 1) => Ok([batch, rows, columns]),
            _ if left_batch == right_batch => Ok([left_batch, rows, columns]),
            _ => mismatch(
                "the batches must be as long as each other, or one must be a single matrix",
            ),
        }
    }
}

pub(super) fn describe([batch, rows, columns]: [usize; 3]) -> String {
    match batch {
        1 => format!("a {rows} by {columns} matrix"),
        _ => format!("a batch of {batch} matrices of {rows} by {columns}"),
    }
}

/// One matrix in a kernel. Its *lines* are the rows of a left factor or the columns of a right one, and their length is
/// the product's *depth*.
#[derive(Clone, Copy)]
pub(super) struct Lines<'a, T> {
    /// As it is in memory.
    pub(super) rows: Slice2<'a, T>,
    /// Whether each of those is a line.
    pub(super) along_depth: bool,
}

impl<'a, T> Lines<'a, T> {
    #[inline]
    pub(super) fn of(planes: Slice3<'a, T>, along_depth: bool, batch: usize) -> Self {
        Self { rows: planes.plane(if planes.depth() == 1 { 0 } else { batch }), along_depth }
    }

    #[inline]
    pub(super) fn count(&self) -> usize {
        if self.along_depth { self.rows.height() } else { self.rows.width() }
    }

    #[inline]
    pub(super) fn depth(&self) -> usize {
        if self.along_depth { self.rows.width() } else { self.rows.height() }
    }
}
