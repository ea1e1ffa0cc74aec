//! Turning panics and prints into numbered sites, whose values the host formats.
//!
//! A call of the standard library's machinery becomes a [`Draft`]. What it shows lies behind
//! pointers, so each step loads more, and lets LLVM forward what was stored there.

pub(crate) mod log;
mod panics;
mod template;
mod values;

use offload_core::abi::PanicRecord;
use offload_core::image::{Format, KernelTable, PanicSite, Piece, ValueType};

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

#[derive(Clone)]
enum Part {
    Text(String),
    /// A value's address, and the function that would format it.
    Untyped([Value; 2], Format),
    /// A string's address and length.
    Str([Value; 2], Format),
    Number(Vec<Value>, ValueType, Format),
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
            Self::Number(values, ..) => values,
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
    let mut drafts = panics.drafts(module);
    for anchor in module.calls_to(PRINT) {
        let b = Builder::before(module, anchor);
        let parts = Part::of_arguments(&b, anchor.operand(0), anchor.operand(1));
        drafts.push(Draft { anchor, parts: parts.unwrap_or(vec![Part::text("_")]), panic: None });
    }
    settle(module, &mut drafts, |part| matches!(part, Part::Untyped(..)))?;
    drafts.iter_mut().for_each(|draft| draft.load_values(module));
    settle(module, &mut drafts, |part| matches!(part, Part::Str(..)))?;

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
            edit::expand(module, anchor, |b| {
                log::append(b, log, site, &values);
                None
            });
        }
    }
    module.run("function(unreachableblockelim,sroa,adce),globaldce", None)
}

fn number_in<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|other| *other == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}

/// Simplifies the functions that have an `is_unsettled` part. Meanwhile each message in them is a
/// call of a function of its own, which takes all its values and so keeps track of them.
fn settle(module: &Module, drafts: &mut Vec<Draft>, is_unsettled: fn(&Part) -> bool) -> Result<()> {
    let function_of = |draft: &Draft| draft.anchor.block().function();
    let mut functions: Vec<Function> = Vec::new();
    for draft in drafts.iter().filter(|draft| draft.parts.iter().any(is_unsettled)) {
        number_in(&mut functions, function_of(draft));
    }
    let mut holders = Vec::new();
    for draft in drafts.iter_mut() {
        holders.push(functions.contains(&function_of(draft)).then(|| draft.hold(module)));
    }
    for function in functions {
        module.run_on(
            function,
            "sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,sroa,instsimplify",
        )?;
    }
    let mut holders = holders.into_iter();
    drafts.retain_mut(|draft| {
        let Some(holder) = holders.next().flatten() else { return true };
        let Some(call) = holder.calls().pop() else { return false };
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
            Part::Untyped([address, formatter], format) => {
                match formatter.as_function().and_then(formatted_by) {
                    Some((ty, style)) => values::read(&b, address, &ty, style, &format),
                    None => vec![Part::text("_")],
                }
            }
            part => vec![part],
        };
        self.parts = self.parts.drain(..).flat_map(load).collect();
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
