//! `cargo bench --bench algorithms -- [CASE...] [LENGTH...]`: the algorithms beside other libraries.
//!
//! On the host those are rayon and the standard library, on the same cores. If `BENCH_CUB` names a shared library of
//! `cub.cu`, as in the GPU bundle, they are timed beside that on the best device instead. The cases `matmul` and
//! `embeddings` have sizes and rivals of their own.

mod cases;
mod cub;
mod matrices;
mod race;
mod tables;

use anyhow::{Result, bail};

use cases::CASES;

offload::kernels!();

const LENGTHS: [usize; 5] = [10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];

fn main() -> Result<()> {
    let known = [&CASES.map(|(name, _)| name)[..], &matrices::NAMES].concat();
    let (mut names, mut lengths) = (Vec::new(), Vec::new());
    for word in std::env::args().skip(1).filter(|word| word != "--bench") {
        match word.parse::<f64>() {
            Ok(len) if (1.0..=u32::MAX.into()).contains(&len) => lengths.push(len as usize),
            _ if known.contains(&&*word) => names.push(word),
            _ => bail!("{word:?} is neither a length nor one of {known:?}"),
        }
    }
    let lengths = if lengths.is_empty() { &LENGTHS[..] } else { &lengths };
    let is_wanted = |name: &str| names.is_empty() || names.iter().any(|it| it == name);
    let cases = Vec::from_iter(CASES.into_iter().filter(|(name, _)| is_wanted(name)));
    let cub = std::env::var_os("BENCH_CUB");
    match &cub {
        _ if cases.is_empty() => {}
        Some(library) => tables::beside_cub(library, &cases, lengths)?,
        None => tables::beside_rayon(&cases, lengths)?,
    }
    if is_wanted("matmul") {
        if cub.is_some() { matrices::beside_cublas()? } else { matrices::beside_blas()? }
    }
    if is_wanted("embeddings") && cub.is_none() {
        matrices::beside_onnxruntime()?;
    }
    Ok(())
}
