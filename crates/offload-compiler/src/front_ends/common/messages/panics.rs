//! The standard library's panicking functions, and the message of each call of one.

use std::collections::HashMap;
use std::path::Path;

use offload_core::image::{Format, PanicSite};

use super::template::{self, Item};
use super::{Draft, Part, recorders};
use crate::front_ends::common::failures;
use crate::ir::constant::{self, Constant};
use crate::ir::edit;
use crate::llvm::{Builder, Function, Module, Op, Place, Predicate, Value};
use crate::symbols::path_of;

const SLICE_FAILURE: &str = "core::slice::index::slice_index_fail";

/// The functions that take their message as their first argument.
const TAKE_TEXT: [&str; 4] = [
    "core::panicking::panic",
    "core::panicking::panic_nounwind",
    "core::option::expect_failed",
    "std::panicking::begin_panic::<&str>",
];

/// Messages for the functions whose own cannot be read from their code.
const FIXED: [(&str, &str); 3] = [
    ("core::str::slice_error_fail", "a string's index is out of bounds, or not at a char boundary"),
    ("core::cell::panic_already_borrowed", "RefCell already borrowed"),
    ("core::cell::panic_already_mutably_borrowed", "RefCell already mutably borrowed"),
];

/// The panicking functions, by symbol, with the message that each has whatever its arguments.
pub(crate) struct Panics(HashMap<String, String>);

impl Panics {
    /// Finds them, and drops their bodies and so all formatting.
    pub(crate) fn cut_off(module: &Module) -> Self {
        let functions: Vec<_> = module.definitions().into_iter().filter(|&f| is_panic(f)).collect();
        let message = |function: Function| {
            let path = path_of(function);
            let fixed = FIXED.iter().find(|fixed| fixed.0 == path).map(|fixed| fixed.1.into());
            fixed.or_else(|| own_message(module, function, 3)).unwrap_or(format!("in `{path}`"))
        };
        let messages = functions.iter().map(|&f| (f.name(), message(f))).collect();
        for function in functions {
            // Two calls that were merged would have no one location.
            let attributes = ["noreturn", "cold", "nomerge"];
            edit::drop_body(module, function).add_attributes(Place::Function, &attributes);
        }
        Self(messages)
    }

    pub(super) fn drafts(&self, module: &Module, functions: &[Function]) -> Vec<Draft> {
        let mut drafts = Vec::new();
        for call in functions.iter().flat_map(|function| function.instructions()) {
            let own = match call.callee() {
                Some(callee) if callee.intrinsic().is_some_and(|name| name == "trap") => "aborted",
                Some(callee) if let Some(own) = self.0.get(&callee.name()) => own,
                _ => continue,
            };
            let (site, path) = (site(module, call), call.callee().map(path_of).unwrap_or_default());
            let draft = |anchor, parts| Draft { anchor, parts, panic: Some(site.clone()) };
            if path == SLICE_FAILURE {
                drafts.extend(slice_failures(module, call).map(|(call, parts)| draft(call, parts)));
            } else {
                let parts = passed(&Builder::before(module, call), &path, &call.arguments());
                drafts.push(draft(call, parts.unwrap_or(vec![Part::text(own)])));
            }
        }
        drafts
    }
}

/// The message that a call's arguments make.
fn passed(b: &Builder<'_>, path: &str, arguments: &[Value]) -> Option<Vec<Part>> {
    let debug = |address, table| {
        Some(Part::Untyped([address, recorders::method_in(b.module, table)?], Format::default()))
    };
    let text = |start, len: Value| match len
        .as_unsigned()
        .and_then(|len| constant::text(b.module, start, len))
    {
        Some(text) => Part::Text(text),
        None => Part::Str([start, len], Format::default()),
    };
    Some(match (path, arguments) {
        ("core::panicking::panic_bounds_check", &[index, len, ..]) => vec![
            Part::text("index out of bounds: the len is "),
            Part::unsigned(len),
            Part::text(" but the index is "),
            Part::unsigned(index),
        ],
        (
            "core::panicking::assert_failed_inner",
            &[kind, left, of_left, right, of_right, template, values, _],
        ) => {
            let operator = if kind.as_unsigned() == Some(1) { "!=" } else { "==" };
            let mut parts = vec![Part::Text(format!("assertion `left {operator} right` failed"))];
            if let Some(own) = Part::of_arguments(b, template, values) {
                parts.extend([Part::text(": ")].into_iter().chain(own));
            }
            parts.extend([
                Part::text("\n  left: "),
                debug(left, of_left)?,
                Part::text("\n right: "),
                debug(right, of_right)?,
            ]);
            parts
        }
        ("core::result::unwrap_failed", &[start, len, error, table, _]) => {
            vec![text(start, len), Part::text(": "), debug(error, table).unwrap_or(Part::text("_"))]
        }
        (_, &[template, values, ..]) if path.ends_with("_fmt") => {
            Part::of_arguments(b, template, values)?
        }
        (_, &[start, len, ..]) if TAKE_TEXT.contains(&path) => vec![text(start, len)],
        _ => return None,
    })
}

/// Gives each way in which a range can be wrong a call of its own, with its message.
fn slice_failures(module: &Module, call: Value) -> impl Iterator<Item = (Value, Vec<Part>)> {
    let (callee, arguments) = (call.callee().expect("the call is direct"), call.arguments());
    let [start, end, len] = [0, 1, 2].map(|index| arguments[index]);
    let b = edit::end_block_at(module, call);
    let fail = |words: [&str; 2], numbers: [Value; 2]| {
        let call = b.call(callee, &arguments);
        b.unreachable();
        let pairs = words.into_iter().zip(numbers);
        (
            call,
            pairs.flat_map(|(text, number)| [Part::text(text), Part::unsigned(number)]).collect(),
        )
    };
    let fail_if = |condition, words, numbers| {
        let (yes, no) = (b.new_block(""), b.new_block(""));
        b.branch(condition, yes, no);
        b.move_to(yes);
        let failure = fail(words, numbers);
        b.move_to(no);
        failure
    };
    const LENGTH: &str = " out of range for slice of length ";
    [
        fail_if(
            b.compare(Predicate::Ugt, start, len),
            ["range start index ", LENGTH],
            [start, len],
        ),
        fail_if(
            b.compare(Predicate::Ugt, start, end),
            ["slice index starts at ", " but ends at "],
            [start, end],
        ),
        fail(["range end index ", LENGTH], [end, len]),
    ]
    .into_iter()
}

/// Whether this is a function of the standard library that can only end in a panic.
fn is_panic(function: Function) -> bool {
    let path = path_of(function);
    let is_in =
        |modules: &[&str]| modules.iter().any(|m| path.trim_start_matches('<').starts_with(m));
    let returns = || function.blocks().iter().any(|block| block.terminator().op() == Op::Ret);
    // The wrappers among them are inlined, which brings constant messages to the call below.
    let is_wrapper = [
        "panic_display",
        "unreachable_display",
        "panic_str",
        "std::rt::begin_panic",
        "::assert_failed::<",
    ]
    .iter()
    .any(|name| path.contains(name));
    is_in(&["core::", "std::panicking::"])
        && function.has_attribute("noreturn")
        && !returns()
        && !is_wrapper
        && !is_in(&["core::hint::", "core::ops::", "core::convert::"])
}

/// The message that a panicking function passes on, with `_` for its values.
fn own_message(module: &Module, function: Function, depth: u32) -> Option<String> {
    function.instructions().into_iter().find_map(|call| {
        let callee = call.callee().filter(|&callee| is_panic(callee))?;
        let text = match (path_of(callee), &call.arguments()[..]) {
            (path, &[template, values, ..]) if path.ends_with("_fmt") => {
                let text = |item| if let Item::Text(text) = item { text } else { "_".into() };
                template::read(module, template, values)?.into_iter().map(text).collect()
            }
            (path, &[start, len, ..]) if TAKE_TEXT.contains(&path.as_str()) => {
                constant::text(module, start, len.as_unsigned()?)?
            }
            _ => own_message(module, callee, depth.checked_sub(1)?)?,
        };
        text.contains(char::is_alphabetic).then_some(text)
    })
}

/// The place that Rust would report, unless that is inside the standard library.
fn site(module: &Module, call: Value) -> PanicSite {
    let passed = call.arguments().last().and_then(|&pointer| {
        let location = Constant::at(module, pointer)?;
        let number = |offset| Some(location.skip(offset).number(4)? as u32);
        Some((location.text()?, number(16)?, number(20)?))
    });
    let passed = passed.filter(|(file, ..)| !crate::error::is_standard_library(file));
    let frames = call.frames();
    let Some((file, line, column)) = passed else { return failures::site_at(&frames) };
    // With `#[track_caller]` that is one of the calls. Its file then has the path that any other message gives.
    match frames.iter().position(|it| (it.line, it.column) == (line, column) && !it.is_library()) {
        Some(at) => failures::site_at(&frames[at..]),
        None => {
            let mut site = failures::site_at(&frames);
            let is_same_file =
                Path::new(&site.file).ends_with(&file) || Path::new(&file).ends_with(&site.file);
            (site.line, site.column) = (line, column);
            if !is_same_file {
                site.file = file;
            }
            site
        }
    }
}
