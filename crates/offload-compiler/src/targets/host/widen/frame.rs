//! What a group keeps in scratch memory while it waits at a barrier.

use super::analysis::Analysis;
use super::lanes::wide_type;
use super::wide::Variable;
use crate::llvm::{Builder, Module, Type, Value};
use crate::portable::divergence::Shape;
use crate::targets::host::layout::Layout;
use crate::targets::host::regions::Regions;

/// The alignment of vectors: a cache line.
const VECTOR_ALIGN: u64 = 64;

/// A frame holds private arrays, the group's [`Progress`], the mask, and then the slots.
pub(super) struct Frame {
    state_offset: u64,
    mask_type: Type,
    slots: Vec<Slot>,
    align: u64,
    /// Where the slots end.
    pub(super) end: u64,
}

/// Where a frame says how far its group has come.
#[derive(Clone, Copy)]
pub(crate) struct Progress(usize);

impl Progress {
    /// The `i32` in which the driver keeps what a region returned.
    pub(crate) fn state(self, b: &Builder<'_>, frame: Value) -> Value {
        b.field(frame, self.0)
    }

    /// The `i32` that says at which loop the group paused.
    pub(crate) fn site(self, b: &Builder<'_>, frame: Value) -> Value {
        b.field(frame, self.0 + 4)
    }
}

struct Slot {
    shape: Shape,
    ty: Type,
    offsets: Vec<u64>,
    align: u64,
}

impl Frame {
    pub(super) fn new(
        module: &Module,
        layout: Layout,
        private_bytes: u64,
        regions: &Regions,
        analysis: &Analysis,
    ) -> Self {
        let state_offset = private_bytes.next_multiple_of(8);
        let mut end = state_offset + 16;
        let mut place = |(index, &ty): (usize, &Type)| {
            let shape = analysis.slot(index);
            let ty = if shape.needs_vector() { wide_type(ty, layout.lanes()) } else { ty };
            let size = module.size_of(ty);
            let align = size.next_power_of_two().min(VECTOR_ALIGN);
            let mut part = |_| {
                let start = end.next_multiple_of(align);
                end = start + size;
                start
            };
            let parts = if shape.is_by_row() && !shape.needs_vector() { layout.rows } else { 1 };
            Slot { shape, ty, offsets: (0..parts).map(&mut part).collect(), align }
        };
        let slots = regions.slots.iter().enumerate().map(&mut place).collect();
        let align =
            if private_bytes == 0 { VECTOR_ALIGN } else { offload_core::abi::MAX_ALIGN as u64 };
        let mask_type = module.cx.int(1).vector(layout.lanes());
        Self { state_offset, mask_type, slots, align, end }
    }

    /// The size of a frame whose contents end there.
    pub(super) fn bytes(&self, end: u64) -> u64 {
        end.next_multiple_of(self.align)
    }

    pub(super) fn progress(&self) -> Progress {
        Progress(self.state_offset as usize)
    }

    pub(super) fn slot(&self, b: &Builder<'_>, frame: Value, slot: usize) -> Variable {
        let Slot { shape, ty, ref offsets, align } = self.slots[slot];
        let parts = offsets.iter().map(|&offset| b.offset(frame, b.cx.i64(offset))).collect();
        Variable { shape, ty, parts, align }
    }

    pub(super) fn read_mask(&self, b: &Builder<'_>, frame: Value) -> Value {
        b.load(self.mask_type, b.offset(frame, b.cx.i64(self.state_offset + 8)))
    }

    pub(super) fn write_mask(&self, b: &Builder<'_>, frame: Value, mask: Value) {
        b.store(mask, b.offset(frame, b.cx.i64(self.state_offset + 8)));
    }
}
