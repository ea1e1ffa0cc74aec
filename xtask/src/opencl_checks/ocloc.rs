//! Intel's offline compiler, which needs no GPU.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::workspace::output_of;

/// What the backend builds with.
const OPTIONS: &str = "-cl-std=CL3.0 -cl-fp32-correctly-rounded-divide-sqrt";

#[derive(Clone, Copy)]
pub(super) struct Chip {
    pub(super) name: &'static str,
    pub(super) has_doubles: bool,
    /// What `ocloc compile` and `ocloc disasm` call it.
    devices: [&'static str; 2],
}

pub(super) static CHIPS: [Chip; 3] = [
    Chip { name: "Tiger Lake", has_doubles: false, devices: ["tgllp", "tgllp"] },
    Chip { name: "Arc", has_doubles: false, devices: ["dg2-g10", "dg2"] },
    Chip { name: "Ponte Vecchio", has_doubles: true, devices: ["pvc", "pvc"] },
];

/// `ocloc`, and a directory from which it can load its disassembler.
pub(super) struct Ocloc(pub(super) PathBuf);

impl Ocloc {
    /// Compiles a module, and gives its kernel's assembly.
    pub(super) fn compile(&self, module: &[u8], chip: Chip) -> Result<String> {
        let directory = tempfile::tempdir()?;
        let ocloc = |arguments: &[&str]| {
            let mut ocloc = Command::new("ocloc");
            ocloc.args(arguments).current_dir(directory.path()).env("LD_LIBRARY_PATH", &self.0);
            // It writes its errors to standard output.
            output_of(ocloc.stdout(std::io::stderr())).with_context(|| format!("for {}", chip.name))
        };
        fs::write(directory.path().join("kernel.spv"), module)?;
        let [compiled_for, read_as] = chip.devices;
        let input =
            ["compile", "-q", "-spirv_input", "-file", "kernel.spv", "-device", compiled_for];
        ocloc(
            &[&input[..], &["-options", OPTIONS, "-output", "binary", "-output_no_suffix"]]
                .concat(),
        )?;
        ocloc(&["disasm", "-q", "-file", "binary", "-dump", "parts", "-device", read_as])?;
        let assembly = assembly_in(&directory.path().join("parts"))?;
        // It reports success for some modules of which it has made nothing.
        ensure!(assembly.contains("EOT"), "the code for {} never ends a thread", chip.name);
        Ok(assembly)
    }
}

fn assembly_in(directory: &Path) -> Result<String> {
    let files = Vec::from_iter(directory.read_dir()?.flatten().map(|entry| entry.path()));
    let listings = files.iter().filter(|file| file.extension().is_some_and(|it| it == "asm"));
    Ok(listings.map(fs::read_to_string).collect::<Result<_, _>>()?)
}
