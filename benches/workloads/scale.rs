//! `BENCH_SCALE`, which multiplies the data of the streaming workloads.

use std::env;

const VARIABLE: &str = "BENCH_SCALE";
/// Every size still fits the `int` of the OpenCL kernels.
const LIMIT: usize = 64;

/// The factor that the environment asks for.
pub(crate) fn requested() -> Result<usize, String> {
    let Some(text) = env::var_os(VARIABLE).filter(|text| !text.is_empty()) else { return Ok(1) };
    let factor = text.to_str().and_then(|text| text.parse().ok());
    factor
        .filter(|factor| (1..=LIMIT).contains(factor))
        .ok_or_else(|| format!("{VARIABLE} is {text:?}, not a whole number from 1 to {LIMIT}"))
}

/// The size at which `workload` has about `factor` times its data, if it is one that streams.
pub(crate) fn size(workload: &super::Workload, factor: usize) -> usize {
    match workload.name {
        "saxpy" | "reduce" | "histogram" | "black_scholes" | "scan" | "spmv" | "softmax"
        | "bitonic" => workload.size * factor,
        // The side of a square, in whole tiles.
        "transpose" | "stencil" | "convolution" | "sepia" => {
            (workload.size * workload.size * factor).isqrt() / 32 * 32
        }
        _ => workload.size,
    }
}
