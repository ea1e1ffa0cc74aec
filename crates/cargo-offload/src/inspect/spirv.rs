//! What an image's SPIR-V entry says of each kernel.

use anyhow::{Context, Result, anyhow};
use offload_core::abi::spirv::{ARCH, Contents, Kernel, Module, Need};
use offload_core::image::{Entry, Image, KernelInfo, SPIRV_TRIPLE};
use rspirv::binary::Disassemble;

use crate::text::join;

/// The entry's contents, if the image has one.
pub(super) fn contents<'a>(image: &Image<'a>) -> Result<Option<Contents<'a>>> {
    let entry =
        image.entries().iter().find(|entry| (entry.triple, entry.arch) == (SPIRV_TRIPLE, ARCH));
    Ok(entry.map(|entry| Contents::parse(entry.code)).transpose()?)
}

pub(super) fn find<'a>(
    contents: Option<&'a Contents<'_>>,
    kernel: &KernelInfo,
) -> Option<&'a Kernel> {
    contents?.kernels.iter().find(|it| it.symbol == kernel.symbol)
}

/// What a device must have to run a kernel, or why none can.
pub(super) fn verdict(kernel: &Kernel) -> String {
    match &kernel.refusal {
        Some(why) => format!("none, because {why}"),
        None => join(kernel.modules.iter().map(audience), ", or else "),
    }
}

fn audience(module: &Module) -> String {
    let name = |need: &Need| match need {
        Need::Singles => "exact f32",
        Need::Doubles => "f64",
        Need::WideAtomics => "64-bit atomics",
        Need::Lanes => "sub-groups",
        Need::IndependentGroups => "independent progress",
        _ => "what a later release knows",
    };
    match &module.needs[..] {
        [] => "for any device".into(),
        needs => format!("for a device with {}", join(needs.iter().map(name), " and ")),
    }
}

/// Every module as text, or one kernel's, each under a comment that says what it is for.
pub(super) fn list(entry: &Entry<'_>, only: Option<&KernelInfo>) -> Result<String> {
    let (contents, mut listings) = (Contents::parse(entry.code)?, Vec::new());
    for kernel in
        contents.kernels.iter().filter(|it| only.is_none_or(|only| only.symbol == it.symbol))
    {
        listings.extend(
            kernel.refusal.iter().map(|_| format!("; {}: {}\n", kernel.symbol, verdict(kernel))),
        );
        for module in &kernel.modules {
            let read = rspirv::dr::load_bytes(contents.bytes(&module.code))
                .map_err(|why| anyhow!("{why}"));
            let text = read.with_context(|| kernel.symbol.clone())?.disassemble();
            listings.push(format!("; {}: {}\n{text}\n", kernel.symbol, audience(module)));
        }
    }
    Ok(listings.join("\n"))
}
