//! Lane operations. A kernel that has any is widened to just one lane group, which runs in step.

use super::Widener;
use super::wide::Wide;
use crate::llvm::{Op, Value};
use crate::portable::LaneOp;
use crate::targets::common::cpu::Isa;

impl Widener<'_> {
    pub(super) fn exchange(&self, call: Value, op: LaneOp) -> Option<Wide> {
        let (b, lanes) = (self.b, &self.lanes);
        let bits = |mask| b.resize(lanes.bits(mask), b.cx.int(64), false);
        Some(match op {
            LaneOp::Id => unreachable!("it became arithmetic when the kernel was placed"),
            LaneOp::Sync => return None,
            LaneOp::Mask => Wide::uniform(bits(self.mask)),
            LaneOp::Ballot => {
                let yes = bits(lanes.restrict(self.mask, self.vector(call.operand(1))));
                match self.wide(call.operand(0)).as_uniform() {
                    Some(members) => Wide::uniform(b.and(members, yes)),
                    None => Wide::Varying(b.and(self.vector(call.operand(0)), lanes.splat(yes))),
                }
            }
            LaneOp::Shuffle | LaneOp::LooseShuffle => {
                let (source, value) = (call.operand(1), call.operand(2));
                if let Some(value) = self.wide(value).as_uniform() {
                    return Some(Wide::uniform(value));
                }
                let values = b.freeze(self.vector(value));
                let wrap =
                    |lane: Value| b.and(lane, lane.ty().constant((lanes.count() - 1).into()));
                match self.wide(source).as_uniform() {
                    Some(lane) => Wide::uniform(b.extract_lane(values, wrap(lane))),
                    None => {
                        Wide::Varying(self.permute(values, wrap(b.freeze(self.vector(source)))))
                    }
                }
            }
        })
    }

    /// Gives each lane the element of `values` that `sources` names. LLVM folds either form to a
    /// fixed shuffle if the sources are constants.
    fn permute(&self, values: Value, sources: Value) -> Value {
        let (b, count) = (self.b, self.lanes.count());
        let part = |vector: Value, index: u32, size: u32| {
            b.shuffle(vector, vector.ty().poison(), index * size..(index + 1) * size)
        };
        match self.isa {
            Isa::Avx512 => {
                let [low, high] = [0, 1].map(|half| part(values, half, 16));
                let name = "x86.avx512.vpermi2var.d.512";
                let half = |half| b.intrinsic(name, &[], &[low, part(sources, half, 16), high]);
                self.lanes.join(vec![half(0), half(1)])
            }
            _ => (0..count).map(|lane| b.cx.i32(lane)).fold(values.ty().poison(), |whole, lane| {
                let source = b.cast(Op::ZExt, b.extract_lane(sources, lane), b.cx.int(64));
                b.insert_lane(whole, b.extract_lane(values, source), lane)
            }),
        }
    }
}
