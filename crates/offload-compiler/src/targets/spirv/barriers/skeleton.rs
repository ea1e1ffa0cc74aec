//! The part of a kernel's control flow that decides which barrier comes next.
//!
//! Its *joints* are blocks that hold only a barrier, only a branch, or only phis. Between two of them lies a [`Stretch`]
//! of other code, with one way in. A thread leaves that for the next joint, or for a *tail*: code with no barrier ahead.

use std::collections::HashSet;

use super::isolate;
use crate::error::Result;
use crate::ir::edit::{clear_entry, cut_before};
use crate::ir::graph::Graph;
use crate::ir::{self, edit, latches};
use crate::llvm::{Block, Function, Module, Op, Value};
use crate::portable::divergence::{Divergence, Shape};
use crate::portable::{self, LaneOp};
use crate::targets::spirv::builtins;

pub(in crate::targets::spirv) struct Skeleton {
    pub(super) function: Function,
    pub(super) joints: HashSet<Block>,
    /// The joints whose condition only a live thread has.
    pub(super) relayed: HashSet<Block>,
    /// The blocks that are no tail.
    pub(super) before_barrier: HashSet<Block>,
    /// The instructions that a thread which has ended cannot run, or cannot know the operands of.
    pub(super) only_for_live: HashSet<Value>,
}

pub(super) struct Stretch {
    pub(super) from: Block,
    /// Each comes after those that dominate it. Only the last goes to `to`, and it goes nowhere else.
    pub(super) blocks: Vec<Block>,
    pub(super) to: Block,
}

/// The start of a block or its end, or else the root of a search.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Port {
    Root,
    Start(usize),
    End(usize),
}

impl Skeleton {
    /// There is none if live threads may go to different barriers. The function is changed, but not what it does.
    pub(in crate::targets::spirv) fn of(
        module: &Module,
        function: Function,
    ) -> Result<Option<Self>> {
        let barriers = Vec::from_iter(
            function.instructions().into_iter().filter(|it| it.is_call_to(portable::SYNC)),
        );
        isolate(module, &barriers);
        clear_entry(module, function);
        let (joints, before_barrier) = (HashSet::new(), HashSet::new());
        let mut this = Self {
            function,
            joints,
            relayed: HashSet::new(),
            before_barrier,
            only_for_live: HashSet::new(),
        };
        this.joints.extend(barriers.iter().map(|barrier| barrier.block()));
        this.add_forks_and_meetings(module);
        this.give_stretches_one_end(module);

        this.only_for_live =
            ir::with_users(function.instructions().into_iter().filter(|&it| !this.is_for_all(it)));
        let by_thread = ir::with_users(
            function.instructions().into_iter().filter(|&it| builtins::is_thread_index(it)),
        );
        let all_agree = |block: &Block| {
            let condition = block.terminator().condition();
            condition.is_none_or(|it| !this.only_for_live.contains(&it) && !by_thread.contains(&it))
        };
        let relayed = this.joints.iter().copied().filter(|joint| !all_agree(joint)).collect();
        let exits = this
            .stretches()
            .iter()
            .flat_map(|stretch| this.exits_on_the_way(stretch))
            .filter(all_agree)
            .collect();
        this.relayed = relayed;
        this.add_exits(module, exits);
        Ok((this.relayed.is_empty() || this.live_threads_agree(module)?).then_some(this))
    }

    fn find_tails(&mut self) -> Graph {
        let graph = Graph::of(self.function);
        let joints = (0..graph.len()).filter(|&node| self.joints.contains(&graph.nodes[node]));
        self.before_barrier = graph
            .reaching(joints.collect(), None)
            .into_iter()
            .map(|node| graph.nodes[node])
            .collect();
        graph
    }

    /// Adds joints until every other block has one joint before it and one after it.
    fn add_forks_and_meetings(&mut self, module: &Module) {
        let graph = self.find_tails();
        let barriers =
            (0..graph.len()).filter(|&node| node == 0 || self.joints.contains(&graph.nodes[node]));
        let mut marked =
            Vec::from_iter(barriers.flat_map(|node| [Port::Start(node), Port::End(node)]));
        let given = marked.len();
        let is_inside = |node: &&usize| self.before_barrier.contains(&graph.nodes[**node]);
        let forwards = |port| match port {
            Port::End(node) => {
                graph.successors[node].iter().filter(is_inside).map(|&to| Port::Start(to)).collect()
            }
            Port::Start(node) => vec![Port::End(node)],
            Port::Root => Vec::new(),
        };
        let backwards = |port| match port {
            Port::Start(node) => {
                graph.predecessors[node].iter().map(|&from| Port::End(from)).collect()
            }
            Port::End(node) => vec![Port::Start(node)],
            Port::Root => Vec::new(),
        };
        while add_joins(&mut marked, forwards) | add_joins(&mut marked, backwards) {}

        self.joints.insert(graph.nodes[0]);
        // A block that is both is cut at its end first, so that its start stays where it is.
        marked[given..].sort_by_key(|port| matches!(port, Port::Start(_)));
        for &port in &marked[given..] {
            self.joints.insert(match port {
                Port::End(node) => cut_before(module, graph.nodes[node].terminator()),
                Port::Start(node) => {
                    let block = graph.nodes[node];
                    cut_before(module, block.instructions()[block.phis().len()]);
                    block
                }
                Port::Root => unreachable!("no way leads to it"),
            });
        }
        self.find_tails();
    }

    fn give_stretches_one_end(&mut self, module: &Module) {
        for Stretch { blocks, to, .. } in self.stretches() {
            let edges = blocks
                .into_iter()
                .flat_map(|block| block.successors().into_iter().map(move |next| (block, next)));
            let sources =
                Vec::from_iter(edges.filter(|&(_, next)| next == to).map(|(block, _)| block));
            self.before_barrier.insert(latches::join(module, to, &sources));
        }
    }

    pub(super) fn stretches(&self) -> Vec<Stretch> {
        let is_inside =
            |block: &Block| self.before_barrier.contains(block) && !self.joints.contains(block);
        let mut stretches = Vec::new();
        for from in self.function.blocks().into_iter().filter(|block| self.joints.contains(block)) {
            for first in from.successors().into_iter().filter(is_inside) {
                let mut blocks = Graph::new(first, |block| {
                    block.successors().into_iter().filter(is_inside).collect()
                })
                .nodes;
                let joint_after = |block: &Block| {
                    block.successors().into_iter().find(|next| self.joints.contains(next))
                };
                blocks.sort_by_key(|block| joint_after(block).is_some());
                let to = blocks.last().and_then(joint_after).expect("a barrier is ahead");
                stretches.push(Stretch { from, blocks, to });
            }
        }
        stretches
    }

    /// Whether a thread that has ended can run an instruction too, if it has the operands.
    fn is_for_all(&self, instruction: Value) -> bool {
        match instruction.op() {
            Op::Phi => self.joints.contains(&instruction.block()),
            // The guards give these a divisor that is not 0.
            Op::UDiv | Op::URem => true,
            Op::SDiv | Op::SRem => {
                instruction.operand(1).as_signed().is_some_and(|divisor| divisor > 0)
            }
            Op::Load => ir::reads_argument(instruction, "byval"),
            Op::Call => {
                builtins::read_by(instruction).is_some()
                    || instruction.intrinsic().is_some()
                        && instruction.callee().is_some_and(|it| it.has_attribute("speculatable"))
            }
            Op::Alloca | Op::FCmp | Op::FNeg | Op::ExtractValue | Op::InsertValue => true,
            _ => edit::is_arithmetic(instruction),
        }
    }

    /// The blocks that may go to a tail, and that each thread passes once on its way through a stretch.
    fn exits_on_the_way(&self, stretch: &Stretch) -> Vec<Block> {
        let inside = HashSet::<&Block>::from_iter(&stretch.blocks);
        let edges = |block: Block| {
            block.successors().into_iter().filter(|next| inside.contains(next)).collect()
        };
        let graph = Graph::new(stretch.blocks[0], edges);
        let (dominators, loops) = (graph.dominators(), graph.loops());
        let last = stretch.blocks.last().map(|block| graph.number[block]);
        let passed = std::iter::successors(last, |&node| (node > 0).then(|| dominators[node]));
        let blocks =
            passed.filter(|&node| loops.innermost(node).is_none()).map(|node| graph.nodes[node]);
        blocks
            .filter(|block| {
                block.successors().iter().any(|next| !self.before_barrier.contains(next))
            })
            .collect()
    }

    /// Makes joints of the branches at which a whole block leaves for a tail, as after its last turn of a loop.
    fn add_exits(&mut self, module: &Module, exits: Vec<Block>) {
        for block in exits {
            let joint = cut_before(module, block.terminator());
            let next =
                joint.successors().into_iter().find(|next| self.before_barrier.contains(next));
            let end = edit::split_edge(module, joint, next.expect("a barrier is ahead"));
            self.joints.insert(joint);
            self.before_barrier.extend([joint, end]);
        }
    }

    /// Whether all that have not ended take the same way at each relayed branch, unless they race.
    fn live_threads_agree(&self, module: &Module) -> Result<bool> {
        let phis = || self.function.blocks().into_iter().flat_map(Block::phis);
        let own = HashSet::<Value>::from_iter(phis());
        module.run_on(self.function, "lcssa")?;
        let mut divergence = Divergence::new(self.function, 1);
        let is_given =
            |call: Value| builtins::read_by(call).is_some() || LaneOp::of(call).is_some();
        for call in self.function.instructions().into_iter().filter(|&call| is_given(call)) {
            let varies = builtins::is_thread_index(call) || LaneOp::of(call).is_some();
            divergence.assume(call, if varies { Shape::Varying } else { Shape::UNIFORM });
        }
        while divergence.update(is_given) {}
        let agree = self
            .relayed
            .iter()
            .filter_map(|joint| joint.terminator().condition())
            .all(|it| divergence.is_uniform(it));

        // Each new phi stands for one value.
        let is_new = |value: &Value| value.op() == Op::Phi && !own.contains(value);
        for phi in phis().filter(is_new) {
            let sources =
                Graph::new(phi, |it| if is_new(&it) { it.operands() } else { Vec::new() });
            let value = sources.nodes.into_iter().find(|it| !is_new(it) && !it.is_undefined());
            phi.replace_with(value.unwrap_or(phi.ty().poison()));
        }
        Ok(agree)
    }
}

/// Marks the ports that two marked ones reach by ways with nothing in common, and says whether there were any.
fn add_joins(marked: &mut Vec<Port>, edges: impl Fn(Port) -> Vec<Port>) -> bool {
    let known = HashSet::<Port>::from_iter(marked.iter().copied());
    let graph = Graph::new(Port::Root, |port| match port {
        Port::Root => marked.clone(),
        _ => edges(port).into_iter().filter(|next| !known.contains(next)).collect(),
    });
    let at_root =
        graph.nodes.iter().zip(graph.dominators()).skip(1).filter(|&(_, dominator)| dominator == 0);
    marked.extend(at_root.map(|(&port, _)| port).filter(|port| !known.contains(port)));
    marked.len() > known.len()
}
