//! Letting a function return in the middle, and go on from there at its next call.

use std::collections::{HashMap, HashSet};

use crate::ir::graph::Graph;
use crate::llvm::{Block, Builder, Function, Module, Op, Value};

/// An edge on which a function pauses. It is the only one from `from`, and the only one to `to`.
pub(crate) struct Pause {
    pub(crate) site: u32,
    pub(crate) from: Block,
    pub(crate) to: Block,
}

/// Cuts each pause's edge. `leave` ends its first block, and the switch that ends the entry goes to its second.
pub(crate) fn make_resumable(
    module: &Module,
    function: Function,
    pauses: Vec<Pause>,
    frame: &mut Frame,
    leave: impl Fn(&Builder<'_>, Value),
) {
    outliving(function, &pauses).into_iter().for_each(|value| frame.keep(module, value));
    for Pause { site, from, to } in pauses {
        from.terminator().erase();
        leave(&Builder::at_end(module, from), module.cx.i32(site));
        function.entry().terminator().add_case(module.cx.i32(site), to);
    }
}

/// The block in which an instruction reads its operand `index`.
fn reading_block(user: Value, index: usize) -> Block {
    if user.op() == Op::Phi { user.incoming()[index].1 } else { user.block() }
}

/// Each use of a value, as an instruction and the index of an operand.
fn uses(value: Value) -> Vec<(Value, usize)> {
    let (mut seen, mut uses) = (HashSet::new(), Vec::new());
    for user in value.users().into_iter().filter(|&user| seen.insert(user)) {
        let operands = user.operands().into_iter().enumerate();
        uses.extend(operands.filter(|&(_, it)| it == value).map(|(index, _)| (user, index)));
    }
    uses
}

/// The values that are made before a pause and used after it. Those of the entry are made again.
fn outliving(function: Function, pauses: &[Pause]) -> Vec<Value> {
    let graph = Graph::of(function);
    let resumed: HashSet<_> = pauses.iter().map(|pause| graph.number[&pause.to]).collect();
    let mut values = Vec::new();
    for (node, block) in graph.nodes.iter().enumerate().skip(1).filter(|_| !pauses.is_empty()) {
        values.extend(block.instructions().into_iter().filter(|&value| {
            let readers = uses(value).into_iter().map(|(user, index)| reading_block(user, index));
            let readers = readers.filter_map(|block| graph.number.get(&block).copied()).collect();
            graph.reaching(readers, Some(node)).iter().any(|at| *at != node && resumed.contains(at))
        }));
    }
    values
}

/// Memory that lasts from one call of a function to the next.
pub(crate) struct Frame {
    pub(crate) start: Value,
    /// How much of it is taken.
    pub(crate) bytes: u64,
    pub(crate) align: u64,
}

impl Frame {
    /// The offset of some new room.
    pub(crate) fn take(&mut self, bytes: u64, align: u64) -> usize {
        let offset = self.bytes.next_multiple_of(align);
        (self.bytes, self.align) = (offset + bytes, self.align.max(align));
        offset as usize
    }

    /// Stores a value where it is made, and loads it at each use.
    fn keep(&mut self, module: &Module, value: Value) {
        let offset = self.take(module.size_of(value.ty()), 8);
        // A phi must have one value for a block, however many edges come from it.
        let mut loads = HashMap::new();
        for (user, index) in uses(value) {
            let before =
                if user.op() == Op::Phi { reading_block(user, index).terminator() } else { user };
            let load = loads.entry(before).or_insert_with(|| {
                let b = Builder::before(module, before);
                b.load(value.ty(), b.field(self.start, offset)).aligned(8)
            });
            user.set_operand(index, *load);
        }
        let b = Builder::after(module, value);
        b.store(value, b.field(self.start, offset)).aligned(8);
    }
}
