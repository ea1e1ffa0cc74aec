//! Parsing that keeps the meaning of `macro_rules!` fragments.
//!
//! A fragment such as `$e` reaches a macro as a group with invisible delimiters, and rustc ignores
//! those in what the macro gives back, so that `$e * 2` becomes `1 + 2 * 2`. They survive only
//! inside a visible group that is passed on whole. So the macros pass on a kernel's body and a
//! global's value unread, and what they must read goes through [`parse`].

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::Result;
use syn::parse::Parse;

use crate::nesting;

/// Parses tokens, and puts parentheses around each fragment that is an expression or a type.
pub(crate) fn parse<T: Parse + ToTokens>(tokens: TokenStream) -> Result<T> {
    nesting::check(&tokens)?;
    // syn prints an invisible group only where it read an expression or a type.
    let printed = syn::parse2::<T>(tokens)?.into_token_stream();
    syn::parse2(parenthesise(printed))
}

fn parenthesise(tokens: TokenStream) -> TokenStream {
    let trees = Vec::from_iter(tokens);
    let is_exempt = |before| starts_attribute(before) || starts_macro_input(before);
    let each = |(index, tree): (usize, &TokenTree)| match tree {
        TokenTree::Group(group) if !is_exempt(&trees[..index]) => {
            let contents = parenthesise(group.stream());
            match group.delimiter() {
                Delimiter::None if !needs_parentheses(&contents) => contents,
                // They have the macro's own span, so no lint calls them needless.
                Delimiter::None => Group::new(Delimiter::Parenthesis, contents).into_token_stream(),
                _ => with_contents(group, contents).into_token_stream(),
            }
        }
        _ => tree.to_token_stream(),
    };
    trees.iter().enumerate().map(each).collect()
}

fn needs_parentheses(fragment: &TokenStream) -> bool {
    match &Vec::from_iter(fragment.clone())[..] {
        [_] => false,
        // syn reads a `let` statement's fragment as an expression.
        [TokenTree::Ident(first), ..] => first != "let",
        _ => true,
    }
}

/// Whether a group after these tokens is an attribute.
pub(crate) fn starts_attribute(before: &[TokenTree]) -> bool {
    match before {
        [.., hash, last] if is_mark(last, '!') => is_mark(hash, '#'),
        _ => before.last().is_some_and(|last| is_mark(last, '#')),
    }
}

/// Whether a group after these tokens is a macro's input, which syn passes on whole.
pub(crate) fn starts_macro_input(before: &[TokenTree]) -> bool {
    let is_name = |word: &Ident| syn::parse2::<Ident>(word.to_token_stream()).is_ok();
    matches!(before, [.., TokenTree::Ident(word), last] if is_mark(last, '!') && is_name(word))
}

/// Whether a `>` after these tokens is part of `->` or `=>`.
pub(crate) fn ends_arrow(before: &[TokenTree]) -> bool {
    before.last().is_some_and(|last| is_mark(last, '-') || is_mark(last, '='))
}

pub(crate) fn is_mark(tree: &TokenTree, mark: char) -> bool {
    matches!(tree, TokenTree::Punct(punct) if punct.as_char() == mark)
}

/// A group with the delimiters and the place of `group`.
pub(crate) fn with_contents(group: &Group, contents: TokenStream) -> Group {
    let mut new = Group::new(group.delimiter(), contents);
    new.set_span(group.span());
    new
}
