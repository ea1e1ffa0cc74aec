//! The shape of a launch, and its check against the limits.

use std::{array, fmt};

use offload_core::{Error, ErrorKind, Limits, Result};

/// The block of [`Grid::cover`] for one, two and three axes.
const DEFAULT_BLOCKS: [[u32; 3]; 3] = [[256, 1, 1], [32, 8, 1], [32, 4, 2]];

/// How many threads a launch has, and how they are grouped into blocks.
///
/// A grid with no blocks is valid, and its launch does nothing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Grid {
    request: Request,
    dynamic_shared_bytes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Request {
    Exact { blocks: [usize; 3], threads: [usize; 3] },
    Cover { threads: [usize; 3], default_block: [u32; 3] },
}

/// A size along one, two or three axes: `x`, `(x, y)` or `(x, y, z)`, each a `usize`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the size of a grid or a block",
    label = "expected a `usize`, or a tuple of two or three"
)]
pub trait Extent {
    #[doc(hidden)]
    fn axes(self) -> Axes;
}

/// Only this crate can name it, which seals [`Extent`].
pub struct Axes {
    sizes: [usize; 3],
    count: usize,
}

impl Extent for usize {
    #[inline]
    fn axes(self) -> Axes {
        Axes { sizes: [self, 1, 1], count: 1 }
    }
}

impl Extent for (usize, usize) {
    #[inline]
    fn axes(self) -> Axes {
        Axes { sizes: [self.0, self.1, 1], count: 2 }
    }
}

impl Extent for (usize, usize, usize) {
    #[inline]
    fn axes(self) -> Axes {
        Axes { sizes: self.into(), count: 3 }
    }
}

/// What a kernel asks of its blocks.
#[derive(Clone, Copy)]
pub(crate) struct BlockRules {
    pub(crate) declared: Option<[u32; 3]>,
    pub(crate) max_threads: u32,
    pub(crate) shared_bytes: usize,
}

/// A launch's blocks and threads, within all limits. Only `grid` may hold a 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Shape {
    pub(crate) grid: [u32; 3],
    pub(crate) block: [u32; 3],
    pub(crate) dynamic_shared_bytes: u32,
}

impl Shape {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.grid.contains(&0)
    }
}

impl Grid {
    /// Exactly `blocks` blocks of `threads` threads each.
    ///
    /// If the kernel declares its block, `threads` must be that block.
    #[inline]
    pub fn new(blocks: impl Extent, threads: impl Extent) -> Self {
        let request = Request::Exact { blocks: blocks.axes().sizes, threads: threads.axes().sizes };
        Self { request, dynamic_shared_bytes: 0 }
    }

    /// At least `threads` threads along each axis, rounded up to whole blocks.
    ///
    /// The block is the one that the kernel declares. Otherwise it is 256, (32, 8) or (32, 4, 2),
    /// for one, two or three axes, or smaller if the device cannot run the kernel in those.
    #[inline]
    pub fn cover(threads: impl Extent) -> Self {
        let Axes { sizes, count } = threads.axes();
        let request = Request::Cover { threads: sizes, default_block: DEFAULT_BLOCKS[count - 1] };
        Self { request, dynamic_shared_bytes: 0 }
    }

    /// Gives each block this much memory for `block::dynamic_shared`.
    ///
    /// With the kernel's static shared memory it may reach [`Limits::shared_bytes`]. Where a driver
    /// must be asked for that much, the launch asks.
    #[inline]
    #[must_use]
    pub fn dynamic_shared_bytes(self, bytes: usize) -> Self {
        Self { dynamic_shared_bytes: bytes, ..self }
    }

    #[inline(always)]
    pub(crate) fn resolve(self, mut rules: BlockRules, limits: &Limits) -> Result<Shape> {
        rules.shared_bytes = rules.shared_bytes.saturating_add(self.dynamic_shared_bytes);
        let dynamic_shared_bytes = self.dynamic_shared_bytes as u32;
        let max_threads = rules.max_threads.min(limits.block_threads);
        let (grid, block) = match self.request {
            Request::Exact { blocks, threads } => (blocks, threads),
            Request::Cover { threads, default_block } => {
                let block = rules.declared.unwrap_or_else(|| shrink(default_block, max_threads));
                let block = block.map(|size| size as usize);
                (array::from_fn(|axis| blocks_for(threads[axis], block[axis])), block)
            }
        };
        let narrow = |sizes: [usize; 3]| sizes.map(|size| size as u32);
        match first_breach(grid, block, rules, limits) {
            None => Ok(Shape { grid: narrow(grid), block: narrow(block), dynamic_shared_bytes }),
            Some(breach) => Err(breach.explain(grid, block, rules, limits)),
        }
    }
}

/// Shows the call that makes it.
impl fmt::Debug for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.request {
            Request::Exact { blocks, threads } => write!(f, "new({blocks:?}, {threads:?})")?,
            Request::Cover { threads, .. } => write!(f, "cover({threads:?})")?,
        }
        match self.dynamic_shared_bytes {
            0 => Ok(()),
            bytes => write!(f, ".dynamic_shared_bytes({bytes})"),
        }
    }
}

/// Halves the last axis that can be halved until the block fits.
#[inline]
fn shrink(mut block: [u32; 3], max_threads: u32) -> [u32; 3] {
    for axis in [2, 1, 0] {
        while block[axis] > 1 && block.iter().product::<u32>() > max_threads {
            block[axis] /= 2;
        }
    }
    block
}

enum Breach {
    Declared([u32; 3]),
    EmptyBlock,
    BlockThreads,
    KernelThreads,
    BlockAxes,
    Shared,
    GridAxes,
    GridBlocks,
    AxisThreads,
}

/// Most blocks are a power of two along each axis, and a division takes as long as several checks.
#[inline]
fn blocks_for(threads: usize, block: usize) -> usize {
    if block.is_power_of_two() {
        (threads >> block.trailing_zeros()) + usize::from(threads & (block - 1) != 0)
    } else {
        threads.div_ceil(block.max(1))
    }
}

#[inline(always)]
fn first_breach(
    grid: [usize; 3],
    block: [usize; 3],
    rules: BlockRules,
    limits: &Limits,
) -> Option<Breach> {
    let product = |sizes: [usize; 3]| sizes.iter().fold(1, |n, &s| (s as u64).saturating_mul(n));
    let beyond = |sizes: [usize; 3], most: [u32; 3]| (0..3).any(|i| sizes[i] > most[i] as usize);
    let threads = product(block);
    Some(match rules.declared {
        Some(declared) if (0..3).any(|i| declared[i] as usize != block[i]) => {
            Breach::Declared(declared)
        }
        _ if threads == 0 => Breach::EmptyBlock,
        _ if threads > limits.block_threads.into() => Breach::BlockThreads,
        _ if threads > rules.max_threads.into() => Breach::KernelThreads,
        _ if beyond(block, limits.block) => Breach::BlockAxes,
        _ if rules.shared_bytes > limits.shared_bytes.min(u32::MAX as usize) => Breach::Shared,
        _ if beyond(grid, limits.grid) => Breach::GridAxes,
        _ if product(grid) > limits.grid_blocks => Breach::GridBlocks,
        _ if (0..3).any(|i| grid[i] as u64 * block[i] as u64 > limits.axis_threads) => {
            Breach::AxisThreads
        }
        _ => return None,
    })
}

impl Breach {
    #[cold]
    fn explain(
        self,
        grid: [usize; 3],
        block: [usize; 3],
        rules: BlockRules,
        limits: &Limits,
    ) -> Error {
        fn show<T: std::fmt::Display>([x, y, z]: [T; 3]) -> String {
            format!("({x}, {y}, {z})")
        }
        let allows = |most: String| format!("the device allows at most {most}");
        let rule = match self {
            Self::Declared(declared) => format!("the kernel declares the block {}", show(declared)),
            Self::EmptyBlock => "a block needs at least one thread".into(),
            Self::BlockThreads => allows(format!("{} threads in a block", limits.block_threads)),
            Self::KernelThreads => {
                allows(format!("{} threads in a block of this kernel", rules.max_threads))
            }
            Self::BlockAxes => allows(format!("{} threads in a block", show(limits.block))),
            Self::Shared => allows(format!(
                "{} bytes of shared memory, and the kernel uses {}",
                limits.shared_bytes, rules.shared_bytes
            )),
            Self::GridAxes => allows(format!("{} blocks", show(limits.grid))),
            Self::GridBlocks => allows(format!("{} blocks in all", limits.grid_blocks)),
            Self::AxisThreads => allows(format!("{} threads along an axis", limits.axis_threads)),
        };
        let message =
            format!("cannot run {} blocks of {} threads: {rule}", show(grid), show(block));
        Error::new(ErrorKind::InvalidLaunch, message)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FREE: BlockRules = BlockRules { declared: None, max_threads: 1024, shared_bytes: 0 };
    const TILED: BlockRules = BlockRules { declared: Some([16, 16, 1]), ..FREE };

    fn gpu() -> Limits {
        let mut limits = Limits::default();
        (limits.block, limits.grid) = ([1024, 1024, 64], [i32::MAX as u32, 65535, 65535]);
        (limits.axis_threads, limits.shared_bytes) = (u32::MAX.into(), 49152);
        limits.grid_blocks = 1 << 40;
        limits
    }

    #[test]
    fn cover_rounds_up_to_the_declared_or_default_block() {
        let small = BlockRules { max_threads: 100, ..FREE };
        for (request, rules, grid, block) in [
            (Grid::cover(1000), FREE, [4, 1, 1], [256, 1, 1]),
            (Grid::cover(0), FREE, [0, 1, 1], [256, 1, 1]),
            (Grid::cover((33, 8)), FREE, [2, 1, 1], [32, 8, 1]),
            (Grid::cover((1, 5, 5)), FREE, [1, 2, 3], [32, 4, 2]),
            (Grid::cover((100, 17)), TILED, [7, 2, 1], [16, 16, 1]),
            (Grid::cover(100), small, [2, 1, 1], [64, 1, 1]),
            (Grid::cover((32, 8, 2)), small, [1, 4, 2], [32, 2, 1]),
            (Grid::new((3, 2), (16, 16)), TILED, [3, 2, 1], [16, 16, 1]),
        ] {
            assert_eq!(
                request.resolve(rules, &gpu()).unwrap(),
                Shape { grid, block, dynamic_shared_bytes: 0 }
            );
        }
    }

    #[test]
    fn each_breach_is_named() {
        let heavy = BlockRules { max_threads: 512, ..FREE };
        let greedy = BlockRules { shared_bytes: 50000, ..FREE };
        let huge = usize::MAX;
        for (grid, rules, reason) in [
            (Grid::new(1, 256), TILED, "the kernel declares the block (16, 16, 1)"),
            (Grid::new(1, (4, 0)), FREE, "at least one thread"),
            (Grid::new(1, (33, 32)), FREE, "1024 threads in a block"),
            (Grid::new(1, (huge, huge, huge)), FREE, "1024 threads in a block"),
            (Grid::new(1, (1 << 32) + 1), FREE, "1024 threads in a block"),
            (Grid::new(1, 513), heavy, "512 threads in a block of this kernel"),
            (Grid::new(1, (1, 1, 65)), FREE, "(1024, 1024, 64) threads in a block"),
            (Grid::new(1, 1), greedy, "49152 bytes of shared memory, and the kernel uses 50000"),
            (Grid::new((1, 65536), 1), FREE, "(2147483647, 65535, 65535) blocks"),
            (Grid::cover(huge), FREE, "(2147483647, 65535, 65535) blocks"),
            (Grid::new((1 << 30, 65535), 1), FREE, "1099511627776 blocks in all"),
            (Grid::cover(1 << 32), FREE, "4294967295 threads along an axis"),
        ] {
            let error = grid.resolve(rules, &gpu()).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::InvalidLaunch);
            assert!(error.to_string().ends_with(reason), "{error}");
        }
    }
}
