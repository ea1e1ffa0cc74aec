//! The groups of workloads that each have a geometric mean.

use std::fmt;

/// Those that came before the suite.
const FIRST: [&str; 19] = [
    "saxpy",
    "saxpy_small",
    "reduce",
    "matmul",
    "transpose",
    "stencil",
    "histogram",
    "mandelbrot",
    "nbody",
    "black_scholes",
    "scan",
    "spmv",
    "softmax",
    "convolution",
    "bitonic",
    "hash",
    "raycast",
    "matmul_naive",
    "sepia",
];

/// How many of those are the classic ones.
const CLASSIC: usize = 11;

/// Those of the suite that were written with no knowledge of the compiler. It has not been tuned on them.
const HELD_OUT: [&str; 12] = [
    "cfd",
    "btree",
    "leukocyte",
    "fdtd",
    "gram_schmidt",
    "floyd_warshall",
    "s3d",
    "qt_cluster",
    "md5_search",
    "swiglu",
    "paged_attention",
    "mx_quantise",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Group {
    Classic,
    Suite,
    HeldOut,
    All,
}

impl Group {
    pub(crate) const ALL: [Self; 4] = [Self::Classic, Self::Suite, Self::HeldOut, Self::All];

    pub(crate) fn has(self, workload: &str) -> bool {
        !workload.starts_with("launch_")
            && match self {
                Self::Classic => FIRST[..CLASSIC].contains(&workload),
                Self::Suite => !FIRST.contains(&workload) && !HELD_OUT.contains(&workload),
                Self::HeldOut => HELD_OUT.contains(&workload),
                Self::All => true,
            }
    }

    /// The [`mean`] of the ratios that are of this group's workloads.
    pub(crate) fn mean(self, ratios: &[(&str, f64)]) -> Option<(usize, f64)> {
        mean(ratios.iter().filter(|(workload, _)| self.has(workload)).map(|&(_, ratio)| ratio))
    }
}

impl fmt::Display for Group {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Classic => "the classic kernels",
            Self::Suite => "the suite's kernels",
            Self::HeldOut => "the held-out kernels",
            Self::All => "all kernels",
        })
    }
}

/// How many ratios there are, and their geometric mean.
pub(crate) fn mean(ratios: impl Iterator<Item = f64>) -> Option<(usize, f64)> {
    let (count, sum) = ratios.fold((0, 0.0), |(count, sum), ratio| (count + 1, sum + ratio.ln()));
    (count > 0).then(|| (count, (sum / count as f64).exp()))
}
