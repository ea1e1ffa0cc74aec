//! Reading PTX. Nothing here knows LLVM, or what an instruction means.
//!
//! [`File::parse`] reads the declarations, and only finds the end of each function's body. A body is
//! parsed when a kernel needs it, so a fault in one costs no other kernel, and memory stays small.

mod body;
mod file;
mod number;
mod tokens;
mod types;
mod variable;

pub(super) use body::{Instruction, Line, Operand, Statement, statements};
pub(super) use file::{File, Function, Signature};
pub(super) use types::{Class, Space, Ty};
pub(super) use variable::{Initialiser, Variable};

/// How deep braces and parentheses may nest.
const MAX_DEPTH: usize = 200;

/// Why some PTX cannot be built.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Fault {
    /// Counted from 1.
    pub(super) line: u32,
    pub(super) reason: String,
}

/// Users' text in a message: in quotes, on one line, and cut short if it is long.
pub(super) fn quote(text: &str) -> String {
    const MAX_CHARS: usize = 160;
    let mut shown = String::from_iter(text.chars().take(MAX_CHARS));
    if shown.len() < text.len() {
        shown.push('…');
    }
    format!("`{}`", shown.replace(char::is_control, " "))
}
