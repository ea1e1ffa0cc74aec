//! Turning panics and prints into numbered sites, whose values the host formats.
//!
//! A call of the standard library's machinery becomes a [`Draft`]. What it shows lies behind
//! pointers, so each step loads more, and lets LLVM forward what was stored there. Numbers and strings are
//! read as [`values`], and any other type by its own code, as [`recorders`] describes.

pub(crate) mod log;
mod panics;
mod record;
mod recorders;
mod template;
mod values;

use offload_core::abi::PanicRecord;
use offload_core::image::{DebugStep, Format, KernelTable, PanicSite, Piece, ValueType};

pub(super) use panics::Panics;
use template::Item;
pub(super) use values::formatted_by;

use crate::error::Result;
use crate::ir::constant::{self, Constant};
use crate::ir::{self, edit};
use crate::llvm::{Builder, Function, Module, Place, Predicate, Value};
use crate::portable;

/// What `kprintln!` calls, with a `core::fmt::Arguments`.
const PRINT: &str = "__offload_print_fmt";

/// The size of a `core::fmt::rt::Argument`: a value's address and the function that formats it.
const ARGUMENT_BYTES: usize = 16;

/// The most words for the record of one printed value.
const PRINTED_WORDS: usize = 64;

/// The passes that forward what was stored.
const SETTLE: &str = "sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,sroa,instsimplify";

#[derive(Clone)]
enum Part {
    Text(String),
    /// A value's address, and the function that would format it.
    Untyped([Value; 2], Format),
    /// A string's address and length.
    Str([Value; 2], Format),
    Number(Vec<Value>, ValueType, Format),
    Recorded(Vec<Value>, Vec<DebugStep>),
}

impl Part {
    fn text(text: &str) -> Self {
        Self::Text(text.into())
    }

    fn unsigned(value: Value) -> Self {
        Self::Number(vec![value], ValueType::Unsigned(64), Format::default())
    }

    fn values(&mut self) -> &mut [Value] {
        match self {
            Self::Text(_) => &mut [],
            Self::Untyped(values, _) | Self::Str(values, _) => values,
            Self::Number(values, ..) | Self::Recorded(values, _) => values,
        }
    }

    /// The parts of the `core::fmt::Arguments` that is passed as these two values.
    fn of_arguments(b: &Builder<'_>, template: Value, arguments: Value) -> Option<Vec<Self>> {
        let part = |item| match item {
            Item::Text(text) => Self::Text(text),
            Item::Placeholder(index, format) => {
                let field =
                    |at| b.load(b.cx.ptr(), b.field(arguments, index * ARGUMENT_BYTES + at));
                Self::Untyped([field(0), field(8)], format)
            }
        };
        Some(template::read(b.module, template, arguments)?.into_iter().map(part).collect())
    }
}

struct Draft {
    /// The call that holds the message's place.
    anchor: Value,
    parts: Vec<Part>,
    /// Where a panic is, with no message yet. It is `None` for a print.
    panic: Option<PanicSite>,
}

/// Gives each panic and print a site in `table`. Locations are constants once helpers are inlined.
pub(super) fn record(module: &Module, panics: &Panics, table: &mut KernelTable) -> Result<()> {
    let kernels =
        Vec::from_iter(table.kernels.iter().map(|kernel| portable::function_of(module, kernel)));
    let mut drafts = find(module, panics, &ir::reachable(&kernels));
    read(module, &mut drafts, true)?;
    // The code that records a value may panic too.
    module.run("globaldce", None)?;
    let more = find(module, panics, &module.definitions());
    if !more.is_empty() {
        drafts.extend(more);
        read(module, &mut drafts, false)?;
    }

    let messages: Vec<_> = drafts.iter().map(|draft| draft.finish(module)).collect();
    let most = |panics: bool| {
        let all = drafts.iter().zip(&messages).filter(|(draft, _)| draft.panic.is_some() == panics);
        all.map(|(_, (_, values))| values.len()).max()
    };
    portable::declare_panic(module, most(true).unwrap_or(0));
    let log = most(false).map(|most| log::define(module, table, most));
    for (Draft { anchor, panic, .. }, (message, values)) in drafts.into_iter().zip(messages) {
        if let Some(mut site) = panic {
            site.message = message;
            let site = module.cx.i32(number_in(&mut table.panic_sites, site) as u32);
            portable::panic(&edit::end_block_at(module, anchor), site, &values);
        } else if let Some(log) = log {
            let site = number_in(&mut table.print_sites, message);
            edit::detach_records(module, anchor);
            edit::expand(module, anchor, |b| {
                log::append(b, log, site, &values);
                None
            });
        }
    }
    module.run("function(unreachableblockelim,sroa,adce),globaldce", None)
}

/// The messages of some functions, but for those that have been read.
fn find(module: &Module, panics: &Panics, functions: &[Function]) -> Vec<Draft> {
    let mut drafts = panics.drafts(module, functions);
    for anchor in module
        .calls_to(PRINT)
        .into_iter()
        .filter(|call| functions.contains(&call.block().function()))
    {
        let b = Builder::before(module, anchor);
        let parts = Part::of_arguments(&b, anchor.operand(0), anchor.operand(1));
        drafts.push(Draft { anchor, parts: parts.unwrap_or(vec![Part::text("_")]), panic: None });
    }
    drafts
}

/// Leaves no part untyped.
fn read(module: &Module, drafts: &mut Vec<Draft>, may_record: bool) -> Result<()> {
    settle(module, drafts, |part| matches!(part, Part::Untyped(..)), false)?;
    drafts.iter_mut().for_each(|draft| draft.load_values(module));
    if may_record
        && drafts
            .iter()
            .flat_map(|draft| &draft.parts)
            .any(|part| matches!(part, Part::Untyped(..)))
    {
        recorders::prepare(module)?;
    }
    drafts.iter_mut().for_each(|draft| draft.record_the_rest(module, may_record));
    let inlines =
        drafts.iter().flat_map(|draft| &draft.parts).any(|part| matches!(part, Part::Recorded(..)));
    settle(module, drafts, |part| matches!(part, Part::Str(..) | Part::Recorded(..)), inlines)
}

fn number_in<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|other| *other == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}

/// Simplifies the functions that have an `is_unsettled` part, and first inlines the recorders if there are some. Each message
/// becomes a call of a function of its own, which takes all its values and so keeps track of them.
fn settle(
    module: &Module,
    drafts: &mut Vec<Draft>,
    is_unsettled: fn(&Part) -> bool,
    inlines: bool,
) -> Result<()> {
    let mut functions: Vec<Function> = Vec::new();
    for draft in drafts.iter().filter(|draft| draft.parts.iter().any(is_unsettled)) {
        number_in(&mut functions, draft.anchor.block().function());
    }
    let holders = Vec::from_iter(drafts.iter_mut().map(|draft| draft.hold(module)));
    if inlines {
        module.run("always-inline", None)?;
    }
    let passes = if inlines {
        &format!("sroa,instsimplify,simplifycfg<no-speculate-blocks>,{SETTLE}")
    } else {
        SETTLE
    };
    functions.into_iter().try_for_each(|function| module.run_on(function, passes))?;
    let mut holders = holders.into_iter();
    drafts.retain_mut(|draft| {
        let Some(call) = holders.next().and_then(|holder| holder.calls().pop()) else {
            return false;
        };
        let values = draft.parts.iter_mut().flat_map(Part::values);
        values.zip(call.arguments()).for_each(|(value, settled)| *value = settled);
        draft.anchor = call;
        true
    });
    Ok(())
}

impl Draft {
    fn hold(&mut self, module: &Module) -> Function {
        let values: Vec<_> =
            self.parts.iter_mut().flat_map(|part| part.values().to_vec()).collect();
        let types: Vec<_> = values.iter().map(|value| value.ty()).collect();
        let holder = module.add_function("message", module.cx.void().function(&types));
        Builder::before(module, self.anchor).call(holder, &values);
        self.anchor.replace_with(self.anchor.ty().poison());
        holder.add_attributes(Place::Function, &["nounwind"])
    }

    fn load_values(&mut self, module: &Module) {
        let b = Builder::before(module, self.anchor);
        let load = |part| match part {
            Part::Untyped([address, formatter], ref format) => {
                let typed = formatter.as_function().and_then(formatted_by);
                typed
                    .and_then(|(ty, style)| values::read(&b, address, &ty, style, format))
                    .unwrap_or(vec![part])
            }
            part => vec![part],
        };
        self.parts = self.parts.drain(..).flat_map(load).collect();
    }

    /// In a panic, such values share the words that the others leave.
    fn record_the_rest(&mut self, module: &Module, may_record: bool) {
        let is_left = |part: &Part| matches!(part, Part::Untyped(..));
        let mut count = self.parts.iter().filter(|part| is_left(part)).count();
        let taken = self
            .parts
            .iter_mut()
            .filter(|part| !is_left(part))
            .map(|part| part.values().len())
            .sum();
        let mut room = PanicRecord::VALUES.saturating_sub(taken);
        for part in &mut self.parts {
            let &mut Part::Untyped([address, formatter], ref format) = part else { continue };
            let most = if self.panic.is_some() { room / count } else { PRINTED_WORDS };
            let formatter = formatter.as_function().filter(|_| may_record && most > 0);
            *part = formatter
                .and_then(|formatter| recorders::make(module, formatter, format))
                .map_or(Part::text("_"), |it| {
                    let words = most.min(it.bytes / 8 + 1);
                    room = room.saturating_sub(words);
                    Part::Recorded(
                        record::fill(
                            &Builder::before(module, self.anchor),
                            it.function,
                            address,
                            words,
                        ),
                        it.steps,
                    )
                });
            count -= 1;
        }
    }

    /// The message, and the words to record for it.
    fn finish(&self, module: &Module) -> (Vec<Piece>, Vec<Value>) {
        let b = Builder::before(module, self.anchor);
        let room = if self.panic.is_some() { PanicRecord::VALUES } else { usize::MAX };
        let (mut pieces, mut words) = (Vec::new(), Vec::new());
        for part in self.parts.iter().cloned() {
            let (piece, own) = match part {
                Part::Text(text) => (Piece::Text(text), Vec::new()),
                Part::Number(own, ty, format) => (Piece::Value(ty, format), own),
                Part::Str([start, len], format) => string(&b, start, len, format),
                Part::Recorded(own, steps) => recorded(steps, own),
                Part::Untyped(..) => unreachable!("the values were loaded"),
            };
            if words.len() + own.len() <= room {
                pieces.push(piece);
                words.extend(own);
            } else {
                pieces.push(Piece::Text("_".into()));
            }
        }
        (pieces, words)
    }
}

/// A record that is constant becomes its text.
fn recorded(steps: Vec<DebugStep>, words: Vec<Value>) -> (Piece, Vec<Value>) {
    let piece = Piece::Recorded(steps, words.len());
    match words.iter().map(|word| word.as_unsigned()).collect::<Option<Vec<_>>>() {
        Some(fixed) => {
            (Piece::Text(PanicSite::new("", 0, 0, vec![piece]).format(&fixed)), Vec::new())
        }
        None => (piece, words),
    }
}

/// A string is shown if it is one of some constants.
fn string(b: &Builder<'_>, start: Value, len: Value, format: Format) -> (Piece, Vec<Value>) {
    let fixed = len.as_unsigned().and_then(|len| constant::text(b.module, start, len));
    let (mut texts, mut index) = (Vec::new(), b.cx.i64(u64::MAX));
    if let Some(text) = fixed {
        if format == Format::default() {
            return (Piece::Text(text), Vec::new());
        }
        (texts, index) = (vec![text], b.cx.i64(0));
    } else {
        for origin in ir::origins(start) {
            let bytes = Constant::at(b.module, origin).and_then(Constant::bytes);
            if let Some(text) = bytes.and_then(|bytes| String::from_utf8(bytes).ok()) {
                let is_this = b.compare(Predicate::Eq, start, origin);
                index = b.select(is_this, b.cx.i64(texts.len() as u64), index);
                texts.push(text);
            }
        }
    }
    (Piece::Value(ValueType::OneOf(texts), format), vec![index, len])
}
