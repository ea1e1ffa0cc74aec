//! Supplying what rustc expects of the host's libraries and processor.

use std::collections::HashMap;

use crate::error::Result;
use crate::ir::edit;
use crate::llvm::{Block, Builder, Function, Module, Op, Place, Type, Value};
use crate::portable;
use crate::symbols::path_of;

/// The start of the symbols of `offload-kernel`'s maths functions, which end in their C names.
pub(crate) const MATH: &str = "__offload_math_";

/// C functions that are exact and an instruction on most devices, with LLVM's names for them.
const EXACT: [(&str, &str); 8] = [
    ("sqrt", "sqrt"),
    ("fma", "fma"),
    ("fabs", "fabs"),
    ("floor", "floor"),
    ("ceil", "ceil"),
    ("trunc", "trunc"),
    ("round", "round"),
    ("rint", "roundeven"),
];

/// Methods that `std` writes as a formula, which overflows or cancels for some arguments.
const FORMULAS: [&str; 3] = ["asinh", "acosh", "atanh"];

/// How the symbols of the helpers that are written in IR start.
const SUPPORT: [&str; 3] = ["__offload_powi_", "__offload_f16_", "__offload_f32_"];

/// The routines that `core` expects of every system, which are written in IR too.
pub(crate) const C_ROUTINES: [&str; 6] =
    ["bcmp", "memcmp", "memcpy", "memmove", "memset", "strlen"];

/// The symbols that the maths library would have for what a module calls. It need not have them all.
pub(crate) fn wanted_maths(module: &Module) -> Vec<String> {
    let c_name = |function: Function| {
        let (symbol, suffix) = (function.name(), c_suffix(function.signature().returned())?);
        let name = match function.intrinsic() {
            Some(name) => name,
            None if !function.has_body() && !symbol.starts_with("_R") => return Some(symbol),
            None => FORMULAS.into_iter().find(|method| symbol.contains(method))?.into(),
        };
        Some(name + suffix)
    };
    let remainders = ["fmod", "fmodf"].map(String::from);
    let names = module.functions().into_iter().filter_map(c_name).chain(remainders);
    names.map(|name| format!("{MATH}{name}")).collect()
}

pub(super) fn insert(module: &Module) -> Result<()> {
    let mut paths = HashMap::new();
    for instruction in module.definitions().into_iter().flat_map(Function::instructions) {
        let path = instruction
            .callee()
            .map_or("", |callee| paths.entry(callee).or_insert_with(|| path_of(callee)));
        substitute_instruction(module, instruction, path)?;
    }
    module.link_text(include_str!("support.ll"))?;
    portable::approximate::keep_as_calls(module);
    portable::define_float_atomics(module);
    for function in module.definitions() {
        let name = function.name();
        let is_supplied =
            name.starts_with(MATH) || SUPPORT.iter().any(|start| name.starts_with(start));
        if is_supplied || C_ROUTINES.contains(&name.as_str()) {
            function.global().internalise();
        }
        // The reduction of huge angles is long, and all but never runs.
        if path_of(function).starts_with("libm::math::rem_pio2_large::rem_pio2_large") {
            function.add_attributes(Place::Function, &["noinline", "cold"]);
        }
    }
    Ok(())
}

/// `path` is that of the function which the instruction calls, if any.
fn substitute_instruction(module: &Module, instruction: Value, path: &str) -> Result<()> {
    let ty = instruction.ty();
    let call = |function: Function, arguments: &[Value]| {
        instruction.replace_with(Builder::before(module, instruction).call(function, arguments));
    };
    if instruction.op() == Op::FRem {
        math_function(module, "fmod", ty).inspect(|&fmod| call(fmod, &instruction.operands()));
    } else if detects_feature(path) {
        // The crate that asks then takes its portable code.
        instruction.replace_with(ty.zero());
    } else if path == "core::hint::cold_path" {
        expect_elsewhere(instruction.block());
    } else if is_hint(instruction) {
        instruction.erase();
    } else if let Some(callee) = instruction.callee()
        && let Some(substitute) = substitute_for(module, callee, path, ty)?
    {
        call(substitute, &instruction.arguments());
    }
    Ok(())
}

/// Marks the branches to a block as rare, as rustc does only when it optimises.
fn expect_elsewhere(block: Block) {
    for branch in block.as_value().users().into_iter().filter(|it| it.condition().is_some()) {
        edit::expect(branch, branch.block().successors()[0] != block);
    }
}

/// Whether this is what `is_x86_feature_detected!` or its like calls.
fn detects_feature(path: &str) -> bool {
    path.starts_with("std_detect::") && path.contains("::__is_feature_detected::")
}

/// Whether this is `black_box`, `spin_loop` or a marker, none of which changes a result.
fn is_hint(call: Value) -> bool {
    let hints = ["x86.sse2.pause", "aarch64.isb", "sideeffect", "prefetch"];
    call.called().and_then(Value::as_assembly).is_some_and(|text| text.is_empty())
        && call.users().is_empty()
        || call.intrinsic().is_some_and(|name| hints.contains(&name.as_str()))
}

fn substitute_for(
    module: &Module,
    callee: Function,
    path: &str,
    ty: Type,
) -> Result<Option<Function>> {
    if let Some(name @ ("f16_to_f32" | "f32_to_f16")) = path.strip_prefix("half::binary16::arch::")
    {
        return Ok(Some(module.declare(&format!("__offload_{name}"), callee.signature())));
    }
    let Some(suffix) = c_suffix(ty) else { return Ok(None) };
    let name = match callee.intrinsic() {
        Some(name) if name == "powi" => return powi(module, ty).map(Some),
        // The library's function of that name would be this intrinsic again.
        Some(name) if name == "copysign" || EXACT.iter().any(|it| it.1 == name) => return Ok(None),
        Some(name) => return Ok(math_function(module, &name, ty)),
        None if !callee.has_body() => path,
        // The `libm` crate writes the exact functions at length, or in assembly.
        None if path.starts_with("libm::math::") => path.rsplit("::").next().unwrap_or_default(),
        None => {
            let method = float_method(path).filter(|method| FORMULAS.contains(method));
            return Ok(method.and_then(|method| math_function(module, method, ty)));
        }
    };
    let Some(name) = name.strip_suffix(suffix) else { return Ok(None) };
    let found = match EXACT.iter().find(|(c_name, _)| *c_name == name) {
        Some((_, intrinsic)) => Some(module.intrinsic(intrinsic, &[ty])),
        None if callee.has_body() => None,
        None => math_function(module, name, ty),
    };
    Ok(found.filter(|found| found.signature() == callee.signature()))
}

/// The name of one of `std`'s methods of floats, from its path under either mangling scheme.
fn float_method(path: &str) -> Option<&str> {
    let (owner, method) = path.rsplit_once("::")?;
    let owners = ["std::f32::<impl f32>", "std::f64::<impl f64>", "<f32>", "<f64>"];
    owners.contains(&owner).then_some(method)
}

fn c_suffix(ty: Type) -> Option<&'static str> {
    let cx = ty.context();
    (ty == cx.float()).then_some("f").or((ty == cx.double()).then_some(""))
}

fn math_function(module: &Module, name: &str, ty: Type) -> Option<Function> {
    module.function(&format!("{MATH}{name}{}", c_suffix(ty)?))
}

fn powi(module: &Module, ty: Type) -> Result<Function> {
    let signature = ty.function(&[ty, module.cx.int(32)]);
    let name = format!("__offload_powi_{ty}");
    if !module.declare(&name, signature).has_body() {
        module.link_text(&include_str!("powi.ll").replace("FLOAT", &ty.to_string()))?;
    }
    Ok(module.declare(&name, signature))
}
