//! The work of the build script in the user's own build: source to bitcode, to an image, to a
//! library that the package links.

mod consumer;
mod device_build;
mod embed;
mod error;
mod inputs;
mod package;
mod wrapper;

use std::fs;

use offload_compiler::{Compiler, Toolchain};
use offload_core::image::{Image, KernelTable};

use crate::script::{self, instruct, report, tell_macro};
use crate::targets::Choice;
use consumer::Consumer;
use device_build::Outcome;
use error::{Error, Result, at};
use package::Package;

pub(crate) fn run(targets: &Choice) {
    script::watch_compiler_variables();
    let package = Package::current();
    let consumer = Consumer::find(&package);
    if let Err(error) = build(&package, &consumer, targets) {
        report("error", &consumer.shorten_paths(&error.to_string()));
    }
}

fn build(package: &Package, consumer: &Consumer, targets: &Choice) -> Result<()> {
    let targets = targets.resolve(package.debug_assertions).map_err(Error::Targets)?;
    let toolchain = Toolchain::of_rustc(&package.rustc, &package.target)?;
    fs::create_dir_all(&package.work_dir).map_err(at(&package.work_dir))?;

    let bitcode = match device_build::run(package, consumer)? {
        Outcome::Built { bitcode, inputs } => {
            inputs.watch();
            // A later build that does follow the lock file must not keep this image.
            if consumer.workspace.as_ref().is_some_and(|workspace| workspace.lock.is_empty()) {
                run_again_next_time(package);
            }
            bitcode
        }
        // The user's own compilation reports these errors better, if it meets them too.
        Outcome::Refused { errors } => {
            let errors = consumer.shorten_paths(&errors);
            let message = format!("the library does not compile for devices:\n\n{errors}");
            package.write("failure.txt", message)?;
            // Which files matter is unknown.
            run_again_next_time(package);
            tell_macro("failed");
            return Ok(());
        }
    };

    let keep_ir = script::keeps_ir();
    if keep_ir {
        report("warning", &format!("the kernels' IR is in {}", package.work_dir.display()));
    }
    let output = Compiler::new(toolchain, targets, &package.work_dir)
        .keep_ir(keep_ir)
        .source_root(consumer.workspace.as_ref().map(|workspace| &*workspace.root))
        .compile_rust(&bitcode, &script::symbol_prefix())?;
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
    Image::new(table, image.entries().to_vec()).to_bytes()
}

/// `offload-macros` documents the lines, in `package.rs`.
fn kernel_list(table: &KernelTable) -> String {
    let kernels = table.kernels.iter().map(|kernel| {
        let safety = if kernel.is_unsafe { "unsafe " } else { "" };
        format!("{safety}{}\n", kernel.name)
    });
    kernels.chain(table.globals.iter().map(|global| format!("{}\n", global.name))).collect()
}
