//! A function of which only the head is parsed.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::quote;
use syn::{Attribute, Error, ItemFn, Result, Signature, Visibility};

use crate::syntax::{self, is_word};

pub(crate) struct Function {
    /// Those before the function. Any in its body stay there.
    pub(crate) attrs: Vec<Attribute>,
    pub(crate) vis: Visibility,
    pub(crate) sig: Signature,
    /// The tokens from `fn` to the end of the body, as they came.
    pub(crate) definition: TokenStream,
}

impl Function {
    pub(crate) fn parse(item: TokenStream) -> Result<Self> {
        let trees = Vec::from_iter(item);
        let bodiless = match trees.split_last() {
            Some((body, head)) if is_block(body) => quote!(#(#head)* {}),
            _ => quote!(#(#trees)*),
        };
        let ItemFn { attrs, vis, sig, .. } = syntax::read(syntax::prepare(bodiless)?)
            .map_err(|error| Error::new(error.span(), "`#[kernel]` goes on a function"))?;
        let definition = trees.into_iter().skip_while(|tree| !is_word(Some(tree), "fn")).collect();
        Ok(Self { attrs, vis, sig, definition })
    }
}

/// Whether this is in braces, or is a `block` fragment.
fn is_block(tree: &TokenTree) -> bool {
    let TokenTree::Group(group) = tree else { return false };
    match group.delimiter() {
        Delimiter::Brace => true,
        Delimiter::None => group.stream().into_iter().next().is_some_and(|inner| is_block(&inner)),
        _ => false,
    }
}
