//! Host code: each kernel is vectorised across its threads, the way a GPU runs a warp.
//!
//! 1. [`prepare`] reduces a kernel to scalar operations. The [`plan`] says which threads share a vector,
//!    after [`folding`], [`rows`] and [`counters`] have lined up what they access. [`prefetch`] looks ahead in buffers,
//!    and [`scratch`] moves shared memory and private arrays out of the function.
//! 2. [`regions`] cuts the kernel at its barriers.
//! 3. [`widen`] turns each region into a function that runs one group of lanes.
//! 4. [`driver`] loops over blocks, regions and groups. A group that [`waits`] for another gives way.
//!
//! On the way, [`remarks`] notes where the code is slower than plain vector code, and [`advice`] says why.

mod advice;
mod along;
mod atomics;
mod counters;
mod driver;
mod fma;
mod folding;
mod interleave;
mod layout;
mod neighbours;
mod plan;
mod prefetch;
mod prepare;
mod regions;
mod remarks;
mod rows;
mod scratch;
mod shared_loops;
mod survey;
mod waits;
mod widen;
mod width;

use std::env;

use offload_core::image::{Entry, KernelTable, Vectorisation};

use advice::Adviser;
use layout::LANE_GROUP;
use plan::Plan;

use super::common::cpu::{self, Isa};
use super::common::names;
use super::common::{lines, workarounds};
use super::{Code, MachineCode, Target, Wish};
use crate::error::{Error, Result};
use crate::ir::pieces;
use crate::llvm::{FileKind, Function, Machine, Module, Op, Place, Value};
use crate::portable;
use crate::portable::questions::{DeviceKind, Identity};
use crate::settings::Settings;
use crate::toolchain::Toolchain;

/// The host's processor, with an entry for each instruction set.
pub(super) struct Host;

impl Target for Host {
    fn name(&self) -> &'static str {
        "host"
    }

    fn archs(&self) -> Vec<&'static str> {
        Isa::ALL.map(Isa::name).into()
    }

    fn choose(&self, wish: Wish, host: &str) -> Result<Vec<&'static str>> {
        let all = Isa::of(host)?;
        let best = || all.iter().find(|isa| isa.runs_here()).or(all.last());
        Ok(match wish {
            Wish::Usual => all.iter().map(|isa| isa.name()).collect(),
            Wish::Native => best().map(|isa| isa.name()).into_iter().collect(),
            Wish::Exactly(name) if all.contains(&Isa::named(name)) => vec![name],
            Wish::Exactly(name) => {
                return Err(Error::Target(format!("`{host}` cannot run `{name}` code")));
            }
        })
    }

    fn triple<'a>(&self, host: &'a str) -> &'a str {
        host
    }

    fn owns(&self, entry: &Entry<'_>) -> bool {
        Isa::of(entry.triple).is_ok_and(|all| all.iter().any(|isa| isa.name() == entry.arch))
    }

    fn identity(&self, arch: &str) -> Identity {
        let vector_bytes = Isa::named(arch).vector_bytes();
        Identity {
            kind: DeviceKind::Host,
            chip: 0,
            vector_bytes,
            lanes: Some(LANE_GROUP),
            matrices: &[],
        }
    }

    fn compile(
        &self,
        settings: &Settings,
        module: &Module,
        table: &mut KernelTable,
        arch: &str,
    ) -> Result<Code> {
        compile(settings, module, table, Isa::named(arch))
    }

    fn link(&self, settings: &Settings, parts: &[&Code]) -> Result<Vec<u8>> {
        let Settings { toolchain, has_lines, work_dir, .. } = settings;
        toolchain.link_for_host(&super::objects(parts), *has_lines, work_dir).map(names::reveal)
    }

    fn check(&self, toolchain: &Toolchain) -> Result<()> {
        let (processor, features) = Isa::of(toolchain.triple())?[0].processor();
        let machine = Machine::new(toolchain.triple(), processor, features)?;
        let module = Module::parse(b"define void @nothing() { ret void }")?;
        machine.adopt(&module);
        let object = machine.emit(&module, FileKind::Object).map_err(Error::Internal)?;
        toolchain.link_for_host(&[&object], false, &env::temp_dir()).map(drop)
    }

    fn machine_code<'a>(&self, entry: &Entry<'a>) -> Option<MachineCode<'a>> {
        cpu::machine_code(entry)
    }
}

/// Also gives each kernel of `table` its [`Vectorisation`].
fn compile(
    settings: &Settings,
    module: &Module,
    table: &mut KernelTable,
    isa: Isa,
) -> Result<Code> {
    let (processor, features) = isa.processor();
    let machine = Machine::new(settings.toolchain.triple(), processor, features)?;
    machine.adopt(module);
    portable::approximate::inline_own_bodies(module)?;
    let kernels: Vec<_> = table.kernels.iter().map(|k| portable::function_of(module, k)).collect();
    portable::fix_lane_count(module, LANE_GROUP);
    prepare::kernels(module, &kernels)?;
    if !isa.has_fma() {
        fma::expand_singles(module)?;
    }
    let mut warnings = Vec::new();
    kernels.iter().for_each(|&f| remarks::mark_lines(f, settings.source_root.as_deref()));
    let plans = table.kernels.iter().zip(&kernels);
    let plans = plans.map(|(k, &f)| plan::choose(module, k, f, isa, &mut warnings));
    let plans = plans.collect::<Result<Vec<_>>>()?;
    lines::loosen(module, settings.has_lines);
    settings.checkpoint(module, &format!("{}.prepared", isa.name()))?;

    let mut along_rows = Vec::new();
    for ((kernel, function), plan) in table.kernels.iter_mut().zip(kernels).zip(plans) {
        let Plan { kernel: seen, layouts, why_scalar, passes } = plan;
        prepare::forget_promises(function);
        let adviser = Adviser::new(module, function, layouts[0].columns);
        atomics::mark_shared(function);
        waits::mark_turns(module, function);
        if !pieces::is_huge(function) {
            prefetch::insert(module, kernel, function);
        }
        let placed = scratch::place(module, function, layouts[0].lanes());
        let regions = regions::cut(module, placed.function)?;
        let widen =
            |&layout| widen::regions(module, &seen, &regions, layout, isa, placed.private_bytes);
        let variants = layouts.iter().map(widen).collect::<Vec<_>>();
        regions.erase();
        let run = driver::export(
            module,
            &seen,
            seen.block != kernel.block,
            &variants,
            placed.shared_bytes,
        );
        let regions = variants.iter().flat_map(|variant| &variant.regions);
        regions.chain([&run]).for_each(|&function| names::give(function, &kernel.name));
        along_rows.extend(passes.map(|passes| (run, passes)));

        let of_lanes = || variants.into_iter().flat_map(|variant| variant.remarks).collect();
        let mut remarks = why_scalar.map_or_else(of_lanes, |why| vec![why]);
        adviser.advise(&mut remarks);
        remarks.sort();
        remarks.dedup();
        kernel.vectorisation.push(Vectorisation::new(isa.name(), layouts[0].lanes(), remarks));
    }
    waits::define_yield(module, isa)?;
    // What is left is in functions that lanes call one by one.
    module.calls_to(portable::PREFETCH).into_iter().for_each(Value::erase);
    atomics::simplify_marked(module);
    atomics::skip_idle_extremes(module);
    if !isa.has_fma() {
        fma::call_for_doubles(module)?;
    }
    module.run("globaldce", None)?;
    pieces::cut_huge(module, |function| promote_if_few(module, function))?;
    for function in module.definitions() {
        function.add_text_attribute("prefer-vector-width", "512");
        function.add_text_attribute("min-legal-vector-width", "512");
        function.add_text_attribute("probe-stack", "inline-asm");
    }
    if settings.has_lines {
        lines::attach(module);
        // It lets a profiler find a kernel's callers.
        module
            .definitions()
            .into_iter()
            .for_each(|it| it.add_number_attribute(Place::Function, "uwtable", 2));
    }
    settings.checkpoint(module, &format!("{}.widened", isa.name()))?;

    let late = "vector-combine,loop-mssa(licm),instcombine<no-verify-fixpoint>,sink,simplifycfg";
    let passes = format!("function(mem2reg),{},function({late})", portable::SIMPLIFY);
    module.run(&passes, Some(&machine))?;
    along_rows
        .into_iter()
        .try_for_each(|(run, passes)| along::vectorise(module, &machine, run, passes))?;
    workarounds::freeze_choices_of_loads(module);
    module.definitions().into_iter().for_each(keep_checks_as_branches);
    if isa == Isa::Avx512 {
        workarounds::widen_accesses_of_eight_bytes(module)?;
        workarounds::keep_mask_registers(module)?;
    }
    settings.checkpoint(module, &format!("{}.optimised", isa.name()))?;
    Ok(Code { warnings, ..Code::new(cpu::object(&machine, module)?) })
}

/// The optimiser joins scalar checks by choices that have their odds. The code generator would make each of those a
/// branch around a flag, and without odds it makes a plain branch for each check.
fn keep_checks_as_branches(function: Function) {
    let joins_checks = |it: &Value| it.op() == Op::Select && it.ty().int_bits() == Some(1);
    function
        .instructions()
        .into_iter()
        .filter(joins_checks)
        .for_each(|it| it.remove_metadata("prof"));
}

/// LLVM walks the whole function for each variable, so many are better left to its pieces.
fn promote_if_few(module: &Module, function: Function) -> Result<()> {
    const MOST: usize = 300;
    let variables = function.entry().instructions().into_iter().filter(|it| it.op() == Op::Alloca);
    if variables.count() <= MOST { module.run_on(function, "mem2reg,adce") } else { Ok(()) }
}
