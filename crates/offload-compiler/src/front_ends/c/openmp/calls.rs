//! Rewriting the calls that pass a function with its arguments, or that ask for memory. They become direct calls and
//! variables, which inlining can see through.

use std::collections::HashMap;

use super::loops::{self, COUNTERS};
use super::runtime::{self, REGION_BYTES};
use crate::error::{Error, Result, diagnostic};
use crate::ir::edit;
use crate::llvm::{Builder, Function, Module, Op, Place, Value};

/// What tells a region how many threads it has.
pub(super) const THREAD_QUERIES: [&str; 7] = [
    "omp_get_thread_num",
    "omp_get_num_threads",
    "omp_get_max_threads",
    "omp_get_ancestor_thread_num",
    "omp_get_team_size",
    "omp_in_parallel",
    "omp_get_active_level",
];

/// The largest record of a reduction that each thread has in shared memory.
const SMALL_RECORD: u64 = 64;

/// What stands for a number of threads that is not a constant.
const SOME_THREADS: u32 = 128;

/// What a function's own calls need of a launch. Sizes are those of a reduction's record.
#[derive(Clone, Copy, Default)]
pub(super) struct Needs {
    pub(super) forks: bool,
    pub(super) wanted_threads: Option<u32>,
    pub(super) small_record: u64,
    pub(super) large_record: u64,
    pub(super) team_record: u64,
}

pub(super) fn rewrite(module: &Module) -> Result<HashMap<Function, Needs>> {
    let mut needs = HashMap::<_, Needs>::new();
    forget_thread_counts(module);
    for call in module.calls_to("omp_set_num_threads") {
        needs.entry(call.block().function()).or_default().want(call.operand(0));
    }
    for call in module.calls_to("__kmpc_parallel_60") {
        parallel(module, call, needs.entry(call.block().function()).or_default())?;
    }
    // The operands of each are the size of the values, their list and the function that fetches them.
    for call in module.calls_to("__kmpc_nvptx_parallel_reduce_nowait_v2") {
        let own = needs.entry(call.block().function()).or_default();
        reduce(module, call, "reduce_threads", [1, 2, 3], own)?;
    }
    for call in module.calls_to("__kmpc_nvptx_teams_reduce_nowait_v2") {
        let own = needs.entry(call.block().function()).or_default();
        let bytes = reduce(module, call, "reduce_teams", [3, 4, 5], own)?;
        own.team_record = own.team_record.max(bytes);
    }
    tasks(module)?;
    module.calls_to("__kmpc_alloc_shared").into_iter().for_each(|call| make_variable(module, call));
    name_maths(module);
    Ok(needs)
}

impl Needs {
    fn want(&mut self, threads: Value) {
        let threads = threads.as_unsigned().map_or(SOME_THREADS, |count| count as u32);
        self.wanted_threads = self.wanted_threads.max(Some(threads));
    }
}

fn refuse(call: Value, what: &str) -> Error {
    let help = "compile it with this version's offload-cc, offload-c++ or offload-flang";
    Error::Unsupported(diagnostic(&format!("a target region has {what}"), &call.frames(), help))
}

/// flang tells each loop the number of threads, which would look like the program asking.
fn forget_thread_counts(module: &Module) {
    let is_loop = |user: &Value| {
        let name = user.callee().map(Function::name).unwrap_or_default();
        name.starts_with("__kmpc_")
            && COUNTERS.iter().any(|it| name.ends_with(&format!("_loop_{it}")))
    };
    let is_for_loop =
        |user: &Value| is_loop(user) || user.op().is_cast() && user.users().iter().all(is_loop);
    for call in module.calls_to("omp_get_num_threads") {
        if call.users().iter().all(is_for_loop) {
            call.replace_with(call.ty().zero());
        }
    }
}

fn parallel(module: &Module, call: Value, needs: &mut Needs) -> Result<()> {
    let [condition, mut threads, body, arguments] = [2, 3, 5, 7].map(|at| call.operand(at));
    let body = body.as_function().ok_or_else(|| refuse(call, "a parallel region with no body"))?;
    let (cx, function) = (module.cx, call.block().function());
    let shares_loop =
        |start: &Value| start.block().function() == function && loops::is_one_loop(*start);
    if loops::starts(module, "distribute").iter().any(shares_loop)
        && !loops::reaches(body, &THREAD_QUERIES)
    {
        // No result can tell, and a region of the whole block is quicker.
        threads = cx.int(32).constant(-1);
    }
    needs.forks = true;
    if threads.as_signed() != Some(-1) {
        needs.want(threads);
    }
    edit::expand(module, call, |b| {
        let outer = edit::variable(b, cx.bytes(REGION_BYTES)).aligned(8);
        let takes_part = runtime::call(b, "enter", cx.int(1), &[outer, condition, threads]);
        edit::when(b, takes_part, || {
            // The first two are the addresses of numbers for the runtime, which has no use for them.
            let zero = module.add_variable("", cx.i32(0), 0);
            zero.set_read_only(true);
            zero.internalise();
            let own = body.params().into_iter().skip(2).enumerate();
            let own = own.map(|(at, param)| b.load(param.ty(), b.field(arguments, 8 * at)));
            b.call(body, &Vec::from_iter([zero.0; 2].into_iter().chain(own)));
        });
        runtime::call(b, "leave", cx.void(), &[outer]);
        None
    });
    Ok(())
}

/// Gives the size of the reduction's record.
fn reduce(
    module: &Module,
    call: Value,
    name: &str,
    operands: [usize; 3],
    needs: &mut Needs,
) -> Result<u64> {
    let [bytes, list, fetch] = operands.map(|at| call.operand(at));
    let (Some(bytes), Some(function)) = (bytes.as_unsigned(), fetch.as_function()) else {
        return Err(refuse(call, "a reduction of no fixed size"));
    };
    // A piece of 1 or 2 bytes takes a whole word.
    let pieces =
        function.instructions().into_iter().filter(|it| it.is_call_to("__kmpc_shuffle_int32"));
    let bytes = bytes.next_multiple_of(4) + 4 * pieces.count() as u64;
    let is_small = bytes <= SMALL_RECORD;
    let most = if is_small { &mut needs.small_record } else { &mut needs.large_record };
    *most = bytes.max(*most);
    let arguments = [fetch, list, module.cx.bool(is_small)];
    call.replace_with(runtime::call(&Builder::before(module, call), name, call.ty(), &arguments));
    Ok(bytes)
}

/// A task ends before the function that made it does, so it is a variable there.
fn tasks(module: &Module) -> Result<()> {
    let cx = module.cx;
    for new in module.calls_to("__kmpc_omp_task_alloc") {
        let [flags, bytes, shared_bytes, entry] = [2, 3, 4, 5].map(|at| new.operand(at));
        let (Some(size), Some(shared_size)) = (bytes.as_unsigned(), shared_bytes.as_unsigned())
        else {
            return Err(refuse(new, "a task of no fixed size"));
        };
        let b = Builder::before(module, new);
        let variable = |bytes| edit::variable(&b, cx.bytes(bytes)).aligned(64);
        let task = variable(size);
        runtime::call(&b, "task_new", cx.void(), &[task, variable(shared_size)]);
        for user in new.users() {
            let mut arguments = vec![task, entry, flags];
            let name = match user.callee().map(Function::name).as_deref() {
                Some("__kmpc_omp_task" | "__kmpc_omp_task_with_deps") => "task_run",
                Some("__kmpc_omp_task_complete_if0") => "task_finish",
                Some("__kmpc_taskloop" | "__kmpc_taskloop_5") => {
                    let given = user.arguments();
                    // Both bounds, how the turns are divided and by what amount, and the function that copies a task.
                    arguments.extend([variable(size), bytes]);
                    arguments.extend([4, 5, 8, 9, given.len() - 1].map(|at| given[at]));
                    "task_loop"
                }
                _ => continue,
            };
            runtime::call(&Builder::before(module, user), name, cx.void(), &arguments);
            user.replace_with(cx.i32(0));
        }
        new.replace_with(task);
    }
    // With these an untied task asks to go on, which it does in any case.
    module.calls_to("__kmpc_omp_task").into_iter().for_each(|again| again.replace_with(cx.i32(0)));
    Ok(())
}

/// clang allocates each variable that another thread may reach. [`team_memory`](super::team_memory) finds those itself.
fn make_variable(module: &Module, call: Value) {
    let Some(bytes) = call.operand(0).as_unsigned() else { return };
    let align = call.call_attribute(Place::Return, "align").unwrap_or(16);
    let variable =
        edit::variable(&Builder::before(module, call), module.cx.bytes(bytes)).aligned(align);
    let (name, users) = (call.name(), call.users());
    let frees =
        users.into_iter().filter(|it| it.op() == Op::Call && it.is_call_to("__kmpc_free_shared"));
    frees.for_each(Value::erase);
    call.replace_with(variable);
    variable.set_name(&name);
}

/// flang calls AMD's library where clang would call C's.
fn name_maths(module: &Module) {
    for function in module.functions().into_iter().filter(|it| !it.has_body()) {
        let symbol = function.name();
        let c_name = match symbol.strip_prefix("__ocml_").and_then(|rest| rest.rsplit_once('_')) {
            Some(("pown", ty)) => format!("llvm.powi.{ty}.i32"),
            Some((name, "f64")) => name.into(),
            Some((name, "f32")) => format!("{name}f"),
            _ => continue,
        };
        function.0.replace_uses_with(module.declare(&c_name, function.signature()).0);
    }
}
