//! Reading the descriptions that `#[kernel]` and `#[global]` export.

use offload_core::abi::MAX_ALIGN;
use offload_core::image::{GlobalInfo, KernelInfo, KernelTable, Param, ParamKind, TypeInfo};

use super::floats::Wishes;
use crate::digest::Digest;
use crate::error::{Error, Result};
use crate::ir::{self, constant};
use crate::llvm::{Builder, Function, Global, Module, Place, Value};
use crate::portable::{self, Role};

/// Replaces the describing functions with kernels and exported variables.
pub(super) fn table(module: &Module, prefix: &str) -> Result<(KernelTable, Wishes)> {
    let mut describers = module.definitions();
    describers.retain(|function| function.name().starts_with(prefix));
    describers.sort_by_key(|function| function.name());
    describers.iter().for_each(|describer| describer.global().export());
    module.definitions().iter().for_each(|function| function.remove_attributes(&["alwaysinline"]));
    module.run("function(lower-invoke,unreachableblockelim)", None)?;
    for function in ir::reachable(&describers) {
        function.add_attributes(Place::Function, &["alwaysinline"]);
    }
    module.run("always-inline", None)?;

    let (mut table, mut wishes) = (KernelTable::default(), Wishes::default());
    for describer in describers {
        module.run_on(describer, "sroa,instsimplify,simplifycfg,sroa,instsimplify")?;
        if let Some((mut kernel, entry)) = read_kernel(module, describer) {
            // An instance does not know its name.
            if kernel.name.is_empty() {
                kernel.name = describer.name().split_off(prefix.len());
            }
            kernel.symbol = symbol(module, &kernel.name);
            read_wishes(module, describer, define(module, &kernel, entry), &mut wishes);
            table.kernels.push(kernel);
        } else if let Some((global, variable)) = read_global(module, describer) {
            variable.0.set_name(&global.symbol);
            variable.export();
            table.globals.push(global);
        } else {
            let name = describer.name();
            return Err(Error::Input(format!(
                "`{name}` is not a description that this version knows"
            )));
        }
        describer.global().internalise();
    }
    module.run("globaldce", None)?;
    table.kernels.sort_by(|a, b| a.name.cmp(&b.name));
    table.globals.sort_by(|a, b| a.name.cmp(&b.name));
    Ok((table, wishes))
}

/// The arguments of each call of `name`.
fn calls(describer: Function, name: &str) -> impl Iterator<Item = Vec<Value>> {
    let calls = describer.instructions().into_iter().filter(move |call| call.is_call_to(name));
    calls.map(Value::arguments)
}

fn text(module: &Module, start: Value, len: Value) -> Option<String> {
    constant::text(module, start, len.as_unsigned()?)
}

fn number(value: Value) -> Option<usize> {
    value.as_unsigned().map(|number| number as usize)
}

fn read_global(module: &Module, describer: Function) -> Option<(GlobalInfo, Global)> {
    let [name, name_len, variable, size, align, len, ty, ty_len] =
        calls(describer, "__offload_global").next()?[..]
    else {
        return None;
    };
    let name = text(module, name, name_len)?;
    let ty = TypeInfo::new(text(module, ty, ty_len)?, number(size)?, number(align)?, 0);
    Some((GlobalInfo::new(&name, symbol(module, &name), ty, number(len)?), variable.as_variable()?))
}

fn read_kernel(module: &Module, describer: Function) -> Option<(KernelInfo, Function)> {
    let [name, len, entry, x, y, z] = calls(describer, "__offload_kernel").next()?[..] else {
        return None;
    };
    let mut kernel = KernelInfo::new(text(module, name, len)?, "");
    let block = [number(x)?, number(y)?, number(z)?].map(|size| size as u32);
    kernel.block = (block != [0; 3]).then_some(block);
    kernel.is_unsafe = calls(describer, "__offload_unsafe").next().is_some();
    kernel.params = read_params(module, describer)?;
    Some((kernel, entry.as_function()?))
}

/// A parameter that has parts becomes one for each, with a name such as `matrix.values`.
fn read_params(module: &Module, describer: Function) -> Option<Vec<Param>> {
    let (mut params, mut wholes) = (Vec::new(), Vec::new());
    for call in describer.instructions() {
        if call.is_call_to("__offload_parts") {
            wholes.push(text(module, call.operand(0), call.operand(1))?);
        } else if call.is_call_to("__offload_end_parts") {
            wholes.pop()?;
        } else if call.is_call_to("__offload_param") {
            let [name, len, kind, offset, size, align, digest, ty, ty_len] = call.arguments()[..]
            else {
                return None;
            };
            let own = if len.is_zero() { None } else { Some(text(module, name, len)?) };
            let name = Vec::from_iter(wholes.iter().cloned().chain(own)).join(".");
            let kind =
                *[ParamKind::Value, ParamKind::Slice, ParamKind::Slots].get(number(kind)?)?;
            let ty = text(module, ty, ty_len)?;
            let ty = TypeInfo::new(ty, number(size)?, number(align)?, digest.as_unsigned()?);
            params.push(Param::new(name, kind, number(offset)?, ty));
        }
    }
    Some(params)
}

fn read_wishes(module: &Module, describer: Function, kernel: Function, wishes: &mut Wishes) {
    wishes.fused.extend(calls(describer, "__offload_fused").next().map(|_| kernel.name()));
    wishes.fast.extend(calls(describer, "__offload_approximation").next().map(|_| kernel.name()));
    for arguments in calls(describer, "__offload_approximation") {
        if let [name, len, function] = arguments[..]
            && let Some((name, function)) = text(module, name, len).zip(function.as_function())
        {
            wishes.add_approximation(name, function);
        }
    }
}

/// An unused C identifier that reads like `name`. Its `__` keeps it apart from reserved words.
fn symbol(module: &Module, name: &str) -> String {
    /// Symbols also name directories.
    const LONGEST: usize = 160;
    let letter = |c: char| if c.is_ascii_alphanumeric() { c } else { '_' };
    let mut symbol: String = name.chars().map(letter).collect();
    if symbol.len() > LONGEST && name.contains('<') {
        symbol.replace_range(LONGEST.., &Digest::of(name).short());
    }
    if symbol.starts_with('_') {
        symbol.insert(0, 'k');
    }
    while module.function(&symbol).is_some() || module.variable(&symbol).is_some() {
        symbol.push('_');
    }
    symbol
}

/// The kernel packs its parameters into the argument struct that `entry` reads.
fn define(module: &Module, kernel: &KernelInfo, entry: Function) -> Function {
    let function = portable::declare_kernel(module, kernel);
    let b = Builder::at_end(module, function.add_block("entry"));
    let arguments = b.alloca(b.cx.bytes(kernel.argument_bytes() as u64)).aligned(MAX_ALIGN as u64);
    for ((field, role), param) in portable::params(kernel).into_iter().zip(function.params()) {
        let place = b.field(arguments, field.offset);
        if role == Role::Value {
            b.copy_memory(place, param, field.size as u64, field.align as u64);
        } else {
            b.store(param, place);
        }
    }
    b.call(entry, &[arguments]);
    b.ret_void();
    function
}
