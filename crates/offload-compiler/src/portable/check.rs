//! Finding what no device can do.

use std::collections::HashSet;

use offload_core::abi::MAX_ALIGN;
use offload_core::image::{KernelInfo, KernelTable};

use super::assembly::Assembly;
use super::loops::MAY_SKIP_CHECKS;
use super::{LaneOp, NUM_LANES, PANIC, PREFETCH, Query, SYNC, function_of, shared};
use crate::error::{Error, Frame, Result, diagnostic};
use crate::ir;
use crate::llvm::{Function, Global, Module, Op, Value};
use crate::symbols::path_of;

/// The most bytes of one function's variables. AMD's limit for a whole thread is just above it.
pub(crate) const MAX_PRIVATE_BYTES: u64 = 120 << 10;

/// The LLVM intrinsics that every target has.
const INTRINSICS: &str = "abs assume bitreverse bswap canonicalize ceil copysign ctlz ctpop cttz \
    expect experimental.noalias.scope.decl fabs floor fma fptosi.sat fptoui.sat fshl fshr \
    is.fpclass lifetime.end lifetime.start maximum maximumnum maxnum memcpy memmove memset minimum \
    minimumnum minnum nearbyint ptrmask rint round roundeven sadd.sat sadd.with.overflow scmp smax \
    smin smul.with.overflow sqrt ssub.sat ssub.with.overflow trunc uadd.sat uadd.with.overflow ucmp \
    umax umin umul.with.overflow usub.sat usub.with.overflow";

/// What a kernel does, and what to do instead.
struct Fault(String, &'static str);

/// Reports the first fault of each kernel.
pub(super) fn kernels(module: &Module, table: &KernelTable) -> Result<()> {
    let faults: Vec<_> =
        table.kernels.iter().filter_map(|kernel| first_fault(module, kernel)).collect();
    if faults.is_empty() { Ok(()) } else { Err(Error::Unsupported(faults.join("\n\n"))) }
}

fn first_fault(module: &Module, kernel: &KernelInfo) -> Option<String> {
    let mut seen = HashSet::new();
    let (Fault(what, help), frames) = search(module, function_of(module, kernel), true, &mut seen)?;
    Some(diagnostic(&format!("kernel `{}` {what}", kernel.name), &frames, help))
}

fn search(
    module: &Module,
    function: Function,
    is_kernel: bool,
    seen: &mut HashSet<Value>,
) -> Option<(Fault, Vec<Frame>)> {
    let mut private_bytes = 0u64;
    for block in ir::graph::Graph::of(function).nodes {
        for instruction in block.instructions() {
            if instruction.op() == Op::Alloca {
                private_bytes += module.size_of(instruction.allocated_type());
            }
            let fault = match instruction.op() {
                Op::Alloca => variable_fault(instruction, private_bytes),
                _ => call_fault(instruction, is_kernel),
            };
            let operands = instruction.operands().into_iter();
            let mut globals = operands.flat_map(ir::globals_in);
            if let Some(fault) =
                fault.or_else(|| globals.find_map(|global| global_fault(global, seen)))
            {
                // A variable has no location, but what uses it has.
                let mut places =
                    [instruction].into_iter().chain(instruction.users()).map(Value::frames);
                return Some((fault, places.find(|frames| !frames.is_empty()).unwrap_or_default()));
            }
            let callee =
                instruction.callee().filter(|callee| callee.has_body() && seen.insert(callee.0));
            if let Some((fault, frames)) =
                callee.and_then(|callee| search(module, callee, false, seen))
            {
                return Some((fault, [frames, instruction.frames()].concat()));
            }
        }
    }
    None
}

fn variable_fault(variable: Value, total: u64) -> Option<Fault> {
    if total > MAX_PRIVATE_BYTES {
        let what = format!(
            "has {total} bytes or more of local variables, and the limit is {MAX_PRIVATE_BYTES}"
        );
        return Some(Fault(what, "keep large data in a buffer or in shared memory"));
    }
    (variable.align() > MAX_ALIGN as u64).then(|| {
        let what = format!("has a local variable that is aligned to {} bytes", variable.align());
        Fault(what, "use an alignment of 256 bytes or less")
    })
}

/// Whether an instruction is a call that no device can make.
pub(crate) fn is_refused(call: Value, in_kernel: bool) -> bool {
    call_fault(call, in_kernel).is_some()
}

fn call_fault(call: Value, in_kernel: bool) -> Option<Fault> {
    if call.called()?.as_assembly().is_some() {
        return Some(Fault("uses inline assembly".into(), portable_code(call)));
    }
    let Some(callee) = call.callee() else {
        return Some(Fault(
            "calls a function through a pointer".into(),
            "call it by name, or through a generic",
        ));
    };
    if let Some(name) = callee.intrinsic() {
        let is_known = INTRINSICS.split_whitespace().any(|known| known == name)
            || name.starts_with("vector.reduce.")
            || super::matrices::is_instruction(&name);
        return (!is_known).then(|| {
            Fault(format!("uses `llvm.{name}`, which not every device has"), portable_code(call))
        });
    }
    let path = path_of(callee);
    if [SYNC, shared::ALLOCATE, shared::FIND_DYNAMIC].contains(&path.as_str())
        || LaneOp::of(call).is_some()
    {
        let what = "uses a barrier, lanes or shared memory in a recursive function".into();
        return (!in_kernel).then_some(Fault(what, "write the recursion as a loop"));
    }
    if callee.has_body()
        || Assembly::of(callee).is_some()
        || [PANIC, PREFETCH, NUM_LANES, MAY_SKIP_CHECKS].contains(&path.as_str())
        || Query::all().any(|query| query.intrinsic() == path)
    {
        return None;
    }
    Some(if path.starts_with("__rustc::") && path.contains("alloc") {
        let help = "use an array, shared memory, or a buffer that the host allocates";
        Fault("allocates memory, which a device cannot do".into(), help)
    } else if path.contains("std::thread::local::") {
        Fault("uses a thread-local".into(), "pass the value as an argument")
    } else if path.starts_with("std::io::stdio::") {
        let help = "print with `offload_kernel::kprintln!`";
        Fault(format!("calls `{path}`, which a device cannot run"), help)
    } else {
        let help = "a device has no operating system and no C library; do this on the host";
        Fault(format!("calls `{path}`, which a device cannot run"), help)
    })
}

/// What to do about code for one processor.
fn portable_code(instruction: Value) -> &'static str {
    const FEATURES: [(&str, &str); 3] = [
        ("glam::", "switch on the `scalar-math` feature of `glam`"),
        ("libm::", "switch on the `force-soft-floats` feature of `libm`"),
        ("ppv_lite86::", "depend on `ppv-lite86`, and switch on its `no_simd` feature"),
    ];
    let frames = instruction.frames();
    let is_inside = |name| frames.iter().any(|frame| frame.function.starts_with(name));
    FEATURES.iter().find(|(name, _)| is_inside(*name)).map_or(
        "kernels run on other processors too; if a dependency does this, switch on its portable code",
        |(_, help)| help,
    )
}

fn global_fault(global: Global, seen: &mut HashSet<Value>) -> Option<Fault> {
    let variable = global.0.as_variable().filter(|variable| seen.insert(variable.0))?;
    let name = format!("{:#}", rustc_demangle::demangle(&variable.0.name()));
    let help = "pass the value as an argument";
    if variable.is_thread_local() {
        return Some(Fault(format!("uses the thread-local `{name}`"), help));
    }
    match variable.initialiser() {
        Some(contents) => {
            ir::globals_in(contents).into_iter().find_map(|inner| global_fault(inner, seen))
        }
        None if shared::is_shared_memory(variable.0) => None,
        None => Some(Fault(format!("uses `{name}`, which only the host has"), help)),
    }
}
