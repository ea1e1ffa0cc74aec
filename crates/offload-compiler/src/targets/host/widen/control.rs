//! Widening control flow.
//!
//! Each block has a variable for the mask of the lanes that wait at it, and one for each phi. An
//! edge writes them, and the block takes them when its turn comes. A branch that all lanes agree
//! on stays a branch.

use std::collections::HashMap;

use super::frame::Frame;
use super::panic::Reporter;
use super::wide::{Variable, Wide};
use super::{FINISHED, Widener};
use crate::ir::graph::Loops;
use crate::ir::{edit, odds, pieces};
use crate::llvm::{Block, Op, Predicate, Value};
use crate::portable::divergence::{Flow, Schedule};
use crate::targets::host::regions::Regions;

/// The most values that are put aside in every turn of a loop, for the lanes that may leave it.
const MAX_BLENDED: usize = 4;

/// Builds the body of a region's wide function, whose entry block `widener` is in.
pub(super) fn widen(
    widener: Widener<'_>,
    regions: &Regions,
    index: usize,
    frame: &Frame,
    record: Value,
) {
    let (b, divergence) = (widener.b, widener.divergence);
    let flow = &divergence.flow;
    let initialised = |value: Value| {
        let variable = edit::variable(b, value.ty());
        b.store(value, variable);
        variable
    };
    let variable =
        |phi: Value| (phi, Variable::local(&widener.lanes, phi.ty(), divergence.shape(phi)));
    let has_own_mask =
        |node| !divergence.schedule.has_every_lane(node) && flow.same_lanes_as[node].is_none();
    let mut walk = Walk {
        regions,
        index,
        frame,
        flow,
        loops: flow.graph.loops(),
        schedule: &divergence.schedule,
        reporter: Reporter::new(&widener, record),
        rarities: odds::rarities(regions.regions[index].function),
        heads: flow.graph.nodes.iter().map(|_| b.new_block("")).collect(),
        waiting: (0..flow.graph.len())
            .map(|node| {
                has_own_mask(node)
                    .then(|| pieces::mark_transient(initialised(widener.mask.ty().zero())))
            })
            .collect(),
        phis: flow.graph.nodes.iter().flat_map(|block| block.phis()).map(variable).collect(),
        next_region: initialised(b.cx.i32(FINISHED)),
        first_mask: widener.mask,
        masks: Vec::new(),
        widener,
    };
    for variable in walk.phis.values() {
        variable.forget(b);
        variable.parts.iter().for_each(|&part| _ = pieces::mark_transient(part));
    }
    b.jump(walk.heads[0]);
    for node in 0..flow.graph.len() {
        walk.block(node);
    }
    walk.reporter.finish();
}

struct Walk<'a> {
    widener: Widener<'a>,
    regions: &'a Regions,
    index: usize,
    frame: &'a Frame,
    flow: &'a Flow,
    loops: Loops,
    schedule: &'a Schedule,
    reporter: Reporter,
    rarities: HashMap<Block, u32>,
    /// Where the wide form of each block starts.
    heads: Vec<Block>,
    /// The variable for each block's waiting lanes, unless they are known.
    waiting: Vec<Option<Value>>,
    phis: HashMap<Value, Variable>,
    /// The variable for the function's result.
    next_region: Value,
    first_mask: Value,
    /// The mask of each block that has been widened.
    masks: Vec<Value>,
}

impl Walk<'_> {
    fn block(&mut self, node: usize) {
        let (b, block) = (self.widener.b, self.flow.graph.nodes[node]);
        b.move_to(self.heads[node]);
        let mask = match (self.waiting[node], self.flow.same_lanes_as[node]) {
            (Some(waiting), _) => {
                let mask = b.load(self.first_mask.ty(), waiting);
                b.store(mask.ty().zero(), waiting);
                mask
            }
            (_, Some(earlier)) if !self.schedule.has_every_lane(node) => self.masks[earlier],
            _ => self.first_mask,
        };
        self.masks.push(mask);
        self.widener.mask = mask;
        for phi in block.phis() {
            self.widener.values.insert(phi, self.phis[&phi].read(&self.widener.lanes));
            self.phis[&phi].forget(b);
        }
        self.widener.is_rare = self.rarities[&block] > 0;
        if let Some(next) = self.schedule.skip(node) {
            let body = b.new_block("");
            let branch = b.branch(self.widener.lanes.any(mask), body, self.heads[next]);
            let is_usual = |&from: &usize| self.rarities[&self.flow.graph.nodes[from]] == 0;
            if self.widener.is_rare && self.flow.graph.predecessors[node].iter().all(is_usual) {
                edit::expect(branch, false);
            }
            b.move_to(body);
        }

        let is_grouped = !self.widener.is_rare && self.widener.lanes.count() > 1;
        let groups = if is_grouped { self.widener.neighbours_in(block) } else { Vec::new() };
        let group_of: HashMap<_, _> = groups
            .iter()
            .flat_map(|group| group.members.iter().map(move |it| (it.0, group)))
            .collect();
        for instruction in block.instructions() {
            self.widener.b.locate_at(instruction);
            if let Some(group) = group_of.get(&instruction) {
                if instruction == group.leader {
                    self.widener.together(group);
                }
            } else if instruction == block.terminator() {
                self.leave(node);
            } else if let Some(region) = self.regions.entered_by(instruction) {
                self.wait(node, instruction, region);
            } else if instruction.op() != Op::Phi {
                self.widener.instruction(instruction);
            }
        }
    }

    fn leave(&self, node: usize) {
        let (w, b, block) = (&self.widener, self.widener.b, self.flow.graph.nodes[node]);
        let end = block.terminator();
        if end.op() == Op::Ret {
            return b.ret(b.load(b.cx.int(32), self.next_region));
        }
        for (target, side) in block.successors().into_iter().zip([true, false]) {
            if self.flow.number(target).is_none() {
                self.reporter.check(
                    w,
                    block,
                    target,
                    end.condition().map(|condition| (condition, side)),
                );
            }
        }
        let go = |target: usize| {
            self.arrive(node, target, w.mask);
            b.jump(self.heads[self.schedule.next(node, &[target])]);
        };
        match (&self.flow.graph.successors[node][..], end.condition()) {
            (&[yes, no], Some(condition)) if w.divergence.diverges(node) => {
                let condition = w.condition(condition);
                for (target, condition) in [(yes, condition), (no, b.not(condition))] {
                    let mask = w.lanes.restrict(w.mask, condition);
                    if self.is_costly_exit(node, target) {
                        edit::expect(
                            edit::when(b, w.lanes.any(mask), || self.arrive(node, target, mask)),
                            false,
                        );
                    } else {
                        self.arrive(node, target, mask);
                    }
                }
                b.jump(self.heads[self.schedule.next(node, &[yes, no])]);
            }
            (&[yes, no], Some(condition)) => {
                let edges = [b.new_block(""), b.new_block("")];
                b.branch(w.wide(condition).base(0), edges[0], edges[1]);
                for (edge, target) in edges.into_iter().zip([yes, no]) {
                    b.move_to(edge);
                    go(target);
                }
            }
            (&[target], _) => go(target),
            _ => b.unreachable(),
        }
    }

    /// Whether an edge leaves a loop with so many values that it pays to ask if any lane takes it.
    fn is_costly_exit(&self, from: usize, to: usize) -> bool {
        let leaves =
            self.loops.innermost(from).is_some_and(|header| !self.loops.contains(header, to));
        leaves && self.flow.graph.nodes[to].phis().len() > MAX_BLENDED
    }

    /// Sends the lanes of `mask` along an edge.
    fn arrive(&self, from: usize, to: usize, mask: Value) {
        let (w, b, nodes) = (&self.widener, self.widener.b, &self.flow.graph.nodes);
        let joins = self.schedule.joins_others(from, to);
        for phi in nodes[to].phis() {
            let (variable, mut value) = (&self.phis[&phi], w.wide(phi.incoming_from(nodes[from])));
            if joins {
                let others = variable.read(&w.lanes).vector(&w.lanes);
                value = Wide::Varying(w.lanes.blend(mask, value.vector(&w.lanes), others));
            }
            variable.write(&w.lanes, &value);
        }
        if let Some(waiting) = self.waiting[to] {
            b.store(
                if joins { b.binary(Op::Or, b.load(mask.ty(), waiting), mask) } else { mask },
                waiting,
            );
        }
    }

    /// Saves what the lanes need after the barrier before `region`.
    ///
    /// A group waits at one barrier. In a faulty kernel whose lanes go to several, those that come
    /// later stop.
    fn wait(&self, node: usize, barrier: Value, region: usize) {
        let (w, b, own) = (&self.widener, self.widener.b, &self.regions.regions[self.index]);
        let params = own.function.params();
        let restored = &params[params.len() - own.restored.len()..];
        let save = || {
            for (value, &slot) in
                barrier.arguments().into_iter().zip(&self.regions.regions[region].restored)
            {
                let is_there =
                    restored.iter().zip(&own.restored).any(|pair| pair == (&value, &slot));
                if !is_there {
                    self.frame.slot(b, w.tail.frame, slot).write(&w.lanes, &w.wide(value));
                }
            }
            if w.analysis.is_partial[region] {
                self.frame.write_mask(b, w.tail.frame, w.mask);
            }
            b.store(b.cx.i32(region as u32), self.next_region);
        };
        if self.schedule.has_every_lane(node) {
            return save();
        }
        let is_first =
            b.compare(Predicate::Eq, b.load(b.cx.int(32), self.next_region), b.cx.i32(FINISHED));
        edit::when(b, is_first, save);
    }
}
