//! Code for the [checked device](offload_core::abi::checked).
//!
//! It starts from the kernels as they are just after inlining, and is never optimised. So each line
//! is exact, no race is lost, and the result owes nothing to the vectoriser that it is compared with.
//!
//! 1. [`prepare`] removes what only the optimiser would have.
//! 2. [`hooks`] puts a call before each access, with the [`objects`] that its pointer comes from.
//! 3. [`pauses`] finds where a thread must let others run, and [`machine`] makes it resumable there.
//! 4. The [`description`] of each part goes into one table when they are linked.
//!
//! In a debug build, [`debugger`] has a step before those and one after.

mod debugger;
mod description;
mod hooks;
mod machine;
mod objects;
mod pauses;
mod prepare;
mod sites;

use offload_core::abi::checked::{self, Hooks};
use offload_core::image::{Entry, KernelTable};

use debugger::Debugger;
pub(crate) use description::Description;
use objects::{Objects, Variables};
use sites::Sites;

use super::common::cpu::{self, Isa};
use super::{Code, Input, MachineCode, Target, Wish};
use crate::error::Result;
use crate::llvm::{Machine, Module, Value};
use crate::portable;
use crate::portable::questions::{DeviceKind, Identity};
use crate::settings::Settings;

/// The checked device, which runs the host's baseline instruction set.
pub(super) struct Checked;

impl Target for Checked {
    fn name(&self) -> &'static str {
        checked::ARCH
    }

    fn archs(&self) -> Vec<&'static str> {
        vec![checked::ARCH]
    }

    fn is_default(&self) -> bool {
        false
    }

    fn choose(&self, _: Wish, _: &str) -> Result<Vec<&'static str>> {
        Ok(self.archs())
    }

    fn triple<'a>(&self, host: &'a str) -> &'a str {
        host
    }

    fn owns(&self, entry: &Entry<'_>) -> bool {
        entry.arch == checked::ARCH
    }

    fn input(&self) -> Input {
        Input::Inlined
    }

    fn identity(&self, _: &str) -> Identity {
        Identity { kind: DeviceKind::Checked, chip: 0, vector_bytes: 0, lanes: None, matrices: &[] }
    }

    fn compile(
        &self,
        settings: &Settings,
        module: &Module,
        table: &mut KernelTable,
        _: &str,
    ) -> Result<Code> {
        compile(settings, module, table)
    }

    fn link(&self, settings: &Settings, parts: &[&Code]) -> Result<Vec<u8>> {
        let (generator, module) = (generator(settings)?, Module::parse(b"")?);
        generator.adopt(&module);
        description::export_all(&module, parts.iter().map(|part| &part.description));
        let table = cpu::object(&generator, &module)?;
        let objects = [vec![&*table], super::objects(parts)].concat();
        settings.toolchain.link_for_host(&objects, settings.is_debugged, &settings.work_dir)
    }

    fn machine_code<'a>(&self, entry: &Entry<'a>) -> Option<MachineCode<'a>> {
        cpu::machine_code(entry)
    }
}

fn generator(settings: &Settings) -> Result<Machine> {
    let triple = settings.toolchain.triple();
    let (processor, features) = Isa::of(triple)?.last().expect("there is a baseline").processor();
    Machine::unoptimised(triple, processor, features)
}

/// `module` is inlined and not yet finished. `table` gains the panic sites that only this code has.
fn compile(settings: &Settings, module: &Module, table: &mut KernelTable) -> Result<Code> {
    let generator = generator(settings)?;
    generator.adopt(module);
    portable::number_the_rest(module, table)?;
    prepare::module(module)?;
    let debugger = settings.is_debugged.then(|| Debugger::keep_variables(module, table));
    portable::answer_in_kernels(module, table);

    let mut sites = Sites::new(settings.source_root.as_deref());
    let variables = Variables::of(module, table, &mut sites.table);
    let hooks = export(module, checked::HOOKS, module.cx.bytes(size_of::<Hooks>() as u64).zero());
    let mut layouts = Vec::new();
    for function in module.definitions() {
        let kernel = table.kernels.iter().find(|kernel| kernel.symbol == function.name());
        let objects = Objects::of(module, function, kernel, &variables, &mut sites);
        hooks::insert(module, function, hooks, &objects, &mut sites);
        layouts.extend(kernel.map(|kernel| (kernel.clone(), objects.shared)));
    }
    portable::pass_to_functions(module, table)?;

    for (kernel, shared) in layouts {
        let (symbol, dynamic_shared_offset) = (kernel.symbol.clone(), shared.end);
        let frame_bytes = machine::build(module, &kernel, &shared, &mut sites);
        let layout = checked::Kernel {
            symbol,
            frame_bytes,
            shared: shared.variables,
            dynamic_shared_offset,
        };
        sites.table.kernels.push(layout);
    }
    let description = Description {
        part: portable::parts::name_of(module),
        variables: variables.export(module),
        table: sites.table,
        collectives: sites.collectives,
        padded: sites.padded,
    };
    for function in module.definitions() {
        function.add_text_attribute("probe-stack", "inline-asm");
    }
    match debugger {
        Some(debugger) => debugger.describe(table),
        None => module.strip_debug_info(),
    }
    settings.checkpoint(module, checked::ARCH)?;

    Ok(Code { description, ..Code::new(cpu::object(&generator, module)?) })
}

fn export(module: &Module, symbol: &str, contents: Value) -> Value {
    let variable = module.add_variable(symbol, contents, 0);
    variable.protect();
    variable.0.aligned(8)
}
