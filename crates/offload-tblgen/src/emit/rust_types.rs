//! The Rust twins of the header's types with their printers, and a trait for each query.

use heck::ToUpperCamelCase;

use super::{NOTICE, comment, list};
use crate::description::{Api, Callback, Enum, Handle, Query, Struct};
use crate::types::{Class, rust_name, rust_type_name};

const START: &str =
    "#![allow(dead_code, reason = \"the header has names that the library has no use for\")]
#![allow(clippy::enum_variant_names, reason = \"the names are the header's\")]

use std::ffi::{c_char, c_void};
use std::fmt;

use offload::ErrorKind;

use crate::answer::Answer;
use crate::enumeration::{Enumeration, Raw};
use crate::error::Result;
use crate::handle::{Handle, HandleKind};
";

pub(super) fn write(api: &Api) -> String {
    let mut out = format!("//! The header's types.\n// {NOTICE}\n{START}");
    put!(out, "\npub(crate) const VERSION: [u32; 3] = {:?};", api.version);
    api.handles.iter().zip(1..).for_each(|(it, tag)| handle(&mut out, it, tag));
    // An alias of a pointer is written out where it is used.
    for it in api.aliases.iter().filter(|it| it.ty.pointers == 0) {
        document(&mut out, &it.doc);
        put!(out, "pub(crate) type {} = {};", rust_type_name(&it.name), api.rust_type(&it.ty));
    }
    api.enums.iter().for_each(|it| enumeration(&mut out, it));
    codes(&mut out, api);
    api.structs.iter().for_each(|it| structure(&mut out, api, it));
    api.callbacks.iter().for_each(|it| callback(&mut out, api, it));
    api.queries.iter().for_each(|it| query(&mut out, api, it));
    out
}

fn document(out: &mut String, doc: &str) {
    put!(out);
    comment(out, "/// ", doc);
}

fn handle(out: &mut String, it: &Handle, tag: u8) {
    let name = rust_type_name(&it.name);
    document(out, &it.doc);
    put!(out, "pub(crate) type {name} = Handle<{name}Kind>;\n");
    put!(out, "pub(crate) enum {name}Kind {{}}\n\nimpl HandleKind for {name}Kind {{");
    put!(out, "    const NAME: &str = {:?};\n    const TAG: u8 = {tag};", it.name);
    put!(out, "    const ERROR: Errc = Errc::{};\n}}", it.error.to_upper_camel_case());
}

fn enumeration(out: &mut String, it: &Enum) {
    let name = rust_type_name(&it.name);
    document(out, &it.doc);
    put!(out, "#[derive(Clone, Copy, PartialEq, Eq, Hash)]\npub(crate) enum {name} {{");
    for value in &it.values {
        put!(out, "    {} = {},", value.name.to_upper_camel_case(), value.value);
    }
    put!(out, "}}\n\nimpl Enumeration for {name} {{\n    const NAME: &str = {:?};", it.name);
    put!(out, "    const VALUES: &[(Self, &str)] = &[");
    for value in &it.values {
        put!(
            out,
            "        (Self::{}, {:?}),",
            value.name.to_upper_camel_case(),
            it.constant(&value.name)
        );
    }
    put!(out, "    ];\n\n    fn number(self) -> u32 {{\n        self as u32\n    }}\n}}");
}

fn codes(out: &mut String, api: &Api) {
    put!(out, "\nimpl From<ErrorKind> for Errc {{");
    put!(
        out,
        "    #[deny(clippy::wildcard_enum_match_arm, reason = \"each kind has a code in api.toml\")]"
    );
    put!(out, "    fn from(kind: ErrorKind) -> Self {{\n        match kind {{");
    for code in api.codes() {
        for kind in &code.kinds {
            put!(
                out,
                "            ErrorKind::{kind} => Self::{},",
                code.name.to_upper_camel_case()
            );
        }
    }
    put!(out, "            _ => Self::Unknown,\n        }}\n    }}\n}}");
}

fn structure(out: &mut String, api: &Api, it: &Struct) {
    let name = rust_type_name(&it.name);
    document(out, &it.doc);
    put!(out, "#[repr(C)]\n#[derive(Clone, Copy)]\npub(crate) struct {name} {{");
    for field in &it.fields {
        put!(out, "    pub(crate) {}: {},", rust_name(&field.name), api.rust_type(&field.ty));
    }
    put!(out, "}}\n\nimpl fmt::Debug for {name} {{");
    put!(
        out,
        "    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {{\n        f.debug_map()"
    );
    for field in &it.fields {
        put!(
            out,
            "            .entry(&format_args!({:?}), &self.{})",
            field.name,
            rust_name(&field.name)
        );
    }
    put!(out, "            .finish()\n    }}\n}}");
}

fn callback(out: &mut String, api: &Api, it: &Callback) {
    document(out, &it.doc);
    let params = Vec::from_iter(it.params.iter().map(|param| api.rust_type(&param.ty)));
    let close = match &*api.rust_type(&it.returns) {
        "c_void" => ");".into(),
        result => format!(") -> {result};"),
    };
    let open = format!("pub(crate) type {} = unsafe extern \"C\" fn(", rust_type_name(&it.name));
    list(out, &open, &params, &close);
}

fn query(out: &mut String, api: &Api, it: &Query) {
    let (name, keys) = (&it.name, rust_type_name(&it.keys_name()));
    document(out, &format!("What `olGet{name}Info` gives: one method for each key."));
    put!(out, "pub(crate) trait {name}Properties {{");
    for key in &it.keys {
        let ty = match api.class(&key.ty) {
            Some(Class::Enum) => rust_type_name(&key.ty.base),
            _ => api.rust_type(&key.ty),
        };
        put!(out, "    fn {}(&self) -> Result<{ty}>;", rust_name(&key.name));
    }
    put!(out, "\n    fn answer(&self, key: {keys}) -> Result<Answer> {{\n        match key {{");
    for key in &it.keys {
        let wrap = match api.class(&key.ty) {
            Some(Class::Enum) => ".map(Raw::new).map(Answer::new)",
            _ if key.ty.is_text() => ".map(Answer::text)",
            _ => ".map(Answer::new)",
        };
        let (variant, method) = (key.name.to_upper_camel_case(), rust_name(&key.name));
        put!(out, "            {keys}::{variant} => self.{method}(){wrap},");
    }
    put!(out, "        }}\n    }}\n}}");
}
