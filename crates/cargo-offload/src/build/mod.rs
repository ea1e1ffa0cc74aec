//! `cargo offload build`.

mod lone_file;
mod other_file;
mod package;
mod spirv_file;

use std::ffi::OsStr;
use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use offload_compiler::Targets;
use offload_core::image::{Image, ImageError, KernelTable};
use serde_json::json;

use crate::source;
use crate::text::{self, count, join};

#[derive(clap::Args)]
pub(crate) struct Options {
    /// A package's directory or Cargo.toml, or a lone .rs, .c, .cpp, .ptx or .spv file
    #[arg(default_value = ".")]
    input: PathBuf,
    /// The image to write [default: NAME.image, after the package or the file]
    #[arg(long, short, value_name = "IMAGE")]
    output: Option<PathBuf>,
    /// What to build code for, such as host,checked,sm_90,gfx942 [default: host,cuda,amdgpu,spirv,
    /// and checked without --release]
    #[arg(long, short, value_name = "LIST", env = "OFFLOAD_TARGETS", hide_env_values = true, value_parser = target_list)]
    targets: Option<String>,
    /// Leave out overflow checks, debug assertions and, by default, code for the checked device
    #[arg(long, short)]
    release: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    package: package::Options,
    #[command(flatten)]
    c: other_file::COptions,
    #[command(flatten)]
    ptx: other_file::PtxOptions,
    #[command(flatten)]
    spirv: spirv_file::Options,
    #[command(
        flatten,
        next_help_heading = "For a lone .rs file, the source of Offload (by default, this tool's own)"
    )]
    source: source::Options,
}

/// An image, and the name of what it was built from.
struct Built {
    name: String,
    image: Vec<u8>,
}

fn target_list(list: &str) -> Result<String, offload_compiler::Error> {
    list.parse::<Targets>().map(|_| list.into())
}

pub(crate) fn run(options: &Options) -> Result<String> {
    options.output.as_deref().map(check_output).transpose()?;
    let Built { name, image: bytes } = build(options)?;
    ensure!(!bytes.is_empty(), "`{name}` has no kernels");
    let image = Image::parse(&bytes)?;
    let path = options.output.clone().unwrap_or_else(|| format!("{name}.image").into());
    check_output(&path)?;
    write(&path, &bytes).with_context(|| format!("cannot write {}", path.display()))?;

    let mut kernels = Vec::from_iter(image.table().kernels.iter().map(|kernel| &*kernel.name));
    kernels.retain(|name| ![KernelTable::CONSTRUCTORS, KernelTable::DESTRUCTORS].contains(name));
    let targets = Vec::from_iter(image.entries().iter().map(|entry| entry.arch));
    Ok(if options.json {
        text::json(
            &json!({ "image": path.to_string_lossy(), "kernels": kernels, "targets": targets }),
        )
    } else {
        format!(
            "Wrote {}: {} for {}\n",
            path.display(),
            count(kernels.len(), "kernel"),
            join(targets, ", ")
        )
    })
}

fn build(options: &Options) -> Result<Built> {
    let (input, shown) = (&options.input, options.input.display());
    let is_dir = input.metadata().with_context(|| format!("cannot open {shown}"))?.is_dir();
    let is_package = is_dir || input.ends_with("Cargo.toml");
    let extension = input.extension().and_then(OsStr::to_str).filter(|_| !is_package);
    ensure!(
        is_package || !options.package.are_given(),
        "--package, --bin and the options about features are for a Rust package, and {shown} is not one"
    );
    ensure!(
        extension == Some("rs") || !options.source.are_given(),
        "--git and --path are for a lone .rs file, and {shown} is not one"
    );
    let is_c = !is_package && offload_compiler::is_c_source(input);
    ensure!(
        is_c || !options.c.are_given(),
        "-I, -D, --link and arguments for clang are for a C or C++ file, and {shown} is not one"
    );
    ensure!(
        extension == Some("ptx") || !options.ptx.are_given(),
        "--kernel and --keep-going are for a PTX file, and {shown} is not one"
    );
    ensure!(
        extension == Some("spv") || !options.spirv.are_given(),
        "--constant is for a SPIR-V file, and {shown} is not one"
    );
    match extension {
        _ if is_package => package::build(input, options, None),
        _ if is_c => other_file::build_c(input, options),
        Some("ptx") => other_file::build_ptx(input, options),
        Some("spv") => spirv_file::build(input, options),
        Some("rs") => lone_file::build(input, options),
        Some("cu" | "cubin" | "fatbin") => {
            bail!(
                "{shown} is not PTX; make a .ptx file of the source with `nvcc -ptx`, and build that"
            )
        }
        _ => {
            bail!("{shown} is not a directory, a Cargo.toml, or a .rs, .c, .cpp, .ptx or .spv file")
        }
    }
}

/// An image replaces only an image or an empty file, so that a slip never costs a source file.
fn check_output(path: &Path) -> Result<()> {
    let shown = path.display();
    ensure!(directory_of(path).is_dir(), "cannot write {shown}: its directory does not exist");
    ensure!(!path.is_dir(), "cannot write {shown}: it is a directory");
    if path.is_file() {
        let old = fs::read(path).with_context(|| format!("cannot read {shown}"))?;
        let is_other = !old.is_empty() && Image::parse(&old) == Err(ImageError::NotAnImage);
        ensure!(!is_other, "{shown} exists and is not an image, so it is left as it is");
    }
    Ok(())
}

/// Replaces a file all at once. What is not a plain file, such as a pipe or a link, is written through.
fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    if path.symlink_metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return Ok(fs::write(path, bytes)?);
    }
    let permissions = Permissions::from_mode(0o666);
    let mut file =
        tempfile::Builder::new().permissions(permissions).tempfile_in(directory_of(path))?;
    file.write_all(bytes)?;
    file.persist(path)?;
    Ok(())
}

fn directory_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(".".as_ref())
}
