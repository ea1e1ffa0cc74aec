//! The kernel table: the functions marked `__gpu_kernel`, and the variables that are not `static`.

use offload_core::abi::{MAX_ALIGN, MAX_ARGUMENT_BYTES, MAX_BLOCK_THREADS};
use offload_core::image::{GlobalInfo, KernelInfo, KernelTable, Param, ParamKind, TypeInfo};

use super::shared;
use crate::error::{Error, Result};
use crate::front_ends::common::names;
use crate::ir::constant;
use crate::llvm::{Builder, Function, Global, Kind, Module, Op, Place, Type, Value};
use crate::portable;
use crate::symbols::C_PRIVATE;

/// What `__gpu_kernel` annotates a function with.
const MARK: &str = "offload.kernel";

/// What `__offload_block` does.
const BLOCK: &str = "offload.block";

/// How the symbols start of the tables, guards and temporaries that C++ makes, and of its statics.
const NOT_THE_USERS: [&str; 5] = ["llvm.", "_ZT", "_ZG", "_ZZ", shared::VARIABLE];

const NO_KERNEL: &str = "the file has no kernel: include <gpuintrin.h>, and mark one `__gpu_kernel`; \
    it must not be `static` or `inline`, and a template must be instantiated";

/// The table of a file whose kernels are marked.
pub(super) fn marked_table(module: &Module, warnings: &mut Vec<String>) -> Result<KernelTable> {
    let functions = marked(module);
    if functions.is_empty() {
        if visible_variables(module).is_empty() {
            return Err(Error::Source(NO_KERNEL.into()));
        }
        warnings.push(NO_KERNEL.into());
    }
    table(module, functions)
}

/// Makes a kernel of each function, in their order. Each comes with its file and line.
pub(super) fn table(module: &Module, functions: Vec<(Function, String)>) -> Result<KernelTable> {
    let variables = visible_variables(module);
    let symbols = functions.iter().map(|(function, _)| function.name());
    let symbols: Vec<_> = symbols.chain(variables.iter().map(|it| it.0.name())).collect();
    let mut names = names::for_table(module, &symbols).into_iter();

    let (mut table, blocks) = (KernelTable::default(), annotated(module, BLOCK));
    for ((body, place), (name, symbol)) in functions.into_iter().zip(&mut names) {
        let mut kernel = KernelInfo::new(name, symbol);
        kernel.params = params(module, body);
        let declared = blocks.iter().find(|(function, ..)| *function == body);
        kernel.block = declared.and_then(|&(.., arguments)| block(arguments));
        if let Some(fault) = fault(&kernel, body, declared.is_some()) {
            return Err(Error::Unsupported(format!(
                "kernel `{}` {fault}\n  --> {place}",
                kernel.name
            )));
        }
        body.0.set_name(&format!("{}.body", kernel.symbol));
        define(module, &kernel, body);
        table.kernels.push(kernel);
    }
    for (variable, (name, symbol)) in variables.into_iter().zip(names) {
        variable.0.set_name(&symbol);
        let (element, lengths) = shared::dimensions(module, variable.value_type());
        let size = module.size_of(element) as usize;
        let align = (variable.0.align() as usize).min(1 << size.trailing_zeros());
        let ty = TypeInfo::new(type_name(element), size, align, 0);
        let len = lengths.iter().product::<u64>() as usize;
        let mut global = GlobalInfo::new(name, symbol, ty, len);
        global.is_read_only = variable.is_read_only();
        table.globals.push(global);
    }
    table.globals.sort_by(|a, b| a.name.cmp(&b.name));
    name_statics(module);
    Ok(table)
}

/// Each function that is annotated with `label`, its file and line, and the annotation's arguments.
fn annotated(module: &Module, label: &str) -> Vec<(Function, String, Value)> {
    let list = module.variable("llvm.global.annotations").and_then(Global::initialiser);
    let mut found: Vec<(Function, String, Value)> = Vec::new();
    for entry in list.map(|list| list.operands()).unwrap_or_default() {
        let [function, text, file, line, arguments] = entry.operands()[..] else { continue };
        if let Some(function) = function.as_function().filter(|function| function.has_body())
            && constant::c_text(module, text).is_some_and(|text| text == label)
            && found.iter().all(|(known, ..)| *known != function)
        {
            let file = constant::c_text(module, file).unwrap_or_default();
            let place = format!("{file}:{}", line.as_unsigned().unwrap_or(0));
            found.push((function, place, arguments));
        }
    }
    found
}

/// Each kernel, and its file and line.
pub(super) fn marked(module: &Module) -> Vec<(Function, String)> {
    annotated(module, MARK).into_iter().map(|(function, place, _)| (function, place)).collect()
}

/// The block that the arguments of `__offload_block` give, if it is one.
fn block(arguments: Value) -> Option<[u32; 3]> {
    let (sizes, mut block) = (arguments.as_variable()?.initialiser()?, [1; 3]);
    for axis in 0..sizes.ty().members().len() {
        let size = sizes.member(axis)?.as_unsigned()?;
        *block.get_mut(axis)? =
            size.try_into().ok().filter(|it| (1..=MAX_BLOCK_THREADS).contains(it))?;
    }
    (block.iter().product::<u32>() <= MAX_BLOCK_THREADS).then_some(block)
}

fn visible_variables(module: &Module) -> Vec<Global> {
    let mut variables = module.variables();
    variables.retain(|variable| {
        !variable.is_declaration()
            && !variable.is_internal()
            && module.size_of(variable.value_type()) > 0
            && !NOT_THE_USERS.iter().any(|start| variable.0.name().starts_with(start))
    });
    variables
}

/// Lets the checked device's reports name the variables that are not in the table.
fn name_statics(module: &Module) {
    for variable in module.variables().into_iter().filter(|variable| variable.is_internal()) {
        let symbol = variable.0.name();
        if !symbol.is_empty() && !symbol.starts_with('.') && !symbol.starts_with("__") {
            variable.0.set_name(&format!("{C_PRIVATE}{}", names::unqualified(&symbol)));
        }
    }
}

/// The parameters, placed as the members of a C struct.
fn params(module: &Module, body: Function) -> Vec<Param> {
    let mut end = 0usize;
    let describe = |(index, param): (usize, Value)| {
        let place = Place::Param(index);
        let whole = body.type_attribute(place, "byval");
        let ty = whole.unwrap_or(param.ty());
        // A scalar is stored at once in a variable, which has any alignment that a typedef gave it.
        let home = param.users().into_iter().find(|user| user.op() == Op::Store);
        let stated = match whole {
            Some(_) => body.number_attribute(place, "align"),
            None => home.map(|store| store.align()),
        };
        let align = stated.unwrap_or_else(|| module.align_of(ty)) as usize;
        let (size, offset) = (module.size_of(ty) as usize, end.next_multiple_of(align));
        end = offset + size;
        let name = Some(param.name()).filter(|name| !name.is_empty());
        let ty = TypeInfo::new(type_name(ty), size, align, 0);
        Param::new(name.unwrap_or(format!("_{index}")), ParamKind::Value, offset, ty)
    };
    body.params().into_iter().enumerate().map(describe).collect()
}

/// LLVM does not say whether an integer has a sign.
fn type_name(ty: Type) -> String {
    match (ty.kind(), ty.int_bits()) {
        (Kind::Pointer, _) => portable::C_POINTER.into(),
        (_, Some(1)) => "bool".into(),
        _ if ty == ty.context().float() => "f32".into(),
        _ if ty == ty.context().double() => "f64".into(),
        (Kind::Struct, _) => ty.struct_name().unwrap_or("struct".into()).replacen('.', " ", 1),
        _ => ty.to_string(),
    }
}

fn fault(kernel: &KernelInfo, body: Function, declares_block: bool) -> Option<String> {
    let bytes = kernel.argument_bytes();
    if body.signature().returned().kind() != Kind::Void {
        Some("must return `void`".into())
    } else if body.signature().is_variadic() {
        Some("must take a fixed number of arguments".into())
    } else if declares_block && kernel.block.is_none() {
        Some(format!(
            "must declare a block of up to three sizes, with 1 to {MAX_BLOCK_THREADS} threads"
        ))
    } else if bytes > MAX_ARGUMENT_BYTES {
        Some(format!("takes {bytes} bytes of arguments, and the limit is {MAX_ARGUMENT_BYTES}"))
    } else {
        let Param { name, ty, .. } = kernel.params.iter().find(|it| it.ty.align > MAX_ALIGN)?;
        Some(format!("aligns `{name}` to {} bytes, and the limit is {MAX_ALIGN}", ty.align))
    }
}

/// The kernel is given the address of each argument that has a size.
fn define(module: &Module, kernel: &KernelInfo, body: Function) {
    let function = portable::declare_kernel(module, kernel);
    let b = Builder::at_end(module, function.add_block("entry"));
    let (mut addresses, mut arguments) = (function.params().into_iter(), Vec::new());
    for (index, (param, own)) in kernel.params.iter().zip(body.params()).enumerate() {
        let address = (param.ty.size > 0).then(|| addresses.next()).flatten();
        let address = address.unwrap_or_else(|| b.alloca(b.cx.bytes(0)));
        let load = |ty| b.load(ty, address).aligned(param.ty.align as u64);
        arguments.push(match own.ty().int_bits() {
            _ if body.has_attribute_at(Place::Param(index), "byval") => address,
            Some(_) => b.resize(load(b.cx.int(8 * param.ty.size as u32)), own.ty(), false),
            None => load(own.ty()),
        });
    }
    b.call(body, &arguments);
    b.ret_void();
}
