//! How values and branches depend on the thread, among the lanes of one group.
//!
//! Each value has a [`Shape`]. The caller says what the parameters' are. Everything else starts unknown
//! and only grows more varied. A phi varies if lanes can reach it by different ways or at different
//! times, which the [`Schedule`] tells.
//!
//! The function must be reducible. A value that leaves a loop is judged rightly only in LCSSA form.

mod flow;
pub(crate) mod shape;

use std::collections::HashMap;

pub(crate) use flow::{Flow, Schedule, compact_order};
pub(crate) use shape::Shape;

use crate::llvm::{Function, Op, Value};

pub(crate) struct Divergence {
    shapes: HashMap<Value, Shape>,
    /// The lanes in a row of the group, along which a stride is measured.
    columns: u32,
    pub(crate) flow: Flow,
    pub(crate) schedule: Schedule,
}

impl Divergence {
    /// Until it is [updated](Self::update), all is uniform.
    pub(crate) fn new(function: Function, columns: u32) -> Self {
        let flow = Flow::of(function);
        let shapes = function.params().into_iter().map(|param| (param, Shape::UNIFORM)).collect();
        Self { shapes, columns, schedule: Schedule::new(&flow, |_| false), flow }
    }

    /// Finds only whether each value is uniform, given the parameters that are not.
    pub(crate) fn given_varying(function: Function, params: &[Value]) -> Self {
        let mut this = Self::new(function, 1);
        params.iter().for_each(|&param| this.assume(param, Shape::Varying));
        while this.update(|_| false) {}
        this
    }

    /// Gives a parameter its shape.
    pub(crate) fn assume(&mut self, param: Value, shape: Shape) {
        self.shapes.insert(param, shape);
    }

    pub(crate) fn shape(&self, value: Value) -> Shape {
        self.shapes.get(&value).copied().unwrap_or(Shape::UNIFORM)
    }

    /// The shapes of an instruction's [`inputs`](shape::inputs), as it takes them.
    pub(crate) fn input_shapes(&self, instruction: Value) -> Vec<Shape> {
        let mut shapes =
            Vec::from_iter(shape::inputs(instruction).into_iter().map(|it| self.shape(it)));
        if self.edge_test(instruction).is_some() {
            shapes[0] = Shape::Linear { stride: 0, by_row: false, guessed: true };
        }
        shapes
    }

    /// The condition that an instruction makes a number of, if it compares an index with a bound. Away from
    /// that edge all lanes agree on it, as in `x - (x > 0)`.
    pub(crate) fn edge_test(&self, instruction: Value) -> Option<Value> {
        let chooses = match instruction.op() {
            Op::Select => {
                let [yes, no] = [1, 2].map(|arm| self.shape(instruction.operand(arm)).stride());
                yes.is_some() && yes == no && instruction.ty().int_bits() > Some(1)
            }
            op => matches!(op, Op::ZExt | Op::SExt),
        };
        let test = Some(instruction).filter(|_| chooses)?.operand(0);
        let is_linear = |side: &Value| self.shape(*side).stride().is_some();
        (test.op() == Op::ICmp
            && self.shape(test) == Shape::Varying
            && test.operands().iter().all(is_linear))
        .then_some(test)
    }

    pub(crate) fn is_uniform(&self, value: Value) -> bool {
        self.shape(value) == Shape::UNIFORM
    }

    /// Whether lanes may leave a block of the [`Flow`] by two ways that both go on.
    pub(crate) fn diverges(&self, node: usize) -> bool {
        let graph = &self.flow.graph;
        graph.successors[node].len() > 1
            && !self.is_uniform(graph.nodes[node].terminator().operand(0))
    }

    /// Goes over the function once, but for what `is_left_out`, and says whether anything changed.
    pub(crate) fn update(&mut self, is_left_out: impl Fn(Value) -> bool) -> bool {
        let mut changed = false;
        for node in 0..self.flow.graph.len() {
            let block = self.flow.graph.nodes[node];
            for instruction in block.instructions() {
                if instruction == block.terminator() || is_left_out(instruction) {
                    continue;
                }
                let shape = if instruction.op() == Op::Phi {
                    self.phi(instruction, node)
                } else {
                    shape::transfer(instruction, &self.input_shapes(instruction), self.columns)
                };
                changed |= self.shapes.insert(instruction, shape) != Some(shape);
            }
        }
        self.schedule = Schedule::new(&self.flow, |node| self.diverges(node));
        changed
    }

    fn phi(&self, phi: Value, node: usize) -> Shape {
        let sources = &self.flow.graph.predecessors[node];
        let joins_lanes = sources.iter().any(|&from| self.schedule.joins_others(from, node));
        let mut shapes =
            Vec::from_iter(phi.operands().into_iter().chain([phi]).filter_map(|it| self.known(it)));
        // After a branch, what has no stride is taken to be for the edges.
        let is_stepping = |shape: &Shape| shape.stride().is_some_and(|stride| stride != 0);
        let has_edge = sources.iter().all(|&from| from < node)
            && shapes.iter().any(is_stepping)
            && shapes.extract_if(.., |shape| shape.stride() == Some(0)).count() > 0;
        let shape = shapes
            .into_iter()
            .reduce(Shape::join)
            .map_or(Shape::UNIFORM, |shape| shape.join(shape));
        if has_edge || joins_lanes || self.lanes_turn_apart(node) {
            shape.scattered()
        } else {
            shape
        }
    }

    /// Whether lanes may come back to the head of a loop by different edges, which a GPU joins.
    fn lanes_turn_apart(&self, node: usize) -> bool {
        let latches = || self.flow.graph.predecessors[node].iter().filter(|&&from| from >= node);
        latches().count() > 1
            && latches().any(|&latch| self.diverges(latch) || !self.schedule.has_every_lane(latch))
    }

    /// `None` for what has not been reached, and for `undef`, which can take any shape.
    fn known(&self, value: Value) -> Option<Shape> {
        if value.is_constant() {
            (!value.is_undefined()).then_some(Shape::UNIFORM)
        } else {
            self.shapes.get(&value).copied()
        }
    }
}
