//! Lowering the portable form for a GPU. What the vendors share is here.
//!
//! Each vendor defines the portable intrinsics in a short file of IR, which is linked in.

mod atomics;
mod rare;
mod report;

use offload_core::abi::{MAX_ARGUMENT_BYTES, PanicSink};
use offload_core::image::{Field, KernelInfo, KernelTable, Param};

use super::{lines, workarounds};
use crate::error::{Error, Result};
use crate::ir::pieces;
use crate::llvm::{Builder, FileKind, Function, Global, Machine, Module, Place, Type};
use crate::portable::{self, LaneOp, Query, Role};
use crate::settings::Settings;

pub(crate) const GLOBAL: u32 = 1;
pub(crate) const SHARED: u32 = 3;

/// How a panic claims its record and fills it in.
pub(crate) struct Report {
    pub(crate) definitions: &'static str,
    /// Whether the stores stay in their order, which spares registers.
    pub(crate) is_volatile: bool,
    /// The scope of the atomic that claims the record, if that is not the one in the definitions.
    pub(crate) claim_scope: Option<&'static str>,
}

pub(crate) const REPORT: Report =
    Report { definitions: include_str!("report.ll"), is_volatile: true, claim_scope: None };

/// What differs between vendors.
pub(crate) struct Vendor {
    pub(crate) name: &'static str,
    /// The calling convention of entry points.
    pub(crate) convention: u32,
    /// The attribute of a parameter that is passed as bytes, and its address space.
    pub(crate) aggregate_attribute: &'static str,
    pub(crate) aggregate_space: u32,
    /// Whether a driver may refuse an address that is in no allocation, as one of OpenMP's can be.
    pub(crate) checks_addresses: bool,
    /// The most shared memory that a kernel can declare on every chip.
    pub(crate) shared_bytes: usize,
    /// LLVM's names for the scopes of a block and of the device.
    pub(crate) block_scope: &'static str,
    pub(crate) device_scope: &'static str,
    /// Definitions of the portable intrinsics. The target itself must replace any that they leave out.
    pub(crate) intrinsics: &'static str,
    pub(crate) report: Report,
    /// The other functions that those define.
    pub(crate) own_intrinsics: &'static [&'static str],
    /// Definitions of the [approximate](portable::approximate) float functions.
    pub(crate) approximations: &'static str,
    /// What any statement of inline assembly may change, in LLVM's form and with a comma before each.
    pub(crate) clobbers: &'static str,
    /// Whether each panic gets its own code to claim the record. Threads that come to one place with
    /// different values cost moves on the way that does not panic, and several places cost masks on AMD.
    pub(crate) claims_at_each_panic: bool,
    /// Tells the code generator what blocks an entry point is launched with.
    pub(crate) describe_block: fn(Function, Option<[u32; 3]>),
    /// Makes the changes that the optimiser must not see.
    pub(crate) finish: fn(&Module) -> Result<()>,
}

/// Gives each kernel an entry point, and lowers its shared memory, barriers and panics. Its [`lines`] are loose.
pub(crate) fn lower(
    module: &Module,
    table: &KernelTable,
    vendor: &Vendor,
    lanes: u32,
    has_lines: bool,
) -> Result<()> {
    lines::loosen(module, has_lines);
    portable::approximate::lower_for_gpu(module, vendor.approximations)?;
    atomics::lower(module, vendor);
    for kernel in &table.kernels {
        check_arguments(kernel)?;
        place_shared_memory(module, kernel, vendor)?;
    }
    if let Some(dynamic) = module.variable(portable::DYNAMIC_SHARED) {
        move_variable(
            module,
            dynamic,
            module.declare_variable_in("", dynamic.value_type(), SHARED),
        );
    }
    let entries: Vec<_> =
        table.kernels.iter().map(|kernel| add_entry(module, kernel, vendor)).collect();
    module.run("always-inline,globaldce", None)?;
    for (kernel, entry) in table.kernels.iter().zip(entries) {
        report::lower(module, kernel, entry, vendor);
    }

    let named = [portable::SYNC, report::CLAIM, report::PUBLISH]
        .into_iter()
        .chain(LaneOp::ALL.map(LaneOp::intrinsic));
    let named = named.chain(vendor.own_intrinsics.iter().copied()).map(String::from);
    let supplied = Query::all().map(Query::intrinsic).chain(named);
    module.link_text(&[vendor.report.definitions, vendor.intrinsics].concat())?;
    report::scope_claim(module, vendor);
    portable::fix_lane_count(module, lanes);
    for function in supplied.filter_map(|name| module.function(&name)).filter(|it| it.has_body()) {
        function.global().internalise();
        function.add_attributes(Place::Function, &["alwaysinline"]);
    }
    module.run("always-inline,globaldce", None)
}

fn check_arguments(kernel: &KernelInfo) -> Result<()> {
    match kernel.argument_bytes() {
        ..=MAX_ARGUMENT_BYTES => Ok(()),
        bytes => Err(Error::Target(format!(
            "kernel `{}` takes {bytes} bytes of arguments, and the limit on a GPU is {MAX_ARGUMENT_BYTES}",
            kernel.name
        ))),
    }
}

fn place_shared_memory(module: &Module, kernel: &KernelInfo, vendor: &Vendor) -> Result<()> {
    let (variables, bytes) =
        portable::shared_variables(module, portable::function_of(module, kernel));
    if bytes > vendor.shared_bytes as u64 {
        return Err(Error::Target(format!(
            "kernel `{}` uses {bytes} bytes of shared memory, and {} GPUs give a block {}; use less, \
             or leave those GPUs out of OFFLOAD_TARGETS",
            kernel.name, vendor.name, vendor.shared_bytes
        )));
    }
    for (variable, _) in variables {
        let ty = module.cx.bytes(module.size_of(variable.value_type()).max(1));
        let placed = module.add_variable("", ty.undef(), SHARED);
        // Without this, LLVM would take a load before any store to be undefined.
        placed.set_externally_initialised();
        placed.internalise();
        move_variable(module, variable, placed);
    }
    Ok(())
}

/// Puts a variable in another address space in the place of `old`.
pub(crate) fn move_variable(module: &Module, old: Global, new: Global) {
    let name = old.0.name();
    new.0.aligned(old.0.align());
    old.0.replace_uses_with(new.0.const_address_cast(module.cx.ptr()));
    old.erase_variable();
    new.0.set_name(&name);
}

/// The integer that a by-value parameter is passed as, if there is one.
fn as_integer(module: &Module, field: Field) -> Option<Type> {
    (field.size == field.align && field.size <= 8).then(|| module.cx.int(8 * field.size as u32))
}

fn add_entry(module: &Module, kernel: &KernelInfo, vendor: &Vendor) -> Function {
    let (cx, params) = (module.cx, portable::params(kernel));
    let body = portable::function_of(module, kernel);
    body.0.set_name("");
    body.global().internalise();
    body.add_attributes(Place::Function, &["alwaysinline"]);

    // A launch can only be given global memory, which has faster instructions.
    let is_pointer = |field: Field| {
        let is_there = |it: &&Param| it.offset == field.offset && it.size() == field.align;
        kernel.params.iter().find(is_there).is_some_and(|it| it.ty.name == portable::C_POINTER)
            && !(vendor.checks_addresses && kernel.region.is_some())
    };
    let own = params.iter().map(|&(field, role)| match role {
        Role::Value if is_pointer(field) => cx.ptr_in(GLOBAL),
        Role::Value => as_integer(module, field).unwrap_or(cx.ptr_in(vendor.aggregate_space)),
        Role::Input | Role::Output => cx.ptr_in(GLOBAL),
        Role::Length => cx.int(64),
    });
    let types: Vec<_> =
        own.chain([cx.ptr_in(GLOBAL), cx.int(64), cx.int(64), cx.int(64)]).collect();
    let entry = module.add_function(&kernel.symbol, cx.void().function(&types));
    entry.set_calling_convention(vendor.convention);
    entry
        .add_attributes(Place::Function, &["convergent", "nounwind"])
        .add_text_attribute("no-builtins", "");
    (vendor.describe_block)(entry, kernel.block);

    let b = Builder::at_end(module, entry.add_block("entry"));
    let mut arguments = Vec::new();
    for (index, (&(field, role), param)) in params.iter().zip(entry.params()).enumerate() {
        let (place, size, align) = (Place::Param(index), field.size as u64, field.align as u64);
        if role == Role::Input {
            entry.add_attributes(place, &["noalias", "readonly"]);
        }
        arguments.push(match role {
            Role::Length => param,
            Role::Input | Role::Output => b.to_generic(param),
            Role::Value => {
                let copy = b.to_generic(b.alloca(cx.bytes(size)).aligned(align));
                if is_pointer(field) {
                    b.store(b.to_generic(param), copy).aligned(align);
                } else if as_integer(module, field).is_some() {
                    b.store(param, copy).aligned(align);
                } else {
                    entry.add_type_attribute(place, vendor.aggregate_attribute, cx.bytes(size));
                    entry.add_number_attribute(place, "align", align);
                    if vendor.aggregate_space == 0 {
                        // Like a constant address space, this lets LLVM drop the copy.
                        entry.add_attributes(place, &["noalias", "readonly"]);
                    }
                    b.copy_memory(copy, param, size, align);
                }
                copy
            }
        });
    }
    for query in Query::all().filter(|&query| query != Query::DynamicSharedBytes) {
        let ask = module.declare(&query.intrinsic(), cx.int(32).function(&[]));
        arguments.push(b.resize(b.call(ask, &[]), cx.int(64), false));
    }
    let dynamic_shared_bytes = entry.params().pop();
    arguments
        .extend(dynamic_shared_bytes.map(|word| b.and(word, cx.i64(PanicSink::OWN_MEMORY - 1))));
    b.call(body, &arguments);
    b.ret_void();
    entry
}

/// Optimises for one chip, and generates its code.
pub(crate) fn generate(
    settings: &Settings,
    module: &Module,
    vendor: &Vendor,
    machine: &Machine,
    chip: &str,
    kind: FileKind,
) -> Result<Vec<u8>> {
    // A piece could not tell what memory a plain pointer is to.
    pieces::cut_huge(module, |function| {
        module.run_for(function, "sroa,infer-address-spaces,adce", machine)
    })?;
    portable::assembly::lower(module, vendor.clobbers);
    if settings.has_lines {
        lines::attach(module);
    }
    settings.checkpoint(module, &format!("{chip}.lowered"))?;
    module.run("default<O2>", Some(machine))?;
    workarounds::freeze_choices_of_loads(module);
    module.definitions().into_iter().for_each(|function| rare::compute_again(module, function));
    portable::parts::share_constants(module);
    (vendor.finish)(module)?;
    portable::data::make_fillable(module);
    settings.checkpoint(module, &format!("{chip}.optimised"))?;
    machine
        .emit(module, kind)
        .map_err(|why| Error::Target(format!("cannot build for {chip}: {why}")))
}
