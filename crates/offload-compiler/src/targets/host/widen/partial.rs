//! Loading and storing only some `places` of a stretch of memory.
//!
//! A row with no active lane may start anywhere, so no access here claims an alignment.

use super::Widener;
use super::wide::Wide;
use crate::ir;
use crate::llvm::{Op, Place, Predicate, Type, Value};
use crate::targets::host::scratch::MARGIN_BYTES;

impl Widener<'_> {
    pub(super) fn load_masked(&self, ty: Type, start: Value, places: Value) -> Value {
        let load =
            self.b.intrinsic("masked.load", &[ty, start.ty()], &[start, places, ty.poison()]);
        load.add_call_attribute(Place::Param(0), "align", 1)
    }

    pub(super) fn store_masked(&self, vector: Value, start: Value, places: Value) {
        let types = [vector.ty(), start.ty()];
        let store = self.b.intrinsic("masked.store", &types, &[vector, start, places]);
        store.add_call_attribute(Place::Param(1), "align", 1);
    }

    /// Where masks are dear, a register gets one only if it is partly stored. A masked store is microcode on Zen 3:
    /// with one for each register, `bitonic` takes 1.8 times as long there.
    pub(super) fn store_by_registers(&self, vector: Value, start: Value, places: Value) {
        let (b, size) = (self.b, self.b.module.size_of(vector.ty().element()) as u32);
        let (count, each) = (vector.ty().lanes(), self.isa.vector_bytes() / size);
        if self.isa.has_cheap_masks() || count < each {
            return self.store_masked(vector, start, places);
        }
        let all_bits = self.lanes.bits(places);
        for first in (0..count).step_by(each as usize) {
            let part = |all: Value| b.shuffle(all, all.ty().poison(), first..first + each);
            let shifted = b.binary(Op::LShr, all_bits, all_bits.ty().constant(first.into()));
            let bits = b.resize(shifted, b.cx.int(each), false);
            let start = b.field(start, (first * size) as usize);
            let [any, whole, partly, after] = [(); 4].map(|()| b.new_block(""));
            b.branch(b.compare(Predicate::Ne, bits, bits.ty().zero()), any, after);
            b.move_to(any);
            b.branch(b.compare(Predicate::Eq, bits, bits.ty().constant(-1)), whole, partly);
            b.move_to(whole);
            b.store(part(vector), start).aligned(1);
            b.jump(after);
            b.move_to(partly);
            self.store_masked(part(vector), start, part(places));
            b.jump(after);
            b.move_to(after);
        }
    }

    /// Whether idle lanes should read their places too, and write back what they found. They may in shared memory,
    /// which has margins and one OS thread. With masks there, `reduce` takes 1.2 times as long on Zen 3.
    pub(super) fn can_blend(&self, access: Value, address: &Wide) -> bool {
        let Wide::Linear { stride, .. } = address else { return false };
        let row_bytes = stride.unsigned_abs().saturating_mul(self.lanes.layout.columns.into());
        let origins = ir::address_of(access).map(ir::origins).unwrap_or_default();
        !self.isa.has_cheap_masks()
            && row_bytes <= MARGIN_BYTES
            && origins.iter().all(|origin| self.shared.contains(origin))
    }

    pub(super) fn store_blended(&self, vector: Value, start: Value, places: Value) {
        // Unless it is frozen, LLVM may make a masked store of the three.
        let found = self.b.freeze(self.b.load(vector.ty(), start).aligned(1));
        self.b.store(self.b.select(places, vector, found), start).aligned(1);
    }
}
