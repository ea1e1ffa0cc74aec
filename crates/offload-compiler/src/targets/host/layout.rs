//! Which threads of a block share a vector.

use offload_core::abi::MAX_BLOCK_THREADS;

/// The size of the lane groups that kernels see.
pub(super) const LANE_GROUP: u32 = 32;

/// The most rows in a group. Each row costs its own address arithmetic.
/// With 1, `mandelbrot` takes 1.4 times as long. With 32, no workload's code changes.
const MAX_ROWS: u32 = 8;

/// What a group costs besides its rows, each of which costs 1.
/// With 0, `matmul_naive` takes three times as long. With 100, no workload gains.
const GROUP_COST: u32 = 7;

/// A group of lanes is a rectangle of threads: `columns` along `x` by `rows` along `y`. So a
/// narrow block still fills its vectors, and each row's accesses stay contiguous.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Layout {
    pub(super) columns: u32,
    pub(super) rows: u32,
    /// Whether the group is instead a run of threads in the order of their numbers in the block,
    /// which may span rows and planes. It then counts as one row.
    pub(super) is_run: bool,
    /// Whether it is only for blocks that its groups tile exactly.
    pub(super) is_exact: bool,
}

impl Layout {
    pub(super) const SCALAR: Self = Self::rectangle(1, 1);

    const fn rectangle(columns: u32, rows: u32) -> Self {
        Self { columns, rows, is_run: false, is_exact: false }
    }

    /// The layouts whose groups are lane groups. For an undeclared block, the first serves where
    /// it can.
    pub(super) fn of_lane_groups(block: Option<[u32; 3]>) -> Vec<Self> {
        let row = Self::rectangle(LANE_GROUP, 1);
        let run = Self { is_run: true, ..row };
        let Some([x, y, z]) = block else { return vec![row, run] };
        let rows = LANE_GROUP / x;
        vec![if x % LANE_GROUP == 0 || y * z == 1 {
            row
        } else if rows * x == LANE_GROUP && rows <= MAX_ROWS && (z == 1 || y % rows == 0) {
            Self::rectangle(x, rows)
        } else {
            run
        }]
    }

    /// One layout for a declared block. Otherwise a wide one, and a narrow one of as many lanes if
    /// the kernel is written for two dimensions.
    pub(super) fn choose(block: Option<[u32; 3]>, lanes: u32, reads_y: bool) -> Vec<Self> {
        let Some(block) = block else {
            let narrow = (reads_y && lanes > 1).then_some(Self::rectangle(lanes / 4, 4));
            return [Self::rectangle(lanes, 1)].into_iter().chain(narrow).collect();
        };
        let powers = |most: u32| (0..=most.ilog2()).map(|power| 1 << power);
        let all = powers(MAX_ROWS.min(lanes)).flat_map(|rows| {
            powers(lanes / rows).map(move |columns| Self::rectangle(columns, rows))
        });
        let cost =
            |layout: &Self| (layout.most_groups(Some(block)) * layout.cost(), layout.lanes());
        all.min_by_key(cost).into_iter().collect()
    }

    pub(super) fn lanes(self) -> u32 {
        self.columns * self.rows
    }

    /// The relative time that one group takes.
    pub(super) fn cost(self) -> u64 {
        (GROUP_COST + self.rows).into()
    }

    /// Whether every lane of every group is a thread.
    pub(super) fn fills(self, block: Option<[u32; 3]>) -> bool {
        let fits = |[x, y, _]: [u32; 3]| x % self.columns == 0 && y % self.rows == 0;
        self == Self::SCALAR
            || self.is_exact
            || block.map(|block| self.view(block)).is_some_and(fits)
    }

    /// The shape that the groups tile.
    fn view(self, [x, y, z]: [u32; 3]) -> [u32; 3] {
        if self.is_run { [x * y * z, 1, 1] } else { [x, y, z] }
    }

    /// How many groups a block can have.
    pub(super) fn most_groups(self, block: Option<[u32; 3]>) -> u64 {
        let groups = |[x, y, z]: [u32; 3]| x.div_ceil(self.columns) * y.div_ceil(self.rows) * z;
        block.map_or(MAX_BLOCK_THREADS, |block| groups(self.view(block))).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn declared_blocks_fill_their_vectors() {
        let chosen = |block| {
            Layout::choose(Some(block), 32, true).iter().map(|l| (l.columns, l.rows)).next()
        };
        assert_eq!(chosen([256, 1, 1]), Some((32, 1)));
        assert_eq!(chosen([16, 16, 1]), Some((16, 2)));
        assert_eq!(chosen([8, 4, 2]), Some((8, 4)));
        assert_eq!(chosen([5, 1, 1]), Some((8, 1)));
        assert_eq!(chosen([1, 1, 64]), Some((1, 1)));
    }
}
