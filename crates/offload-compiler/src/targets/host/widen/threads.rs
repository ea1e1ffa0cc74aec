//! Which thread each lane is.
//!
//! The driver gives the index of a group's first thread, or for a [run](Layout::is_run) its number.

use super::Widener;
use super::wide::Wide;
use crate::llvm::{Op, Predicate, Value};
use crate::targets::host::layout::Layout;
use crate::targets::host::scratch::Tail;

impl Widener<'_> {
    /// Gives each lane its own thread index, from that of the group's first.
    pub(super) fn spread_indices(&mut self, old: Tail) {
        let (b, columns) = (self.b, u64::from(self.lanes.layout.columns));
        let ([x, y, _], [first_x, first_y, _]) =
            (old.answers.thread_id, self.tail.answers.thread_id);
        let starts = [(x, first_x, 0), (y, first_y, 1), (old.lane, b.cx.i64(0), columns)];
        for (param, first, per_row) in starts {
            let shape = self.divergence.shape(param);
            let rows = 0..self.lanes.rows_of(shape) as u64;
            let bases = rows.map(|row| b.add(first, b.cx.i64(row * per_row))).collect();
            self.values.insert(param, Wide::linear(bases, shape.stride().unwrap_or(0)));
        }
        if self.lanes.layout.is_run {
            let first = Wide::linear(vec![first_x], 1);
            let indices =
                self.split_number(first.vector(&self.lanes), |size| self.lanes.splat(size));
            self.values.extend(old.answers.thread_id.into_iter().zip(indices.map(Wide::Varying)));
        }
    }

    /// The index of the thread with a number, which is a scalar or a vector as `spread` makes sizes.
    fn split_number(&self, number: Value, spread: impl Fn(Value) -> Value) -> [Value; 3] {
        let b = self.b;
        // Multiplying by a rounded-up reciprocal divides numbers this small exactly.
        let divide = |number: Value, size: Value| {
            let reciprocal = b.add(b.binary(Op::UDiv, b.cx.i64(1 << 22), size), b.cx.i64(1));
            let quotient =
                b.binary(Op::LShr, b.mul(number, spread(reciprocal)), number.ty().constant(22));
            (quotient, b.binary(Op::Sub, number, b.mul(quotient, spread(size))))
        };
        let [width, height, _] = self.tail.answers.num_threads;
        let (rows, x) = divide(number, width);
        let (z, y) = divide(rows, height);
        [x, y, z]
    }

    /// The index of the thread in one lane.
    pub(super) fn thread_in(&self, lane: Value) -> [Value; 3] {
        let (b, layout) = (self.b, self.lanes.layout);
        let [first_x, first_y, z] = self.tail.answers.thread_id;
        if layout.is_run {
            return self.split_number(b.add(first_x, lane), |size| size);
        }
        let [x, y] =
            [Op::URem, Op::UDiv].map(|op| b.binary(op, lane, b.cx.i64(layout.columns.into())));
        [b.add(first_x, x), b.add(first_y, y), z]
    }

    /// The lanes that are threads, in a group that may overhang its block.
    pub(super) fn lanes_in_block(&self) -> Value {
        let (b, Layout { columns, rows, is_run, .. }) = (self.b, self.lanes.layout);
        let within = |axis: usize, place: &dyn Fn(u32) -> u32| {
            let sizes @ [width, height, depth] = self.tail.answers.num_threads;
            let size = if is_run { b.mul(b.mul(width, height), depth) } else { sizes[axis] };
            let left = b.binary(Op::Sub, size, self.tail.answers.thread_id[axis]);
            let places: Vec<_> = (0..columns * rows).map(|lane| b.cx.i32(place(lane))).collect();
            b.compare(
                Predicate::Ult,
                Value::vector(&places),
                self.lanes.splat(b.resize(left, b.cx.int(32), false)),
            )
        };
        let in_x = within(0, &|lane| lane % columns);
        if rows == 1 { in_x } else { b.and(in_x, within(1, &|lane| lane / columns)) }
    }
}
