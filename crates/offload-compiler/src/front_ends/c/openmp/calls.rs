//! Rewriting the calls that pass a function with its arguments, or that ask for memory. They become direct calls and
//! variables, which inlining can see through.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::loops;
use super::runtime::{self, REGION_BYTES};
use crate::error::{Error, Result, diagnostic};
use crate::ir::{constant, edit};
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

/// The alignment of the memory for records.
pub(super) const RECORD_ALIGN: u64 = 16;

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
    for call in module.calls_to("__kmpc_copyprivate") {
        copy_private(module, call, needs.entry(call.block().function()).or_default())?;
    }
    tasks(module)?;
    module.definitions().into_iter().for_each(|function| arrays_on_heap(module, function));
    let mut shared = module.calls_to("__kmpc_alloc_shared");
    // So `a14` has taken the parameter `a1` before `a13` looks for its own.
    shared.sort_by_key(|call| Reverse(call.name().len()));
    shared.into_iter().for_each(|call| make_variable(module, call));
    Ok(needs)
}

impl Needs {
    /// Says whether it is a small one.
    fn add_record(&mut self, bytes: u64) -> bool {
        let is_small = bytes <= SMALL_RECORD;
        let most = if is_small { &mut self.small_record } else { &mut self.large_record };
        *most = bytes.max(*most);
        is_small
    }

    fn want(&mut self, threads: Value) {
        let threads = threads.as_unsigned().map_or(SOME_THREADS, |count| count as u32);
        self.wanted_threads = self.wanted_threads.max(Some(threads));
    }
}

fn refuse(call: Value, what: &str) -> Error {
    let help = "compile it with this version's offload-cc, offload-c++ or offload-flang";
    Error::Unsupported(diagnostic(&format!("a target region has {what}"), &call.frames(), help))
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
    let arguments = [fetch, list, module.cx.bool(needs.add_record(bytes))];
    call.replace_with(runtime::call(&Builder::before(module, call), name, call.ty(), &arguments));
    Ok(bytes)
}

/// The call has a list of each thread's variables, and a function that copies between two such lists.
fn copy_private(module: &Module, call: Value, needs: &mut Needs) -> Result<()> {
    let [list, copy, is_source] = [3, 4, 5].map(|at| call.operand(at));
    let stores = list.users().into_iter().flat_map(Value::users).filter(|it| it.op() == Op::Store);
    let (mut places, mut end) = (Vec::new(), 0);
    for store in stores {
        let variable = Some(store.operand(0))
            .map(|it| if it.op().is_cast() { it.operand(0) } else { it })
            .filter(|it| it.op() == Op::Alloca);
        let (Some(variable), Some(entry)) =
            (variable, constant::offset_of(module, store.operand(1)))
        else {
            let help = "copy it to a local variable, and name that";
            let headline = "a target region has `copyprivate` of what is not a local variable";
            return Err(Error::Unsupported(diagnostic(headline, &call.frames(), help)));
        };
        places.push((entry as usize, end as usize));
        end += module.size_of(variable.allocated_type()).next_multiple_of(RECORD_ALIGN);
    }
    let b = Builder::before(module, call);
    let start =
        runtime::call(&b, "between_threads", b.cx.ptr(), &[b.cx.bool(needs.add_record(end))]);
    let between = edit::variable(&b, b.cx.ptr().array(places.len() as u64));
    places
        .into_iter()
        .for_each(|(entry, offset)| _ = b.store(b.field(start, offset), b.field(between, entry)));
    runtime::call(&b, "copy_private", b.cx.void(), &[list, between, copy, is_source]);
    call.erase();
    Ok(())
}

/// No device has a stack that can grow, so an array of variable length is allocated.
fn arrays_on_heap(module: &Module, function: Function) {
    let is_array = |it: &Value| {
        // clang writes a scan's array in this way even if its length is known.
        let is_late = || it.block() != function.entry() && it.operand(0).as_unsigned() != Some(1);
        it.op() == Op::Alloca && (!it.operand(0).is_constant() || is_late())
    };
    let is_of_stack =
        |it: &Value| matches!(it.intrinsic().as_deref(), Some("stacksave" | "stackrestore"));
    let instructions = function.instructions();
    if !instructions.iter().any(|it| is_array(it) || is_of_stack(it)) {
        return;
    }
    let (b, cx) = (Builder::at_start(module, function.entry()), module.cx);
    let top = b.alloca(cx.ptr());
    b.store(cx.ptr().zero(), top);
    for instruction in instructions {
        let b = Builder::before(module, instruction);
        let pop = |until| runtime::call(&b, "pop", cx.void(), &[top, until]);
        if is_array(&instruction) {
            let size = cx.i64(module.size_of(instruction.allocated_type()));
            let bytes = b.mul(b.resize(instruction.operand(0), cx.int(64), false), size);
            instruction.replace_with(runtime::call(&b, "push", cx.ptr(), &[top, bytes]));
        } else if instruction.op() == Op::Ret {
            pop(cx.ptr().zero());
        } else if is_of_stack(&instruction) {
            let saved = instruction.arguments().first().copied();
            instruction.replace_with(saved.map_or_else(|| b.load(cx.ptr(), top), pop));
        }
    }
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
    // The copy of a parameter has its name and a number.
    let is_copied = |param: &Value| {
        let number = name.strip_prefix(&param.name()).filter(|it| !it.starts_with('0'));
        !param.name().is_empty() && number.is_some_and(|it| it.parse::<u32>().is_ok())
    };
    let mut params = call.block().function().params();
    params.retain(is_copied);
    params.sort_by_key(|param| Reverse(param.name().len()));
    // clang forgets to fill in the copy of a pointer to arrays of variable length.
    let lost = params.iter().find(|&&it| bytes == 8 && it.ty() == module.cx.ptr() && is_unread(it));
    lost.inspect(|&&param| _ = Builder::before(module, call).store(param, variable));
    call.replace_with(variable);
    variable.set_name(&lost.or(params.first()).map_or(name, |it| format!("{}.shared", it.name())));
}

/// Whether a parameter is only stored, once, where nothing reads it.
fn is_unread(param: Value) -> bool {
    matches!(param.users()[..], [store] if store.op() == Op::Store && store.operand(1).users().len() == 1)
}
