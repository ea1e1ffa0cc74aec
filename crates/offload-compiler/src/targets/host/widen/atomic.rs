//! Atomic operations whose lanes all use one address, as for a counter.

use super::Widener;
use crate::llvm::{Op, Update, Value};

impl Widener<'_> {
    /// Combines the lanes' operands, and updates memory once. It is `None` if that cannot be done.
    pub(super) fn combined_update(&self, atomic: Value) -> Option<Value> {
        let (b, ty, update) = (self.b, atomic.ty(), atomic.update()?);
        let address = self.wide(atomic.operand(0)).as_uniform()?;
        let sign = 1i64 << (ty.int_bits().filter(|&bits| bits <= 64)? - 1);
        let (combine, name, neutral) = match update {
            Update::Binary(Op::Add | Op::Sub) => (Update::Binary(Op::Add), "add", 0),
            Update::Binary(Op::And) => (update, "and", -1),
            Update::Binary(Op::Or) => (update, "or", 0),
            Update::Binary(Op::Xor) => (update, "xor", 0),
            Update::Extreme(name @ "umin") => (update, name, -1),
            Update::Extreme(name @ "umax") => (update, name, 0),
            Update::Extreme(name @ "smin") => (update, name, !sign),
            Update::Extreme(name @ "smax") => (update, name, sign),
            _ => return None,
        };
        let neutrals = self.lanes.wide_type(ty).constant(neutral);
        let operands = b.select(self.mask, self.vector(atomic.operand(1)), neutrals);
        let total = b.intrinsic(&format!("vector.reduce.{name}"), &[operands.ty()], &[operands]);
        let old = b.copy(atomic, |operand| operand);
        old.set_operand(0, address);
        old.set_operand(1, total);
        if atomic.users().is_empty() {
            return Some(neutrals);
        }
        // Each lane sees the operands of those before it.
        let count = self.lanes.count();
        let shift = |vector, by: u32| {
            b.shuffle(
                vector,
                neutrals,
                (0..count).map(|lane| lane.checked_sub(by).unwrap_or(count)),
            )
        };
        let distances = (0..count.ilog2()).map(|power| 1 << power);
        let earlier = distances
            .fold(shift(operands, 1), |sums, by| b.updated(combine, sums, shift(sums, by)));
        Some(b.updated(update, self.lanes.splat(old), earlier))
    }
}
