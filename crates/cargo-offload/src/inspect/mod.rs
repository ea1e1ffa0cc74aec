//! `cargo offload inspect`.

mod code;
mod json;
mod spirv;
mod summary;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use object::elf::ELFMAG;
use offload_core::image::{Entry, GlobalInfo, Image, ImageError, KernelInfo, Log};

use crate::text::{self, join};

#[derive(clap::Args)]
pub(crate) struct Options {
    /// An image, such as `cargo offload build` writes
    image: PathBuf,
    /// Show only this kernel, named by its whole path or by the end of it
    #[arg(long, short, value_name = "NAME")]
    kernel: Option<String>,
    /// Print the PTX, as `--asm cuda` does
    #[arg(long, group = "form")]
    ptx: bool,
    /// Print the code for a target such as x86-64-v3, sm_90 or gfx942, or the image's first for
    /// host, cuda, amdgpu or spirv
    #[arg(long, group = "form", value_name = "TARGET")]
    asm: Option<String>,
    /// Print one JSON object
    #[arg(long, group = "form")]
    json: bool,
}

pub(crate) fn run(options: &Options) -> Result<String> {
    let path = options.image.display();
    let bytes = read(&options.image).with_context(|| path.to_string())?;
    let image =
        choose_image(&bytes, options.kernel.as_deref()).with_context(|| path.to_string())?;
    let kernel = options.kernel.as_ref().map(|name| find_kernel(&image, name)).transpose()?;
    let kernels = kernel.map_or(&*image.table().kernels, std::slice::from_ref);
    Ok(match options.asm.as_deref().or(options.ptx.then_some("cuda")) {
        Some(target) => code::list(find_entry(&image, target)?, kernel)?,
        None if options.json => text::json(&json::of(&image, kernels)?),
        None => summary::of(&image, kernels)?,
    })
}

/// Reads a file, but only the start of one that is plainly something else.
fn read(path: &Path) -> Result<Vec<u8>> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    file.by_ref().take(4096).read_to_end(&mut bytes)?;
    if let Err(error @ ImageError::NotAnImage) = Image::parse(&bytes)
        && !bytes.starts_with(&ELFMAG)
    {
        bail!("{error}; `cargo offload build` makes one");
    }
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A program or a shared library has one for each crate, of which `kernel` picks one.
fn choose_image<'a>(bytes: &'a [u8], kernel: Option<&str>) -> Result<Image<'a>> {
    if !bytes.starts_with(&ELFMAG) {
        return Ok(Image::parse(bytes)?);
    }
    let mut images = Image::all_within(bytes);
    let chosen =
        images.iter().position(|it| kernel.is_some_and(|name| find_kernel(it, name).is_ok()));
    match (chosen, images.len()) {
        (Some(index), _) => Ok(images.swap_remove(index)),
        (_, 0) => bail!("it has no kernel image"),
        (_, 1) => Ok(images.remove(0)),
        (_, count) => {
            let kernels = images.iter().flat_map(|image| &image.table().kernels);
            let names =
                Vec::from_iter(kernels.map(|kernel| format!("{:?}", kernel.name))).join(", ");
            bail!("it has {count} images; choose a kernel with --kernel, from [{names}]")
        }
    }
}

fn find_kernel<'a>(image: &'a Image<'_>, name: &str) -> Result<&'a KernelInfo> {
    let (table, ending) = (image.table(), format!("::{name}"));
    let near: Vec<_> = table.kernels.iter().filter(|it| it.name.ends_with(&ending)).collect();
    match (table.kernel(name), &near[..]) {
        (Some(kernel), _) | (None, &[kernel]) => Ok(kernel),
        (None, []) => {
            let names = join(table.kernels.iter().map(|kernel| &kernel.name), ", ");
            bail!("the image has no kernel {name:?}; it has [{names}]")
        }
        _ => bail!("{name:?} could be {}", join(near.iter().map(|kernel| &kernel.name), " or ")),
    }
}

fn find_entry<'a>(image: &'a Image<'a>, target: &str) -> Result<&'a Entry<'a>> {
    let entries = image.entries();
    let wanted = if target == "spirv" { "opencl" } else { target };
    entries.iter().find(|entry| entry.arch == wanted || platform(entry) == wanted).with_context(
        || {
            let all = join(entries.iter().map(|entry| entry.arch), ", ");
            format!("the image has no code for {target:?}; it has [{all}]")
        },
    )
}

/// The platform that runs an entry.
fn platform(entry: &Entry<'_>) -> &'static str {
    offload_compiler::platform_of(entry).unwrap_or("unknown")
}

/// The variables that the user declared: all of the image's, or those that one kernel uses.
fn globals<'a>(image: &'a Image<'_>, kernel: Option<&KernelInfo>) -> Vec<&'a GlobalInfo> {
    let is_used = |index: &usize| kernel.is_none_or(|kernel| kernel.globals.contains(index));
    let all = image.table().globals.iter().enumerate();
    all.filter(|(index, it)| is_used(index) && it.name != Log::NAME).map(|(_, it)| it).collect()
}
