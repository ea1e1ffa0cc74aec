//! Finds the mistakes that would give wrong or unreadable output, and names their entries.

use std::collections::HashSet;
use std::fmt::Display;
use std::hash::Hash;

use crate::description::{
    Api, Body, CODES, Direction, Enum, Field, Function, Param, Query, Struct,
};
use crate::types::{Class, Type};
use crate::{Error, condition};

type Outcome = Result<(), String>;

/// `FORCE_UINT32` and `LAST` lie above every value.
const MAX_VALUE: u32 = 1 << 29;
/// What the generator adds to every enum, and to every function.
const RESERVED: [&str; 3] = ["LAST", "FORCE_UINT32", "CodeLocation"];

pub(crate) fn check(api: &Api) -> Result<(), Error> {
    let mut names = HashSet::new();
    let mut entry = |kind: &str, name: &str, doc: &str, outcome: Outcome| {
        let is_new = names.insert(name.to_owned());
        require(is_new, "another entry has that name")
            .and(entry_name(kind, name))
            .and(documented(doc))
            .and(outcome)
            .map_err(|problem| Error { entry: format!("{kind} `{name}`"), problem })
    };
    for it in &api.queries {
        entry("query", &it.name, &it.subject.doc, query(api, it))?;
    }
    for it in &api.handles {
        entry("handle", &it.name, &it.doc, code(api, &it.error))?;
    }
    for it in &api.aliases {
        entry("alias", &it.name, &it.doc, alias(api, &it.ty))?;
    }
    for it in &api.enums {
        entry("enum", &it.name, &it.doc, enumeration(it))?;
    }
    for (at, it) in api.structs.iter().enumerate() {
        entry("struct", &it.name, &it.doc, structure(api, it, &api.structs[..at]))?;
    }
    for it in &api.callbacks {
        let outcome = defined(api, &it.returns).and(fields(api, "parameter", &it.params));
        entry("callback", &it.name, &it.doc, outcome)?;
    }
    for it in &api.functions {
        entry("function", &it.name, &it.doc, function(api, it))?;
    }
    Ok(())
}

fn require(holds: bool, problem: impl Display) -> Outcome {
    if holds { Ok(()) } else { Err(problem.to_string()) }
}

/// Checks a part of an entry, and puts its name before any problem.
fn part(kind: &str, name: &str, doc: &str, outcome: Outcome) -> Outcome {
    require(is_identifier(name), "its name is not an identifier")
        .and(require(!RESERVED.contains(&name), "its name is reserved"))
        .and(documented(doc))
        .and(outcome)
        .map_err(|problem| format!("{kind} `{name}`: {problem}"))
}

fn distinct<T: Clone + Display + Eq + Hash>(
    what: &str,
    mut all: impl Iterator<Item = T>,
) -> Outcome {
    let mut seen = HashSet::new();
    let twice = all.find(|it| !seen.insert(it.clone()));
    twice.map_or(Ok(()), |it| Err(format!("the {what} `{it}` is used twice")))
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

fn entry_name(kind: &str, name: &str) -> Outcome {
    let is_camel = |name: &str| name.starts_with(char::is_uppercase) && !name.contains('_');
    let is_type =
        |end| name.starts_with("ol_") && name.ends_with(end) && name == name.to_lowercase();
    let (fits, pattern) = match kind {
        "query" => (is_camel(name), "CamelCase"),
        "function" => (name.strip_prefix("ol").is_some_and(is_camel), "olCamelCase"),
        "handle" => (is_type("_handle_t"), "ol_snake_case_handle_t"),
        _ => (is_type("_t"), "ol_snake_case_t"),
    };
    require(fits && is_identifier(name), format_args!("its name must be like `{pattern}`"))
}

/// The text goes into comments and the cells of tables.
fn documented(doc: &str) -> Outcome {
    require(doc.ends_with('.'), "its `doc` must end with a full stop")?;
    require(!doc.contains(['\n', '|', '\\']), "its `doc` must be one line, with no `|` or `\\`")
}

fn defined(api: &Api, ty: &Type) -> Outcome {
    require(api.class(ty).is_some(), format_args!("there is no type `{}`", ty.base))
}

fn has_values(api: &Api, ty: &Type) -> Outcome {
    defined(api, ty)?;
    let is_void = ty.base == "void" && ty.pointers == 0;
    require(!is_void && !ty.is_text(), format_args!("`{ty}` cannot be used here"))
}

fn code(api: &Api, name: &str) -> Outcome {
    let exists = api.codes().any(|code| code.name == name);
    require(exists, format_args!("`{CODES}` has no value `{name}`"))
}

fn alias(api: &Api, ty: &Type) -> Outcome {
    has_values(api, ty)?;
    let base = api.class(&Type::named(&ty.base));
    require(
        matches!(base, Some(Class::Primitive | Class::Struct)),
        "it must name a C type or a struct",
    )
}

fn enumeration(it: &Enum) -> Outcome {
    require(!it.values.is_empty(), "it has no values")?;
    distinct("name", it.values.iter().map(|value| &value.name))?;
    distinct("number", it.values.iter().map(|value| value.value))?;
    distinct("kind", it.values.iter().flat_map(|value| &value.kinds))?;
    it.values.iter().try_for_each(|value| {
        let outcome =
            require(value.name == value.name.to_uppercase(), "its name must be in capitals")
                .and(require(value.value <= MAX_VALUE, format_args!("it is above {MAX_VALUE}")))
                .and(require(!it.bits || value.value.is_power_of_two(), "a flag must be one bit"))
                .and(require(
                    value.kinds.is_empty() || it.name == CODES,
                    "only a code has `kinds`",
                ));
        part("value", &value.name, &value.doc, outcome)
    })
}

fn fields(api: &Api, kind: &str, fields: &[Field]) -> Outcome {
    distinct("name", fields.iter().map(|field| &field.name))?;
    fields.iter().try_for_each(|it| part(kind, &it.name, &it.doc, has_values(api, &it.ty)))
}

fn structure(api: &Api, it: &Struct, earlier: &[Struct]) -> Outcome {
    require(!it.fields.is_empty(), "it has no fields")?;
    fields(api, "field", &it.fields)?;
    it.fields.iter().try_for_each(|Field { name, doc, ty }| {
        let is_complete = !matches!(api.class(ty), Some(Class::Struct))
            || earlier.iter().any(|other| other.name == ty.base);
        part("field", name, doc, require(is_complete, format_args!("`{ty}` must come earlier")))
    })
}

fn query(api: &Api, it: &Query) -> Outcome {
    it.keys.iter().try_for_each(|key| {
        let typed = if key.ty.is_text() { Ok(()) } else { has_values(api, &key.ty) };
        part("key", &key.name, &key.doc, typed)
    })?;
    enumeration(&it.keys_enum())?;
    it.functions().iter().try_for_each(|it| function(api, it))
}

fn function(api: &Api, it: &Function) -> Outcome {
    distinct("name", it.params.iter().map(|param| &param.name))?;
    for param in &it.params {
        part("parameter", &param.name, &param.doc, parameter(api, param, &it.body))?;
    }
    it.errors.iter().try_for_each(|failure| {
        part("error", &failure.code, &failure.doc, code(api, &failure.code))?;
        let Some(condition) = &failure.condition else { return Ok(()) };
        let translated = condition::to_rust(condition, &it.params);
        translated.map(drop).map_err(|problem| format!("in `{condition}`, {problem}"))
    })
}

fn parameter(api: &Api, Param { ty, direction, optional, .. }: &Param, body: &Body) -> Outcome {
    has_values(api, ty)?;
    let may_be_null =
        matches!(api.class(ty), Some(Class::Pointer | Class::Handle(_) | Class::Callback));
    require(!optional || may_be_null, "only a pointer, a handle or a callback can be optional")?;
    if *direction == Direction::In {
        return Ok(());
    }
    let is_buffer = ty.base == "void" && ty.pointers == 1 && matches!(body, Body::Call);
    require(
        ty.pointers > 0 && !ty.is_const && !is_buffer,
        "an output must point to a writable value",
    )
}
