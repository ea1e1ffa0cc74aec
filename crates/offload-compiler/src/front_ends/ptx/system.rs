//! The two functions of CUDA's own that a kernel may call: `vprintf` and `__assertfail`.
//!
//! Their strings are known only once registers are promoted, so each call first becomes a marker.

use super::expr::{Emitter, Expr};
use super::instructions::Outcome;
use super::pointers::strings_at;
use super::program::Program;
use super::syntax::{Fault, quote};
use crate::front_ends::common::failures;
use crate::front_ends::common::printf::Format;
use crate::ir::edit;
use crate::llvm::{Builder, Function, Op, Value};

/// `i32 (i64 format, i64 arguments, i32 line of the call)`
const PRINT: &str = "ptx.print";

/// `void (i64 message, i64 file, i32 line)`
const ASSERT: &str = "ptx.assert";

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
    let parse = |(start, text): (Value, String)| {
        let format = Format::parse(text, quote)?;
        if arguments.is_zero() && format.arguments() > 0 {
            return Err("the format has conversions, and the call no arguments".into());
        }
        Ok((start, format))
    };
    let formats = formats.into_iter().map(parse).collect::<Outcome<Vec<_>>>()?;
    edit::expand(module, call, |b| {
        let count = edit::variable(b, call.ty());
        choose(b, format, &formats, |format| {
            // The arguments lie as the members of a C struct. If there are too few, the rest are junk.
            let (start, mut end) = (b.cast(Op::IntToPtr, arguments, b.cx.ptr()), 0usize);
            let words = format.print(b, &mut program.table.borrow_mut(), |bytes| {
                let offset = end.next_multiple_of(bytes);
                end = offset + bytes;
                let argument = b.load(b.cx.int(8 * bytes as u32), b.field(start, offset));
                b.resize(b.freeze(argument), b.cx.int(64), false)
            });
            b.store(b.cx.i32(format.arguments() as u32), count);
            program.budget.update(|budget| budget.saturating_sub(2 * words));
        });
        Some(b.load(call.ty(), count))
    });
    Ok(())
}
