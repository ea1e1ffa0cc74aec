//! What happens to one module's kernels after their front end, and how the results become an image.

use offload_core::image::{Data, Entry, Image, KernelInfo, KernelTable, PanicSite, Vectorisation};
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::llvm::Module;
use crate::portable::{self, assembly, questions};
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
    inlined: Option<Vec<u8>>,
    portable: Option<Vec<u8>>,
    /// Whether the kernels ask about their target. Each then finishes them for itself.
    asks: bool,
    pub(crate) table: KernelTable,
}

/// A module's code for one target, and what that adds to its table.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Generated {
    pub(crate) code: Code,
    /// For each kernel.
    pub(crate) vectorisation: Vec<Vec<Vectorisation>>,
    pub(crate) panic_sites: Vec<PanicSite>,
    /// For each kernel.
    needs: Vec<Needs>,
    stack_before_recursion: Option<usize>,
    /// Whether it is empty, and stands for the code of the arch that its own [follows](Selected::follows).
    pub(crate) is_usual: bool,
}

/// What one target's code for a kernel uses. The table has the most that any does.
#[derive(Serialize, Deserialize)]
struct Needs {
    shared_bytes: usize,
    globals: Vec<usize>,
    updated_buffers: Vec<usize>,
}

impl Finished {
    /// Brings inlined kernels to the portable form.
    pub(crate) fn new(
        settings: &Settings,
        module: &Module,
        mut table: KernelTable,
        selected: &[Selected],
    ) -> Result<Self> {
        if questions::are_asked(module) {
            portable::stack::reserve(module, &mut table);
            return Ok(Self::only_inlined(module, table));
        }
        assembly::refuse_foreign(module, &table, None)?;
        let wants_inlined = selected.iter().any(|it| it.target.input() == Input::Inlined);
        let inlined = wants_inlined.then(|| module.to_bitcode());
        portable::finish(module, &mut table)?;
        settings.checkpoint(module, "portable")?;
        Ok(Self { inlined, portable: Some(module.to_bitcode()), asks: false, table })
    }

    /// For the targets that start from inlined kernels alone. `table` is the one that [`new`](Self::new) once gave them.
    pub(crate) fn only_inlined(module: &Module, table: KernelTable) -> Self {
        Self {
            inlined: Some(module.to_bitcode()),
            portable: None,
            asks: questions::are_asked(module),
            table,
        }
    }

    fn read(&self, input: Input) -> Result<Module> {
        let bitcode = match input {
            Input::Inlined => &self.inlined,
            Input::Portable => &self.portable,
        };
        Module::parse(bitcode.as_ref().expect("each form that a target needs was kept"))
    }

    /// A guess at how long targets take, beside another's.
    pub(crate) fn weight(&self) -> usize {
        self.portable.as_ref().or(self.inlined.as_ref()).map_or(0, Vec::len)
    }

    pub(crate) fn generate(&self, settings: &Settings, selected: Selected) -> Result<Generated> {
        let (Selected { target, arch, .. }, mut table) = (selected, self.table.clone());
        if self.has_usual_code(selected)? {
            return Ok(Generated { is_usual: true, ..Generated::default() });
        }
        let module = match self.asks {
            true => self.finish_for(settings, selected, &mut table)?,
            false => self.read(target.input())?,
        };
        let needs = table.kernels.iter().map(Needs::of).collect();
        let stack_before_recursion = table.stack_before_recursion;
        let code = target.compile(settings, &module, &mut table, arch)?;
        Ok(Generated {
            code,
            vectorisation: table.kernels.into_iter().map(|kernel| kernel.vectorisation).collect(),
            panic_sites: table.panic_sites.split_off(self.table.panic_sites.len()),
            needs,
            stack_before_recursion,
            is_usual: false,
        })
    }

    /// Whether this is a later arch, whose answers leave just what those of the usual one do.
    fn has_usual_code(&self, Selected { target, arch, follows }: Selected) -> Result<bool> {
        let Some(usual) = follows else { return Ok(false) };
        let answered = |arch| {
            let module = self.read(Input::Inlined)?;
            portable::marks::erase(&module)?;
            questions::answer(&module, target.identity(arch)).map(|()| module.to_bitcode())
        };
        Ok(!self.asks || answered(usual)? == answered(arch)?)
    }

    /// What a target starts from, if the kernels ask about it.
    fn finish_for(
        &self,
        settings: &Settings,
        Selected { target, arch, .. }: Selected,
        table: &mut KernelTable,
    ) -> Result<Module> {
        let module = self.read(Input::Inlined)?;
        questions::answer(&module, target.identity(arch))?;
        assembly::refuse_foreign(&module, table, Some((target.identity(arch).kind, arch)))?;
        let inlined = (target.input() == Input::Inlined).then(|| module.to_bitcode());
        portable::finish(&module, table)?;
        settings.checkpoint(&module, &format!("{arch}.portable"))?;
        inlined.map_or(Ok(module), |inlined| Module::parse(&inlined))
    }
}

impl Needs {
    fn of(kernel: &KernelInfo) -> Self {
        let KernelInfo { shared_bytes, globals, updated_buffers, .. } = kernel.clone();
        Self { shared_bytes, globals, updated_buffers }
    }

    fn add_to(&self, kernel: &mut KernelInfo) {
        let unite = |all: &mut Vec<usize>, own: &[usize]| {
            all.extend(own);
            all.sort_unstable();
            all.dedup();
        };
        kernel.shared_bytes = kernel.shared_bytes.max(self.shared_bytes);
        unite(&mut kernel.globals, &self.globals);
        unite(&mut kernel.updated_buffers, &self.updated_buffers);
    }
}

impl Generated {
    pub(crate) fn add_to(&self, table: &mut KernelTable, warnings: &mut Vec<String>) {
        table.panic_sites.extend_from_slice(&self.panic_sites);
        for (kernel, own) in table.kernels.iter_mut().zip(&self.vectorisation) {
            kernel.vectorisation.extend_from_slice(own);
        }
        table.kernels.iter_mut().zip(&self.needs).for_each(|(kernel, needs)| needs.add_to(kernel));
        table.stack_before_recursion =
            table.stack_before_recursion.max(self.stack_before_recursion);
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
