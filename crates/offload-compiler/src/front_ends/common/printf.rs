//! C's `printf`, as a line of the log. The host formats it.

use offload_core::image::{Conversion, ConversionKind, KernelTable, Log, Piece};

use super::log;
use crate::ir::edit;
use crate::llvm::{Builder, Module, Op, Predicate, Value};

/// Stands for the log, until it is known how long a line can be.
pub(crate) const LOG: &str = "printf.log";

/// The most conversions in one format. CUDA's limit is 32 arguments.
const MAX_CONVERSIONS: usize = 128;

pub(crate) struct Format {
    text: String,
    conversions: Vec<Conversion>,
}

impl Format {
    /// `quote` shows a piece of the text in an error.
    pub(crate) fn parse(text: String, quote: impl Fn(&str) -> String) -> Result<Self, String> {
        let conversions = Conversion::all_in(&text)
            .map_err(|piece| format!("{} is no conversion", quote(piece)))?;
        if conversions.len() > MAX_CONVERSIONS {
            return Err(format!("the format has more than {MAX_CONVERSIONS} conversions"));
        }
        Ok(Self { text, conversions })
    }

    /// How many arguments it takes.
    pub(crate) fn arguments(&self) -> usize {
        self.conversions.iter().map(|it| it.stars + 1).sum()
    }

    /// Appends a line, and says how many words that has. `next` gives the next argument as an `i64`, given its size.
    pub(crate) fn print(
        &self,
        b: &Builder<'_>,
        table: &mut KernelTable,
        mut next: impl FnMut(usize) -> Value,
    ) -> usize {
        let mut words = Vec::new();
        for conversion in &self.conversions {
            let stars = Vec::from_iter((0..conversion.stars).map(|_| next(4)));
            words.extend(&stars);
            match conversion.kind {
                ConversionKind::Int => words.push(next(4)),
                ConversionKind::Text => {
                    let stated = conversion.precision.map(|most| b.cx.i64(most as u64));
                    let starred =
                        stars.last().copied().filter(|_| conversion.has_starred_precision);
                    let most = stated.or(starred).unwrap_or(b.cx.i64(u64::MAX));
                    words.extend(read_text(b, next(8), most));
                }
                _ => words.push(next(8)),
            }
        }
        let declare = || b.module.declare_variable(LOG, b.cx.bytes(0));
        let log = b.module.variable(LOG).unwrap_or_else(declare);
        table.print_sites.push(vec![Piece::Printf(self.text.clone())]);
        log::append(b, log.0, table.print_sites.len() - 1, &words);
        words.len()
    }
}

/// Comes after the last [`Format::print`].
pub(crate) fn define_log(module: &Module, table: &mut KernelTable) {
    if let Some(stand_in) = module.variable(LOG) {
        let words = table.print_sites.iter().map(|message| Log::words_of(message)).max();
        stand_in.0.replace_uses_with(log::define(module, table, words.unwrap_or(0)));
    }
}

/// Copies a string to words, as far as its NUL or `most` bytes.
fn read_text(b: &Builder<'_>, address: Value, most: Value) -> Vec<Value> {
    let (word, bytes) = (b.cx.int(64), 8 * Conversion::TEXT_WORDS);
    let is_not_zero = |value: Value| b.compare(Predicate::Ne, value, value.ty().zero());
    let copy = edit::variable(b, b.cx.bytes(bytes as u64)).aligned(8);
    let words = || (0..bytes).step_by(8).map(|offset| b.field(copy, offset));
    words().for_each(|place| _ = b.store(word.zero(), place));
    let most = b.intrinsic("umin", &[word], &[most, b.cx.i64(bytes as u64)]);
    let (before, turn, after) = (b.block(), b.new_block("text"), b.new_block(""));
    b.branch(b.and(is_not_zero(address), is_not_zero(most)), turn, after);

    b.move_to(turn);
    let at = b.phi(word, &[(word.zero(), before)]);
    let found = b.load(b.cx.int(8), b.cast(Op::IntToPtr, b.add(address, at), b.cx.ptr()));
    b.store(found, b.offset(copy, at));
    let next = b.add(at, word.constant(1));
    at.add_incoming(next, turn);
    b.branch(b.and(is_not_zero(found), b.compare(Predicate::Ult, next, most)), turn, after);

    b.move_to(after);
    words().map(|place| b.load(word, place)).collect()
}
