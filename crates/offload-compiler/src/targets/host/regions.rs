//! Cutting a kernel at its barriers.
//!
//! A region is all that a thread can do from the kernel's start, or from one barrier, until it
//! returns or meets the next. Each becomes a function of one thread, with its own copy of any
//! blocks that regions have in common. A value that outlives a barrier is computed again if that is
//! cheap. Otherwise it has a slot: it arrives as a parameter, and leaves by a call that stands for
//! the next barrier.

use std::collections::{HashMap, HashSet};

use crate::error::Result;
use crate::ir::graph::Graph;
use crate::ir::{edit, latches, reducible};
use crate::llvm::{Block, Builder, Function, Module, Op, Place, Type, Value};
use crate::portable;

/// The most that computing a value again may cost, in simple instructions.
/// With 0, `scan` takes 1.6 times as long. With 96, no workload's code changes.
const RECOMPUTE_BUDGET: u32 = 24;

/// Gives a region the form that widening needs.
const NORMALISE: &str = "mem2reg,instsimplify,adce,simplifycfg,lower-switch";

pub(super) struct Regions {
    /// The first starts the kernel.
    pub(super) regions: Vec<Region>,
    /// The type of each slot.
    pub(super) slots: Vec<Type>,
}

pub(super) struct Region {
    /// Takes the kernel's parameters and then `restored`. It has one `ret` at most, alone in its
    /// block, and each loop has one latch, which only jumps.
    pub(super) function: Function,
    /// The slots whose values the region starts with.
    pub(super) restored: Vec<usize>,
    /// What other regions call, with the values of `restored`, to wait at this region's barrier.
    pub(super) barrier: Function,
}

impl Regions {
    /// The region that a call waits to enter.
    pub(super) fn entered_by(&self, call: Value) -> Option<usize> {
        let callee = call.callee()?;
        self.regions.iter().position(|region| region.barrier == callee)
    }

    /// The regions that threads may go on to from this one.
    pub(super) fn successors(&self, index: usize) -> Vec<usize> {
        let calls = self.regions[index].function.instructions();
        calls.into_iter().filter_map(|call| self.entered_by(call)).collect()
    }

    /// The region that every thread goes on to from this one, if none can do anything else.
    pub(super) fn only_successor(&self, index: usize) -> Option<usize> {
        let graph = Graph::of(self.regions[index].function);
        let entered = |node: usize| {
            graph.nodes[node].instructions().into_iter().find_map(|call| self.entered_by(call))
        };
        let waits: Vec<_> = (0..graph.len()).filter(|&node| entered(node).is_some()).collect();
        let [wait] = waits[..] else { return None };
        let exits = (0..graph.len()).filter(|&node| graph.nodes[node].terminator().op() == Op::Ret);
        let can_return = graph.reaching(exits.collect(), Some(wait)).contains(&0) && wait != 0;
        entered(wait).filter(|_| !can_return)
    }

    pub(super) fn erase(self) {
        self.regions.iter().for_each(|region| region.function.erase());
        self.regions.iter().for_each(|region| region.barrier.erase());
    }
}

/// Replaces a kernel with its regions.
pub(super) fn cut(module: &Module, kernel: Function) -> Result<Regions> {
    let mut starts = vec![kernel.entry()];
    for barrier in kernel.instructions().into_iter().filter(|call| call.is_call_to(portable::SYNC))
    {
        let before = Builder::at_end(module, barrier.block());
        let after = edit::split_before(module, barrier);
        before.jump(after);
        barrier.erase();
        starts.push(after);
    }
    let mut cutter = Cutter {
        module,
        kernel,
        live: live_values(kernel, &starts),
        starts,
        costs: HashMap::new(),
    };

    let (mut saved, mut regions) = (Vec::new(), Vec::new());
    for live in cutter.live.clone() {
        let kept: Vec<_> = live.into_iter().filter(|&value| !cutter.is_cheap(value)).collect();
        let mut slot_of = |value| {
            saved.iter().position(|&other| other == value).unwrap_or_else(|| {
                saved.push(value);
                saved.len() - 1
            })
        };
        let restored = kept.iter().map(|&value| slot_of(value)).collect();
        let declare = |name, params: &[Value]| {
            let types: Vec<_> = params.iter().map(|param| param.ty()).collect();
            module.add_function(name, module.cx.void().function(&types))
        };
        let function = declare("region", &[kernel.params(), kept.clone()].concat());
        let attributes = ["convergent", "noduplicate", "nounwind"];
        let barrier = declare("barrier", &kept).add_attributes(Place::Function, &attributes);
        regions.push(Region { function, restored, barrier });
    }
    for index in 0..regions.len() {
        cutter.copy(index, &regions, &saved);
        module.run_on(regions[index].function, NORMALISE)?;
        reducible::make(module, regions[index].function)?;
        latches::merge(module, regions[index].function);
        module.run_on(regions[index].function, "loop-simplify,lcssa")?;
        finish_form(module, regions[index].function);
    }
    let slots = saved.into_iter().map(Value::ty).collect();
    kernel.erase();
    Ok(Regions { regions, slots })
}

/// The instructions whose values are live at each of `starts`, in the function's order.
fn live_values(kernel: Function, starts: &[Block]) -> Vec<Vec<Value>> {
    let mut live = vec![Vec::new(); starts.len()];
    if starts.len() == 1 {
        return live;
    }
    let graph = Graph::of(kernel);
    for (defined, block) in graph.nodes.iter().enumerate() {
        for value in block.instructions() {
            let readers = value.users().into_iter().flat_map(|user| match user.op() {
                Op::Phi => user
                    .incoming()
                    .iter()
                    .filter(|edge| edge.0 == value)
                    .map(|edge| edge.1)
                    .collect(),
                _ => vec![user.block()],
            });
            let mut waiting: Vec<_> =
                readers.filter_map(|block| graph.number.get(&block).copied()).collect();
            let mut seen = HashSet::from([defined]);
            while let Some(node) = waiting.pop() {
                if seen.insert(node) {
                    waiting.extend(&graph.predecessors[node]);
                    if let Some(region) =
                        starts.iter().position(|&start| start == graph.nodes[node])
                    {
                        live[region].push(value);
                    }
                }
            }
        }
    }
    live
}

struct Cutter<'m> {
    module: &'m Module,
    kernel: Function,
    starts: Vec<Block>,
    live: Vec<Vec<Value>>,
    costs: HashMap<Value, u32>,
}

impl Cutter<'_> {
    fn is_cheap(&mut self, value: Value) -> bool {
        self.cost(value) <= RECOMPUTE_BUDGET
    }

    /// The cost of computing a value from the kernel's parameters alone.
    fn cost(&mut self, value: Value) -> u32 {
        if !value.is_instruction() {
            return 0;
        }
        if let Some(&cost) = self.costs.get(&value) {
            return cost;
        }
        let own = match value.op() {
            Op::Gep | Op::ICmp | Op::Select | Op::ExtractValue => Some(1),
            Op::FDiv => None,
            op if op.is_division() => Some(10),
            op if op.is_binary() || op.is_cast() => Some(1),
            Op::Call => value.intrinsic().map(|_| 4),
            Op::Load => self.is_in_argument(value.operand(0)).then_some(1),
            _ => None,
        };
        let operands = |own| {
            value.operands().into_iter().fold(own, |sum: u32, o| sum.saturating_add(self.cost(o)))
        };
        let cost = own.map_or(u32::MAX, operands);
        self.costs.insert(value, cost);
        cost
    }

    /// Whether an address is a fixed place in a by-value argument, which nothing writes.
    fn is_in_argument(&self, address: Value) -> bool {
        if address.op() == Op::Gep {
            return address.operand(1).is_constant() && self.is_in_argument(address.operand(0));
        }
        let index = self.kernel.params().iter().position(|&param| param == address);
        index.is_some_and(|index| {
            self.kernel.has_attribute_at(Place::Param(index), "dereferenceable")
        })
    }

    /// Gives a region's function its body.
    fn copy(&self, index: usize, regions: &[Region], saved: &[Value]) {
        let (module, Region { function, restored, .. }) = (self.module, &regions[index]);
        let barrier_after = |block: Block| {
            let next = *block.successors().first()?;
            self.starts.iter().position(|&start| start == next)
        };
        let edges = |block: Block| {
            if barrier_after(block).is_some() { Vec::new() } else { block.successors() }
        };
        let graph = Graph::new(self.starts[index], edges);

        let b = Builder::at_end(module, function.add_block("entry"));
        let params = function.params();
        let mut copies: HashMap<_, _> =
            self.kernel.params().into_iter().zip(params.iter().copied()).collect();
        // A restored value may be defined again in the region, so it lives in a variable.
        let mut variables = HashMap::new();
        for (&slot, &param) in restored.iter().zip(&params[copies.len()..]) {
            let variable = b.alloca(param.ty());
            b.store(param, variable);
            variables.insert(saved[slot], variable);
        }
        for &value in self.live[index].iter().filter(|value| !variables.contains_key(value)) {
            recompute(&b, value, &mut copies);
        }
        let blocks: Vec<_> = graph.nodes.iter().map(|_| function.add_block("")).collect();
        copies.extend(
            graph.nodes.iter().zip(&blocks).map(|(old, new)| (old.as_value(), new.as_value())),
        );
        b.jump(blocks[0]);
        let exit = function.add_block("exit");
        Builder::at_end(module, exit).ret_void();

        let read = |b: &Builder<'_>, copies: &HashMap<Value, Value>, value: Value| match variables
            .get(&value)
        {
            Some(&variable) => b.load(value.ty(), variable),
            None => copies.get(&value).copied().unwrap_or(value),
        };
        for (&old, &new) in graph.nodes.iter().zip(&blocks) {
            b.move_to(new);
            copies.extend(old.phis().into_iter().map(|phi| (phi, b.phi(phi.ty(), &[]))));
            for instruction in old.instructions() {
                if let Some(next) = barrier_after(old).filter(|_| instruction == old.terminator()) {
                    let values =
                        regions[next].restored.iter().map(|&slot| read(&b, &copies, saved[slot]));
                    b.call(regions[next].barrier, &values.collect::<Vec<_>>());
                    b.jump(exit);
                } else if instruction.op() == Op::Ret {
                    b.jump(exit);
                } else if !copies.contains_key(&instruction) {
                    let copy = b.copy(instruction, |operand| read(&b, &copies, operand));
                    copies.insert(instruction, copy);
                }
                if let Some(&variable) = variables.get(&instruction) {
                    b.store(copies[&instruction], variable);
                }
            }
        }
        for phi in graph.nodes.iter().flat_map(|block| block.phis()) {
            for (value, from) in phi.incoming() {
                if let Some(&from) = graph.number.get(&from) {
                    let end = Builder::before(module, blocks[from].terminator());
                    copies[&phi].add_incoming(read(&end, &copies, value), blocks[from]);
                }
            }
        }
    }
}

fn recompute(b: &Builder<'_>, value: Value, copies: &mut HashMap<Value, Value>) -> Value {
    if let Some(&copy) = copies.get(&value) {
        return copy;
    }
    if !value.is_instruction() {
        return value;
    }
    let copy = b.copy(value, |operand| recompute(b, operand, copies));
    copies.insert(value, copy);
    copy
}

/// Gives the entry, the exit, each panic and each back edge a block of its own.
fn finish_form(module: &Module, function: Function) {
    let mut starts: Vec<_> = function.entry().first().into_iter().collect();
    let is_end = |end: &Value| end.op() == Op::Ret || end.is_call_to(portable::PANIC);
    starts.extend(function.instructions().into_iter().filter(is_end));
    for start in starts {
        let before = Builder::at_end(module, start.block());
        before.jump(edit::split_before(module, start));
    }
    let exits: Vec<_> =
        function.blocks().into_iter().filter(|block| block.terminator().op() == Op::Ret).collect();
    for other in exits.iter().skip(1) {
        other.terminator().erase();
        Builder::at_end(module, *other).jump(exits[0]);
    }
    let graph = Graph::of(function);
    for (from, targets) in graph.successors.iter().enumerate() {
        for &to in targets.iter().filter(|&&to| to <= from) {
            edit::split_edge(module, graph.nodes[from], graph.nodes[to]);
        }
    }
}
