//! The portable form: what every front end makes and every target lowers.
//!
//! Front ends call intrinsics that are named after clang's `gpuintrin.h`: the [queries](Query),
//! [`SYNC`], `__gpu_shared`, `__gpu_dynamic_shared`, the [lane operations](LaneOp) and [`PANIC`].
//! [Atomic operations](atomics) are LLVM's own, and [questions] are answered first. After [`finish`]:
//!
//! - Each kernel is an exported function, which takes its [`params`] and then every query's answer
//!   as an `i64`. No query is called.
//! - Only kernels call [`SYNC`], lane operations and [`PANIC`], and `unreachable` follows each [`PANIC`].
//! - Each shuffle is a [`LaneOp::Shuffle`].
//! - Shared memory is [variables](shared_variables) that are declared and not defined.
//! - A large variable's [contents](data) are not in the module.
//! - The module may be one of several [parts] of a program.
//! - Every call is direct, and of a function with a body or an intrinsic that all targets have, or is one of
//!   the target's own [`matrices`] instructions.
//! - A statement of [assembly] is a call too, and is only left for its own vendor.
//! - A read that may [race](races), and that decides an address or a branch, is frozen.
//! - A loop may have a second copy, which [`loops::MAY_SKIP_CHECKS`] chooses. Only kernels call that.
//! - The [approximate] float functions are still calls.
//! - No operation on 128-bit integers needs a library, except for division on the host.
//! - Addresses are computed in bytes, so nothing depends on a data layout.

pub(crate) mod approximate;
pub(crate) mod assembly;
mod atomics;
mod check;
pub(crate) mod checks;
mod context;
pub(crate) mod data;
pub(crate) mod divergence;
mod indirect;
mod inline;
mod lanes;
mod legalise;
pub(crate) mod loops;
pub(crate) mod marks;
mod matrices;
pub(crate) mod panic_flag;
pub(crate) mod parts;
mod polls;
mod prune;
mod queries;
pub(crate) mod questions;
pub(crate) mod races;
mod shared;
pub(crate) mod stack;
mod values;
mod wide_integers;

use offload_core::image::{Field, KernelInfo, KernelTable, Param, ParamKind};

pub(crate) use atomics::{UPDATES_BUFFER, define_float_atomics, make_plain};
pub(crate) use check::{MAX_PRIVATE_BYTES, is_refused};
pub(crate) use context::{answer_in_kernels, pass_to_functions};
pub(crate) use indirect::number_the_rest;
pub(crate) use inline::{TIDY, inline, is_block_wide};
pub(crate) use lanes::{LaneOp, NUM_LANES, fix_lane_count};
pub(crate) use legalise::{address_in_bytes, expand_saturating_casts, expand_vector_cast};
pub(crate) use polls::Poll;
pub(crate) use prune::keep_only;
pub(crate) use queries::{Answers, Query};
pub(crate) use shared::{ALLOCATE as ALLOCATE_SHARED, FIND_DYNAMIC as FIND_DYNAMIC_SHARED};
pub(crate) use shared::{DYNAMIC_SHARED, is_shared_memory, shared_variables};
use wide_integers::expand_wide_integers;

use crate::error::Result;
use crate::ir;
use crate::llvm::{Builder, Function, Module, Place, Value};

/// `void ()`: the block's barrier.
pub(crate) const SYNC: &str = "__gpu_sync_threads";

/// `void (i32 site, i64...)`: ends the thread with a panic, and the values for its message.
pub(crate) const PANIC: &str = "__offload_panic";

/// `void (ptr)`: a hint that only the host's code has. It stands for a prefetch until the address has a shape.
pub(crate) const PREFETCH: &str = "__offload_prefetch";

/// Starts the names of a front end's own intrinsics whose callers must be [inlined](inline) into
/// kernels. It replaces them before [`finish`].
pub(crate) const KERNEL_ONLY: &str = "__offload_pinned_";

/// The flag of a module whose language is not Rust. It may copy padding that was never written, and call
/// through a pointer that comes from the host.
pub(crate) const FOREIGN: &str = "offload.foreign";

/// `noreturn void ()`: stands where such a pointer is none of the module's. The front end replaces it.
pub(crate) const UNKNOWN_CALLEE: &str = "__offload_unknown_callee";

/// The metadata of a load that is a later part of one read, with the bytes that come before it.
pub(crate) const CONTINUES_READ: &str = "offload.continues";

/// What the table calls every pointer type of C. No Rust type has that name.
pub(crate) const C_POINTER: &str = "void *";

/// LLVM's usual optimisations, up to those that vectorise within one thread or unroll at run time.
pub(crate) const SIMPLIFY: &str = "thinlto-pre-link<O2>";

/// What a kernel's parameter is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// A pointer to a copy of a by-value argument.
    Value,
    /// A pointer to elements that nothing writes.
    Input,
    /// A pointer to elements that any thread may write.
    Output,
    /// A slice's length.
    Length,
}

/// A kernel's own parameters, one for each piece of its argument struct.
pub(crate) fn params(kernel: &KernelInfo) -> Vec<(Field, Role)> {
    let roles = kernel.params.iter().flat_map(|param| match param.kind {
        ParamKind::Slice => &[Role::Input, Role::Length][..],
        ParamKind::Slots => &[Role::Output, Role::Length],
        _ if param.ty.size == 0 => &[],
        _ => &[Role::Value],
    });
    kernel.fields().zip(roles.copied()).collect()
}

/// A slice that nothing writes.
pub(crate) struct Input {
    pub(crate) start: Value,
    pub(crate) len: Value,
    pub(crate) element_bytes: u64,
}

/// Those of a function that starts with a kernel's parameters.
pub(crate) fn inputs(kernel: &KernelInfo, function: Function) -> Vec<Input> {
    let (roles, values) = (params(kernel), function.params());
    let places = (0..roles.len()).filter(|&index| roles[index].1 == Role::Input);
    let slices = kernel.params.iter().filter(|param| param.kind == ParamKind::Slice);
    let input = |(index, slice): (usize, &Param)| Input {
        start: values[index],
        len: values[index + 1],
        element_bytes: slice.ty.size as u64,
    };
    places.zip(slices).map(input).collect()
}

/// Adds a kernel's function, with no body.
pub(crate) fn declare_kernel(module: &Module, kernel: &KernelInfo) -> Function {
    let (cx, params) = (module.cx, params(kernel));
    let own =
        params.iter().map(|(_, role)| if *role == Role::Length { cx.int(64) } else { cx.ptr() });
    let types: Vec<_> = own.chain([cx.int(64); Query::COUNT]).collect();
    let function = module.add_function(&kernel.symbol, cx.void().function(&types));
    function.add_attributes(Place::Function, &["nounwind"]).add_text_attribute("no-builtins", "");
    function
}

/// Tells LLVM what holds for the parameters of a function that starts with a kernel's.
pub(crate) fn describe_params(function: Function, kernel: &KernelInfo) {
    let params = params(kernel);
    for (index, (field, role)) in params.iter().enumerate() {
        let place = Place::Param(index);
        // An output is not `noalias`, which would let accesses move across barriers.
        match role {
            Role::Value => {
                function.add_attributes(place, &["noalias", "readonly"]);
                function.add_number_attribute(place, "dereferenceable", field.size as u64);
                function.add_number_attribute(place, "align", field.align as u64);
            }
            Role::Input => _ = function.add_attributes(place, &["noalias", "readonly", "nonnull"]),
            Role::Output => _ = function.add_attributes(place, &["nonnull"]),
            Role::Length => {
                let slice = kernel.params.iter().find(|it| {
                    it.offset == params[index - 1].0.offset && it.kind != ParamKind::Value
                });
                // Only a slice of nothing can be longer.
                slice
                    .filter(|it| it.ty.size > 0)
                    .inspect(|_| function.add_range(index, 0, 1 << 63));
            }
        }
    }
    for (index, query) in (params.len()..).zip(Query::all()) {
        let range = query.range(kernel);
        function.add_range(index, range.start, range.end);
    }
    for index in 0..params.len() + Query::COUNT {
        function.add_attributes(Place::Param(index), &["noundef"]);
    }
}

pub(crate) fn function_of(module: &Module, kernel: &KernelInfo) -> Function {
    module.function(&kernel.symbol).expect("each kernel of the table is in the module")
}

/// Declares [`PANIC`] with as many values as the module's longest message has.
pub(crate) fn declare_panic(module: &Module, values: usize) -> Function {
    let types = [vec![module.cx.int(32)], vec![module.cx.int(64); values]].concat();
    let function = module.declare(PANIC, module.cx.void().function(&types));
    function.add_attributes(Place::Function, &["noreturn", "cold", "nounwind"])
}

/// How many values [`PANIC`] takes.
pub(crate) fn panic_values(module: &Module) -> usize {
    module.function(PANIC).map_or(0, |function| function.params().len() - 1)
}

/// Ends a block with a panic.
pub(crate) fn panic(b: &Builder<'_>, site: Value, values: &[Value]) {
    let function = declare_panic(b.module, values.len());
    let mut arguments = [&[site], values].concat();
    arguments.resize(function.params().len(), b.cx.int(64).undef());
    b.call(function, &arguments);
    b.unreachable();
}

/// Optimises [inlined](inline) kernels, checks them, and brings them to the portable form.
pub(crate) fn finish(module: &Module, table: &mut KernelTable) -> Result<()> {
    marks::erase(module)?;
    module.definitions().iter().for_each(|f| f.remove_attributes(&[inline::NO_SPECULATION]));
    table.kernels.iter().for_each(|kernel| describe_params(function_of(module, kernel), kernel));
    indirect::number_the_rest(module, table)?;
    shared::allocate(module, table)?;
    lanes::merge_shuffles(module);
    context::answer_in_kernels(module, table);
    atomics::simplify_private(module);
    table.kernels.iter().for_each(|kernel| values::read_in_place(module, kernel));
    races::freeze_reads(module);
    optimise(module, table)?;
    check::kernels(module, table)?;
    module.definitions().into_iter().try_for_each(|function| checks::merge(module, function))?;
    context::pass_to_functions(module, table)?;
    expand_wide_integers(module);
    module.definitions().into_iter().for_each(|function| address_in_bytes(module, function));
    for kernel in &mut table.kernels {
        let function = function_of(module, kernel);
        atomics::find_updated_buffers(function, kernel);
        kernel.shared_bytes = shared_variables(module, function).1 as usize;
        let names: Vec<_> =
            ir::reach(&[function]).0.into_iter().map(|global| global.0.name()).collect();
        let is_used = |&index: &usize| names.contains(&table.globals[index].symbol);
        kernel.globals = (0..table.globals.len()).filter(is_used).collect();
    }
    Ok(())
}

fn optimise(module: &Module, table: &KernelTable) -> Result<()> {
    const LATE: &str = "lower-constant-intrinsics,simplifycfg<switch-to-lookup>,adce";
    let is_helper = |function: &Function| table.kernels.iter().all(|k| k.symbol != function.name());
    for function in module.definitions() {
        ir::latches::merge(module, function);
        loops::prepare(
            module,
            function,
            table.kernels.iter().find(|it| it.symbol == function.name()),
        )?;
    }
    // While helpers are exported, no shared variable is propagated into one.
    module.definitions().into_iter().for_each(|function| function.global().export());
    module.run(SIMPLIFY, None)?;
    loops::finish(module);
    module.run(&format!("function({LATE})"), None)?;
    module.definitions().into_iter().filter(is_helper).for_each(|f| f.global().internalise());
    module.run("globaldce", None)
}
