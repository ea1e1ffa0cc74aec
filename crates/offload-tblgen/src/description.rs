//! What a description holds, and how it is read.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Table;

use crate::Error;
use crate::types::{Type, stem};

/// The enum of error codes.
pub(crate) const CODES: &str = "ol_errc_t";

pub(crate) struct Api {
    pub(crate) version: [u32; 3],
    pub(crate) handles: Vec<Handle>,
    pub(crate) aliases: Vec<Field>,
    /// These and the functions include what the queries stand for.
    pub(crate) enums: Vec<Enum>,
    pub(crate) structs: Vec<Struct>,
    pub(crate) callbacks: Vec<Callback>,
    pub(crate) functions: Vec<Function>,
    pub(crate) queries: Vec<Query>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Handle {
    pub(crate) name: String,
    pub(crate) doc: String,
    pub(crate) error: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Enum {
    pub(crate) name: String,
    pub(crate) doc: String,
    #[serde(default)]
    pub(crate) bits: bool,
    pub(crate) values: Vec<Value>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Value {
    pub(crate) name: String,
    pub(crate) doc: String,
    pub(crate) value: u32,
    #[serde(default)]
    pub(crate) kinds: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Struct {
    pub(crate) name: String,
    pub(crate) doc: String,
    pub(crate) fields: Vec<Field>,
}

/// A name and its type: a struct's field, a callback's parameter, or an alias.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Field {
    pub(crate) name: String,
    pub(crate) doc: String,
    #[serde(rename = "type")]
    pub(crate) ty: Type,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Callback {
    pub(crate) name: String,
    pub(crate) doc: String,
    pub(crate) returns: Type,
    pub(crate) params: Vec<Field>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Function {
    pub(crate) name: String,
    pub(crate) doc: String,
    pub(crate) needs_init: Option<bool>,
    #[serde(default)]
    pub(crate) params: Vec<Param>,
    #[serde(default)]
    pub(crate) errors: Vec<Failure>,
    #[serde(skip)]
    pub(crate) body: Body,
}

/// What an entry point does once its arguments are checked.
#[derive(Default)]
pub(crate) enum Body {
    /// It calls the Rust function of the same name.
    #[default]
    Call,
    /// It writes an answer of the query with this name.
    Answer(String),
    /// It gives the size of one.
    AnswerSize(String),
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Param {
    pub(crate) name: String,
    pub(crate) doc: String,
    #[serde(rename = "type")]
    pub(crate) ty: Type,
    #[serde(default)]
    pub(crate) direction: Direction,
    #[serde(default)]
    pub(crate) optional: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Direction {
    #[default]
    In,
    Out,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Failure {
    pub(crate) code: String,
    pub(crate) doc: String,
    #[serde(rename = "if")]
    pub(crate) condition: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Query {
    pub(crate) name: String,
    pub(crate) subject: Param,
    #[serde(default)]
    pub(crate) errors: Vec<Failure>,
    pub(crate) keys: Vec<Key>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Key {
    pub(crate) name: String,
    pub(crate) doc: String,
    pub(crate) value: u32,
    #[serde(rename = "type")]
    pub(crate) ty: Type,
}

/// The entries stay as tables, so that a mistake in one can be given its name.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Document {
    version: [u32; 3],
    handle: Vec<Table>,
    alias: Vec<Table>,
    r#enum: Vec<Table>,
    r#struct: Vec<Table>,
    callback: Vec<Table>,
    function: Vec<Table>,
    query: Vec<Table>,
}

impl Api {
    pub(crate) fn parse(text: &str) -> Result<Self, Error> {
        let document: Document = toml::from_str(text).map_err(|error| Error {
            entry: "the description".into(),
            problem: error.to_string(),
        })?;
        let mut api = Self {
            version: document.version,
            handles: entries("handle", document.handle)?,
            aliases: entries("alias", document.alias)?,
            enums: entries("enum", document.r#enum)?,
            structs: entries("struct", document.r#struct)?,
            callbacks: entries("callback", document.callback)?,
            functions: entries("function", document.function)?,
            queries: entries("query", document.query)?,
        };
        api.enums.extend(api.queries.iter().map(Query::keys_enum));
        api.functions.extend(api.queries.iter().flat_map(Query::functions));
        Ok(api)
    }

    pub(crate) fn codes(&self) -> impl Iterator<Item = &Value> {
        self.enums.iter().filter(|it| it.name == CODES).flat_map(|it| &it.values)
    }
}

fn entries<T: DeserializeOwned>(kind: &str, tables: Vec<Table>) -> Result<Vec<T>, Error> {
    let read = |(table, number): (Table, usize)| {
        let entry = match table.get("name").and_then(toml::Value::as_str) {
            Some(name) => format!("{kind} `{name}`"),
            None => format!("{kind} number {number}"),
        };
        table.try_into().map_err(|error: toml::de::Error| Error {
            entry,
            problem: error.to_string().trim().replace('\n', " "),
        })
    };
    tables.into_iter().zip(1..).map(read).collect()
}

impl Enum {
    /// The C name of one of its values.
    pub(crate) fn constant(&self, value: &str) -> String {
        format!("OL_{}_{value}", stem(&self.name).to_uppercase())
    }

    /// The number that the next value would have.
    pub(crate) fn last(&self) -> u32 {
        let highest = self.values.iter().map(|it| it.value).max().unwrap_or(0);
        if self.bits { highest * 2 } else { highest + 1 }
    }
}
