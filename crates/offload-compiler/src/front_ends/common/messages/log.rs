//! Printing, as plain IR that appends to the program's [`Log`].

use offload_core::image::{GlobalInfo, KernelTable, Log, TypeInfo};

use crate::ir::edit;
use crate::llvm::{Builder, Module, Op, Predicate, Update, Value};
use crate::portable::parts::Sites;

const SYMBOL: &str = "__offload_log";

/// Adds the log, for lines of up to `most_values` words.
pub(crate) fn define(module: &Module, table: &mut KernelTable, most_values: usize) -> Value {
    let len = Log::HEADER + Log::CAPACITY + most_values;
    let log = module.add_variable(SYMBOL, module.cx.bytes(8 * len as u64).zero(), 0);
    log.export();
    table.globals.push(GlobalInfo::new(Log::NAME, SYMBOL, TypeInfo::new("u64", 8, 8, 0), len));
    table.globals.sort_by(|a, b| a.name.cmp(&b.name));
    log.0.aligned(8)
}

/// Appends a line.
pub(crate) fn append(b: &Builder<'_>, log: Value, site: usize, values: &[Value]) {
    let count = |word: usize, more: usize| {
        b.atomic(Update::Binary(Op::Add), b.field(log, 8 * word), b.cx.i64(more as u64))
    };
    let start = count(0, 1 + values.len());
    let write = || {
        let line = b.offset(log, b.mul(start, b.cx.i64(8)));
        let site = b.resize(Sites::Print.in_whole(b, b.cx.i32(site as u32)), b.cx.int(64), false);
        for (index, &word) in (Log::HEADER..).zip([site].iter().chain(values)) {
            b.store(word, b.field(line, 8 * index)).aligned(8);
        }
        None
    };
    let has_room = b.compare(Predicate::Ult, start, b.cx.i64(Log::CAPACITY as u64));
    edit::usually(b, has_room, write, || {
        count(1, 1);
        None
    });
}
