//! Whether a kernel is vectorised, and for which layouts.

use offload_core::image::{KernelInfo, Remark, RemarkKind};

use super::layout::Layout;
use super::{atomics, remarks, widen, width};
use crate::error::{Error, Result, users_frame};
use crate::ir;
use crate::llvm::{Function, Module, Op, Value};
use crate::portable::{self, Answers, LaneOp};
use crate::targets::common::cpu::Isa;

/// The most scratch memory that vector code may need for the private arrays of one block.
const MAX_PRIVATE_BYTES: u64 = 256 << 20;

/// How a kernel will be built.
pub(super) struct Plan {
    pub(super) layouts: Vec<Layout>,
    /// Why it has one lane, if it has.
    pub(super) why_scalar: Option<Remark>,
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
    let instructions = function.instructions();
    let reads_y = Answers::of(function).reads_y();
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
