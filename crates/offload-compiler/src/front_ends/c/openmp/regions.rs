//! Finding the target regions, and describing each to the host.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use offload_core::abi::MAX_ALIGN;
use offload_core::abi::openmp::{self, Form, Launch};
use offload_core::image::KernelTable;

use super::calls::{Needs, THREAD_QUERIES};
use super::{loops, runtime};
use crate::front_ends::common::names::readable;
use crate::ir::{self, edit};
use crate::llvm::{Builder, Function, Module, Place};
use crate::portable;

/// A region's symbol goes on with two numbers for its file, its function's symbol, and `_l` and its line.
const PREFIX: &str = "__omp_offloading_";

/// How the symbols start of the variables that compilers make for themselves.
const NOT_THE_USERS: [&str; 6] = [PREFIX, "__omp_rtl_", "__oclc_", ".gomp_", "_QQ", "__llvm_"];

pub(super) struct Region {
    body: Function,
    name: String,
    description: openmp::Region,
}

pub(super) fn find(module: &Module, needs: &HashMap<Function, Needs>) -> Vec<Region> {
    for variable in module.variables().into_iter().filter(|it| !it.is_declaration()) {
        if NOT_THE_USERS.iter().any(|start| variable.0.name().starts_with(start)) {
            variable.internalise();
        }
    }
    let starts =
        loops::starts(module, "distribute").into_iter().filter(|&it| loops::is_one_loop(it));
    let with_one_loop = HashSet::from_iter(starts.map(|start| start.block().function()));
    let mut bodies = module.definitions();
    bodies.retain(|body| body.name().starts_with(PREFIX) && !body.global().is_internal());
    let region = |body| Region {
        body,
        name: name_of(body),
        description: description_of(body, needs, &with_one_loop),
    };
    bodies.into_iter().map(region).collect()
}

/// Such as `saxpy@blas.c:12`.
fn name_of(body: Function) -> String {
    let symbol = body.name();
    let own = symbol[PREFIX.len()..].splitn(3, '_').last().unwrap_or_default();
    let (function, line) = own.rsplit_once("_l").unwrap_or((own, ""));
    // flang writes `_QQmain`, or capitals between the names of a module and a procedure.
    let function = match function.strip_prefix("_Q") {
        Some(path) => path.rsplit(char::is_uppercase).next().unwrap_or(path).into(),
        None => readable(function),
    };
    let file = body.file().map(|file| file.name_and_directory().0).unwrap_or_default();
    let file = Path::new(&file).file_name().unwrap_or_default().display();
    format!("{function}@{file}:{}", line.split('_').next().unwrap_or(line))
}

fn description_of(
    body: Function,
    needs: &HashMap<Function, Needs>,
    with_one_loop: &HashSet<Function>,
) -> openmp::Region {
    let reached = Vec::from_iter(ir::reach(&[body]).0.iter().filter_map(|it| it.0.as_function()));
    let calls = |start: &str| reached.iter().any(|function| function.name().starts_with(start));
    let own = || reached.iter().filter_map(|function| needs.get(function));
    let most = |bytes: fn(&Needs) -> u64| own().map(bytes).max().unwrap_or(0);

    let mut region = openmp::Region::default();
    region.entry = body.name();
    region.reduces_teams = most(|it| it.team_record) > 0;
    let has_one_loop =
        calls("__kmpc_distribute_for_") || reached.iter().any(|it| with_one_loop.contains(it));
    region.form = match own().any(|it| it.forks) {
        true if has_one_loop => Form::OneLoop,
        true => Form::Teams,
        false if calls("__kmpc_distribute_") || calls("omp_get_team_num") => Form::Packed,
        false => Form::Alone,
    };
    let asked = own().filter_map(|it| it.wanted_threads).max();
    region.wanted_threads = asked.or(THREAD_QUERIES.into_iter().any(calls).then_some(1));
    region.most_threads = stated_limit(body);
    region.shared_per_thread = most(|it| it.small_record) as u32;
    region.memory_per_thread = most(|it| it.large_record);
    region.memory_per_block = most(|it| it.team_record).next_multiple_of(MAX_ALIGN as u64);
    region
}

/// flang has a constant `thread_limit` only in the region's own description, which is passed to its first call.
fn stated_limit(body: Function) -> Option<u32> {
    const MOST_THREADS: usize = 4;
    const IF_NONE: i64 = 256;
    let mut instructions = ir::reachable(&[body]).into_iter().flat_map(Function::instructions);
    let start = instructions.find(|call| call.is_call_to("__kmpc_target_init"))?;
    let description = ir::globals_in(start.operand(0)).first()?.initialiser()?;
    let most = description.member(0)?.member(MOST_THREADS)?.as_signed()?;
    u32::try_from(most).ok().filter(|_| most > 0 && most != IF_NONE)
}

impl Region {
    /// Adds the function that the host launches, under the region's symbol. Gives that, and what errors call it.
    pub(super) fn start(&self, module: &Module) -> (Function, String) {
        let (cx, body, symbol) = (module.cx, self.body, self.body.name());
        body.0.set_name(&format!("{symbol}.region"));
        body.set_calling_convention(0);
        let function = module.add_function(&symbol, body.signature());
        let launch = cx.int(64).array((size_of::<Launch>() / 8) as u64);
        function.add_type_attribute(Place::Param(0), "byval", launch);
        function.add_number_attribute(Place::Param(0), "align", align_of::<Launch>() as u64);
        let mut arguments = function.params();
        arguments.iter().zip(body.params()).for_each(|(new, old)| new.set_name(&old.name()));
        arguments[0].set_name("<launch>");

        let b = Builder::at_end(module, function.add_block("entry"));
        let is_packed = cx.bool(self.description.form == Form::Packed);
        let takes_part = runtime::call(&b, "start", cx.int(1), &[arguments[0], is_packed]);
        arguments[0] = cx.ptr().zero();
        edit::when(&b, takes_part, || _ = b.call(body, &arguments));
        b.ret_void();
        (function, self.name.clone())
    }
}

/// `table` has their kernels, in the same order.
pub(super) fn describe(regions: Vec<Region>, table: &mut KernelTable) {
    let mut seen = HashMap::<_, usize>::new();
    for (Region { name, description, .. }, kernel) in regions.into_iter().zip(&mut table.kernels) {
        let count = *seen.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
        kernel.region = Some(description);
        kernel.name = if count == 1 { name } else { format!("{name}#{count}") };
    }
}

/// Gives the constructors and the destructors a state too.
pub(super) fn start_lifecycle(module: &Module, table: &KernelTable) {
    for kernel in table.kernels.iter().filter(|kernel| kernel.region.is_none()) {
        let b = Builder::at_start(module, portable::function_of(module, kernel).entry());
        runtime::call(&b, "start", b.cx.int(1), &[b.cx.ptr().zero(), b.cx.bool(false)]);
    }
}
