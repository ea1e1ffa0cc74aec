//! SPIR-V for OpenCL, which Intel's GPUs run. [`offload_core::abi::spirv`] has the result's form.
//!
//! rustup's LLVM has no back end for it, and a driver optimises what it is given. So the portable form is only lowered as
//! for any GPU, [legalised](legalise), made right at its [`barriers`], and [written out](emit).

mod barriers;
mod builtins;
mod emit;
mod indices;
mod legalise;
mod linking;
mod rare;

use offload_core::abi::spirv::{ARCH, LANES, Need};
use offload_core::image::{KernelInfo, KernelTable, SPIRV_TRIPLE};

pub(super) use linking::Links;

use super::common::gpu::{self, Vendor};
use super::{Code, Target, Wish};
use crate::error::Result;
use crate::llvm::{Function, Module, ONE_THREAD};
use crate::portable::questions::{DeviceKind, Identity};
use crate::portable::{self, LaneOp};
use crate::settings::Settings;

const OPENCL: Vendor = Vendor {
    name: "OpenCL",
    convention: 0,
    aggregate_attribute: "byval",
    aggregate_space: 0,
    checks_addresses: true,
    // Devices differ, so the backend reports it.
    shared_bytes: usize::MAX,
    block_scope: ONE_THREAD,
    device_scope: "",
    intrinsics: "",
    report: gpu::Report {
        definitions: include_str!("report.ll"),
        is_volatile: false,
        claim_scope: None,
    },
    own_intrinsics: &[],
    approximations: "",
    clobbers: "",
    claims_at_each_panic: false,
    describe_block: |_, _| {},
    finish: |_| Ok(()),
};

/// Sizes and alignments as on the other targets.
const LAYOUT: &str = "e-i64:64-i128:128-n8:16:32:64";

/// Reads by-value arguments where they are, and drops their copies.
const TIDY: &str = "function(sroa,instcombine<no-verify-fixpoint>,simplifycfg),globaldce";

/// Makes no instruction of a kind that was not there.
const FINISH: &str =
    "mem2reg,instsimplify,simplifycfg<no-speculate-blocks>,adce,lower-switch,unreachableblockelim";

/// Any OpenCL device that takes SPIR-V.
pub(super) struct Spirv;

impl Target for Spirv {
    fn name(&self) -> &'static str {
        "spirv"
    }

    fn platform(&self) -> &'static str {
        "opencl"
    }

    fn archs(&self) -> Vec<&'static str> {
        vec![ARCH]
    }

    fn choose(&self, _: Wish, _: &str) -> Result<Vec<&'static str>> {
        Ok(self.archs())
    }

    fn triple<'a>(&self, _: &'a str) -> &'a str {
        SPIRV_TRIPLE
    }

    fn identity(&self, _: &str) -> Identity {
        Identity {
            kind: DeviceKind::Spirv,
            chip: 0,
            vector_bytes: 0,
            lanes: Some(LANES),
            matrices: &[],
        }
    }

    fn compile(
        &self,
        settings: &Settings,
        module: &Module,
        table: &mut KernelTable,
        _: &str,
    ) -> Result<Code> {
        module.set_layout(LAYOUT);
        portable::parts::share_constants(module);
        let (mut part, portable) = (linking::Part::of_variables(module)?, module.to_bitcode());
        table
            .kernels
            .iter()
            .try_for_each(|kernel| portable::loops::whole_blocks::split(module, kernel))?;
        let entries = lower(module, table)?;
        settings.checkpoint(module, &format!("{ARCH}.lowered"))?;

        let plans = entries.iter().map(|entry| Plan::new(module, entry.function));
        let plans = plans.collect::<Result<Vec<_>>>()?;
        let needs_copy = plans.iter().any(|plan| plan.takes_turns);
        let copy = needs_copy.then(|| Module::parse(&portable)).transpose()?;
        let copies = copy.as_ref().map_or(Ok(Vec::new()), |copy| lower(copy, table))?;
        for (index, (kernel, plan)) in table.kernels.iter().zip(plans).enumerate() {
            let mut forms = Vec::new();
            if plan.runs_freely {
                plan.skeleton.iter().try_for_each(|it| barriers::add_guards(module, it))?;
                module.run_on(entries[index].function, FINISH)?;
                let need = plan.waits.then_some(Need::IndependentGroups);
                forms.push(entries[index].write(module, kernel, need));
            }
            if let Some(copy) = copy.as_ref().filter(|_| plan.takes_turns) {
                barriers::take_turns(copy, kernel)?;
                forms.push(copies[index].write(copy, kernel, None));
            }
            part.add_kernel(&kernel.symbol, forms.into_iter().collect());
        }
        settings.checkpoint(module, &format!("{ARCH}.final"))?;
        copy.iter().try_for_each(|copy| settings.checkpoint(copy, &format!("{ARCH}.turns")))?;
        Ok(part.into_code())
    }

    fn link(&self, _: &Settings, parts: &[&Code]) -> Result<Vec<u8>> {
        linking::link(parts)
    }
}

/// A kernel's entry point.
struct Entry {
    function: Function,
    /// Whether its work-group is one row, since Intel's CPU runtime ends a sub-group at the end of each.
    is_flat: bool,
}

/// Leaves an entry point for each kernel, and only what can be written out.
fn lower(module: &Module, table: &KernelTable) -> Result<Vec<Entry>> {
    portable::loops::choose_by_thread(module);
    // OpenCL states no error for its native functions, and those of Intel's CPU runtime pass our limits.
    portable::approximate::inline_own_bodies(module)?;
    gpu::lower(module, table, &OPENCL, LANES, false)?;
    let functions =
        Vec::from_iter(table.kernels.iter().map(|kernel| portable::function_of(module, kernel)));
    let mut entries = Vec::new();
    for (kernel, &function) in table.kernels.iter().zip(&functions) {
        let is_flat = LaneOp::any_exchange_in(function);
        builtins::answer(module, kernel, function, is_flat);
        entries.push(Entry { function, is_flat });
    }
    module.run(TIDY, None)?;
    for (kernel, &function) in table.kernels.iter().zip(&functions) {
        barriers::prepare(module, function)?;
        barriers::polls::mark(module, kernel, function);
    }
    legalise::module(module, &functions)?;
    module.definitions().into_iter().for_each(|function| indices::flatten(module, function));
    module.run("function(adce)", None)?;
    for function in module.definitions() {
        indices::retype_variables(module, function);
        rare::mark_lookups(function);
        if !functions.contains(&function) {
            module.run_on(function, FINISH)?;
        }
    }
    Ok(entries)
}

impl Entry {
    fn write(
        &self,
        module: &Module,
        kernel: &KernelInfo,
        need: Option<Need>,
    ) -> Result<emit::Emitted, emit::Refusal> {
        barriers::add_decoy(module, self.function);
        emit::module(module, kernel, self.is_flat, need)
    }
}

/// The forms that a kernel gets.
struct Plan {
    /// Whether it gets one in which threads wait for each other only where the source says so.
    runs_freely: bool,
    /// What that form needs guards for.
    skeleton: Option<barriers::Skeleton>,
    /// Whether a thread may poll for another of its block.
    waits: bool,
    /// Whether it gets the form that every device runs, since some cannot run the other.
    takes_turns: bool,
}

impl Plan {
    fn new(module: &Module, entry: Function) -> Result<Self> {
        let takes_locks = barriers::polls::unmark(entry);
        // Lanes that run in step would wait for ever for one of themselves.
        let (mut runs_freely, waits) = (!takes_locks.contains(&true), !takes_locks.is_empty());
        let mut skeleton = None;
        if runs_freely && entry.instructions().iter().any(|call| call.is_call_to(portable::SYNC)) {
            module.run_on(entry, "unreachableblockelim")?;
            skeleton = barriers::Skeleton::of(module, entry)?;
            runs_freely = skeleton.is_some();
        }
        let takes_turns = !runs_freely || waits || LaneOp::any_exchange_in(entry);
        Ok(Self { runs_freely, skeleton, waits, takes_turns })
    }
}
