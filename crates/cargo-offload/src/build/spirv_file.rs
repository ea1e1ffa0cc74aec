//! The image of one SPIR-V module.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};
use offload_foreign::{Spirv, SpirvConstant};

use super::Built;
use super::other_file::{finish, targets};
use crate::text::join;

#[derive(clap::Args)]
#[command(next_help_heading = "For a SPIR-V file")]
#[group(skip)]
pub(super) struct Options {
    /// The value of a specialisation constant, such as 3=0.5; may be given many times
    #[arg(long, value_name = "ID=VALUE")]
    constant: Vec<String>,
}

impl Options {
    pub(super) fn are_given(&self) -> bool {
        !self.constant.is_empty()
    }
}

pub(super) fn build(file: &Path, options: &super::Options) -> Result<Built> {
    let mut code = Vec::new();
    // It reads no more than shows that a file is too large.
    let read = File::open(file)
        .and_then(|it| it.take(offload_foreign::MAX_BYTES as u64 + 1).read_to_end(&mut code));
    read.with_context(|| format!("cannot read {}", file.display()))?;
    let module = Spirv::read(&code).with_context(|| file.display().to_string())?;
    for setting in &options.spirv.constant {
        specialise(&module, &mut code, setting).with_context(|| format!("--constant {setting}"))?;
    }
    Ok(finish(file, offload_build::compile_spirv(file, &[&code], targets(options), false)?))
}

fn specialise(module: &Spirv, code: &mut [u8], setting: &str) -> Result<()> {
    let (id, text) = setting.split_once('=').context("expected a number, `=` and a value")?;
    let constant = id.parse().ok().and_then(|id| module.constants.get(&id)).with_context(|| {
        match module.constants.len() {
            0 => "the module has no specialisation constants".into(),
            _ => format!(
                "the module's specialisation constants are {}",
                join(module.constants.keys(), ", ")
            ),
        }
    })?;
    let wanted = || match (constant.bits, constant.is_float) {
        (1, _) => "expected `true` or `false`".into(),
        (bits, true) => format!("expected a float of {bits} bits"),
        (bits, false) => format!("expected an integer of {bits} bits"),
    };
    constant.set(code, bits_of(constant, text).with_context(wanted)?);
    Ok(())
}

fn bits_of(constant: &SpirvConstant, text: &str) -> Option<u64> {
    match (constant.bits, constant.is_float) {
        (1, _) => text.parse::<bool>().ok().map(u64::from),
        (16, true) => text.parse().ok().map(|it| half::f16::from_f64(it).to_bits().into()),
        (32, true) => text.parse::<f32>().ok().map(|it| it.to_bits().into()),
        (_, true) => text.parse().ok().map(f64::to_bits),
        // SPIR-V for OpenCL does not say whether an integer has a sign.
        (bits, false) => text
            .parse::<i128>()
            .ok()
            .filter(|it| (-1 << (bits - 1)..1 << bits).contains(it))
            .map(|it| it as u64),
    }
}
