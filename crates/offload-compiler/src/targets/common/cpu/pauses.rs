//! Letting a function return in the middle, and go on from there at its next call.

use crate::ir::live;
use crate::llvm::{Block, Builder, Function, Module, Value};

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
    let resumed = Vec::from_iter(pauses.iter().map(|pause| pause.to));
    live::at(function, &resumed).into_iter().for_each(|(value, _)| frame.keep(module, value));
    for Pause { site, from, to } in pauses {
        from.terminator().erase();
        leave(&Builder::at_end(module, from), module.cx.i32(site));
        function.entry().terminator().add_case(module.cx.i32(site), to);
    }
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
        live::keep_in(module, value, |b| b.field(self.start, offset));
    }
}
