//! Parsing that keeps the meaning of `macro_rules!` fragments.
//!
//! A fragment such as `$e` reaches a macro as a group with invisible delimiters, and rustc ignores
//! those in what the macro gives back, so that `$e * 2` becomes `1 + 2 * 2`. They survive only
//! inside a visible group that is passed on whole. So the macros pass on a kernel's body and a
//! global's value unread, and what they must read goes through [`parse`].

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{Parse, Parser};
use syn::{ExprPath, Path, PathArguments, Result, TypePath};

use crate::nesting;

/// Parses tokens, and puts parentheses around each fragment that needs them.
pub(crate) fn parse<T: Parse + ToTokens>(tokens: TokenStream) -> Result<T> {
    read(prepare(tokens)?)
}

/// Checks how deeply tokens nest, and rewrites the fragments that syn would misread.
pub(crate) fn prepare(tokens: TokenStream) -> Result<TokenStream> {
    nesting::check(&tokens)?;
    Ok(map_fragments(tokens, &spell_out))
}

/// Parses tokens that were [prepared](prepare).
pub(crate) fn read<T: Parse + ToTokens>(tokens: TokenStream) -> Result<T> {
    // syn prints an invisible group only where it read an expression or a type.
    let printed = syn::parse2::<T>(tokens)?.into_token_stream();
    syn::parse2(map_fragments(printed, &parenthesise))
}

/// The contents of an invisible group, and the tokens on each side of it.
struct Fragment<'a> {
    previous: Option<&'a TokenTree>,
    contents: TokenStream,
    next: Option<&'a TokenTree>,
}

fn map_fragments(tokens: TokenStream, change: &dyn Fn(Fragment<'_>) -> TokenStream) -> TokenStream {
    let trees = Vec::from_iter(tokens);
    let is_exempt = |before| starts_attribute(before) || starts_macro_input(before);
    let each = |(index, tree): (usize, &TokenTree)| match tree {
        TokenTree::Group(group) if !is_exempt(&trees[..index]) => {
            let contents = map_fragments(group.stream(), change);
            let (previous, next) = (trees[..index].last(), trees.get(index + 1));
            match group.delimiter() {
                Delimiter::None => change(Fragment { previous, contents, next }),
                _ => with_contents(group, contents).into_token_stream(),
            }
        }
        _ => tree.to_token_stream(),
    };
    trees.iter().enumerate().map(each).collect()
}

fn spell_out(Fragment { previous, contents, next }: Fragment<'_>) -> TokenStream {
    let first = contents.clone().into_iter().next();
    let follows = |mark| previous.is_some_and(|tree| is_mark(tree, mark));
    let precedes = |mark| next.is_some_and(|tree| is_mark(tree, mark));
    if is_word(first.as_ref(), "let") {
        // A statement ends itself.
        return if precedes(';') { contents } else { quote!(#contents;) };
    }
    if precedes('!') && is_macro_path(contents.clone()) {
        return contents;
    }
    let is_inner_pattern = follows('@') || follows('&') && is_word(first.as_ref(), "mut");
    if is_inner_pattern || is_word(previous, "as") && precedes('<') {
        return quote!((#contents));
    }
    Group::new(Delimiter::None, with_turbofish(contents)).into_token_stream()
}

/// A `path` fragment such as `f<T>` may be an expression, which must be written `f::<T>`.
fn with_turbofish(contents: TokenStream) -> TokenStream {
    let Ok(mut ty) = syn::parse2::<TypePath>(contents.clone()) else { return contents };
    for segment in &mut ty.path.segments {
        if let PathArguments::AngleBracketed(arguments) = &mut segment.arguments {
            arguments.colon2_token.get_or_insert_default();
        }
    }
    ty.into_token_stream()
}

fn parenthesise(Fragment { contents, .. }: Fragment<'_>) -> TokenStream {
    let is_one_token = contents.clone().into_iter().count() == 1;
    if is_one_token || syn::parse2::<ExprPath>(contents.clone()).is_ok() {
        return contents;
    }
    // They have the macro's own span, so no lint calls them needless.
    quote!((#contents))
}

pub(crate) fn mentions(tokens: TokenStream, is_wanted: &dyn Fn(&Ident) -> bool) -> bool {
    tokens.into_iter().any(|tree| match tree {
        TokenTree::Group(inner) => mentions(inner.stream(), is_wanted),
        TokenTree::Ident(word) => is_wanted(&word),
        _ => false,
    })
}

pub(crate) fn is_word(tree: Option<&TokenTree>, word: &str) -> bool {
    matches!(tree, Some(TokenTree::Ident(ident)) if ident == word)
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
    matches!(before, [.., name, last] if is_mark(last, '!') && is_macro_path(name.to_token_stream()))
}

fn is_macro_path(tokens: TokenStream) -> bool {
    Path::parse_mod_style.parse2(tokens).is_ok()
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
