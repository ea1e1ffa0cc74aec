//! Generates the C API's headers, entry points, printers and reference page from `api.toml`.
//!
//! `cargo xtask generate` writes the files, and a test here fails when they are out of date.
//!
//! # The description
//!
//! It is a `version` and lists of entries, each with a `name` and, but for a query, a `doc`. Types
//! are written as in C.
//!
//! | Entry | Other keys |
//! |---|---|
//! | `handle` | `error`: the code for one that is not live |
//! | `alias` | `type` |
//! | `enum` | `values`, each with its `value`, and `bits` if they are flags. An error code lists the runtime's `kinds` for it |
//! | `struct` | `fields`, each with its `type` |
//! | `callback` | `params` and `returns` |
//! | `function` | `params`, `errors`, and `needs_init = false` if it works before `olInit` |
//! | `query` | `subject`, `errors` and `keys`. It stands for `ol_NAME_info_t`, `olGetNAMEInfo` and `olGetNAMEInfoSize` |
//!
//! A parameter has a `type`, and may have `direction = "out"` and `optional = true`. An error has a
//! `code` and a `doc`. One with an `if` is a precondition, which the entry point tests: an expression
//! of parameters, numbers, `NULL` and C's binary operators, with a space between each two. The entry
//! point also refuses a null handle or pointer that is not optional, and a number outside its enum.
//!
//! # Adding to it
//!
//! For a function `olDoThing`, add its entry and write `do_thing` in offload-capi's `functions`. That
//! takes the checked inputs and returns the outputs. For a key of a query, add its line and write the
//! method that the compiler then asks for.

mod check;
mod condition;
mod description;
mod emit;
mod query;
mod types;

use description::Api;

/// The description of Offload's C API.
pub const DESCRIPTION: &str = include_str!("../api.toml");

/// A generated file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct File {
    /// Its place in the repository.
    pub path: &'static str,
    /// Its contents.
    pub text: String,
}

/// A mistake in a description.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{entry}: {problem}")]
pub struct Error {
    entry: String,
    problem: String,
}

/// Checks a description, and gives every file that comes from it.
pub fn generate(description: &str) -> Result<Vec<File>, Error> {
    let api = Api::parse(description)?;
    check::check(&api)?;
    Ok(emit::all(&api))
}
