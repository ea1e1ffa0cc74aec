//! Host code: each kernel is vectorised across its threads, the way a GPU runs a warp.
//!
//! 1. [`prepare`] reduces a kernel to scalar operations, and a [`Layout`] of some [`width`] says
//!    which threads share a vector. [`prefetch`] looks ahead in buffers, and [`scratch`] moves
//!    shared memory and private arrays out of the function.
//! 2. [`regions`] cuts the kernel at its barriers.
//! 3. [`widen`] turns each region into a function that runs one group of lanes.
//! 4. [`driver`] loops over blocks, regions and groups.
//!
//! On the way, [`remarks`] notes where the code is slower than plain vector code.

mod atomics;
pub(crate) mod bfloat;
mod driver;
mod interleave;
mod isa;
mod layout;
mod prefetch;
mod prepare;
mod regions;
mod remarks;
mod scratch;
mod widen;
mod width;

use offload_core::image::{KernelInfo, KernelTable, Remark, RemarkKind, Vectorisation};

pub(crate) use isa::Isa;
use layout::{LANE_GROUP, Layout};

use crate::error::users_frame;
use crate::llvm::{FileKind, Function, Machine, Module, Op, Value};
use crate::portable::LaneOp;
use crate::{Code, Compiler, Error, Result, ir, portable, workarounds};

/// The most scratch memory that vector code may need for the private arrays of one block.
const MAX_PRIVATE_BYTES: u64 = 256 << 20;

/// How a kernel will be built.
struct Plan {
    layouts: Vec<Layout>,
    /// Why it has one lane, if it has.
    why_scalar: Option<Remark>,
}

/// Also gives each kernel of `table` its [`Vectorisation`].
pub(crate) fn compile(
    compiler: &Compiler,
    module: &Module,
    table: &mut KernelTable,
    isa: Isa,
) -> Result<Code> {
    let (cpu, features) = isa.processor();
    let machine = Machine::new(compiler.toolchain.triple(), cpu, features)?;
    machine.adopt(module);
    portable::approximate::lower_for_host(module)?;
    let kernels: Vec<_> = table.kernels.iter().map(|k| portable::function_of(module, k)).collect();
    portable::fix_lane_count(module, LANE_GROUP);
    prepare::kernels(module, &kernels)?;
    if !isa.has_fma() {
        prepare::expand_fma(module)?;
    }
    let mut warnings = Vec::new();
    kernels.iter().for_each(|&f| remarks::mark_lines(f, compiler.source_root.as_deref()));
    let plans = table.kernels.iter().zip(&kernels);
    let plans = plans.map(|(k, &f)| choose(module, k, f, isa, &mut warnings));
    let plans = plans.collect::<Result<Vec<_>>>()?;
    module.strip_debug_info();
    compiler.checkpoint(module, &format!("{}.prepared", isa.name()))?;

    for ((kernel, function), plan) in table.kernels.iter_mut().zip(kernels).zip(plans) {
        let Plan { layouts, why_scalar } = plan;
        atomics::mark_shared(function);
        prefetch::insert(module, kernel, function);
        let placed = scratch::place(module, function, layouts[0].lanes());
        let regions = regions::cut(module, placed.function)?;
        let widen =
            |&layout| widen::regions(module, kernel, &regions, layout, isa, placed.private_bytes);
        let variants = layouts.iter().map(widen).collect::<Vec<_>>();
        regions.erase();
        driver::export(module, kernel, &variants, placed.shared_bytes);

        let of_lanes = || variants.into_iter().flat_map(|variant| variant.remarks).collect();
        let mut remarks = why_scalar.map_or_else(of_lanes, |why| vec![why]);
        remarks.sort();
        remarks.dedup();
        kernel.vectorisation.push(Vectorisation::new(isa.name(), layouts[0].lanes(), remarks));
    }
    atomics::simplify_marked(module);
    for function in module.definitions() {
        function.add_text_attribute("prefer-vector-width", "512");
        function.add_text_attribute("min-legal-vector-width", "512");
        function.add_text_attribute("probe-stack", "inline-asm");
    }
    module.run("globaldce", None)?;
    compiler.checkpoint(module, &format!("{}.widened", isa.name()))?;

    let late = "vector-combine,loop-mssa(licm),instcombine<no-verify-fixpoint>,sink,simplifycfg";
    let passes = format!("function(mem2reg),{},function({late})", portable::SIMPLIFY);
    module.run(&passes, Some(&machine))?;
    workarounds::freeze_choices_of_loads(module);
    if isa == Isa::Avx512 {
        workarounds::keep_mask_registers(module)?;
    }
    compiler.checkpoint(module, &format!("{}.optimised", isa.name()))?;
    bfloat::supply_conversions(module)?;
    let object = machine.emit(module, FileKind::Object).map_err(Error::Internal)?;
    Ok(Code { bytes: compiler.toolchain.link_for_host(&object, &compiler.work_dir)?, warnings })
}

/// Chooses the layouts to build a kernel for. Whatever keeps it from vector lanes goes to `warnings`.
fn choose(
    module: &Module,
    kernel: &KernelInfo,
    function: Function,
    isa: Isa,
    warnings: &mut Vec<String>,
) -> Result<Plan> {
    let name = &kernel.name;
    let at =
        |place: Value| users_frame(&place.frames()).map_or(String::new(), |f| format!(" at {f}"));
    let instructions = function.instructions();
    let reads_y = !portable::answers(function)[1].users().is_empty();
    let has_exchange = LaneOp::any_exchange_in(function);
    let width = width::choose(function, isa);
    let layouts = match has_exchange {
        true => Layout::of_lane_groups(kernel.block),
        false => Layout::choose(kernel.block, width, reads_y),
    };

    let variables = instructions.iter().filter(|instruction| instruction.op() == Op::Alloca);
    let private: u64 = variables.map(|variable| module.size_of(variable.allocated_type())).sum();
    let has_barrier = instructions.iter().any(|call| call.is_call_to(portable::SYNC));
    let threads = layouts[0].most_groups(kernel.block) * u64::from(layouts[0].lanes());
    let obstacle = if has_barrier && private * threads > MAX_PRIVATE_BYTES {
        Some((
            format!("it has barriers and {private} bytes of local arrays; declare its block"),
            None,
        ))
    } else {
        let found = instructions.iter().find_map(|&place| Some((widen::obstacle(place)?, place)));
        let waiting = || atomics::find_waiting(function).filter(|_| !has_exchange);
        let found = found.or_else(|| Some(("waits in a loop for a lock", waiting()?)));
        found.map(|(what, place)| (format!("it {what}"), Some(place)))
    };
    if let Some((what, place)) = obstacle {
        let obstacle = format!("{what}{}", place.map(at).unwrap_or_default());
        if has_exchange {
            return Err(Error::Unsupported(format!(
                "kernel `{name}` has lane operations, for which the host must vectorise it, but {obstacle}"
            )));
        }
        warnings.push(format!("kernel `{name}` is not vectorised on the host: {obstacle}"));
        let why = remarks::at(place, RemarkKind::NotVectorised, &what);
        return Ok(Plan { layouts: vec![Layout::SCALAR], why_scalar: Some(why) });
    }

    let is_hot = |callee: &Function| callee.has_body() && !callee.has_attribute("cold");
    let mut reported = Vec::new();
    for &call in &instructions {
        if let Some(callee) = call.callee().filter(is_hot).filter(|f| !reported.contains(f)) {
            reported.push(callee);
            let why =
                if ir::is_recursive(callee) { "is recursive" } else { "is too large to inline" };
            warnings.push(format!(
                "kernel `{name}` is only partly vectorised on the host: it calls `{}`{}, which {why}",
                crate::symbols::path_of(callee),
                at(call),
            ));
        }
    }
    let why = match width {
        1 => "each thread walks a list of its own, which is quicker without lanes",
        _ => "its block has one thread along x and y",
    };
    let is_scalar = layouts[0] == Layout::SCALAR;
    let why_scalar = is_scalar.then(|| remarks::at(None, RemarkKind::NotVectorised, why));
    Ok(Plan { layouts, why_scalar })
}
