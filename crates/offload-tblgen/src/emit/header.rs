//! `OffloadAPI.h`.

use super::{
    COMMON, NOTICE, c_params, comment, direction, failures, hanging, list, or_void, param_doc,
};
use crate::description::{Api, Enum, Function};
use crate::types::function_stem;

const START: &str = r#"
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
"#;

const END: &str = r#"
#ifdef __cplusplus
} // extern "C"
#endif
"#;

pub(super) fn write(api: &Api) -> String {
    let mut out = String::new();
    put!(out, "// Offload's C API, for C11 and C++17.\n// {NOTICE}\n//");
    comment(&mut out, "// ", COMMON);
    out += START;
    macros(&mut out, api);
    for handle in &api.handles {
        document(&mut out, &handle.doc);
        let opaque = handle.name.replace("_handle_t", "_impl_t");
        put!(out, "typedef struct {opaque} *{};", handle.name);
    }
    api.enums.iter().for_each(|it| enumeration(&mut out, it));

    put!(out);
    api.structs.iter().for_each(|it| put!(out, "typedef struct {0} {0};", it.name));
    for alias in &api.aliases {
        document(&mut out, &alias.doc);
        put!(out, "typedef {};", alias.ty.declare(&alias.name));
    }
    for callback in &api.callbacks {
        document(&mut out, &callback.doc);
        for param in &callback.params {
            hanging(&mut out, "/// ", "///   ", &format!("@param {} {}", param.name, param.doc));
        }
        let params = callback.params.iter().map(|param| param.ty.declare(&param.name));
        let open = format!("typedef {} (*{})(", callback.returns, callback.name);
        list(&mut out, &open, &or_void(params.collect()), ");");
    }
    for it in &api.structs {
        document(&mut out, &it.doc);
        put!(out, "struct {} {{", it.name);
        for field in &it.fields {
            comment(&mut out, "    /// ", &field.doc);
            put!(out, "    {};", field.ty.declare(&field.name));
        }
        put!(out, "}};");
    }
    api.functions.iter().for_each(|it| function(&mut out, api, it));

    put!(out, "\n// For tools that intercept calls: the addresses of each function's arguments.");
    api.functions.iter().filter(|it| !it.params.is_empty()).for_each(|it| arguments(&mut out, it));
    out + END
}

fn document(out: &mut String, doc: &str) {
    put!(out);
    comment(out, "/// ", doc);
}

fn macros(out: &mut String, api: &Api) {
    let [major, minor, patch] = api.version.map(|number| format!(" {number}"));
    for (name, value, doc) in [
        ("OL_APICALL", "", "The functions' calling convention, which is the system's own."),
        (
            "OL_APIEXPORT",
            " __attribute__((visibility(\"default\")))",
            "Marks the library's functions.",
        ),
        ("OL_SUCCESS", " NULL", "The result of a call that worked."),
        ("OL_VERSION_MAJOR", &major, "The first number of the API's version."),
        ("OL_VERSION_MINOR", &minor, "The second."),
        ("OL_VERSION_PATCH", &patch, "The third."),
    ] {
        put!(out, "\n#ifndef {name}\n/// {doc}\n#define {name}{value}\n#endif");
    }
}

fn enumeration(out: &mut String, it: &Enum) {
    document(out, &it.doc);
    put!(out, "typedef enum {} {{", it.name);
    for value in &it.values {
        comment(out, "    /// ", &value.doc);
        put!(out, "    {} = {},", it.constant(&value.name), value.value);
    }
    put!(out, "\n    {} = {},", it.constant("LAST"), it.last());
    put!(out, "    {} = 0x7fffffff", it.constant("FORCE_UINT32"));
    put!(out, "}} {};", it.name);
}

fn function(out: &mut String, api: &Api, it: &Function) {
    document(out, &it.doc);
    let params = it
        .params
        .iter()
        .map(|param| format!("@param[{}] {} {}", direction(param), param.name, param_doc(param)));
    let errors = failures(api, it).into_iter().map(|(code, when)| format!("@retval {code} {when}"));
    params.chain(errors).for_each(|line| hanging(out, "/// ", "///   ", &line));

    let open = |suffix| format!("OL_APIEXPORT ol_result_t OL_APICALL {}{suffix}(", it.name);
    list(out, &open(""), &or_void(c_params(it)), ");");
    let located = [c_params(it), vec!["ol_code_location_t *CodeLocation".into()]].concat();
    list(out, &open("WithCodeLoc"), &located, ");");
}

fn arguments(out: &mut String, it: &Function) {
    let name = format!("ol_{}_params_t", function_stem(&it.name));
    put!(out, "\ntypedef struct {name} {{");
    for param in &it.params {
        put!(out, "    {};", param.ty.pointer().declare(&format!("p{}", param.name)));
    }
    put!(out, "}} {name};");
}
