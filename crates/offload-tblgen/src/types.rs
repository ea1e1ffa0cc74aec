//! C's types and names, and their Rust twins.

use std::fmt;

use heck::{ToSnakeCase, ToUpperCamelCase};
use serde::Deserialize;

use crate::description::{Api, Handle};

/// The type of a key whose value is a string.
const TEXT: &str = "char[]";

const PRIMITIVES: [(&str, &str); 8] = [
    ("void", "c_void"),
    ("char", "c_char"),
    ("bool", "bool"),
    ("float", "f32"),
    ("size_t", "usize"),
    ("uint32_t", "u32"),
    ("uint64_t", "u64"),
    (TEXT, "String"),
];

/// Rust's keywords that a parameter is likely to be named after.
const KEYWORDS: [&str; 8] = ["async", "fn", "in", "loop", "match", "move", "ref", "type"];

/// A named type, perhaps `const`, behind any number of pointers.
#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Type {
    pub(crate) base: String,
    pub(crate) is_const: bool,
    pub(crate) pointers: usize,
}

/// What a type is, as a whole.
#[derive(Clone, Copy)]
pub(crate) enum Class<'a> {
    Pointer,
    Primitive,
    Alias,
    Handle(&'a Handle),
    Enum,
    Struct,
    Callback,
}

impl TryFrom<String> for Type {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let (named, pointers) = (text.trim_end_matches(['*', ' ']), text.matches('*').count());
        let base = named.strip_prefix("const ").unwrap_or(named);
        let is_name = !base.is_empty() && base.chars().all(|c| c.is_alphanumeric() || c == '_');
        if !is_name && text != TEXT {
            return Err(format!("`{text}` is not a type such as `const void *`"));
        }
        Ok(Self { base: base.into(), is_const: base != named, pointers })
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.declare("").trim_end())
    }
}

impl Type {
    pub(crate) fn named(base: &str) -> Self {
        Self { base: base.into(), is_const: false, pointers: 0 }
    }

    pub(crate) fn pointer(&self) -> Self {
        Self { pointers: self.pointers + 1, ..self.clone() }
    }

    pub(crate) fn is_text(&self) -> bool {
        self.base == TEXT
    }

    /// Whether it is `const NAME *`, for which the result is `NAME`.
    pub(crate) fn const_target(&self) -> Option<Self> {
        (self.is_const && self.pointers == 1).then(|| Self::named(&self.base))
    }

    /// A C declaration of `name`.
    pub(crate) fn declare(&self, name: &str) -> String {
        let qualifier = if self.is_const { "const " } else { "" };
        format!("{qualifier}{} {}{name}", self.base, "*".repeat(self.pointers))
    }
}

impl Api {
    /// `None` if no entry defines it.
    pub(crate) fn class(&self, ty: &Type) -> Option<Class<'_>> {
        let base = &ty.base;
        let class = (PRIMITIVES.iter().any(|(c, _)| c == base).then_some(Class::Primitive))
            .or(self.handles.iter().find(|it| it.name == *base).map(Class::Handle))
            .or(self.aliases.iter().any(|it| it.name == *base).then_some(Class::Alias))
            .or(self.enums.iter().any(|it| it.name == *base).then_some(Class::Enum))
            .or(self.structs.iter().any(|it| it.name == *base).then_some(Class::Struct))
            .or(self.callbacks.iter().any(|it| it.name == *base).then_some(Class::Callback))?;
        Some(if ty.pointers > 0 { Class::Pointer } else { class })
    }

    /// The Rust type with the same layout, in which any value that C may pass is valid.
    pub(crate) fn rust_type(&self, ty: &Type) -> String {
        let primitive = PRIMITIVES.iter().find(|(c, _)| *c == ty.base);
        let name = primitive.map_or_else(|| rust_type_name(&ty.base), |(_, rust)| (*rust).into());
        let base = match self.class(&Type::named(&ty.base)) {
            Some(Class::Enum) => format!("Raw<{name}>"),
            Some(Class::Callback) => format!("Option<{name}>"),
            _ => name,
        };
        (0..ty.pointers).fold(base, |inner, depth| {
            format!("*{} {inner}", if depth == 0 && ty.is_const { "const" } else { "mut" })
        })
    }
}

/// `queue_handle`, for `ol_queue_handle_t`.
pub(crate) fn stem(name: &str) -> &str {
    let name = name.strip_prefix("ol_").unwrap_or(name);
    name.strip_suffix("_t").unwrap_or(name)
}

/// `QueueHandle`, for `ol_queue_handle_t`.
pub(crate) fn rust_type_name(name: &str) -> String {
    stem(name).to_upper_camel_case()
}

/// `user_data`, for `UserData`.
pub(crate) fn rust_name(name: &str) -> String {
    let name = name.to_snake_case();
    if KEYWORDS.contains(&&*name) { format!("r#{name}") } else { name }
}

/// `mem_alloc`, for `olMemAlloc`.
pub(crate) fn function_stem(name: &str) -> String {
    rust_name(name.strip_prefix("ol").unwrap_or(name))
}
