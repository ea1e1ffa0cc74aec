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

use offload_core::abi::spirv::{ARCH, LANES, Need};
use offload_core::image::{KernelInfo, KernelTable, SPIRV_TRIPLE};

pub(super) use linking::Links;

use super::common::gpu::{self, Vendor};
use super::{Code, Target, Wish};
use crate::error::Result;
use crate::llvm::{Function, Module, ONE_THREAD};
use crate::portable::questions::{DeviceKind, Identity};
use crate::portable::{self, LaneOp, Poll};
use crate::settings::Settings;

const OPENCL: Vendor = Vendor {
    name: "OpenCL",
    convention: 0,
    aggregate_attribute: "byval",
    aggregate_space: 0,
    // Devices differ, so the backend reports it.
    shared_bytes: usize::MAX,
    block_scope: ONE_THREAD,
    device_scope: "",
    intrinsics: "",
    report: gpu::Report { definitions: include_str!("report.ll"), is_volatile: false },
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
        lower(module, table)?;
        settings.checkpoint(module, &format!("{ARCH}.lowered"))?;

        let plans = table.kernels.iter().map(|kernel| Plan::new(module, kernel));
        let plans = plans.collect::<Result<Vec<_>>>()?;
        let copy =
            plans.iter().any(Plan::takes_turns).then(|| Module::parse(&portable)).transpose()?;
        copy.iter().try_for_each(|copy| lower(copy, table))?;
        for (kernel, plan) in table.kernels.iter().zip(plans) {
            let mut forms = Vec::new();
            if plan.runs_freely {
                plan.skeleton.iter().try_for_each(|it| barriers::add_guards(module, it))?;
                module.run_on(portable::function_of(module, kernel), FINISH)?;
                forms.push(write(
                    module,
                    kernel,
                    plan.is_flat,
                    plan.waits.then_some(Need::IndependentGroups),
                ));
            }
            if let Some(copy) = copy.as_ref().filter(|_| plan.takes_turns()) {
                let is_flat = is_flat(portable::function_of(copy, kernel));
                barriers::take_turns(copy, kernel)?;
                forms.push(write(copy, kernel, is_flat, None));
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

/// Leaves an entry point for each kernel, and only what can be written out.
fn lower(module: &Module, table: &KernelTable) -> Result<()> {
    portable::loops::choose_by_thread(module);
    // OpenCL states no error for its native functions, and those of Intel's CPU runtime pass our limits.
    portable::approximate::inline_own_bodies(module)?;
    gpu::lower(module, table, &OPENCL, LANES)?;
    let entries =
        Vec::from_iter(table.kernels.iter().map(|kernel| portable::function_of(module, kernel)));
    for (kernel, &entry) in table.kernels.iter().zip(&entries) {
        builtins::answer(module, kernel, entry, is_flat(entry));
    }
    module.run(TIDY, None)?;
    legalise::module(module, &entries)?;
    module.definitions().into_iter().for_each(|function| indices::flatten(module, function));
    module.run("function(adce)", None)?;
    module
        .definitions()
        .into_iter()
        .for_each(|function| indices::retype_variables(module, function));
    entries.iter().try_for_each(|&entry| barriers::prepare(module, entry))?;
    let mut helpers =
        module.definitions().into_iter().filter(|function| !entries.contains(function));
    helpers.try_for_each(|helper| module.run_on(helper, FINISH))
}

/// Intel's CPU runtime ends a sub-group at the end of a row.
fn is_flat(entry: Function) -> bool {
    LaneOp::any_exchange_in(entry)
}

/// The forms that a kernel gets.
struct Plan {
    /// Whether it gets one in which threads wait for each other only where the source says so.
    runs_freely: bool,
    /// What that form needs guards for.
    skeleton: Option<barriers::Skeleton>,
    /// Whether a thread may poll for another of its block.
    waits: bool,
    is_flat: bool,
}

impl Plan {
    fn new(module: &Module, kernel: &KernelInfo) -> Result<Self> {
        let entry = portable::function_of(module, kernel);
        let polls = barriers::polls_within_block(kernel, entry);
        // Lanes that run in step would wait for ever for one of themselves.
        let mut runs_freely = !polls.iter().any(Poll::takes_lock);
        let mut skeleton = None;
        if runs_freely && entry.instructions().iter().any(|call| call.is_call_to(portable::SYNC)) {
            skeleton = barriers::Skeleton::of(module, entry)?;
            runs_freely = skeleton.is_some();
        }
        Ok(Self { runs_freely, skeleton, waits: !polls.is_empty(), is_flat: is_flat(entry) })
    }

    /// Whether it gets the form that every device runs, since some cannot run the other.
    fn takes_turns(&self) -> bool {
        !self.runs_freely || self.waits || self.is_flat
    }
}

fn write(
    module: &Module,
    kernel: &KernelInfo,
    is_flat: bool,
    need: Option<Need>,
) -> Result<emit::Emitted, emit::Refusal> {
    barriers::add_decoy(module, portable::function_of(module, kernel));
    emit::module(module, kernel, is_flat, need)
}
