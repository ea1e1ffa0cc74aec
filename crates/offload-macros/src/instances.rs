//! Generic kernels. The function stays as it is, and each named instance is a kernel that calls it.

use proc_macro2::{Delimiter, Group, Ident, Spacing, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::meta::ParseNestedMeta;
use syn::{AngleBracketedGenericArguments, Error, FnArg, GenericParam, Pat, Result, Signature};

use crate::function::Function;
use crate::syntax::{self, is_mark, with_contents};

/// `name = <A, B>`.
pub(crate) struct Instance {
    name: Ident,
    arguments: AngleBracketedGenericArguments,
}

impl Instance {
    pub(crate) fn parse(option: &ParseNestedMeta<'_>) -> Result<Self> {
        let name = option.path.require_ident()?.clone();
        let arguments: AngleBracketedGenericArguments = option.value()?.parse()?;
        Ok(Self { name, arguments: syntax::read(arguments.into_token_stream())? })
    }

    /// The kernel's definition.
    pub(crate) fn define(&self, generic: &Function) -> Result<Function> {
        let Function { attrs, vis, sig, .. } = generic;
        let (name, arguments, callee, safety) =
            (&self.name, &self.arguments, &sig.ident, &sig.safety);
        let (mut names, mut types) = (Vec::new(), Vec::new());
        for (index, input) in sig.inputs.iter().enumerate() {
            let FnArg::Typed(input) = input else { continue };
            names.push(match &*input.pat {
                Pat::Ident(binding) => binding.ident.clone(),
                _ => format_ident!("arg{index}"),
            });
            types.push(syntax::parse::<syn::Type>(
                self.substitute(sig, input.ty.to_token_stream())?,
            )?);
        }
        let docs = attrs.iter().filter(|attribute| attribute.path().is_ident("doc"));
        let output = &sig.output;
        Function::parse(quote! {
            #(#docs)*
            #vis #safety fn #name(#(#names: #types),*) #output {
                #safety { self::#callee::#arguments(#(#names),*) }
            }
        })
    }

    /// Puts this instance's arguments in the place of the function's generic parameters.
    pub(crate) fn substitute(
        &self,
        generic: &Signature,
        tokens: TokenStream,
    ) -> Result<TokenStream> {
        let params = generic.generics.params.iter().filter_map(|param| match param {
            GenericParam::Type(param) => Some(&param.ident),
            GenericParam::Const(param) => Some(&param.ident),
            GenericParam::Lifetime(_) => None,
        });
        let (params, given): (Vec<_>, _) = (params.collect(), self.arguments.args.len());
        if params.len() != given {
            let why =
                format!("`{}` has {} generic parameters, not {given}", generic.ident, params.len());
            return Err(Error::new_spanned(&self.arguments, why));
        }
        let values = self.arguments.args.iter().map(ToTokens::to_token_stream);
        Ok(replace(tokens, &params.into_iter().zip(values).collect::<Vec<_>>()))
    }
}

fn replace(tokens: TokenStream, values: &[(&Ident, TokenStream)]) -> TokenStream {
    let trees = Vec::from_iter(tokens);
    let each = |(index, tree): (usize, &TokenTree)| match tree {
        // A group that is passed on whole keeps the meaning of its fragments.
        TokenTree::Group(group) if mentions(group, values) => {
            with_contents(group, replace(group.stream(), values)).into_token_stream()
        }
        TokenTree::Ident(name) if !names_member(&trees[..index], &trees[index + 1..]) => {
            match values.iter().find(|(param, _)| *param == name) {
                Some((_, value)) if starts_with_pair(&trees[index + 1..], ':') => quote!(<#value>),
                Some((_, value)) => Group::new(Delimiter::None, value.clone()).into_token_stream(),
                None => tree.to_token_stream(),
            }
        }
        _ => tree.to_token_stream(),
    };
    trees.iter().enumerate().map(each).collect()
}

fn mentions(group: &Group, values: &[(&Ident, TokenStream)]) -> bool {
    group.stream().into_iter().any(|tree| match tree {
        TokenTree::Group(inner) => mentions(&inner, values),
        TokenTree::Ident(name) => values.iter().any(|(param, _)| **param == name),
        _ => false,
    })
}

/// Whether a word between these tokens is the `N` of `a::N`, `a.N` or `A { N: 1 }`.
fn names_member(before: &[TokenTree], after: &[TokenTree]) -> bool {
    let last_two = &before[before.len().saturating_sub(2)..];
    let follows_dot = before.last().is_some_and(|last| is_mark(last, '.'));
    let precedes_colon = after.first().is_some_and(|next| is_mark(next, ':'));
    starts_with_pair(last_two, ':')
        || follows_dot && !starts_with_pair(last_two, '.')
        || precedes_colon && !starts_with_pair(after, ':')
}

/// Whether the tokens start with `::`, or with `..`.
fn starts_with_pair(trees: &[TokenTree], mark: char) -> bool {
    matches!(trees, [TokenTree::Punct(first), second, ..]
        if first.as_char() == mark && first.spacing() == Spacing::Joint && is_mark(second, mark))
}
