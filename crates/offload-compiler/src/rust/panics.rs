//! Turning calls into the standard library's panic machinery into numbered sites.

use std::collections::HashMap;

use offload_core::image::{KernelTable, PanicSite, Piece};

use super::{path_of, prune};
use crate::error::users_frame;
use crate::ir::constant::{self, Constant};
use crate::ir::edit;
use crate::llvm::{Function, Kind, Module, Op, Place, Value};
use crate::portable;

/// The standard library's panicking functions, by symbol, with the message that each has of its
/// own.
pub(super) struct Panics(HashMap<String, Option<String>>);

impl Panics {
    /// Finds them, and drops their bodies and so all formatting.
    pub(super) fn cut_off(module: &Module) -> Self {
        let functions: Vec<_> = module.definitions().into_iter().filter(|&f| is_panic(f)).collect();
        let messages = functions.iter().map(|&f| (f.name(), own_message(module, f, 3))).collect();
        for function in functions {
            // Two calls that were merged would have no one location.
            let attributes = ["noreturn", "cold", "nomerge"];
            prune::drop_body(module, function).add_attributes(Place::Function, &attributes);
        }
        Self(messages)
    }

    /// Gives each call a site in `table`. Locations are constants once helpers are inlined.
    pub(super) fn record(&self, module: &Module, table: &mut KernelTable) {
        let mut numbers = HashMap::new();
        for function in module.definitions() {
            let is_panic = |call: &Value| self.own_message(*call).is_some();
            for call in function.instructions().into_iter().filter(is_panic) {
                let (message, values) = self.message(module, call);
                let site = *numbers.entry(site(module, call, message)).or_insert_with_key(|site| {
                    table.panic_sites.push(site.clone());
                    table.panic_sites.len() as u32 - 1
                });
                portable::panic(&edit::end_block_at(module, call), module.cx.i32(site), &values);
            }
        }
    }

    /// `None` if the call is no panic.
    fn own_message(&self, call: Value) -> Option<Option<&str>> {
        if call.intrinsic().is_some_and(|name| name == "trap") {
            return Some(Some("aborted"));
        }
        Some(self.0.get(&call.callee()?.name())?.as_deref())
    }

    fn message(&self, module: &Module, call: Value) -> (Vec<Piece>, Vec<Value>) {
        let text = |text: &str| Piece::Text(text.into());
        let path = call.callee().map(path_of).unwrap_or_default();
        if let ("core::panicking::panic_bounds_check", &[index, len, ..]) =
            (path.as_str(), &call.arguments()[..])
        {
            let message = vec![
                text("index out of bounds: the len is "),
                Piece::Unsigned(1),
                text(" but the index is "),
                Piece::Unsigned(0),
            ];
            return (message, vec![index, len]);
        }
        let message = match path.as_str() {
            "core::slice::index::slice_index_fail" => Some("range out of bounds for slice".into()),
            _ if path.starts_with("core::panicking::assert_failed") => {
                let comparison = call.arguments().first().and_then(|kind| kind.as_unsigned());
                let operator = if comparison == Some(1) { "!=" } else { "==" };
                Some(format!("assertion `left {operator} right` failed"))
            }
            _ => passed_message(module, call),
        };
        let message = message.as_deref().or(self.own_message(call).flatten());
        (vec![text(message.unwrap_or("explicit panic"))], Vec::new())
    }
}

/// Whether this is a function of the standard library that can only end in a panic.
fn is_panic(function: Function) -> bool {
    let path = path_of(function);
    let is_in =
        |modules: &[&str]| modules.iter().any(|m| path.trim_start_matches('<').starts_with(m));
    let returns = || function.blocks().iter().any(|block| block.terminator().op() == Op::Ret);
    // The wrappers among them are inlined, which brings constant messages to the call below.
    let is_wrapper = ["panic_display", "unreachable_display", "panic_str"]
        .iter()
        .any(|name| path.contains(name));
    is_in(&["core::", "std::panicking::", "std::rt::begin_panic"])
        && function.has_attribute("noreturn")
        && !returns()
        && !is_wrapper
        && !is_in(&["core::hint::", "core::ops::", "core::convert::"])
}

/// The message that a panicking function passes on whatever its arguments.
fn own_message(module: &Module, function: Function, depth: u32) -> Option<String> {
    let mut calls =
        function.instructions().into_iter().filter(|call| call.callee().is_some_and(is_panic));
    calls.find_map(|call| {
        passed_message(module, call)
            .or_else(|| own_message(module, call.callee()?, depth.checked_sub(1)?))
    })
}

/// The constant text or format string among a call's arguments.
fn passed_message(module: &Module, call: Value) -> Option<String> {
    let arguments = call.arguments();
    if path_of(call.callee()?).ends_with("_fmt") {
        let &[template, values, ..] = &arguments[..] else { return None };
        // With no values to format, their pointer holds the text's length above a set bit.
        if values.op() == Op::IntToPtr {
            return constant::text(module, template, values.operand(0).as_unsigned()? >> 1);
        }
        return format_string(&Constant::at(module, template)?.bytes()?);
    }
    let mut pairs = arguments.windows(2).filter(|pair| pair[0].ty().kind() == Kind::Pointer);
    pairs.find_map(|pair| constant::text(module, pair[0], pair[1].as_unsigned()?))
}

/// Decodes the template of a `core::fmt::Arguments`, with `{}` where each value would go.
fn format_string(mut template: &[u8]) -> Option<String> {
    let mut text = String::new();
    loop {
        let len = match *template.split_off_first()? {
            0 => return Some(text),
            len @ 1..0x80 => len.into(),
            0x80 => u16::from_le_bytes(template.split_off(..2)?.try_into().ok()?).into(),
            // A placeholder. Its low bits say which of four options follow.
            options @ 0xc0.. => {
                let sizes = [4, 2, 2, 2].into_iter().enumerate();
                let present = sizes.filter(|(bit, _)| options >> bit & 1 != 0);
                template.split_off(..present.map(|(_, size)| size).sum::<usize>())?;
                text.push_str("{}");
                0
            }
            _ => return None,
        };
        text.push_str(str::from_utf8(template.split_off(..len)?).ok()?);
    }
}

/// The place that Rust would report, unless that is inside the standard library.
fn site(module: &Module, call: Value, message: Vec<Piece>) -> PanicSite {
    let passed = call.arguments().last().and_then(|&pointer| {
        let location = Constant::at(module, pointer)?;
        let number = |offset| Some(location.skip(offset).number(4)? as u32);
        Some((location.text()?, number(16)?, number(20)?))
    });
    let passed = passed.filter(|(file, ..)| !crate::error::is_standard_library(file));
    let frames = call.frames();
    let inlined = users_frame(&frames).map(|frame| (frame.file.clone(), frame.line, frame.column));
    let (file, line, column) = passed.or(inlined).unwrap_or(("<unknown>".into(), 0, 0));
    PanicSite::new(file, line, column, message)
}

#[cfg(test)]
mod tests {
    use super::format_string;

    #[test]
    fn templates_keep_their_text() {
        let decoded = format_string(b"\x04bad \xc0\x04 of \xc3\0\0\0\0\x08\0\x01!\0");
        assert_eq!(decoded.as_deref(), Some("bad {} of {}!"));
        assert_eq!(format_string(b"\x09cut"), None);
    }
}
