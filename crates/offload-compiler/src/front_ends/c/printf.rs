//! Calls of `printf`, `puts` and `putchar`. A format is a constant once its caller is inlined.

use offload_core::image::KernelTable;

use crate::error::{Error, Result, diagnostic};
use crate::front_ends::common::printf::{self, Format};
use crate::ir::{self, constant, edit};
use crate::llvm::{Builder, Kind, Module, Op, Predicate, Value};

/// Each function, and its format unless it is given one.
const FUNCTIONS: [(&str, Option<&str>); 3] =
    [("printf", None), ("puts", Some("%s\n")), ("putchar", Some("%c"))];

pub(super) fn expand(module: &Module, table: &mut KernelTable) -> Result<()> {
    for (name, fixed) in FUNCTIONS {
        let declared = module.function(name).filter(|function| !function.has_body());
        for call in declared.map(|function| function.calls()).unwrap_or_default() {
            expand_call(module, table, call, fixed).map_err(|why| {
                let help = "give it a literal format, and an argument for each conversion";
                Error::Unsupported(diagnostic(&format!("`{name}`: {why}"), &call.frames(), help))
            })?;
        }
    }
    printf::define_log(module, table);
    Ok(())
}

fn expand_call(
    module: &Module,
    table: &mut KernelTable,
    call: Value,
    fixed: Option<&str>,
) -> Result<(), String> {
    let mut arguments = call.arguments();
    let chosen = *arguments.first().ok_or("it has no arguments")?;
    let texts = match fixed {
        Some(format) => Some(vec![(chosen, format.into())]),
        None => texts_at(module, arguments.remove(0)),
    };
    let mut formats = Vec::new();
    for (start, text) in texts.ok_or("its format is not a constant")? {
        let format = Format::parse(text, |piece| format!("{piece:?}"))?;
        if format.arguments() > arguments.len() {
            return Err("it has too few arguments for its format".into());
        }
        formats.push((start, format));
    }
    if !arguments.iter().all(|it| it.ty().is_scalar()) || call.ty().int_bits().is_none() {
        return Err("it can be given only numbers and pointers".into());
    }
    edit::expand(module, call, |b| {
        let count = edit::variable(b, call.ty());
        for (start, format) in &formats {
            let is_this = match formats.len() {
                1 => b.cx.bool(true),
                _ => b.compare(Predicate::Eq, chosen, *start),
            };
            edit::when(b, is_this, || {
                let mut words = arguments.iter().map(|&argument| as_word(b, argument));
                format.print(b, table, |_| words.next().expect("they were counted"));
                b.store(call.ty().constant(format.arguments() as i64), count);
            });
        }
        Some(b.load(call.ty(), count))
    });
    Ok(())
}

/// The constant strings that a pointer may be the start of.
fn texts_at(module: &Module, pointer: Value) -> Option<Vec<(Value, String)>> {
    let text = |start| Some((start, constant::c_text(module, start)?));
    let choices = || {
        let is_choice = matches!(pointer.op(), Op::Select | Op::Phi);
        let origins = ir::origins(pointer).into_iter();
        origins
            .map(|it| text(it).filter(|_| is_choice && pointer.operands().contains(&it)))
            .collect()
    };
    text(pointer).map(|only| vec![only]).or_else(choices)
}

fn as_word(b: &Builder<'_>, argument: Value) -> Value {
    let word = b.cx.int(64);
    match argument.ty().kind() {
        Kind::Pointer => b.cast(Op::PtrToInt, argument, word),
        Kind::Float if argument.ty() == b.cx.double() => b.cast(Op::BitCast, argument, word),
        Kind::Float => b.cast(Op::BitCast, b.cast(Op::FpExt, argument, b.cx.double()), word),
        _ => b.resize(argument, word, false),
    }
}
