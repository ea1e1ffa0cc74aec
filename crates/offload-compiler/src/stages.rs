//! What happens to one module's kernels after their front end, and how the results become an image.

use offload_core::image::{Data, Entry, Image, KernelTable, PanicSite, Vectorisation};
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::llvm::Module;
use crate::portable;
use crate::settings::Settings;
use crate::targets::{Code, Input, Selected};

/// What a compilation gives.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Output {
    /// The image. It is empty if there are no kernels and no globals.
    pub image: Vec<u8>,
    /// The image's kernels.
    pub table: KernelTable,
    /// What the user should hear, such as why a kernel is not vectorised.
    pub warnings: Vec<String>,
}

/// The bitcode that targets start from.
pub(crate) struct Finished {
    inlined: Vec<u8>,
    portable: Vec<u8>,
    pub(crate) table: KernelTable,
}

/// A module's code for one target, and what that adds to its table.
#[derive(Serialize, Deserialize)]
pub(crate) struct Generated {
    pub(crate) code: Code,
    /// For each kernel.
    pub(crate) vectorisation: Vec<Vec<Vectorisation>>,
    pub(crate) panic_sites: Vec<PanicSite>,
}

impl Finished {
    /// Brings inlined kernels to the portable form.
    pub(crate) fn new(
        settings: &Settings,
        module: &Module,
        mut table: KernelTable,
        selected: &[Selected],
    ) -> Result<Self> {
        let wants_inlined = selected.iter().any(|it| it.target.input() == Input::Inlined);
        let inlined = if wants_inlined { module.to_bitcode() } else { Vec::new() };
        portable::finish(module, &mut table)?;
        settings.checkpoint(module, "portable")?;
        Ok(Self { inlined, portable: module.to_bitcode(), table })
    }

    /// A guess at how long targets take, beside another's.
    pub(crate) fn weight(&self) -> usize {
        self.portable.len()
    }

    pub(crate) fn generate(
        &self,
        settings: &Settings,
        Selected { target, arch }: Selected,
    ) -> Result<Generated> {
        let module = Module::parse(match target.input() {
            Input::Inlined => &self.inlined,
            Input::Portable => &self.portable,
        })?;
        let mut table = self.table.clone();
        let code = target.compile(settings, &module, &mut table, arch)?;
        Ok(Generated {
            code,
            vectorisation: table.kernels.into_iter().map(|kernel| kernel.vectorisation).collect(),
            panic_sites: table.panic_sites.split_off(self.table.panic_sites.len()),
        })
    }
}

impl Generated {
    pub(crate) fn add_to(&self, table: &mut KernelTable, warnings: &mut Vec<String>) {
        table.panic_sites.extend_from_slice(&self.panic_sites);
        for (kernel, own) in table.kernels.iter_mut().zip(&self.vectorisation) {
            kernel.vectorisation.extend_from_slice(own);
        }
        for warning in &self.code.warnings {
            if !warnings.contains(warning) {
                warnings.push(warning.clone());
            }
        }
    }
}

/// `linked` has the code for each of `selected`, and `data` each large variable's symbol and contents.
pub(crate) fn image(
    settings: &Settings,
    table: &KernelTable,
    selected: &[Selected],
    linked: &[Vec<u8>],
    data: &[(String, Vec<u8>)],
) -> Vec<u8> {
    let host = settings.toolchain.triple();
    let entries = selected
        .iter()
        .zip(linked)
        .map(|(it, code)| Entry::new(it.target.triple(host), it.arch, code));
    let data = data.iter().map(|(symbol, bytes)| Data::new(symbol, bytes)).collect();
    Image::new(table.clone(), entries.collect()).with_data(data).to_bytes()
}
