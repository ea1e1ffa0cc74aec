//! The limit on how deeply the syntax that the macros read may nest. syn takes stack for each level.

use proc_macro2::{TokenStream, TokenTree};
use syn::{Error, Result};

use crate::syntax::{ends_arrow, starts_attribute, starts_macro_input};

const MAX_LEVELS: usize = 128;

/// The words that take an expression as their operand, and so chain with no mark between them.
const OPERATOR_WORDS: [&str; 9] =
    ["as", "become", "break", "for", "if", "match", "return", "while", "yield"];

/// Refuses tokens whose syntax tree may be deeper than [`MAX_LEVELS`].
///
/// It counts each bracket and operator from the start of the list element that holds them.
pub(crate) fn check(tokens: &TokenStream) -> Result<()> {
    check_from(0, tokens, true)
}

/// Operators count only if the tokens are going to be parsed.
fn check_from(outer_level: usize, tokens: &TokenStream, is_parsed: bool) -> Result<()> {
    let trees = Vec::from_iter(tokens.clone());
    let mut level = outer_level;
    // The levels of the `<` that are still open, to which a comma goes back.
    let mut open_angles = Vec::new();
    // The level of the last `|`, after which a comma may only part a closure's parameters.
    let mut last_bar = outer_level;
    for (index, tree) in trees.iter().enumerate() {
        let before = &trees[..index];
        match tree {
            TokenTree::Group(group) => {
                if level >= MAX_LEVELS {
                    return Err(too_deep(tree));
                }
                check_from(level + 1, &group.stream(), is_parsed && !starts_macro_input(before))?;
                level += usize::from(is_parsed && !starts_attribute(before));
            }
            _ if !is_parsed => {}
            TokenTree::Ident(word) => {
                level += usize::from(OPERATOR_WORDS.iter().any(|operator| word == operator));
            }
            TokenTree::Punct(mark) => match mark.as_char() {
                ':' | '#' | '\'' => {}
                ';' => (level, last_bar, open_angles) = (outer_level, outer_level, Vec::new()),
                ',' => level = open_angles.last().map_or(last_bar, |&angle| last_bar.max(angle)),
                '>' if ends_arrow(before) || open_angles.pop().is_some() => {}
                other => {
                    level += 1;
                    match other {
                        '<' => open_angles.push(level),
                        '|' => last_bar = level,
                        _ => {}
                    }
                }
            },
            TokenTree::Literal(_) => {}
        }
        if level > MAX_LEVELS {
            return Err(too_deep(tree));
        }
    }
    Ok(())
}

fn too_deep(tree: &TokenTree) -> Error {
    let why = format!(
        "this is nested too deeply: the limit is {MAX_LEVELS} levels of brackets and operators; \
         name a part of it with `type` or `const`"
    );
    Error::new(tree.span(), why)
}
