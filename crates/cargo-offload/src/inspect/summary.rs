//! An image, described for a reader.

use std::collections::BTreeMap;

use anyhow::Result;
use offload_core::abi::spirv::Contents;
use offload_core::image::{
    GlobalInfo, Image, KernelInfo, Param, ParamKind, Remark, RemarkKind, Vectorisation,
};

use super::{globals, platform, spirv};
use crate::text::{columns, count, join, size};

pub(super) fn of(image: &Image<'_>, kernels: &[KernelInfo]) -> Result<String> {
    let contents = spirv::contents(image)?;
    let targets = image.entries().iter().map(|entry| {
        [
            entry.arch.into(),
            platform(entry).into(),
            entry.triple.into(),
            size(entry.code.len() as u64),
        ]
    });
    let mut sections = vec![format!("targets\n{}", columns(2, &Vec::from_iter(targets)))];
    sections.extend(kernels.iter().map(|kernel| describe(image, contents.as_ref(), kernel)));

    let variables = globals(image, None).into_iter().filter(|it| !is_unused_tag(image, it));
    let variables = variables.map(|global| {
        let ty = match (&global.ty.name, global.len) {
            (element, 1) => element.clone(),
            (element, len) => format!("[{element}; {len}]"),
        };
        [global.name.clone(), ty, count(global.len.saturating_mul(global.ty.size), "byte")]
    });
    let variables = Vec::from_iter(variables);
    if !variables.is_empty() {
        sections.push(format!("globals\n{}", columns(2, &variables)));
    }
    let data = image.data().iter().map(|data| [data.symbol.into(), size(data.bytes.len() as u64)]);
    if !image.data().is_empty() {
        sections.push(format!("data for all targets\n{}", columns(2, &Vec::from_iter(data))));
    }
    Ok(sections.join("\n"))
}

/// Whether it is one of the empty objects that CUDA's C++ headers define by the dozen.
fn is_unused_tag(image: &Image<'_>, global: &GlobalInfo) -> bool {
    let is_used_by =
        |kernel| globals(image, Some(kernel)).iter().any(|it| it.symbol == global.symbol);
    global.name.starts_with("_INTERNAL_")
        && (global.len, global.ty.size) == (1, 1)
        && !image.table().kernels.iter().any(is_used_by)
}

fn describe(image: &Image<'_>, contents: Option<&Contents<'_>>, kernel: &KernelInfo) -> String {
    let mut text = format!("kernel {}\n", kernel.name);
    let mut line = |name: &str, value: String| text += &format!("  {name:<15}{value}\n");
    line("symbol", kernel.symbol.clone());
    line("block", kernel.block.map_or("any".into(), |block| join(block, " x ")));
    line("shared memory", count(kernel.shared_bytes, "byte"));
    let used = globals(image, Some(kernel));
    if !used.is_empty() {
        line("globals", join(used.iter().map(|global| &global.name), ", "));
    }
    let params = kernel.params.iter().map(|param| {
        [format!("at {}", param.offset), count(param.size(), "byte"), declaration(param)]
    });
    let params = columns(4, &Vec::from_iter(params));
    line(
        "arguments",
        format!("{}\n{params}", count(kernel.argument_bytes(), "byte")).trim_end().into(),
    );
    if let Some(modules) = spirv::find(contents, kernel) {
        line("SPIR-V", spirv::verdict(modules));
    }
    if image.entries().iter().any(|entry| platform(entry) == "host") {
        line("vectorised", vectorisation(&kernel.vectorisation).trim_end().into());
    }
    text
}

fn declaration(Param { name, kind, ty, .. }: &Param) -> String {
    match kind {
        ParamKind::Slice => format!("{name}: &[{}]", ty.name),
        ParamKind::Slots => format!("{name}: &[Slot<{}>]", ty.name),
        _ => format!("{name}: {}", ty.name),
    }
}

fn vectorisation(reports: &[Vectorisation]) -> String {
    if reports.is_empty() {
        return "unknown: the image has no report".into();
    }
    let widths =
        reports.iter().map(|it| format!("{} on {}", count(it.lanes as usize, "lane"), it.arch));
    let verdict = match reports.iter().any(|report| report.lanes > 1) {
        true => join(widths, ", "),
        false => "no".into(),
    };

    let mut archs_of = BTreeMap::<&Remark, Vec<&str>>::new();
    for report in reports {
        report
            .remarks
            .iter()
            .for_each(|remark| archs_of.entry(remark).or_default().push(&report.arch));
    }
    let rows = archs_of.into_iter().flat_map(
        |(Remark { file, line, kind, detail, advice, .. }, archs)| {
            let place = match (&**file, line) {
                ("", _) if *kind == RemarkKind::NotVectorised => "the whole kernel".into(),
                ("", _) => "an unknown line".into(),
                (file, 0) => file.into(),
                (file, line) => format!("{file}:{line}"),
            };
            let kind = match kind {
                RemarkKind::Gather => "gather",
                RemarkKind::Scatter => "scatter",
                RemarkKind::Spill => "spill",
                RemarkKind::Scalar | RemarkKind::NotVectorised => "scalar",
                _ => "note",
            };
            let only = (archs.len() < reports.len()).then(|| format!(" (on {})", archs.join(", ")));
            let advice = advice.lines().map(|line| [String::new(), String::new(), line.into()]);
            [[kind.into(), place, format!("{detail}{}", only.unwrap_or_default())]]
                .into_iter()
                .chain(advice)
        },
    );
    format!("{verdict}\n{}", columns(4, &Vec::from_iter(rows)))
}
