//! Finding the shape of every value, and so which branches diverge.
//!
//! Everything starts unknown and only grows more varied. A phi varies if lanes can reach it by
//! different ways or at different times, and a slot has the shape of all that is saved in it.

use std::collections::HashMap;

use super::flow::{Flow, Schedule};
use super::shape::{self, Shape};
use crate::host::layout::Layout;
use crate::host::regions::Regions;
use crate::host::scratch::Tail;
use crate::llvm::{Op, Value};

pub(super) struct Analysis {
    shapes: HashMap<Value, Shape>,
    slots: Vec<Option<Shape>>,
    /// For each region.
    pub(super) flows: Vec<Flow>,
    pub(super) schedules: Vec<Schedule>,
    /// For each region, whether lanes may have dropped out before it.
    pub(super) is_partial: Vec<bool>,
}

impl Analysis {
    pub(super) fn new(regions: &Regions, layout: Layout) -> Self {
        let flows: Vec<_> =
            regions.regions.iter().map(|region| Flow::of(region.function)).collect();
        let mut analysis = Self {
            shapes: HashMap::new(),
            slots: vec![None; regions.slots.len()],
            schedules: flows.iter().map(|flow| Schedule::new(flow, |_| false)).collect(),
            is_partial: vec![false; flows.len()],
            flows,
        };
        if layout != Layout::SCALAR {
            let indices = 0..regions.regions.len();
            let settle = |analysis: &mut Self| {
                while indices
                    .clone()
                    .filter(|&index| analysis.update(regions, index, layout))
                    .count()
                    > 0
                {}
            };
            settle(&mut analysis);
            // A region that nothing enters is built all the same.
            analysis.slots.iter_mut().for_each(|slot| *slot = slot.or(Some(Shape::UNIFORM)));
            settle(&mut analysis);
        }
        analysis
    }

    pub(super) fn shape(&self, value: Value) -> Shape {
        self.shapes.get(&value).copied().unwrap_or(Shape::UNIFORM)
    }

    pub(super) fn slot(&self, slot: usize) -> Shape {
        self.slots[slot].unwrap_or(Shape::UNIFORM)
    }

    /// Whether lanes may leave a block by two ways that both go on.
    pub(super) fn diverges(&self, region: usize, node: usize) -> bool {
        let graph = &self.flows[region].graph;
        let condition = graph.nodes[node].terminator().condition();
        graph.successors[node].len() == 2
            && condition.is_some_and(|c| self.shape(c) != Shape::UNIFORM)
    }

    /// `None` for what has not been reached, and for `undef`, which can take any shape.
    fn known(&self, value: Value) -> Option<Shape> {
        if value.is_constant() {
            (!value.is_undefined()).then_some(Shape::UNIFORM)
        } else {
            self.shapes.get(&value).copied()
        }
    }

    /// Goes over one region once, and says whether anything changed.
    fn update(&mut self, regions: &Regions, index: usize, layout: Layout) -> bool {
        let region = &regions.regions[index];
        let params = region.function.params();
        let (own, restored) = params.split_at(params.len() - region.restored.len());
        // A region waits until something is known to enter it.
        if region.restored.iter().any(|&slot| self.slots[slot].is_none()) {
            return false;
        }
        let tail = Tail::of(own);
        let linear = |stride: bool, by_row: bool| Shape::Linear {
            stride: (stride && layout.columns > 1).into(),
            by_row: by_row && layout.rows > 1,
            guessed: false,
        };
        self.shapes.extend(own.iter().map(|&param| (param, Shape::UNIFORM)));
        self.shapes.insert(tail.answers[0], linear(true, false));
        self.shapes.insert(tail.answers[1], linear(false, true));
        self.shapes.insert(tail.lane, linear(true, true));
        if layout.is_run {
            self.shapes.extend(tail.answers[..3].iter().map(|&index| (index, Shape::Varying)));
        }
        for (&param, &slot) in restored.iter().zip(&region.restored) {
            self.shapes.insert(param, self.slot(slot));
        }

        let mut changed = false;
        for node in 0..self.flows[index].graph.len() {
            let block = self.flows[index].graph.nodes[node];
            for instruction in block.instructions().into_iter().filter(|&i| i != block.terminator())
            {
                if let Some(next) = regions.entered_by(instruction) {
                    changed |= self.save(instruction, &regions.regions[next].restored);
                    if self.is_partial[index] || !self.schedules[index].has_every_lane(node) {
                        changed |= !std::mem::replace(&mut self.is_partial[next], true);
                    }
                    continue;
                }
                let shape = if instruction.op() == Op::Phi {
                    self.phi(instruction, index, node)
                } else {
                    let shapes: Vec<_> =
                        shape::inputs(instruction).iter().map(|&input| self.shape(input)).collect();
                    shape::transfer(instruction, &shapes, layout.columns)
                };
                changed |= self.shapes.insert(instruction, shape) != Some(shape);
            }
        }
        self.schedules[index] =
            Schedule::new(&self.flows[index], |node| self.diverges(index, node));
        changed
    }

    fn phi(&self, phi: Value, region: usize, node: usize) -> Shape {
        let sources = &self.flows[region].graph.predecessors[node];
        if sources.iter().any(|&from| self.schedules[region].joins_others(from, node)) {
            return Shape::Varying;
        }
        let shapes = phi.operands().into_iter().chain([phi]).filter_map(|value| self.known(value));
        shapes.reduce(Shape::join).map_or(Shape::UNIFORM, |shape| shape.join(shape))
    }

    fn save(&mut self, barrier: Value, slots: &[usize]) -> bool {
        let mut changed = false;
        for (value, &slot) in barrier.arguments().into_iter().zip(slots) {
            let shape = self.shape(value);
            let joined = Some(self.slots[slot].unwrap_or(shape).join(shape));
            changed |= std::mem::replace(&mut self.slots[slot], joined) != joined;
        }
        changed
    }
}
