//! Inlining, which gives each kernel its own barriers, shared memory and panic locations.

use std::collections::HashMap;

use offload_core::image::KernelTable;

use super::questions::QUESTIONS;
use super::{
    KERNEL_ONLY, LaneOp, NUM_LANES, Query, SYNC, function_of, indirect, marks, matrices, shared,
};
use crate::error::{Error, Result, without_repeat};
use crate::ir;
use crate::llvm::{Function, Module, Place};
use crate::symbols::path_of;

/// The most instructions that copies of one function may add to one of its callers. It bounds the time
/// to compile, and no workload comes within a tenth of it.
const GROWTH: usize = 20_000;

/// The most instructions of a function with its calls inlined, before LLVM simplifies it. That can double with each call.
/// It is only a guard against that: long kernels are slow to build, but release 0.1.0 built them.
const MAX_SIZE: usize = 5_000_000;

/// Tidies each function without copying barriers or merging calls. Speculating now would turn an
/// iterator's `next` into selects before its caller's test is folded into it, and hide the counter.
pub(crate) const TIDY: &str = "function(sroa,early-cse,simplifycfg<no-speculate-blocks>,\
    instcombine<no-verify-fixpoint>,sroa,simplifycfg<no-speculate-blocks>,correlated-propagation,adce)";

/// The attribute that stops LLVM from reading memory where the source does not, which the checked
/// device could take for a race.
pub(super) const NO_SPECULATION: &str = "sanitize_thread";

/// Inlines all but recursive functions, and huge ones that are called many times.
pub(crate) fn inline(
    module: &Module,
    table: &KernelTable,
    may_call: indirect::MayCall,
) -> Result<()> {
    let kernels: Vec<_> = table.kernels.iter().map(|kernel| function_of(module, kernel)).collect();
    let queries = Query::all().map(Query::intrinsic);
    let queries = queries.chain([NUM_LANES, LaneOp::Id.intrinsic()].map(String::from));
    let queries = queries.chain(QUESTIONS.map(String::from));
    for query in queries.filter_map(|name| module.function(&name)) {
        query.set_pure().add_attributes(Place::Function, &["speculatable"]);
    }
    for function in module.definitions() {
        function.add_attributes(Place::Function, &[NO_SPECULATION]);
    }
    marks::release(module);
    module.run("function(sroa),globaldce", None)?;
    loop {
        mark_convergent(module);
        module.run("function(simplifycfg,instsimplify)", None)?;
        // Inlining makes more calls direct, which can then be inlined.
        while choose(module, &kernels)? {
            module.run(&format!("always-inline,globaldce,{TIDY},globaldce"), None)?;
            release_marks(module)?;
        }
        // What has been inlined may get new callers.
        for function in module.definitions() {
            function.remove_attributes(&["alwaysinline"]);
        }
        if !indirect::make_direct(module, &kernels, may_call) {
            marks::release_reads(module);
            return Ok(());
        }
    }
}

/// A variable that leaves memory may show that a mark has the address of another.
fn release_marks(module: &Module) -> Result<()> {
    while marks::release(module) {
        module.run(&format!("{TIDY},globaldce"), None)?;
    }
    Ok(())
}

/// Whether the calls of a function must end up inside a kernel.
pub(crate) fn is_block_wide(function: Function) -> bool {
    let name = function.name();
    let mut own = [SYNC, shared::ALLOCATE, shared::FIND_DYNAMIC]
        .into_iter()
        .chain(LaneOp::ALL.map(LaneOp::intrinsic));
    own.any(|own| own == name) || name.starts_with(KERNEL_ONLY) || matrices::is_product(function)
}

fn block_wide(module: &Module) -> impl Iterator<Item = Function> {
    module.functions().into_iter().filter(|&function| is_block_wide(function))
}

/// Stops LLVM from copying or merging a barrier or an allocation. It clears the mark where it can.
fn mark_convergent(module: &Module) {
    let collective = || block_wide(module).filter(|f| f.name() != LaneOp::Id.intrinsic());
    for function in collective() {
        function.add_attributes(Place::Function, &["convergent", "nomerge", "nounwind"]);
    }
    for function in ir::with_callers(collective()) {
        function.add_attributes(Place::Function, &["convergent"]);
    }
}

/// Marks what to inline, and says whether there is any.
fn choose(module: &Module, kernels: &[Function]) -> Result<bool> {
    let required = ir::with_callers(block_wide(module));
    let mut sizes = HashMap::new();
    for function in ir::reachable(kernels) {
        let inlined = ir::callees(function).into_iter().filter_map(|callee| sizes.get(&callee));
        let size = function.instructions().len() + inlined.sum::<usize>();
        if size > MAX_SIZE {
            return Err(Error::Unsupported(format!(
                "`{}` has more than {MAX_SIZE} instructions once its calls are inlined\n   \
                 = help: write repeated statements as a loop over a table, or divide the work between kernels",
                without_repeat(&path_of(function))
            )));
        } else if kernels.contains(&function) {
            continue;
        }
        let mut copies = HashMap::<_, usize>::new();
        for call in function.calls() {
            *copies.entry(call.block().function()).or_default() += 1;
        }
        let growth = size.saturating_mul(copies.into_values().max().unwrap_or(1) - 1);
        let wanted = required.contains(&function) || growth <= GROWTH;
        // A function that has the mark already is one that LLVM could not inline.
        let is_marked =
            function.has_attribute("noinline") || function.has_attribute("alwaysinline");
        if wanted && !is_marked && !ir::is_recursive(function) {
            function.add_attributes(Place::Function, &["alwaysinline"]);
            sizes.insert(function, size);
        } else {
            function.remove_attributes(&["alwaysinline"]);
            function.add_attributes(Place::Function, &["noinline"]);
        }
    }
    Ok(!sizes.is_empty())
}
