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
    // Some environments hold OpenBLAS to older kernels, at half the speed.
    cargo.env_remove("OPENBLAS_CORETYPE").env_remove("OPENBLAS_L2_SIZE");
    cargo.env("OFFLOAD_TARGETS", "host").stdout(Stdio::inherit()).stderr(Stdio::inherit());
    output_of(&mut cargo).map(drop)
}
