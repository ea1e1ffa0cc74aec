//! Asking for a buffer's cache lines before they are needed.
//!
//! A GPU hides the latency of memory behind other blocks, and a core runs one block at a time. Its
//! own prefetcher does not follow a tile's rows, nor does it run on while a block computes. But an
//! address is mostly a function of the block's index or of a loop's counter, so the address of a
//! later block or turn can be computed now.

use std::collections::HashMap;

use offload_core::image::KernelInfo;

use super::survey;
use crate::ir::graph::{Graph, Loops};
use crate::ir::{self, edit};
use crate::llvm::{Builder, Function, Module, Op, Predicate, Value};
use crate::portable::{self, Answers, PREFETCH, Role};

/// The most prefetches of one buffer. Further accesses are mostly near the others.
/// With 1, `transpose` takes 1.4 times as long.
const MAX_PER_BUFFER: usize = 8;

/// How deep an address's computation is searched. With 32, no workload's code changes.
const MAX_DEPTH: u32 = 16;

/// Indices that differ by less are taken to share a cache line, which holds this many words.
const NEAR: u64 = 16;

/// How many blocks ahead to ask. With 1, `reduce` and `sepia` take a sixth longer, and 16 is no quicker.
const BLOCKS_AHEAD: i64 = 4;

/// The fewest blocks of a large stream.
const LARGE_STREAM: u64 = 512;

/// How many turns of a loop. With 1, `softmax` takes twice as long, and 16 is no quicker.
const TURNS_AHEAD: i64 = 4;

/// How many turns of a loop with a barrier, in each of which the whole block runs. 4 is no quicker.
const BLOCK_TURNS_AHEAD: i64 = 1;

pub(super) fn insert(module: &Module, kernel: &KernelInfo, function: Function) {
    let (graph, answers) = (Graph::of(function), Answers::of(function));
    // In a small stream, looking ahead would only take lines from the core that has the next blocks. A large one
    // needs it: Zen 5's own prefetcher does not follow masked loads, and `saxpy` takes twice as long.
    let is_stream = !answers.reads_y()
        && !function.instructions().iter().any(|call| call.is_call_to(portable::SYNC));
    let ([block_x, block_y, _], [blocks, ..], b) =
        (answers.block_id, answers.num_blocks, Builder::at_start(module, function.entry()));
    let is_large =
        b.compare(Predicate::Uge, blocks, b.cx.i64(if is_stream { LARGE_STREAM } else { 0 }));
    let next_blocks = [(block_x, b.resize(is_large, block_x.ty(), false)), (block_y, b.cx.i64(1))];
    let finder = Finder { loops: graph.loops(), next_blocks, graph: &graph };
    let instructions: Vec<_> =
        survey::usual_blocks(function).into_iter().flat_map(|block| block.instructions()).collect();
    for ((_, role), param) in portable::params(kernel).into_iter().zip(function.params()) {
        // A pointer that is passed by value may be loaded in several places.
        let is_buffer = |origin: Value| match role {
            Role::Input | Role::Output => origin == param,
            _ => origin.op() == Op::Load && origin.operand(0) == param,
        };
        let is_in_buffer =
            |&address: &Value| matches!(ir::origins(address)[..], [origin] if is_buffer(origin));
        let mut wanted: Vec<(Value, Ahead)> = Vec::new();
        for &access in instructions.iter().filter(|access| !access.is_atomic()) {
            if let Some(address) = ir::address_of(access).filter(is_in_buffer)
                && !wanted.iter().any(|(other, _)| are_near(address, address_of(*other)))
            {
                wanted.extend(finder.ahead(access, address).map(|ahead| (access, ahead)));
            }
        }
        for (access, ahead) in wanted.iter().step_by(wanted.len().div_ceil(MAX_PER_BUFFER).max(1)) {
            let b = Builder::before(module, *access);
            let later = |&(variable, step): &(Value, Value)| {
                let amount = b.mul(step, step.ty().constant(ahead.distance));
                (variable, edit::advance(&b, variable, amount))
            };
            let mut copies = ahead.steps.iter().map(later).collect();
            let address = substitute(&b, address_of(*access), &mut copies);
            b.call(module.declare(PREFETCH, b.cx.void().function(&[b.cx.ptr()])), &[address]);
        }
    }
}

fn address_of(access: Value) -> Value {
    ir::address_of(access).expect("it is a load or a store")
}

/// Whether two values are the same but for small constants.
fn are_near(left: Value, right: Value) -> bool {
    let without_constant = |mut value: Value| {
        while matches!(value.op(), Op::Add | Op::Or | Op::Gep)
            && value.operand(1).as_signed().is_some_and(|offset| offset.unsigned_abs() < NEAR)
        {
            value = value.operand(0);
        }
        value
    };
    let (left, right) = (without_constant(left), without_constant(right));
    left == right
        || left.op() == right.op()
            && match left.op() {
                Op::Gep => {
                    left.operand(0) == right.operand(0)
                        && are_near(left.operand(1), right.operand(1))
                }
                Op::Shl | Op::Mul => {
                    left.operand(1) == right.operand(1)
                        && are_near(left.operand(0), right.operand(0))
                }
                _ => false,
            }
}

/// Later values of what an address depends on.
struct Ahead {
    /// Each variable, with what a turn or a block adds to it.
    steps: Vec<(Value, Value)>,
    distance: i64,
}

struct Finder<'a> {
    graph: &'a Graph,
    loops: Loops,
    /// The block's index along `x` and `y`, and what to add to each.
    next_blocks: [(Value, Value); 2],
}

impl Finder<'_> {
    fn ahead(&self, access: Value, address: Value) -> Option<Ahead> {
        let mut leaves = Vec::new();
        collect_leaves(address, MAX_DEPTH, &mut leaves)?;
        let Some(header) = self.loops.innermost(self.graph.number[&access.block()]) else {
            let next = self.next_blocks.into_iter().find(|(index, _)| leaves.contains(index))?;
            return Some(Ahead { steps: vec![next], distance: BLOCKS_AHEAD });
        };
        let is_inside = |value: Value| {
            value.is_instruction()
                && self
                    .graph
                    .number
                    .get(&value.block())
                    .is_some_and(|&node| self.loops.contains(header, node))
        };
        let next_of = |phi: Value| {
            let is_own = phi.op() == Op::Phi && phi.block() == self.graph.nodes[header];
            is_own.then(|| phi.operands().into_iter().find(|&next| is_inside(next)))?
        };
        let step_of = |counter: Value| {
            // `step_by` gives a counter that lags one turn behind another.
            let next = next_of(counter)?;
            let (counter, next) = next_of(next).map_or((counter, next), |later| (next, later));
            match next.operands()[..] {
                [first, step] | [step, first] if first == counter && !is_inside(step) => {
                    matches!(next.op(), Op::Add | Op::Gep).then_some(step)
                }
                _ => None,
            }
        };
        let counters = leaves.into_iter().filter(|&leaf| is_inside(leaf));
        let steps: Vec<_> =
            counters.map(|counter| Some((counter, step_of(counter)?))).collect::<Option<_>>()?;
        let blocks = (0..self.graph.len()).filter(|&node| self.loops.contains(header, node));
        let mut body = blocks.flat_map(|node| self.graph.nodes[node].instructions());
        let distance = if body.any(|call| call.is_call_to(portable::SYNC)) {
            BLOCK_TURNS_AHEAD
        } else {
            TURNS_AHEAD
        };
        (!steps.is_empty()).then_some(Ahead { steps, distance })
    }
}

/// Finds what a value is computed from by arithmetic.
fn collect_leaves(value: Value, depth: u32, leaves: &mut Vec<Value>) -> Option<()> {
    if edit::is_arithmetic(value) {
        let depth = depth.checked_sub(1)?;
        value
            .operands()
            .into_iter()
            .try_for_each(|operand| collect_leaves(operand, depth, leaves))?;
    } else if !value.is_constant() && !leaves.contains(&value) {
        leaves.push(value);
    }
    Some(())
}

fn substitute(b: &Builder<'_>, value: Value, copies: &mut HashMap<Value, Value>) -> Value {
    if let Some(&copy) = copies.get(&value) {
        return copy;
    }
    if !edit::is_arithmetic(value) {
        return value;
    }
    let operands: Vec<_> = value.operands().into_iter().map(|o| substitute(b, o, copies)).collect();
    // What the original promises about overflow and bounds need not hold further on.
    let copy = if operands == value.operands() {
        value
    } else {
        edit::without_promises(b, value, &operands)
    };
    copies.insert(value, copy);
    copy
}
