//! Turns a checked description into text. Each module writes one file.

/// Appends a formatted line to a `String`.
macro_rules! put {
    ($out:expr) => { $out.push('\n') };
    ($out:expr, $($format:tt)+) => {{
        $out.push_str(&format!($($format)+));
        $out.push('\n');
    }};
}

mod entry_points;
mod header;
mod pkg_config;
mod printers;
mod reference;
mod rust_types;

use crate::File;
use crate::description::{Api, Direction, Function, Param};
use crate::types::Class;

const NOTICE: &str =
    "Generated from crates/offload-tblgen/api.toml by `cargo xtask generate`. Do not edit.";
const WIDTH: usize = 100;

/// What holds for every function, and so is said once.
const COMMON: &str = "Every function may be called from any thread. Each but `olInit` gives \
    `OL_ERRC_UNINITIALIZED` unless the library is started. Each gives `OL_ERRC_UNSUPPORTED` in a host \
    function or a forked child, and may give `OL_ERRC_BACKEND_FAILURE` if a driver fails. Each has a twin \
    whose name ends in `WithCodeLoc`, and whose last argument is null or an `ol_code_location_t *` to \
    show in traces and errors.";

pub(crate) fn all(api: &Api) -> Vec<File> {
    let files = [
        ("crates/offload-capi/generated/include/OffloadAPI.h", header::write(api)),
        ("crates/offload-capi/generated/include/OffloadPrint.hpp", printers::write(api)),
        ("crates/offload-capi/generated/offload.pc", pkg_config::write(api)),
        ("crates/offload-capi/src/generated/types.rs", rust_types::write(api)),
        ("crates/offload-capi/src/generated/entry_points.rs", entry_points::write(api)),
        ("docs/generated/c-api-reference.md", reference::write(api)),
    ];
    files.map(|(path, text)| File { path, text }).into()
}

/// Appends `text` as lines that start with `prefix`.
fn comment(out: &mut String, prefix: &str, text: &str) {
    hanging(out, prefix, prefix, text);
}

fn hanging(out: &mut String, first: &str, later: &str, text: &str) {
    let options = textwrap::Options::new(WIDTH).initial_indent(first).subsequent_indent(later);
    let options = options.break_words(false).word_splitter(textwrap::WordSplitter::NoHyphenation);
    put!(out, "{}", textwrap::fill(text, options));
}

/// Appends `items` between `open` and `close`, on one line if they fit and else on one each.
fn list(out: &mut String, open: &str, items: &[String], close: &str) {
    let line = format!("{open}{}{close}", items.join(", "));
    if line.len() <= WIDTH {
        return put!(out, "{line}");
    }
    let indent = " ".repeat(open.len() - open.trim_start().len() + 4);
    put!(out, "{open}\n{indent}{}{close}", items.join(&format!(",\n{indent}")));
}

/// The code for `param` being null, if that is an error.
fn null_code(api: &Api, param: &Param) -> Option<&'static str> {
    match api.class(&param.ty).filter(|_| !param.optional)? {
        Class::Handle(_) => Some("INVALID_NULL_HANDLE"),
        Class::Pointer | Class::Callback => Some("INVALID_NULL_POINTER"),
        _ => None,
    }
}

/// Each code that is particular to `function`, with sentences on when it is given.
fn failures(api: &Api, function: &Function) -> Vec<(String, String)> {
    let mut causes = Vec::new();
    for failure in &function.errors {
        let condition = failure.condition.as_ref().map(|it| format!("`{it}`. "));
        causes.push((&*failure.code, condition.unwrap_or_default() + &failure.doc));
    }
    for param @ Param { name, ty, .. } in &function.params {
        causes.extend(null_code(api, param).map(|code| (code, format!("`{name}` is null."))));
        causes.extend(match api.class(ty) {
            Some(Class::Handle(handle)) => Some((&*handle.error, format!("`{name}` is not live."))),
            Some(Class::Enum) => {
                Some(("INVALID_ENUMERATION", format!("`{name}` is out of range.")))
            }
            _ => None,
        });
    }
    let of = |code: &str| Vec::from_iter(causes.iter().filter(|it| it.0 == code).map(|it| &*it.1));
    let all = api.codes().map(|code| (format!("OL_ERRC_{}", code.name), of(&code.name).join(" ")));
    all.filter(|(_, text)| !text.is_empty()).collect()
}

fn direction(param: &Param) -> &'static str {
    if param.direction == Direction::Out { "out" } else { "in" }
}

fn param_doc(param: &Param) -> String {
    format!("{}{}", if param.optional { "Optional. " } else { "" }, param.doc)
}

/// The C declarations of a function's parameters.
fn c_params(function: &Function) -> Vec<String> {
    function.params.iter().map(|param| param.ty.declare(&param.name)).collect()
}

/// C reads an empty list as saying nothing about the parameters.
fn or_void(params: Vec<String>) -> Vec<String> {
    if params.is_empty() { vec!["void".into()] } else { params }
}
