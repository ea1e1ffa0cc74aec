//! Reading the descriptions that `#[kernel]` exports, and making a portable kernel of each.

use offload_core::abi::MAX_ALIGN;
use offload_core::image::{KernelInfo, Param, ParamKind, TypeInfo};

use crate::ir::{self, constant};
use crate::llvm::{Builder, Function, Module, Place, Value};
use crate::portable::{self, Role};
use crate::{Error, Result};

/// Replaces the describing functions with kernels, sorted by name.
pub(super) fn kernels(module: &Module, prefix: &str) -> Result<Vec<KernelInfo>> {
    let mut describers = module.definitions();
    describers.retain(|function| function.name().starts_with(prefix));
    describers.sort_by_key(|function| function.name());
    let helpers = ir::reachable(&describers);
    for &function in &helpers {
        function.add_attributes(Place::Function, &["alwaysinline"]);
    }
    module.run("always-inline", None)?;

    let mut kernels: Vec<KernelInfo> = Vec::new();
    for describer in describers {
        module.run_on(describer, "sroa,instsimplify,simplifycfg,sroa,instsimplify")?;
        let (mut kernel, entry) = read(module, describer).ok_or_else(|| {
            let name = describer.name();
            Error::Input(format!("`{name}` does not describe a kernel as this version expects"))
        })?;
        kernel.symbol = symbol(module, &kernel.name);
        define(module, &kernel, entry);
        describer.global().internalise();
        kernels.push(kernel);
    }
    module.run("globaldce", None)?;
    kernels.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(kernels)
}

fn read(module: &Module, describer: Function) -> Option<(KernelInfo, Function)> {
    let calls = |name| {
        let calls = describer.instructions().into_iter().filter(move |call| call.is_call_to(name));
        calls.map(Value::arguments)
    };
    let text = |start, len: Value| constant::text(module, start, len.as_unsigned()?);
    let number = |value: Value| value.as_unsigned().map(|number| number as usize);

    let [name, len, entry, x, y, z] = calls("__offload_kernel").next()?[..] else { return None };
    let mut kernel = KernelInfo::new(text(name, len)?, "");
    let block = [number(x)?, number(y)?, number(z)?].map(|size| size as u32);
    kernel.block = (block != [0; 3]).then_some(block);
    for arguments in calls("__offload_param") {
        let [name, len, kind, offset, size, align, digest, ty, ty_len] = arguments[..] else {
            return None;
        };
        let kind = *[ParamKind::Value, ParamKind::Slice, ParamKind::Slots].get(number(kind)?)?;
        let ty = text(ty, ty_len)?;
        let ty = TypeInfo::new(ty, number(size)?, number(align)?, digest.as_unsigned()?);
        kernel.params.push(Param::new(text(name, len)?, kind, number(offset)?, ty));
    }
    Some((kernel, entry.as_function()?))
}

/// An unused C identifier that reads like `name`. Its `__` keeps it apart from reserved words.
fn symbol(module: &Module, name: &str) -> String {
    let letter = |c: char| if c.is_ascii_alphanumeric() { c } else { '_' };
    let mut symbol: String = name.chars().map(letter).collect();
    if symbol.starts_with('_') {
        symbol.insert(0, 'k');
    }
    while module.function(&symbol).is_some() {
        symbol.push('_');
    }
    symbol
}

/// The kernel packs its parameters into the argument struct that `entry` reads.
fn define(module: &Module, kernel: &KernelInfo, entry: Function) {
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
}
