//! The work of the build script in the user's own build: source to bitcode, to an image, to a
//! library that the package links.

mod consumer;
mod device_build;
mod embed;
mod error;
mod flags;
mod inputs;
mod package;
mod wrapper;

use std::fs;

use offload_compiler::{Compiler, Output, Toolchain};
use offload_core::image::{Image, KernelTable};

use crate::script::{self, instruct, report, tell_macro};
use crate::targets::Choice;
use consumer::Consumer;
use error::{Error, Result, at};
use flags::Flags;
use package::Package;

pub(crate) fn run(targets: &Choice) {
    script::watch_compiler_variables();
    let flags = Flags::current();
    let package = Package::current(&flags);
    let consumer = Consumer::find(&package);
    if let Err(error) = build(&package, &consumer, &flags, targets) {
        report("error", &consumer.shorten_paths(&error.to_string()));
    }
}

fn build(package: &Package, consumer: &Consumer, flags: &Flags, targets: &Choice) -> Result<()> {
    let targets = targets.resolve(package.debug_assertions).map_err(Error::Targets)?;
    let toolchain = Toolchain::of_rustc(&package.rustc, &package.target)?;
    fs::create_dir_all(&package.work_dir).map_err(at(&package.work_dir))?;
    let keep_ir = script::keeps_ir();
    if keep_ir {
        report("warning", &format!("the kernels' IR is in {}", package.work_dir.display()));
    }
    let compiler = Compiler::new(toolchain, targets, &package.work_dir)
        .keep_ir(keep_ir)
        .source_root(consumer.workspace.as_ref().map(|workspace| &*workspace.root));

    let output = compile(package, consumer, flags, &compiler)
        .or_else(|error| compile_portably(package, consumer, flags, &compiler, error));
    let output = match output {
        // The user's own compilation reports these errors better, if it meets them too.
        Err(error @ Error::Refused(_)) => {
            package.write("failure.txt", consumer.shorten_paths(&error.to_string()))?;
            // Which files matter is unknown.
            run_again_next_time(package);
            tell_macro("failed");
            return Ok(());
        }
        output => output?,
    };
    for warning in &output.warnings {
        report("warning", &consumer.shorten_paths(warning));
    }

    let image = with_short_paths(output.image, consumer);
    package.write("image.bin", &image)?;
    package.write("kernels.txt", kernel_list(&output.table))?;
    let symbol = embed::link(package, &image)?;
    tell_macro(&format!("built {symbol} {}", image.len()));
    Ok(())
}

fn compile(
    package: &Package,
    consumer: &Consumer,
    flags: &Flags,
    compiler: &Compiler,
) -> Result<Output> {
    let built = device_build::run(package, consumer, flags)?;
    built.inputs.watch();
    // A later build that does follow the lock file must not keep this image.
    if consumer.workspace.as_ref().is_some_and(|workspace| workspace.lock.is_empty()) {
        run_again_next_time(package);
    }
    Ok(compiler.compile_rust(&built.bitcode, &script::symbol_prefix())?)
}

/// Tries again without the host's target features, which may have chosen code that only its
/// processor runs. If that is no cure, the first error stands.
fn compile_portably(
    package: &Package,
    consumer: &Consumer,
    flags: &Flags,
    compiler: &Compiler,
    first: Error,
) -> Result<Output> {
    if flags.processor.is_empty() {
        return Err(first);
    }
    let Ok(mut output) = compile(package, consumer, &flags.without_processor(), compiler) else {
        return Err(first);
    };
    output.warnings.push(format!(
        "the kernels are built without `{}`, so `cfg(target_feature)` in them is not the host's. \
         With it, {first}",
        flags.processor.join(" ")
    ));
    Ok(output)
}

/// Cargo takes a missing file as always changed.
fn run_again_next_time(package: &Package) {
    instruct("rerun-if-changed", package.work_dir.join("missing").display());
}

/// Makes a kernel's panics name files as the host's do: from the root of the workspace.
fn with_short_paths(bytes: Vec<u8>, consumer: &Consumer) -> Vec<u8> {
    let Ok(image) = Image::parse(&bytes) else { return bytes };
    let mut table = image.table().clone();
    for site in &mut table.panic_sites {
        site.file = consumer.shorten_paths(&site.file);
    }
    Image::new(table, image.entries().to_vec()).with_data(image.data().to_vec()).to_bytes()
}

/// `offload-macros` documents the lines, in `package.rs`.
fn kernel_list(table: &KernelTable) -> String {
    let kernels = table.kernels.iter().map(|kernel| {
        let safety = if kernel.is_unsafe { "unsafe " } else { "" };
        format!("{safety}{}\n", kernel.name)
    });
    kernels.chain(table.globals.iter().map(|global| format!("{}\n", global.name))).collect()
}
