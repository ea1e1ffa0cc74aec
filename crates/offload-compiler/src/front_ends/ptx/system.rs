//! The two functions of CUDA's own that a kernel may call: `vprintf` and `__assertfail`.
//!
//! Their strings are known only once registers are promoted, so each call first becomes a marker.

use offload_core::image::{Conversion, ConversionKind, Piece};

use super::expr::{Emitter, Expr};
use super::instructions::Outcome;
use super::pointers::strings_at;
use super::program::Program;
use super::syntax::{Fault, quote};
use crate::front_ends::common::{failures, log};
use crate::ir::edit;
use crate::llvm::{Builder, Function, Op, Value};

/// Stands for the log, until it is known how long a line can be.
pub(super) const LOG: &str = "ptx.log";

/// `i32 (i64 format, i64 arguments, i32 line of the call)`
const PRINT: &str = "ptx.print";

/// `void (i64 message, i64 file, i32 line)`
const ASSERT: &str = "ptx.assert";

/// The most conversions in one format. CUDA's limit is 32 arguments.
const MAX_CONVERSIONS: usize = 128;

/// Builds a call of a function that the file only declares, and gives its result if it has one.
pub(super) fn call<'a>(name: &str, arguments: &[Expr<'a>], line: u32) -> Outcome<Option<Expr<'a>>> {
    let is_integer = |argument: &Expr<'_>| argument.ty().int_bits().is_some();
    match (name, arguments) {
        ("vprintf", &[format, rest]) if arguments.iter().all(is_integer) => {
            let (e, arguments) =
                (format.e, [format.to(64).value, rest.to(64).value, format.e.cx.i32(line)]);
            Ok(Some(e.call_named(PRINT, e.cx.int(32), &arguments)))
        }
        ("__assertfail", &[message, file, line, _, _]) if arguments.iter().all(is_integer) => {
            let arguments = [message.to(64), file.to(64), line.to(32)].map(|it| it.value);
            message.e.call_named(ASSERT, message.e.cx.void(), &arguments);
            Ok(None)
        }
        _ => Err(undefined(name)),
    }
}

/// Why a function that the file does not define cannot be used.
pub(super) fn undefined(name: &str) -> String {
    let why = match name {
        "malloc" | "free" => "a kernel cannot allocate",
        _ if name.contains("cudaLaunch")
            || name.contains("cudaCDP")
            || name.contains("cudaGetParam") =>
        {
            "device-side launches are left out"
        }
        _ => "nothing is linked",
    };
    format!("{} is not defined in the file, and {why}", quote(name))
}

pub(super) fn expand_calls(program: &Program<'_>, function: Function) -> Result<(), Fault> {
    for call in function.instructions() {
        if call.is_call_to(PRINT) {
            let line = call.operand(2).as_unsigned().unwrap_or(0) as u32;
            print(program, call)
                .map_err(|reason| Fault { line, reason: format!("`vprintf`: {reason}") })?;
        } else if call.is_call_to(ASSERT) {
            assert(program, call);
        }
    }
    Ok(())
}

/// Builds `each` for whichever of `strings` is at `address`. What follows runs if none is.
fn choose<T>(b: &Builder<'_>, address: Value, strings: &[(Value, T)], mut each: impl FnMut(&T)) {
    for (start, string) in strings {
        let e = Emitter::new(b);
        let is_this = e.expr(address).equals(e.expr(*start).cast(Op::PtrToInt, address.ty()));
        let is_this = if strings.len() == 1 { b.cx.bool(true) } else { is_this.value };
        edit::when(b, is_this, || each(string));
    }
}

fn assert(program: &Program<'_>, call: Value) {
    let (module, table) = (program.module, &mut *program.table.borrow_mut());
    let [message, file, line] = [0, 1, 2].map(|index| call.operand(index));
    let (messages, files) = (strings_at(module, message), strings_at(module, file));
    let b = edit::end_block_at(module, call);
    choose(&b, message, &messages.unwrap_or_default(), |message| {
        let site = failures::fail(&b, table, &format!("assertion failed: {message}"));
        if let (Some([(_, file)]), Some(line)) = (files.as_deref(), line.as_unsigned()) {
            (site.file, site.line, site.column) = (file.clone(), line as u32, 1);
        }
        b.move_to(b.new_block(""));
    });
    failures::fail(&b, table, "assertion failed");
}

fn print(program: &Program<'_>, call: Value) -> Outcome {
    let (module, [format, arguments]) = (program.module, [0, 1].map(|index| call.operand(index)));
    let formats = strings_at(module, format)
        .ok_or("the format must be a constant of the function that prints")?;
    let parse = |(start, format): (Value, String)| {
        let conversions = Conversion::all_in(&format)
            .map_err(|text| format!("{} is no conversion", quote(text)))?;
        if conversions.len() > MAX_CONVERSIONS {
            return Err(format!("the format has more than {MAX_CONVERSIONS} conversions"));
        }
        if arguments.is_zero() && !conversions.is_empty() {
            return Err("the format has conversions, and the call no arguments".into());
        }
        Ok((start, (format, conversions)))
    };
    let formats = formats.into_iter().map(parse).collect::<Outcome<Vec<_>>>()?;
    let log =
        module.variable(LOG).unwrap_or_else(|| module.declare_variable(LOG, module.cx.bytes(0)));
    edit::expand(module, call, |b| {
        let count = edit::variable(b, call.ty());
        choose(b, format, &formats, |(format, conversions)| {
            let e = Emitter::new(b);
            let words = read_arguments(e.expr(arguments), conversions);
            let sites = &mut program.table.borrow_mut().print_sites;
            sites.push(vec![Piece::Printf(format.clone())]);
            log::append(&e, log.0, sites.len() - 1, &words);
            let taken = conversions.iter().map(|it| it.stars + 1).sum::<usize>();
            b.store(b.cx.i32(taken as u32), count);
            program.budget.update(|budget| budget.saturating_sub(e.count()));
        });
        Some(b.load(call.ty(), count))
    });
    Ok(())
}

/// The words to log for the arguments at `address`, which lie as the members of a C struct. If there
/// are too few, the rest are junk.
fn read_arguments(address: Expr<'_>, conversions: &[Conversion]) -> Vec<Value> {
    let (e, start) = (address.e, address.cast(Op::IntToPtr, address.e.cx.ptr()));
    let (mut end, mut words) = (0usize, Vec::new());
    let mut next = |bytes: usize| {
        let offset = end.next_multiple_of(bytes);
        end = offset + bytes;
        e.expr(e.freeze(e.load(e.cx.int(8 * bytes as u32), e.field(start.value, offset)))).to(64)
    };
    for conversion in conversions {
        let stars = Vec::from_iter((0..conversion.stars).map(|_| next(4)));
        words.extend(stars.iter().map(|star| star.value));
        match conversion.kind {
            ConversionKind::Int => words.push(next(4).value),
            ConversionKind::Text => {
                let stated = conversion.precision.map(|most| e.integer(64, most as i64));
                let starred = stars.last().copied().filter(|_| conversion.has_starred_precision);
                words.extend(read_text(next(8), stated.or(starred).unwrap_or(e.integer(64, -1))));
            }
            _ => words.push(next(8).value),
        }
    }
    words
}

/// Copies a string to words, as far as its NUL or `most` bytes.
fn read_text<'a>(address: Expr<'a>, most: Expr<'a>) -> Vec<Value> {
    let (e, byte, bytes) = (address.e, address.e.cx.int(8), 8 * Conversion::TEXT_WORDS);
    let copy = edit::variable(e, e.cx.bytes(bytes as u64)).aligned(8);
    let words = || (0..bytes).step_by(8).map(|offset| e.field(copy, offset));
    words().for_each(|word| _ = e.store(e.cx.i64(0), word));
    let most = most.min(bytes as i64, false);
    edit::when(e, (!address.equals(0) & !most.equals(0)).value, || {
        e.iterate([e.integer(64, 0)], |[at]| {
            let found = e.expr(e.load(byte, (address + at).cast(Op::IntToPtr, e.cx.ptr()).value));
            e.store(found.value, e.offset(copy, at.value));
            ([at + 1], !found.equals(0) & (at + 1).below(most))
        });
    });
    words().map(|word| e.expr(e.load(e.cx.int(64), word)).value).collect()
}
