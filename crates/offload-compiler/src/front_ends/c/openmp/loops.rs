//! Reshaping clang's loops, so that each thread has one plain loop and its neighbours have the neighbouring turns.
//!
//! For chunks, clang writes an outer loop that adds the stride to both bounds, around an inner one that counts by 1. Where
//! the chunks are ours to choose, the outer loop goes, and the inner one counts by the stride. clang has run no pass, so
//! the bounds and the counter are still variables. A loop of any other shape keeps its schedule, which is only slower.

use super::runtime::{TEAM_RUN, TEAM_STEPS, THREAD_STEPS};
use crate::ir::graph::Graph;
use crate::ir::{self, edit};
use crate::llvm::{Block, Builder, Function, Module, Op, Value};

/// The operands of a call that starts a static loop.
const SCHEDULE: usize = 2;
const LOWER: usize = 4;
const STRIDE: usize = 6;
const CHUNK: usize = 8;

/// LLVM's numbers for schedules.
const STATIC_CHUNKED: u64 = 33;
const DISTRIBUTE_CHUNKED: u64 = 91;
const DISTRIBUTE: u64 = 92;
const MODIFIERS: u64 = 3 << 29;

/// The chunk that clang gives a `distribute` with no schedule.
const DEFAULT_CHUNK: &str = "__kmpc_get_hardware_num_threads_in_block";

pub(super) const COUNTERS: [&str; 4] = ["4", "4u", "8", "8u"];

/// The calls that start the static loops of a construct, `for` or `distribute`.
pub(super) fn starts(module: &Module, construct: &str) -> Vec<Value> {
    let calls = |counter| module.calls_to(&format!("__kmpc_{construct}_static_init_{counter}"));
    COUNTERS.into_iter().flat_map(calls).collect()
}

/// Whether a call starts the teams' part of a loop that the threads of all teams share.
pub(super) fn is_one_loop(start: Value) -> bool {
    start.operand(SCHEDULE).as_unsigned() == Some(TEAM_RUN.into())
}

/// Whether a function, or any that it may call, uses one of these.
pub(super) fn reaches(function: Function, symbols: &[&str]) -> bool {
    ir::reach(&[function]).0.iter().any(|global| symbols.contains(&&*global.0.name()))
}

pub(super) fn reshape(module: &Module) {
    for start in [starts(module, "for"), starts(module, "distribute")].concat() {
        let (mut steps, mut chunk) = (counter_steps(start), start.operand(CHUNK));
        // clang counts turns from 0, and compares them with a bound that has no sign. LLVM can then unroll the loop.
        steps.iter().filter(|it| it.never_wraps(true)).for_each(|it| it.set_never_wraps_unsigned());
        steps.retain(|step| step.operand(1).as_unsigned() == Some(1));
        if chunk.op().is_cast() {
            chunk = chunk.operand(0);
        }
        let is_team_known = || reaches(start.block().function(), &["omp_get_team_num"]);
        let schedule = match start.operand(SCHEDULE).as_unsigned().map(|it| it & !MODIFIERS) {
            Some(STATIC_CHUNKED) if chunk.as_unsigned() == Some(1) => THREAD_STEPS,
            Some(DISTRIBUTE_CHUNKED) if chunk.is_call_to(DEFAULT_CHUNK) => {
                if steps.is_empty() {
                    TEAM_RUN
                } else {
                    TEAM_STEPS
                }
            }
            Some(DISTRIBUTE) if !steps.is_empty() && !is_team_known() => TEAM_STEPS,
            _ => continue,
        };
        // The `for` of a combined construct counts by the stride already.
        let has_outer_loop = schedule != THREAD_STEPS || !steps.is_empty();
        if has_outer_loop && !drop_outer_loop(module, start) {
            continue;
        }
        start.set_operand(SCHEDULE, module.cx.i32(schedule));
        for step in steps {
            step.set_operand(
                1,
                Builder::before(module, step).load(step.ty(), start.operand(STRIDE)),
            );
        }
    }
}

fn loads_of(variable: Value) -> impl Iterator<Item = Value> {
    variable.users().into_iter().filter(|user| user.op() == Op::Load)
}

fn stores_of(value: Value) -> impl Iterator<Item = Value> {
    value.users().into_iter().filter(move |user| user.op() == Op::Store && user.operand(0) == value)
}

/// The additions to a loop's counter, which is the variable that its lower bound is copied to.
fn counter_steps(start: Value) -> Vec<Value> {
    let counters = loads_of(start.operand(LOWER)).flat_map(stores_of).map(|it| it.operand(1));
    let mut steps = Vec::new();
    for counter in counters {
        for sum in loads_of(counter).flat_map(Value::users) {
            let is_step =
                sum.op() == Op::Add && stores_of(sum).any(|store| store.operand(1) == counter);
            steps.extend((is_step && !steps.contains(&sum)).then_some(sum));
        }
    }
    steps
}

/// Has each block that would add the stride to the bounds end the loop instead. Says whether it could.
fn drop_outer_loop(module: &Module, start: Value) -> bool {
    let name = start.callee().map(Function::name).unwrap_or_default();
    let end = format!("{}_fini", name.rsplit_once("_init_").unwrap_or_default().0);
    let graph = Graph::new(start.block(), |block| {
        let is_end = block.instructions().iter().any(|call| call.is_call_to(&end));
        if is_end { Vec::new() } else { block.successors() }
    });
    let instructions = || graph.nodes.iter().flat_map(|block| block.instructions());
    let is_stride =
        |load: &Value| load.op() == Op::Load && load.operand(0) == start.operand(STRIDE);
    let first_loads =
        graph.nodes.iter().filter_map(|it| it.instructions().into_iter().find(is_stride));
    let first_loads = Vec::from_iter(first_loads);
    let [end] = Vec::from_iter(instructions().filter(|call| call.is_call_to(&end)))[..] else {
        return first_loads.is_empty();
    };
    if !end.block().phis().is_empty() {
        return false;
    }
    for load in first_loads {
        edit::end_block_at(module, load).jump(end.block());
    }
    true
}

/// Lets the sums and products of each `simd` loop be taken in any order. What such a loop carries is a reduction.
pub(super) fn free_simd_reductions(module: &Module) {
    let is_simd = |end: &Value| {
        let is_asked = |(name, value): &(String, Option<Value>)| {
            name == "llvm.loop.vectorize.enable" && value.is_some_and(|it| !it.is_zero())
        };
        end.loop_properties().iter().any(is_asked)
    };
    let blocks = module.definitions().into_iter().flat_map(Function::blocks);
    for latch in blocks.filter(|block| is_simd(&block.terminator())) {
        for phi in latch.successors().into_iter().flat_map(Block::phis) {
            let next = phi.incoming_from(latch);
            if next.is_instruction() && next.operands().contains(&phi) {
                next.allow_reassociation();
            }
        }
    }
}
