//! Rewriting what clang makes and rustc does not, so that later stages know one dialect.

use std::collections::BTreeSet;

use crate::error::Result;
use crate::ir;
use crate::llvm::{Builder, Function, Module, Op, Order, Place, Value};
use crate::portable::{self, LaneOp};

/// The header's name for [`LaneOp::Shuffle`], whose own it gives to a function with a width.
const SHUFFLE: &str = "__offload_shuffle_u32";

/// `barriers` are any functions that stand for one.
pub(super) fn module(module: &Module, barriers: Vec<Function>) -> Result<()> {
    if let Some(shuffle) = module.function(SHUFFLE) {
        let name = LaneOp::Shuffle.intrinsic();
        module.function(name).inspect(|with_width| with_width.0.set_name("__gpu_shuffle_in_width"));
        shuffle.0.set_name(name);
    }
    // Only undefined behaviour calls this entry of a virtual table.
    module.function("__cxa_pure_virtual").inspect(|it| it.0.replace_uses_with(it.0.ty().zero()));
    let mut helpers = BTreeSet::new();
    for function in module.functions() {
        // clang says this of everything. It is put back on what reaches a barrier.
        function.remove_attributes(&["convergent"]);
        function.remove_text_attributes();
        function.add_text_attribute("no-builtins", "");
    }
    for function in module.definitions() {
        copy_arguments(module, function);
        for instruction in function.instructions() {
            if instruction.op() == Op::Call {
                call(module, instruction);
            } else if instruction.is_atomic() {
                helpers.extend(atomic(module, instruction));
            }
        }
    }
    for (name, text) in helpers {
        module.link_text(&text)?;
        module.function(&name).inspect(|helper| helper.global().internalise());
    }
    forget_restrict(module, barriers);
    Ok(())
}

/// Has a function copy its own `byval` arguments, which targets would pass in different memories.
fn copy_arguments(module: &Module, function: Function) {
    for (index, param) in function.params().into_iter().enumerate() {
        let place = Place::Param(index);
        let Some(ty) = function.type_attribute(place, "byval") else { continue };
        let align = function.number_attribute(place, "align").unwrap_or(1);
        let b = Builder::at_start(module, function.entry());
        let copy = b.alloca(ty).aligned(align);
        param.replace_uses_with(copy);
        b.copy_memory(copy, param, module.size_of(ty), align);
        function.remove_attribute_at(place, "byval");
    }
}

fn call(module: &Module, call: Value) {
    call.remove_call_attribute("convergent");
    call.remove_call_attribute("alwaysinline");
    let arguments = call.arguments();
    (0..arguments.len()).for_each(|at| call.remove_call_attribute_at(Place::Param(at), "byval"));
    let b = Builder::before(module, call);
    match call.intrinsic().as_deref() {
        // Whether to fuse these must not be left to each target.
        Some("fmuladd") => call.replace_with(b.intrinsic("fma", &[call.ty()], &arguments)),
        Some("ptr.annotation" | "annotation") => call.replace_with(arguments[0]),
        Some("var.annotation" | "invariant.start") if call.users().is_empty() => call.erase(),
        _ => {}
    }
}

/// Widens a scope to the device's. An update that Rust lacks becomes a call of a helper, whose name
/// and IR are the result.
fn atomic(module: &Module, access: Value) -> Option<(String, String)> {
    access.scoped("");
    // They promise AMD's code generator more than the source has.
    for kind in ["no.fine.grained.memory", "no.remote.memory", "ignore.denormal.mode"] {
        access.remove_metadata(&format!("amdgpu.{kind}"));
    }
    let operation = access.rare_update()?;
    let (ty, is_relaxed) = (access.ty(), access.order() == Order::Relaxed);
    let order = if is_relaxed { "monotonic" } else { "seq_cst" };
    let name = format!("__offload_atomic_{operation}_{order}_{ty}");
    let helper = module.declare(&name, ty.function(&[module.cx.ptr(), ty]));
    access.replace_with(Builder::before(module, access).call(helper, &access.operands()));

    let step = match operation {
        "fsub" => "%new = fsub TYPE %old, %operand".into(),
        "uinc_wrap" => "%wraps = icmp uge TYPE %old, %operand\n%next = add TYPE %old, 1\n\
                        %new = select i1 %wraps, TYPE 0, TYPE %next"
            .into(),
        "udec_wrap" => "%next = sub TYPE %old, 1\n\
                        %new = call TYPE @llvm.umin(TYPE %next, TYPE %operand)"
            .into(),
        extreme => format!("%new = call TYPE @llvm.{extreme}(TYPE %old, TYPE %operand)"),
    };
    let text = include_str!("update.ll").replace("STEP", &step).replace("NAME", &name);
    let text = text.replace("ORDER", order).replace("TYPE", &ty.to_string());
    let text = text.replace("BITS", &format!("i{}", module.bits_of(ty)));
    Some((name, text.replace("ALIGN", &module.size_of(ty).to_string())))
}

/// `restrict` would let accesses move across a barrier, behind which other threads use the memory.
fn forget_restrict(module: &Module, also_waiting: Vec<Function>) {
    let waits = [portable::SYNC, LaneOp::Sync.intrinsic()].map(|name| module.function(name));
    let mut waiting: Vec<_> = waits.into_iter().flatten().chain(also_waiting).collect();
    let is_indirect = |call: &Value| call.called().is_some() && call.callee().is_none();
    let may_wait = |it: &Value| it.is_atomic() || is_indirect(it);
    waiting
        .extend(module.definitions().into_iter().filter(|f| f.instructions().iter().any(may_wait)));
    for function in ir::with_callers(waiting) {
        let places = (0..function.params().len()).map(Place::Param);
        places.for_each(|place| function.remove_attribute_at(place, "noalias"));
    }
}
