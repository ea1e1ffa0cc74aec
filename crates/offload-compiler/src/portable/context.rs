//! Answering queries, and getting a panic out of a function that is not inlined.
//!
//! Such a function takes one more parameter, which points to its thread's context: the answers, how
//! deep the calls are, and a panic. To panic it fills that in and returns, and each caller looks.

use std::collections::HashSet;

use offload_core::image::KernelTable;

use super::{Answers, PANIC, Query, function_of, panic, panic_values, stack};
use crate::error::Result;
use crate::ir::{self, edit};
use crate::llvm::{Builder, Function, Kind, Module, Op, Place, Predicate, Value};

/// The context's words after the answers. `SITE` is one more than the site's number, or 0.
const DEPTH: usize = Query::COUNT;
const SITE: usize = DEPTH + 1;
const STACK_START: usize = SITE + 1;
const VALUES: usize = STACK_START + 1;

pub(crate) fn answer_in_kernels(module: &Module, table: &KernelTable) {
    for kernel in &table.kernels {
        let function = function_of(module, kernel);
        let answers = Answers::of(function);
        answer(module, function, |b, _, query| {
            let range = query.range(kernel);
            if range.end - range.start == 1 { b.cx.i64(range.start) } else { answers.to(query) }
        });
    }
}

fn answer(module: &Module, function: Function, find: impl Fn(&Builder<'_>, usize, Query) -> Value) {
    for (index, query) in Query::all().enumerate() {
        for call in module.calls_to(&query.intrinsic()) {
            if call.block().function() == function {
                let b = Builder::before(module, call);
                call.replace_with(b.resize(find(&b, index, query), call.ty(), false));
            }
        }
    }
}

fn word(b: &Builder<'_>, context: Value, index: usize) -> Value {
    b.field(context, 8 * index)
}

fn read(b: &Builder<'_>, context: Value, index: usize) -> Value {
    b.load(b.cx.int(64), word(b, context, index))
}

/// Gives a context to each function that asks a query, panics or recurses, and to its callers.
pub(crate) fn pass_to_functions(module: &Module, table: &mut KernelTable) -> Result<()> {
    let kernels: Vec<_> = table.kernels.iter().map(|kernel| function_of(module, kernel)).collect();
    let recursive: HashSet<_> =
        module.definitions().into_iter().filter(|&f| ir::is_recursive(f)).collect();
    let intrinsics = Query::all().map(Query::intrinsic).chain([PANIC.into()]);
    let intrinsics = intrinsics.filter_map(|name| module.function(&name));
    let users = ir::with_callers(intrinsics.chain(recursive.iter().copied()));

    let guard = stack::Guard::new(module, &recursive, &kernels, table);

    let mut functions = module.definitions();
    functions.retain(|function| users.contains(function) && !kernels.contains(function));
    let mut changed = Vec::new();
    for old in functions {
        let new = edit::with_more_params(module, old, &[module.cx.ptr()]);
        new.add_attributes(Place::Function, &["noinline", "nounwind"])
            .add_text_attribute("no-builtins", "");
        if old.has_attribute("cold") {
            new.add_attributes(Place::Function, &["cold"]);
        }
        changed.push((old, new));
    }

    let mut contexts: Vec<(Function, Value)> = Vec::new();
    for &(old, new) in &changed {
        for call in old.calls() {
            let caller = call.block().function();
            let context = match contexts.iter().find(|(function, _)| *function == caller) {
                Some(&(_, context)) => context,
                None if kernels.contains(&caller) => create(module, caller),
                None => context_of(caller),
            };
            contexts.push((caller, context));
            if kernels.contains(&caller) && guard.leads_to_recursion(old) {
                let b = Builder::before(module, call);
                b.store(stack::pointer(&b), word(&b, context, STACK_START));
            }
            redirect(module, call, new, context, guard.limits(old, call, table));
        }
    }
    for (old, new) in changed {
        // What is left are addresses, which nothing calls.
        old.0.replace_uses_with(new.0);
        old.erase();
        answer(module, new, |b, index, _| read(b, context_of(new), index));
        return_on_panic(module, new);
    }
    module.run("globaldce,function(unreachableblockelim)", None)
}

fn context_of(function: Function) -> Value {
    function.params().pop().expect("the context is the last parameter")
}

fn create(module: &Module, kernel: Function) -> Value {
    let b = Builder::at_start(module, kernel.entry());
    let context = b.alloca(b.cx.bytes(8 * (VALUES + panic_values(module)) as u64)).aligned(8);
    let answers = Query::all().map(|query| Answers::of(kernel).to(query));
    for (index, value) in answers.chain([b.cx.i64(0); 2]).enumerate() {
        b.store(value, word(&b, context, index));
    }
    context
}

/// Calls `new` instead, and passes its panic on.
fn redirect(
    module: &Module,
    call: Value,
    new: Function,
    context: Value,
    limits: Option<stack::Limits>,
) {
    edit::expand(module, call, |b| {
        let panic_if = |condition, what: &dyn Fn() -> (Value, Vec<Value>)| {
            let (failed, fine) = (b.new_block("panic"), b.new_block(""));
            edit::expect(b.branch(condition, failed, fine), false);
            b.move_to(failed);
            let (site, values) = what();
            panic(b, site, &values);
            b.move_to(fine);
        };
        let depth = read(b, context, DEPTH);
        if let Some(limits) = limits {
            let deeper = b.add(depth, b.cx.i64(limits.counted_bytes));
            for (is_passed, site) in limits.tests(b, deeper, read(b, context, STACK_START)) {
                panic_if(is_passed, &|| (b.cx.i32(site), Vec::new()));
            }
            b.store(deeper, word(b, context, DEPTH));
        }
        let result = b.call(new, &[call.arguments(), vec![context]].concat());
        b.store(depth, word(b, context, DEPTH));
        let site = read(b, context, SITE);
        panic_if(b.compare(Predicate::Ne, site, b.cx.i64(0)), &|| {
            let values =
                (0..panic_values(module)).map(|index| read(b, context, VALUES + index)).collect();
            (b.resize(b.binary(Op::Sub, site, b.cx.i64(1)), b.cx.int(32), false), values)
        });
        Some(result)
    });
}

fn return_on_panic(module: &Module, function: Function) {
    let (context, returned) = (context_of(function), function.signature().returned());
    for call in function.instructions().into_iter().filter(|call| call.is_call_to(PANIC)) {
        let arguments = call.arguments();
        let b = edit::end_block_at(module, call);
        let site = b.add(b.resize(arguments[0], b.cx.int(64), false), b.cx.i64(1));
        b.store(site, word(&b, context, SITE));
        for (index, &value) in arguments[1..].iter().enumerate() {
            b.store(value, word(&b, context, VALUES + index));
        }
        if returned.kind() == Kind::Void { b.ret_void() } else { b.ret(returned.zero()) }
    }
}
