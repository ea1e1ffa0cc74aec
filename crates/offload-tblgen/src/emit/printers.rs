//! `OffloadPrint.hpp`, which prints enums, structs and results to any C++ stream.

use super::NOTICE;
use crate::description::Api;

const START: &str = r#"
#pragma once

#include "OffloadAPI.h"
"#;

const END: &str = r#"
template <typename Stream> Stream &operator<<(Stream &Out, ol_result_t Result) {
    if (Result)
        Out << *Result;
    else
        Out << "OL_SUCCESS";
    return Out;
}
"#;

pub(super) fn write(api: &Api) -> String {
    let mut out = String::new();
    put!(
        out,
        "// Prints Offload's types to a `std::ostream` or an `llvm::raw_ostream`.\n// {NOTICE}"
    );
    out += START;
    for it in &api.enums {
        put!(
            out,
            "\ntemplate <typename Stream> Stream &operator<<(Stream &Out, {} Value) {{",
            it.name
        );
        put!(out, "    switch (Value) {{");
        for value in &it.values {
            put!(out, "    case {0}: Out << \"{0}\"; break;", it.constant(&value.name));
        }
        put!(out, "    default: Out << static_cast<uint32_t>(Value);\n    }}\n    return Out;\n}}");
    }
    for it in &api.structs {
        put!(out, "\ntemplate <typename Stream>");
        put!(out, "Stream &operator<<(Stream &Out, const {} &Value) {{", it.name);
        for (at, field) in it.fields.iter().enumerate() {
            let (name, before) = (&field.name, if at == 0 { "{" } else { ", " });
            let value = match field.ty.const_target() {
                Some(ty) if ty.base == "char" => {
                    format!("(Value.{name} ? Value.{name} : \"NULL\")")
                }
                _ => format!("Value.{name}"),
            };
            put!(out, "    Out << \"{before}{name}: \" << {value};");
        }
        put!(out, "    Out << \"}}\";\n    return Out;\n}}");
    }
    out + END
}
