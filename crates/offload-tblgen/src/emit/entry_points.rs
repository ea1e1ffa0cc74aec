//! The `extern "C"` functions, which check their arguments and call offload-capi's `functions`.

use heck::{ToSnakeCase, ToUpperCamelCase};

use super::{NOTICE, list, null_code};
use crate::condition;
use crate::description::{Api, Body, Direction, Function, Param};
use crate::types::{Class, function_stem, rust_name};

const START: &str = "#![allow(unsafe_code, unused_unsafe, non_snake_case)]
#![allow(clippy::undocumented_unsafe_blocks, reason = \"the caller keeps the header's rules\")]
#![allow(clippy::manual_is_multiple_of, reason = \"conditions are written as in C\")]

use std::ffi::{CStr, c_char, c_void};
use std::ptr;

use super::types::*;
use crate::enumeration::Raw;
use crate::error::refuse_if;
use crate::trace::{pointee, show, text};
use crate::{call, functions};
";

const RESULT: &str = ") -> *const ErrorStruct {";

pub(super) fn write(api: &Api) -> String {
    let mut out = format!("//! The exported functions.\n// {NOTICE}\n{START}");
    api.functions.iter().for_each(|it| function(&mut out, api, it));
    out
}

fn function(out: &mut String, api: &Api, it: &Function) {
    let name = &it.name;
    let names = Vec::from_iter(it.params.iter().map(|param| rust_name(&param.name)));
    let typed = names
        .iter()
        .zip(&it.params)
        .map(|(name, param)| format!("{name}: {}", api.rust_type(&param.ty)));
    let typed = Vec::from_iter(typed);
    let open = |suffix| format!("pub(crate) unsafe extern \"C\" fn {name}{suffix}(");

    put!(out, "\n#[unsafe(no_mangle)]");
    list(out, &open(""), &typed, RESULT);
    let forwarded = [names, vec!["ptr::null()".into()]].concat();
    list(out, &format!("    unsafe {{ {name}WithCodeLoc("), &forwarded, ") }\n}");

    put!(out, "\n#[unsafe(no_mangle)]");
    let located = [typed, vec!["code_location: *const CodeLocation".into()]].concat();
    list(out, &open("WithCodeLoc"), &located, RESULT);
    put!(out, "    let body = || unsafe {{");
    checks(out, api, it);
    body(out, api, it);
    put!(out, "    }};");
    let shown = Vec::from_iter(inputs(it).map(|param| show(api, param)));
    list(out, "    let inputs = || unsafe { show(&[", &shown, "]) };");
    put!(out, "    unsafe {{ call::run({name:?}, code_location, inputs, body) }}\n}}");
}

fn inputs(function: &Function) -> impl Iterator<Item = &Param> {
    function.params.iter().filter(|param| param.direction == Direction::In)
}

/// In LLVM's order, so that a call with two faults gives the same code.
fn checks(out: &mut String, api: &Api, it: &Function) {
    if it.needs_init != Some(false) {
        put!(out, "        functions::check_started()?;");
    }
    let mut refuse = |fault: String, code: &str, message: String| {
        let code = format!("Errc::{}", code.to_upper_camel_case());
        list(out, "        refuse_if(", &[fault, code, format!("{message:?}")], ")?;");
    };
    for failure in &it.errors {
        if let Some(condition) = &failure.condition {
            let rust = condition::to_rust(condition, &it.params).expect("it has been checked");
            refuse(rust, &failure.code, format!("{condition}. {}", failure.doc));
        }
    }
    for code in ["INVALID_NULL_HANDLE", "INVALID_NULL_POINTER"] {
        for param in it.params.iter().filter(|param| null_code(api, param) == Some(code)) {
            let fault = match api.class(&param.ty) {
                Some(Class::Callback) => format!("{}.is_none()", rust_name(&param.name)),
                _ => format!("{}.is_null()", rust_name(&param.name)),
            };
            refuse(fault, code, format!("{} is null", param.name));
        }
    }
}

fn body(out: &mut String, api: &Api, it: &Function) {
    let arguments = Vec::from_iter(inputs(it).map(|param| argument(api, param)));
    let mut ask = |query: &str| {
        let (subject, key, query) = (&arguments[0], &arguments[1], query.to_snake_case());
        put!(out, "        let key = {key};");
        put!(out, "        let answer = functions::{query}_properties({subject})?.answer(key)?;");
    };
    match &it.body {
        Body::Answer(query) => {
            ask(query);
            put!(out, "        answer.write(prop_value, prop_size)?;\n        Ok(answer)");
        }
        Body::AnswerSize(query) => {
            ask(query);
            put!(
                out,
                "        prop_size_ret.write_unaligned(answer.size());\n        Ok(answer.size())"
            );
        }
        Body::Call => call(out, it, &arguments),
    }
}

/// The Rust function returns its one output, or a tuple of several.
fn call(out: &mut String, it: &Function, arguments: &[String]) {
    let callee = format!("functions::{}(", function_stem(&it.name));
    let outputs =
        Vec::from_iter(it.params.iter().filter(|param| param.direction == Direction::Out));
    if outputs.is_empty() {
        return list(out, &format!("        {callee}"), arguments, ")");
    }
    list(out, &format!("        let output = {callee}"), arguments, ")?;");
    for (at, param) in outputs.iter().enumerate() {
        let field = if outputs.len() == 1 { String::new() } else { format!(".{at}") };
        let name = rust_name(&param.name);
        let write = format!("{name}.write_unaligned(output{field});");
        if param.optional {
            put!(out, "        if !{name}.is_null() {{\n            {write}\n        }}");
        } else {
            put!(out, "        {write}");
        }
    }
    put!(out, "        Ok(output)");
}

/// How an input is read, if it points to one value.
enum Target {
    Text,
    Struct,
}

fn target(api: &Api, param: &Param) -> Option<Target> {
    let ty = param.ty.const_target()?;
    match api.class(&ty)? {
        Class::Struct => Some(Target::Struct),
        _ => (ty.base == "char").then_some(Target::Text),
    }
}

/// What the Rust function is given for a checked input.
fn argument(api: &Api, param: &Param) -> String {
    let name = rust_name(&param.name);
    match (api.class(&param.ty), target(api, param), param.optional) {
        (Some(Class::Enum), ..) => format!("{name}.get()?"),
        (Some(Class::Handle(_)), _, true) => format!("{name}.non_null()"),
        (Some(Class::Callback), _, false) => format!("{name}.unwrap_unchecked()"),
        (_, Some(Target::Text), false) => format!("CStr::from_ptr({name})"),
        (_, Some(Target::Struct), false) => format!("&{name}.read_unaligned()"),
        _ => name,
    }
}

/// An input's name and value, for the trace.
fn show(api: &Api, param: &Param) -> String {
    let name = rust_name(&param.name);
    let value = match (api.class(&param.ty), target(api, param)) {
        (Some(Class::Callback), _) => {
            format!("{name}.map_or(ptr::null(), |it| it as *const c_void)")
        }
        (_, Some(Target::Text)) => format!("text({name})"),
        (_, Some(Target::Struct)) => format!("pointee({name})"),
        _ => name,
    };
    format!("({:?}, &{value})", param.name)
}
