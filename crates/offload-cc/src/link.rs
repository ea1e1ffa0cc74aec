//! The linker for device code. It is given the arguments of `ld.lld`, and writes an image.

use std::ffi::OsString;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::{env, fs};

use anyhow::{Context, Result};

use crate::compiler;

const HEAP_VARIABLE: &str = "OFFLOAD_HEAP_MIB";
const HEAP_MIB: RangeInclusive<u64> = 1..=1024;
const USUAL_HEAP_MIB: u64 = 64;

pub(crate) fn run(arguments: Vec<OsString>) -> Result<()> {
    let (mut objects, mut output) = (Vec::new(), None);
    let mut arguments = arguments.into_iter().map(PathBuf::from);
    while let Some(argument) = arguments.next() {
        if argument.as_os_str() == "-o" {
            output = arguments.next();
        } else if argument.extension().is_some_and(|it| it == "o" || it == "bc") {
            objects.push(argument);
        }
    }
    let output = output.context("this program is only for offload-cc to run")?;
    let linked = offload_build::link_openmp(
        &output,
        &objects,
        &compiler::find("clang")?,
        heap_mib()? << 20,
    )?;
    crate::warn(&linked.warnings);
    fs::write(&output, linked.image).with_context(|| format!("cannot write {}", output.display()))
}

fn heap_mib() -> Result<u64> {
    let Some(text) = env::var_os(HEAP_VARIABLE).filter(|text| !text.is_empty()) else {
        return Ok(USUAL_HEAP_MIB);
    };
    let number = text.to_str().and_then(|text| text.trim().parse().ok());
    number.filter(|it| HEAP_MIB.contains(it)).with_context(|| {
        format!(
            "{HEAP_VARIABLE} is {text:?}, and must be from {} to {}",
            HEAP_MIB.start(),
            HEAP_MIB.end()
        )
    })
}
