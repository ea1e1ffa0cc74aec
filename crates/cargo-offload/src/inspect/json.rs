//! An image, described for a script.

use anyhow::Result;
use offload_core::abi::spirv::Contents;
use offload_core::image::{Image, KernelInfo};
use serde_json::{Value, json};

use super::{globals, platform, spirv};

pub(super) fn of(image: &Image<'_>, kernels: &[KernelInfo]) -> Result<Value> {
    let contents = spirv::contents(image)?;
    let targets = image.entries().iter().map(|entry| {
        json!({
            "arch": entry.arch,
            "platform": platform(entry),
            "triple": entry.triple,
            "bytes": entry.code.len(),
        })
    });
    let globals = globals(image, None).into_iter().map(|global| {
        json!({
            "name": global.name,
            "symbol": global.symbol,
            "type": global.ty.name,
            "len": global.len,
            "bytes": global.len.saturating_mul(global.ty.size),
        })
    });
    Ok(json!({
        "targets": Value::from_iter(targets),
        "kernels": Value::from_iter(kernels.iter().map(|kernel| describe(image, contents.as_ref(), kernel))),
        "globals": Value::from_iter(globals),
    }))
}

fn describe(image: &Image<'_>, contents: Option<&Contents<'_>>, kernel: &KernelInfo) -> Value {
    let params = kernel.params.iter().map(|param| {
        json!({
            "name": param.name,
            "kind": param.kind,
            "type": param.ty.name,
            "offset": param.offset,
            "bytes": param.size(),
        })
    });
    let spirv = spirv::find(contents, kernel).map(|it| {
        json!({ "refusal": it.refusal, "needs": Vec::from_iter(it.modules.iter().map(|module| &module.needs)) })
    });
    json!({
        "name": kernel.name,
        "symbol": kernel.symbol,
        "block": kernel.block,
        "shared_bytes": kernel.shared_bytes,
        "globals": Vec::from_iter(globals(image, Some(kernel)).into_iter().map(|it| &it.name)),
        "argument_bytes": kernel.argument_bytes(),
        "params": Value::from_iter(params),
        "vectorisation": kernel.vectorisation,
        "spirv": spirv,
    })
}
