//! Whether a kernel is vectorised, and for which layouts.

use offload_core::abi::openmp::Region;
use offload_core::image::{KernelInfo, Remark, RemarkKind};

use super::layout::Layout;
use super::{
    along, counters, folding, neighbours, remarks, rows, shared_loops, survey, widen, width,
};
use crate::error::{Error, Result, users_frame};
use crate::ir;
use crate::llvm::{Function, Module, Op, Value};
use crate::portable::{self, Answers, LaneOp, Poll};
use crate::targets::common::cpu::Isa;

/// The most scratch memory that vector code may need for the private arrays of one block.
const MAX_PRIVATE_BYTES: u64 = 256 << 20;

/// The most instructions of a kernel with no declared block that gets a second copy, for blocks with no
/// idle lane, and the same if it has barriers. Without the copy, nvcc's `reduce` takes several times as
/// long, as its stores are masked. The limits only bound the time to compile.
const MAX_COPIED: usize = 60;
const MAX_COPIED_WITH_BARRIERS: usize = 1000;

/// How a kernel will be built.
pub(super) struct Plan {
    /// With the block that the code sees, which may be [folded](folding).
    pub(super) kernel: KernelInfo,
    pub(super) layouts: Vec<Layout>,
    /// Why it has one lane, if it has.
    pub(super) why_scalar: Option<Remark>,
    /// The passes that vectorise its loops [`along`] their turns instead.
    pub(super) passes: Option<&'static str>,
}

/// Chooses the layouts to build a kernel for. Whatever keeps it from vector lanes goes to `warnings`.
pub(super) fn choose(
    module: &Module,
    kernel: &KernelInfo,
    function: Function,
    isa: Isa,
    warnings: &mut Vec<String>,
) -> Result<Plan> {
    let name = &kernel.name;
    let at =
        |place: Value| users_frame(&place.frames()).map_or(String::new(), |f| format!(" at {f}"));
    let has_exchange = LaneOp::any_exchange_in(function);
    let needs_no_threads = |region: &Region| region.wanted_threads.is_none() && !region.waits;
    let (mut passes, mut walks_lists, mut is_alone) = (None, false, false);
    match kernel.region.as_ref() {
        Some(_) if kernel.block == Some([1; 3]) => {
            (passes, is_alone) = (Some(along::AS_IN_C), true)
        }
        Some(region) if needs_no_threads(region) => {
            passes = shared_loops::leave_to_one_thread(module, function, isa.lanes())?;
            is_alone = passes.is_some();
        }
        _ if has_exchange => {}
        _ => {
            walks_lists = width::only_walks_lists(function, isa);
            passes = along::suits(module, function, isa.lanes())?.then_some(along::ROWS);
        }
    }
    let (seen, width) = if passes.is_some() || walks_lists {
        let mut seen = kernel.clone();
        seen.block = if is_alone { Some([1; 3]) } else { kernel.block };
        (seen, 1)
    } else {
        counters::share(module, function, isa.lanes())?;
        let seen = folding::fold(module, kernel, function, isa.lanes())?;
        let columns = seen.block.map_or(u32::MAX, |[x, ..]| x).min(isa.lanes());
        let walks_rows = rows::unroll(module, function, columns)?;
        neighbours::reunite(module, kernel, function);
        (seen, width::choose(module, function, isa, walks_rows))
    };
    let kernel = &seen;
    let instructions = function.instructions();
    let reads_y = Answers::of(function).reads_y();
    let polls = Poll::all_in(function);
    // OpenMP lets a thread wait for any other.
    let waits = kernel.region.as_ref().is_some_and(|region| region.waits);
    let lock = polls.iter().find(|poll| waits || poll.takes_lock()).map(|poll| poll.access);
    // A thread may wait for one in another lane group, so no vector may hold both.
    let mut layouts = match has_exchange || !polls.is_empty() && width > 1 {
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
        let lock = lock.filter(|_| !has_exchange);
        let found = found.or(lock.map(|place| ("waits in a loop for a lock", place)));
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
        return Ok(Plan {
            kernel: seen.clone(),
            layouts: vec![Layout::SCALAR],
            why_scalar: Some(why),
            passes: None,
        });
    }

    warnings.extend(lock.map(|place| {
        format!(
            "kernel `{name}` has lane operations, and waits in a loop for a lock{}; on the host it \
             never ends if two threads of a lane group contend for that",
            at(place)
        )
    }));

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
        1 if is_alone => {
            "one thread runs each team, so its loops are vectorised along their turns if at all"
        }
        1 if passes.is_some() => {
            "each thread walks a row of its own, so its loops are vectorised along that"
        }
        1 => "each thread walks a list of its own, which is quicker without lanes",
        _ => "its block has one thread along x and y",
    };
    let is_scalar = layouts[0] == Layout::SCALAR;
    let why_scalar = is_scalar.then(|| remarks::at(None, RemarkKind::NotVectorised, why));
    let most_copied = if has_barrier { MAX_COPIED_WITH_BARRIERS } else { MAX_COPIED };
    let size: usize =
        survey::usual_blocks(function).iter().map(|block| block.instructions().len()).sum();
    if kernel.block.is_none() && size <= most_copied {
        let exact = layouts.iter().filter(|&&layout| !layout.is_run && layout != Layout::SCALAR);
        let exact = Vec::from_iter(exact.map(|&layout| Layout { is_exact: true, ..layout }));
        layouts.extend(exact);
    }
    Ok(Plan { kernel: seen, layouts, why_scalar, passes })
}
