//! The memory in which a thread records a value's [`DebugStep`]s.
//!
//! It is passed as a `Formatter`, and so starts with that many zeros. Code that reads them finds no options.

use offload_core::image::DebugStep;

use crate::ir::edit;
use crate::llvm::{Builder, Function, Predicate, Value};

/// After those come the address of the bytes, how many are taken, and how many there are.
const START: usize = 32;
const TAKEN: usize = 40;
const ROOM: usize = 48;

/// What finds no room is written beyond the end, where the longest step fits.
const SPARE: u64 = 24;

/// Has `recorder` record the value at an address, and gives the words of its record.
pub(super) fn fill(
    b: &Builder<'_>,
    recorder: Function,
    address: Value,
    words: usize,
) -> Vec<Value> {
    let zeroed = |bytes| {
        let variable = edit::variable(b, b.cx.bytes(bytes)).aligned(8);
        (0..bytes as usize)
            .step_by(8)
            .for_each(|at| _ = b.store(b.cx.i64(0), b.field(variable, at)));
        variable
    };
    let (record, bytes) = (zeroed(ROOM as u64 + 8), zeroed(8 * words as u64 + SPARE));
    b.store(bytes, b.field(record, START));
    b.store(b.cx.i64(8 * words as u64), b.field(record, ROOM));
    b.call(recorder, &[address, record]);
    (0..words).map(|word| b.load(b.cx.int(64), b.field(bytes, 8 * word))).collect()
}

fn taken_and_room(b: &Builder<'_>, record: Value) -> [Value; 2] {
    [TAKEN, ROOM].map(|field| b.load(b.cx.int(64), b.field(record, field)))
}

pub(super) fn has_room(b: &Builder<'_>, record: Value) -> Value {
    let [taken, room] = taken_and_room(b, record);
    b.compare(Predicate::Ult, taken, room)
}

/// The place for some more bytes. The last byte is kept for the mark of a cut.
fn take(b: &Builder<'_>, record: Value, bytes: usize) -> Value {
    let (start, [taken, room]) =
        (b.load(b.cx.ptr(), b.field(record, START)), taken_and_room(b, record));
    b.store(b.cx.int(8).constant(DebugStep::CUT.into()), b.offset(start, taken));
    let end = b.add(taken, b.cx.i64(bytes as u64));
    let fits = b.compare(Predicate::Ult, end, room);
    b.store(b.select(fits, end, room), b.field(record, TAKEN));
    b.offset(start, b.select(fits, taken, room))
}

/// Appends a byte and any integer, and says how many bytes those are.
pub(super) fn append(b: &Builder<'_>, record: Value, number: u8, bits: Option<Value>) -> usize {
    let bytes = bits.map_or(0, |bits| b.module.stored_size_of(bits.ty()) as usize);
    let place = take(b, record, 1 + bytes);
    b.store(b.cx.int(8).constant(number.into()), place);
    bits.inspect(|&bits| _ = b.store(bits, b.field(place, 1)).aligned(1));
    1 + bytes
}

pub(super) fn append_string(b: &Builder<'_>, record: Value, start: Value, len: Value) {
    let [_, room] = taken_and_room(b, record);
    edit::repeat(b, b.intrinsic("umin", &[len.ty()], &[len, room]), |at| {
        b.store(b.load(b.cx.int(8), b.offset(start, at)), take(b, record, 1));
    });
    append(b, record, DebugStep::END_OF_STRING, None);
}
