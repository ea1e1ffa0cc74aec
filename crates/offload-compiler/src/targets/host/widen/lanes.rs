//! Operations on vectors with one element for each lane, and on masks.
//!
//! The wide form of an aggregate is an aggregate of vectors.

use crate::llvm::{Builder, Kind, Op, Predicate, Type, Value};
use crate::portable::divergence::Shape;
use crate::targets::host::layout::Layout;

/// The type that holds a value of `ty` for each of `lanes`.
pub(super) fn wide_type(ty: Type, lanes: u32) -> Type {
    if ty.is_scalar() {
        return ty.vector(lanes);
    }
    let members: Vec<_> = ty.members().into_iter().map(|member| wide_type(member, lanes)).collect();
    ty.context().structure(&members)
}

pub(super) struct Lanes<'a> {
    pub(super) b: &'a Builder<'a>,
    pub(super) layout: Layout,
}

impl<'a> Lanes<'a> {
    pub(super) fn new(b: &'a Builder<'a>, layout: Layout) -> Self {
        Self { b, layout }
    }

    pub(super) fn count(&self) -> u32 {
        self.layout.lanes()
    }

    /// How many scalars a linear value of this shape has.
    pub(super) fn rows_of(&self, shape: Shape) -> usize {
        if shape.is_by_row() { self.layout.rows as usize } else { 1 }
    }

    pub(super) fn wide_type(&self, ty: Type) -> Type {
        wide_type(ty, self.count())
    }

    /// Makes an aggregate of type `ty`, member by member, from the members of `parts`.
    fn by_member(
        &self,
        ty: Type,
        parts: &[Value],
        make: impl Fn(Type, &[Value]) -> Value,
    ) -> Value {
        (0..).zip(ty.members()).fold(ty.poison(), |whole, (index, member)| {
            let parts: Vec<_> =
                parts.iter().map(|&part| self.b.extract_member(part, index)).collect();
            self.b.insert_member(whole, make(member, &parts), index)
        })
    }

    pub(super) fn splat(&self, value: Value) -> Value {
        self.spread(&[value])
    }

    /// Gives all lanes one value, or the lanes of each row their own.
    pub(super) fn spread(&self, values: &[Value]) -> Value {
        let (b, ty) = (self.b, values[0].ty());
        if !ty.is_scalar() {
            return self.by_member(self.wide_type(ty), values, |_, members| self.spread(members));
        }
        let each = self.count() / values.len() as u32;
        let fill = |&value: &Value| {
            let first = b.insert_lane(ty.vector(each).poison(), value, b.cx.i32(0));
            b.shuffle(first, first.ty().poison(), (0..each).map(|_| 0))
        };
        self.join(values.iter().map(fill).collect())
    }

    /// Puts a power of two of vectors end to end.
    pub(super) fn join(&self, mut parts: Vec<Value>) -> Value {
        while parts.len() > 1 {
            let pair =
                |pair: &[Value]| self.b.shuffle(pair[0], pair[1], 0..2 * pair[0].ty().lanes());
            parts = parts.chunks(2).map(pair).collect();
        }
        parts[0]
    }

    /// One row's part of a vector.
    pub(super) fn row(&self, vector: Value, row: u32) -> Value {
        let columns = self.layout.columns;
        self.b.shuffle(vector, vector.ty().poison(), row * columns..(row + 1) * columns)
    }

    /// Gives each lane the element of the lane whose number differs in `bits`, within its row.
    pub(super) fn swap(&self, vector: Value, bits: Value) -> Value {
        let b = self.b;
        (0..self.layout.columns.ilog2()).map(|power| 1 << power).fold(vector, |vector, bit: u32| {
            let swapped =
                b.shuffle(vector, vector.ty().poison(), (0..self.count()).map(|lane| lane ^ bit));
            let is_set = b.compare(Predicate::Ne, b.and(bits, b.cx.i32(bit)), b.cx.i32(0));
            b.select(is_set, swapped, vector)
        })
    }

    /// One lane's value, of type `ty`.
    pub(super) fn extract(&self, wide: Value, ty: Type, lane: Value) -> Value {
        if ty.is_scalar() {
            return self.b.extract_lane(wide, lane);
        }
        self.by_member(ty, &[wide], |member, parts| self.extract(parts[0], member, lane))
    }

    pub(super) fn blend(&self, mask: Value, yes: Value, no: Value) -> Value {
        if yes.ty().kind() == Kind::Vector {
            return self.b.select(mask, yes, no);
        }
        self.by_member(yes.ty(), &[yes, no], |_, parts| self.blend(mask, parts[0], parts[1]))
    }

    /// The lanes of `mask` in which `condition` holds. In the others it may be poison.
    pub(super) fn restrict(&self, mask: Value, condition: Value) -> Value {
        if self.is_full(mask) {
            condition
        } else {
            self.b.select(mask, condition, mask.ty().zero())
        }
    }

    /// Whether a mask is known to have every lane.
    pub(super) fn is_full(&self, mask: Value) -> bool {
        mask == mask.ty().constant(-1)
    }

    /// A mask as an integer.
    pub(super) fn bits(&self, mask: Value) -> Value {
        let ty = self.b.cx.int(mask.ty().lanes());
        if self.is_full(mask) { ty.constant(-1) } else { self.b.cast(Op::BitCast, mask, ty) }
    }

    pub(super) fn any(&self, mask: Value) -> Value {
        let bits = self.bits(mask);
        self.b.compare(Predicate::Ne, bits, bits.ty().zero())
    }

    pub(super) fn all(&self, mask: Value) -> Value {
        let bits = self.bits(mask);
        self.b.compare(Predicate::Eq, bits, bits.ty().constant(-1))
    }

    /// The number of the first lane among [`bits`](Self::bits) that are not all zero.
    pub(super) fn first(&self, bits: Value) -> Value {
        let word = self.b.resize(bits, self.b.cx.int(64), false);
        self.b.intrinsic("cttz", &[word.ty()], &[word, self.b.cx.bool(true)])
    }

    pub(super) fn last(&self, bits: Value) -> Value {
        let word = self.b.resize(bits, self.b.cx.int(64), false);
        let above = self.b.intrinsic("ctlz", &[word.ty()], &[word, self.b.cx.bool(true)]);
        self.b.binary(Op::Sub, self.b.cx.i64(63), above)
    }

    /// Builds a loop over the lanes of a mask that has some.
    pub(super) fn each(&self, mask: Value, body: impl FnOnce(Value)) {
        let (b, bits) = (self.b, self.bits(mask));
        let (before, top, after) = (b.block(), b.new_block("lane"), b.new_block(""));
        b.jump(top);
        b.move_to(top);
        let left = b.phi(bits.ty(), &[(bits, before)]);
        body(self.first(left));
        let rest = b.and(left, b.add(left, bits.ty().constant(-1)));
        left.add_incoming(rest, b.block());
        b.branch(b.compare(Predicate::Ne, rest, bits.ty().zero()), top, after);
        b.move_to(after);
    }
}
