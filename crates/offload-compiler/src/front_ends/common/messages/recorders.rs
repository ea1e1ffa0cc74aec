//! Showing a value whose type has its own `Debug` or `Display`.
//!
//! That code is copied, with all that it calls. In the copies, each call of a `Formatter`'s method appends a [`DebugStep`] to a
//! [`record`](super::record), which takes the formatter's place. Each `dyn Debug` is a constant there, so its call is direct.

use std::collections::HashMap;

use offload_core::image::{DebugStep, Format, ValueType};

use super::template::{self, Item};
use super::{Part, record, values};
use crate::error::Result;
use crate::ir::constant::{self, Constant};
use crate::ir::graph::Graph;
use crate::ir::{self, edit};
use crate::llvm::{Builder, Function, Module, Op, Place, Type, Value};
use crate::symbols::path_of;

/// The most functions that one value may need, and the deepest that they may call each other.
const MAX_COPIES: usize = 500;
const MAX_DEPTH: usize = 64;

/// The size of a `&str`, a `&dyn Debug` and a `core::fmt::rt::Argument`.
const PAIR: usize = 16;

/// The code for one type and format.
pub(super) struct Recorder {
    /// `i1 (ptr value, ptr record)`
    pub(super) function: Function,
    pub(super) steps: Vec<DebugStep>,
    /// The most that it records.
    pub(super) bytes: usize,
}

/// Comes before any is made. It shows what `write!` puts in its arguments.
pub(super) fn prepare(module: &Module) -> Result<()> {
    let is_constructor = |path: String| {
        path.starts_with("<core::fmt::rt::Argument>::")
            || path.starts_with("<core::fmt::Arguments>::")
    };
    for constructor in module
        .definitions()
        .into_iter()
        .filter(|&it| is_constructor(path_of(it)) && !it.has_attribute("noinline"))
    {
        constructor.add_attributes(Place::Function, &["alwaysinline"]);
    }
    module.run("always-inline", None)
}

/// There is none if the code does what a record cannot stand for, or is recursive.
pub(super) fn make(module: &Module, formatter: Function, format: &Format) -> Option<Recorder> {
    let mut maker =
        Maker { module, steps: Vec::new(), copies: HashMap::new(), made: Vec::new(), depth: 0 };
    let Some((function, bytes)) = maker.copy(formatter, format) else {
        maker.made.into_iter().for_each(|copy| _ = edit::drop_body(module, copy));
        return None;
    };
    Some(Recorder { function, steps: maker.steps, bytes })
}

/// The method in the table of a `dyn Debug`, which follows the destructor, the size and the alignment.
pub(super) fn method_in(module: &Module, table: Value) -> Option<Value> {
    Constant::at(module, table)?.skip(24).pointer()
}

struct Maker<'m> {
    module: &'m Module,
    steps: Vec<DebugStep>,
    /// Each is `None` while it is made, and then has the most bytes that it records.
    copies: HashMap<(Function, Format), Option<(Function, usize)>>,
    made: Vec<Function>,
    depth: usize,
}

/// A call that is being replaced.
struct Site<'a, 'm> {
    maker: &'a mut Maker<'m>,
    b: &'a Builder<'a>,
    format: &'a Format,
    bytes: usize,
}

impl Maker<'_> {
    fn copy(&mut self, original: Function, format: &Format) -> Option<(Function, usize)> {
        let (module, key) = (self.module, (original, format.clone()));
        if let Some(known) = self.copies.get(&key) {
            return *known;
        } else if self.made.len() == MAX_COPIES || self.depth == MAX_DEPTH || !original.has_body() {
            return None;
        }
        self.copies.insert(key.clone(), None);
        let function = edit::copy_function(module, original);
        function.global().internalise();
        self.made.push(function);
        values::formatted_by(original)
            .map_or(Some(()), |_| name_inlined_methods(module, function))?;
        let pairs = resolve_arrays(module, function)?;

        self.depth += 1;
        let graph = Graph::of(function);
        let (loops, mut bytes) = (graph.loops(), 0usize);
        let in_loops = graph
            .nodes
            .iter()
            .enumerate()
            .map(|(node, block)| (block.instructions(), !loops.around(node).is_empty()));
        for (instructions, repeats) in Vec::from_iter(in_loops) {
            for call in instructions.into_iter().filter(|it| it.op() == Op::Call) {
                let own = self.rewrite(call, format, pairs.get(&call).map_or(&[], |it| it))?;
                bytes = bytes.saturating_add(if repeats && own > 0 { usize::MAX } else { own });
            }
        }
        self.depth -= 1;
        function.add_attributes(Place::Function, &["alwaysinline", "nounwind"]);
        self.copies.insert(key, Some((function, bytes)));
        Some((function, bytes))
    }

    /// Gives the most bytes that the call records.
    fn rewrite(&mut self, call: Value, format: &Format, pairs: &[Value]) -> Option<usize> {
        let callee = call.callee()?;
        let is_panic = callee.has_attribute("noreturn") && !callee.has_body();
        if is_panic || callee.intrinsic().is_some() || callee.name().starts_with("__offload_") {
            return Some(0);
        }
        let mut outcome = None;
        edit::expand(self.module, call, |b| {
            let mut site = Site { maker: self, b, format, bytes: 0 };
            let result = site.call(callee, call, pairs);
            outcome = result.map(|_| site.bytes);
            result.flatten()
        });
        outcome
    }
}

/// The standard library's own code has `write_str` and `write_fmt` inlined, as uses of the `dyn Write` in a formatter.
fn name_inlined_methods(module: &Module, function: Function) -> Option<()> {
    module.run_on(function, "lower-constant-intrinsics,simplifycfg<no-speculate-blocks>").ok()?;
    let Some(&formatter) = function.params().last() else { return Some(()) };
    let is_its_field =
        |value: Value| value.op() == Op::Load && ir::origins(value.operand(0)) == [formatter];
    for call in function.instructions().into_iter().filter(|it| it.op() == Op::Call) {
        let (name, rest) = match (call.callee().map(path_of).as_deref(), &call.arguments()[..]) {
            (Some("core::fmt::write"), &[writer, _, template, values]) if is_its_field(writer) => {
                ("write_fmt", [template, values])
            }
            (None, &[writer, start, len])
                if is_its_field(writer) && len.ty().int_bits().is_some() =>
            {
                ("write_str", [start, len])
            }
            _ => continue,
        };
        let signature = call.ty().function(&[formatter.ty(), rest[0].ty(), rest[1].ty()]);
        let method = module.declare(&format!("<core::fmt::Formatter>::{name}"), signature);
        call.replace_with(
            Builder::before(module, call).call(method, &[formatter, rest[0], rest[1]]),
        );
    }
    Some(())
}

/// Some methods take their fields in arrays, which the function has just filled. Gives the arrays' words for each such call.
fn resolve_arrays(module: &Module, function: Function) -> Option<HashMap<Value, Vec<Value>>> {
    let takes_arrays =
        |path: String| path.ends_with("_fields_finish") || path.ends_with(">::write_fmt");
    let calls = || {
        Vec::from_iter(
            function
                .instructions()
                .into_iter()
                .filter(|it| it.callee().map(path_of).is_some_and(takes_arrays)),
        )
    };
    if calls().is_empty() {
        return Some(HashMap::new());
    }
    module.run_on(function, super::SETTLE).ok()?;

    let holder = module.declare("message.fields", module.cx.void().variadic_function());
    for call in calls() {
        let (b, mut words) = (Builder::before(module, call), Vec::new());
        let mut load = |array, count: usize, second: Type| {
            let pair = |at| {
                [
                    b.load(b.cx.ptr(), b.field(array, at * PAIR)),
                    b.load(second, b.field(array, at * PAIR + 8)),
                ]
            };
            words.extend((0..count).flat_map(pair));
        };
        match call.arguments()[..] {
            [_, _, _, names, count, values, _] => {
                load(names, count.as_unsigned()? as usize, b.cx.int(64));
                load(values, count.as_unsigned()? as usize, b.cx.ptr());
            }
            [_, _, _, values, count] => load(values, count.as_unsigned()? as usize, b.cx.ptr()),
            [_, template, arguments] => {
                let index =
                    |item| if let Item::Placeholder(index, _) = item { index + 1 } else { 0 };
                load(
                    arguments,
                    template::read(module, template, arguments)?.into_iter().map(index).max()?,
                    b.cx.ptr(),
                );
            }
            _ => return None,
        }
        b.call(holder, &words);
    }
    module.run_on(function, super::SETTLE).ok()?;
    let release = |held: Value| {
        let found = (held.next(), held.arguments());
        held.erase();
        Some((found.0?, found.1))
    };
    holder.calls().into_iter().map(release).collect()
}

impl Site<'_, '_> {
    /// Gives what stands for the call's result. Nothing fails, so a `fmt::Result` is 0.
    fn call(&mut self, callee: Function, call: Value, pairs: &[Value]) -> Option<Option<Value>> {
        let (b, path, arguments) = (self.b, path_of(callee), call.arguments());
        let method = path.strip_prefix("<core::fmt::").and_then(|rest| rest.split_once(">::"));
        let record_of = |builder| b.load(b.cx.ptr(), builder);
        match (method, &arguments[..]) {
            (Some(("Formatter", "alternate")), _) => {
                return Some(Some(b.cx.bool(self.format.alternate)));
            }
            (Some(("Formatter" | "Formatter as core::fmt::Write", name)), _)
                if self.method(name, &arguments, pairs).is_some() => {}
            (Some((owner, "field" | "entry")), &[builder, ref name @ .., address, table])
                if owner.starts_with("builders::") =>
            {
                self.field(record_of(builder), name, address, table)?;
                return Some(Some(builder));
            }
            (Some((owner, name @ ("finish" | "finish_non_exhaustive"))), &[builder])
                if owner.starts_with("builders::") =>
            {
                self.step(record_of(builder), DebugStep::Close(name != "finish"), None)?;
            }
            (_, &[start, len, record]) if path.starts_with("<str as core::fmt::") => {
                let mut format = self.format.clone();
                format.style = values::formatted_by(callee)?.1;
                self.string(record, start, len, format)?;
            }
            (_, &[address, record]) if values::formatted_by(callee).is_some() => {
                self.value(record, address, callee, self.format)?
            }
            _ => return Some(Some(self.call_copy(callee, &arguments, self.format)?)),
        }
        Some(call.ty().int_bits().map(|_| call.ty().zero()))
    }

    /// One of the `Formatter`'s own. A builder holds only the record's address.
    fn method(&mut self, name: &str, arguments: &[Value], pairs: &[Value]) -> Option<()> {
        let bracket = if name.starts_with("debug_tuple") { '(' } else { '{' };
        match (name, arguments) {
            ("write_str", &[record, start, len]) => {
                self.string(record, start, len, Format::default())
            }
            ("pad", &[record, start, len]) => {
                let mut format = self.format.clone();
                format.style = None;
                self.string(record, start, len, format)
            }
            ("write_char", &[record, letter]) => self.step(
                record,
                DebugStep::Value(ValueType::Char, 4, Format::default()),
                Some(letter),
            ),
            ("write_fmt", &[record, template, arguments]) => template::read(
                self.b.module,
                template,
                arguments,
            )?
            .into_iter()
            .try_for_each(|item| match item {
                Item::Text(text) => self.step(record, DebugStep::Text(text), None),
                Item::Placeholder(at, format) => {
                    self.value(record, pairs[2 * at], pairs[2 * at + 1].as_function()?, &format)
                }
            }),
            (
                "debug_struct" | "debug_tuple" | "debug_list" | "debug_set",
                &[builder, record, ref title @ ..],
            ) => {
                self.b.store(record, builder);
                self.open(record, title, if name == "debug_list" { '[' } else { bracket })
            }
            (_, &[record, start, len, ref listed @ ..])
                if name.starts_with("debug_") && name.ends_with("_finish") =>
            {
                self.open(record, &[start, len], bracket)?;
                let in_order = |(names, values): (&[Value], &[Value])| {
                    Vec::from_iter(
                        names
                            .chunks(2)
                            .zip(values.chunks(2))
                            .flat_map(|(name, value)| [name, value].concat()),
                    )
                };
                let fields = match (name.ends_with("_fields_finish"), bracket) {
                    (false, _) => listed.into(),
                    (true, '(') => pairs.into(),
                    (true, _) => in_order(pairs.split_at(pairs.len() / 2)),
                };
                for field in fields.chunks(if bracket == '(' { 2 } else { 4 }) {
                    let &[ref name @ .., address, table] = field else { return None };
                    self.field(record, name, address, table)?;
                }
                self.step(record, DebugStep::Close(false), None)
            }
            _ => None,
        }
    }

    /// `name` is empty, or the address and the length of a constant.
    fn text(&self, name: &[Value]) -> Option<String> {
        match *name {
            [start, len] if !len.is_zero() => {
                constant::text(self.b.module, start, len.as_unsigned()?)
            }
            _ => Some(String::new()),
        }
    }

    fn open(&mut self, record: Value, name: &[Value], bracket: char) -> Option<()> {
        self.step(record, DebugStep::Open(self.text(name)?, bracket, self.format.alternate), None)
    }

    fn field(&mut self, record: Value, name: &[Value], address: Value, table: Value) -> Option<()> {
        self.step(record, DebugStep::Field(self.text(name)?), None)?;
        self.value(record, address, method_in(self.b.module, table)?.as_function()?, self.format)
    }

    fn value(
        &mut self,
        record: Value,
        address: Value,
        formatter: Function,
        format: &Format,
    ) -> Option<()> {
        let mut outcome = None;
        // A long slice is not read to its end.
        edit::when(self.b, record::has_room(self.b, record), || {
            let read = values::formatted_by(formatter)
                .and_then(|(ty, style)| values::read(self.b, address, &ty, style, format));
            outcome = match read.as_deref() {
                Some([Part::Number(words, ty, format)]) => {
                    let (bits, size) = values::join(self.b, words, ty);
                    self.step(
                        record,
                        DebugStep::Value(ty.clone(), size, format.clone()),
                        Some(bits),
                    )
                }
                Some(&[Part::Str([start, len], ref format)]) => {
                    self.string(record, start, len, format.clone())
                }
                _ => self.call_copy(formatter, &[address, record], format).map(drop),
            };
        });
        outcome
    }

    fn call_copy(
        &mut self,
        callee: Function,
        arguments: &[Value],
        format: &Format,
    ) -> Option<Value> {
        let types = |values: &[Value]| Vec::from_iter(values.iter().map(|it| it.ty()));
        let (copy, bytes) = self
            .maker
            .copy(callee, format)
            .filter(|_| types(&callee.params()) == types(arguments))?;
        self.bytes = self.bytes.saturating_add(bytes);
        Some(self.b.call(copy, arguments))
    }

    fn string(&mut self, record: Value, start: Value, len: Value, format: Format) -> Option<()> {
        if let Some(text) = self.text(&[start, len]) {
            return self.step(record, DebugStep::Text(format.string(&text)), None);
        }
        self.step(record, DebugStep::Str(format), None)?;
        record::append_string(self.b, record, start, len);
        let lengths = if len.op() == Op::Phi { len.operands() } else { vec![len] };
        let longest = lengths.into_iter().map(|len| len.as_unsigned().unwrap_or(u64::MAX)).max()?;
        self.bytes = self.bytes.saturating_add(longest as usize).saturating_add(1);
        Some(())
    }

    fn step(&mut self, record: Value, step: DebugStep, bits: Option<Value>) -> Option<()> {
        let number = u8::try_from(super::number_in(&mut self.maker.steps, step) + 1)
            .ok()
            .filter(|&it| it < DebugStep::CUT)?;
        self.bytes = self.bytes.saturating_add(record::append(self.b, record, number, bits));
        Some(())
    }
}
