//! `cargo xtask matrix-peers`: times `matmul` beside OpenBLAS and faer, and the embeddings beside ONNX Runtime.

use std::process::Stdio;

use anyhow::Result;

use crate::tools::Tools;
use crate::workspace::{Workspace, output_of};

pub(crate) fn run(workspace: &Workspace) -> Result<()> {
    let tools = Tools::new(workspace)?;
    let mut cargo =
        workspace.cargo(&["bench", "-p", "offload-algorithm-benches", "--bench", "algorithms"]);
    cargo.args(["--features", "matrix-peers", "--", "matmul", "embeddings"]);
    cargo.env("BENCH_OPENBLAS", tools.openblas()?).env("BENCH_ONNXRUNTIME", tools.onnxruntime()?);
    // On a virtual machine that it does not know, OpenBLAS falls back to AVX2, at half the speed.
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx512vl") && std::env::var_os("OPENBLAS_CORETYPE").is_none() {
        cargo.env("OPENBLAS_CORETYPE", "SkylakeX");
    }
    cargo.env("OFFLOAD_TARGETS", "host").stdout(Stdio::inherit()).stderr(Stdio::inherit());
    output_of(&mut cargo).map(drop)
}
