//! Taking checks and guards out of a whole kernel, for the blocks in which every thread passes them.
//!
//! It is for a target whose code is made by a driver. That knows nothing of panics, so each check costs it a mask, and
//! each before a barrier a guard. A test at the kernel's start covers all threads of the block. Where it passes, a copy
//! without those branches runs. Elsewhere, as in the last block of a grid, the kernel runs as it was.

use std::collections::{HashMap, HashSet};

use offload_core::image::{KernelInfo, Param, ParamKind};

use super::ranges::Prover;
use super::{checked_copies, choice_of};
use crate::error::Result;
use crate::ir::graph::Graph;
use crate::ir::nest::{self, Loop, Nest};
use crate::ir::terms::Terms;
use crate::ir::{self, edit};
use crate::llvm::{Block, Builder, Function, Module, Op, Predicate, Value};
use crate::portable::checks::Check;
use crate::portable::{self, Answers, Role};

/// The most instructions of a kernel that is copied. It bounds a driver's time to compile.
const MAX_COPIED: usize = 3000;

/// Marks an access of a slice whose size the test has limited.
const MOST_BYTES: &str = "offload.most_bytes";

/// A branch whose condition has one value in every thread, if some others are true at the kernel's start.
struct Settled {
    branch: Value,
    value: bool,
    conditions: Vec<Value>,
}

/// A slice that is accessed with indices of 32 bits, which the copy may take to be small.
struct Slice {
    len: Value,
    element_bytes: u64,
    most_bytes: u64,
    accesses: Vec<Value>,
}

/// The most bytes of the slice that an access is of, if that is known.
pub(crate) fn most_bytes(access: Value) -> Option<u64> {
    access.metadata(MOST_BYTES)?.1.first()?.as_unsigned()
}

pub(crate) fn split(module: &Module, kernel: &KernelInfo) -> Result<()> {
    let function = portable::function_of(module, kernel);
    if function.instructions().len() > MAX_COPIED {
        return Ok(());
    }
    let (entry, mut answers) = (function.entry(), Answers::of(function));
    kernel
        .block
        .inspect(|block| answers.num_threads = block.map(|threads| module.cx.i64(threads.into())));
    edit::clear_entry(module, function);
    module.run_on(function, nest::FORM)?;
    let Some(nest) = Nest::even_without_loops(function) else { return Ok(()) };
    hoist_what_all_share(module, &nest, answers);

    let (b, whole, slow) =
        (Builder::before(module, entry.terminator()), Loop::whole(&nest), checked_copies(function));
    let (of_block, of_thread) =
        (ir::with_users(answers.block_id), ir::with_users(answers.thread_id));
    let prove = |block: Block, (condition, value): (Value, bool)| {
        let prover = Prover::new(&b, &nest, &whole, Some(answers), block).for_whole_kernel();
        let conditions = prover.prove(condition, value)?.conditions;
        let can_pass = !conditions.iter().any(|it| it.is_zero());
        can_pass.then(|| Settled { branch: block.terminator(), value, conditions })
    };
    let mut settled = Vec::new();
    for &block in
        whole.blocks.iter().filter(|block| !slow.contains(block) && !nest.dead_ends.contains(block))
    {
        // A thread's test before a loop says less of other threads than the loop's own checks do.
        let checks = choice_of(block)
            .filter(|it| of_thread.contains(it))
            .map(|_| checks_behind(&nest, block, &slow));
        let prove_check =
            |check: Check| prove(check.branch.block(), (check.branch.condition()?, check.passes));
        if let Some(all) =
            checks.and_then(|it| it.into_iter().map(prove_check).collect::<Option<Vec<_>>>())
        {
            settled.extend(all);
            settled.push(Settled {
                branch: block.terminator(),
                value: false,
                conditions: Vec::new(),
            });
        } else {
            settled.extend(usual_way(&nest, block, &of_block).and_then(|way| prove(block, way)));
        }
    }
    let conditions = settled.iter().flat_map(|it| &it.conditions);
    let mut passes = conditions.fold(b.cx.bool(true), |all, &one| b.and(all, one));
    let narrow = narrowly_indexed(kernel, function, &whole);
    for slice in &narrow {
        passes = b.and(
            passes,
            b.compare(Predicate::Ule, slice.len, b.cx.i64(slice.most_bytes / slice.element_bytes)),
        );
    }
    if settled.is_empty() && narrow.is_empty() {
        return Ok(());
    }
    let quick = edit::copy_blocks(module, &whole.blocks);
    settled.iter().for_each(|it| quick.value(it.branch).set_condition(b.cx.bool(it.value)));
    for Slice { accesses, most_bytes, .. } in narrow {
        accesses.iter().for_each(|&it| {
            quick.value(it).set_metadata(MOST_BYTES, Some(""), &[b.cx.i64(most_bytes)])
        });
    }
    entry.terminator().erase();
    b.move_to(entry);
    b.branch(passes, quick.block(whole.header), whole.header);
    module.run_on(function, "simplifycfg,adce")
}

/// Those of the checked copy of a loop that a block may choose.
fn checks_behind(nest: &Nest, block: Block, slow: &HashSet<Block>) -> Vec<Check> {
    let next =
        |block: Block| block.successors().into_iter().filter(|it| slow.contains(it)).collect();
    Graph::new(block, next).nodes[1..]
        .iter()
        .filter_map(|&it| Check::of(it, &nest.dead_ends))
        .collect()
}

fn narrowly_indexed(kernel: &KernelInfo, function: Function, whole: &Loop) -> Vec<Slice> {
    let mut by_origin = HashMap::<_, Vec<_>>::new();
    let of_thread = ir::with_users([Answers::of(function).thread_id[0]]);
    let is_narrow = |address| {
        Terms::of(address).0.each().any(|it| it.signed.is_some() && of_thread.contains(&it.value))
    };
    for access in whole.instructions() {
        if let Some(address) = ir::address_of(access).filter(|&address| is_narrow(address))
            && let [origin] = ir::origins(address)[..]
        {
            by_origin.entry(origin).or_default().push(access);
        }
    }
    let (roles, values) = (portable::params(kernel), function.params());
    let places =
        (0..roles.len()).filter(|&index| matches!(roles[index].1, Role::Input | Role::Output));
    let slices = kernel.params.iter().filter(|param| param.kind != ParamKind::Value);
    let describe = |(index, slice): (usize, &Param)| {
        let (element_bytes, most_bytes) =
            (slice.ty.size.max(1) as u64, (slice.ty.align.min(8) as u64) << 30);
        Some(Slice {
            len: values[index + 1],
            element_bytes,
            most_bytes,
            accesses: by_origin.remove(&values[index])?,
        })
    };
    places.zip(slices).filter_map(describe).collect()
}

/// Moves to the entry block what is computed from the arguments and the block's place alone.
fn hoist_what_all_share(module: &Module, nest: &Nest, answers: Answers) {
    let entry = nest.graph.nodes[0];
    let is_at_hand = |value: Value| match value.op() {
        _ if !value.is_instruction() => !answers.thread_id.contains(&value),
        op => value.block() == entry && op != Op::Alloca,
    };
    let b = Builder::before(module, entry.terminator());
    let blocks = nest.graph.nodes[1..].iter().filter(|block| !nest.dead_ends.contains(block));
    for instruction in blocks.flat_map(|block| block.instructions()) {
        let is_safe = match instruction.op() {
            Op::Load => ir::reads_argument(instruction, "dereferenceable"),
            Op::UDiv | Op::URem => {
                instruction.operand(1).as_unsigned().is_some_and(|divisor| divisor > 0)
            }
            _ => edit::is_arithmetic(instruction),
        };
        if is_safe && instruction.operands().into_iter().all(is_at_hand) {
            // These may have held only for one variant of an enum.
            ["range", "nonnull", "noundef"]
                .into_iter()
                .for_each(|it| instruction.remove_metadata(it));
            b.adopt(instruction);
        }
    }
}

/// The condition of a block's branch, and the value that it should have in most blocks of a grid.
fn usual_way(nest: &Nest, block: Block, of_block: &HashSet<Value>) -> Option<(Value, bool)> {
    let condition = block.terminator().condition()?;
    if let Some(check) = Check::of(block, &nest.dead_ends) {
        return Some((condition, check.passes));
    } else if let Some(choice) = choice_of(block) {
        return Some((choice.operand(0), true));
    }
    // A guard skips work where an index of the grid is beyond the data.
    let [yes, no] = [0, 1].map(|side| past_empty_blocks(block.successors()[side]));
    let skips = |short: Block, long: Block| {
        let is_inside = nest.innermost(block).is_none_or(|own| own.contains(short));
        let joins =
            || nest.graph.predecessors[nest.graph.number[&short]].len() > 1 && !is_join(nest, long);
        is_inside && (short.first().is_some_and(|it| it.op() == Op::Ret) || joins())
    };
    let is_test = nest
        .innermost(block)
        .is_some_and(|own| nest.tests(own).any(|(test, _)| test.block() == block));
    let usual = skips(no, yes);
    (of_block.contains(&condition) && !is_test && usual != skips(yes, no))
        .then_some((condition, usual))
}

/// Whether a block has several ways in, other than as the head of a loop.
fn is_join(nest: &Nest, block: Block) -> bool {
    let node = nest.graph.number[&block];
    nest.graph.predecessors[node].iter().filter(|&&from| from < node).count() > 1
}

fn past_empty_blocks(block: Block) -> Block {
    let is_empty = block.first().is_some_and(|it| it.op() == Op::Br && it.condition().is_none());
    if is_empty { block.successors()[0] } else { block }
}
