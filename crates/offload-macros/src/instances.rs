//! Generic kernels. The function stays as it is, and each named instance is a kernel that calls it.

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::meta::ParseNestedMeta;
use syn::{AngleBracketedGenericArguments, Error, FnArg, GenericParam, ItemFn, Pat, Result};

/// `name = <A, B>`.
pub(crate) struct Instance {
    name: Ident,
    arguments: AngleBracketedGenericArguments,
}

impl Instance {
    pub(crate) fn parse(option: &ParseNestedMeta<'_>) -> Result<Self> {
        Ok(Self { name: option.path.require_ident()?.clone(), arguments: option.value()?.parse()? })
    }

    /// The kernel's definition.
    pub(crate) fn define(&self, generic: &ItemFn) -> Result<ItemFn> {
        let ItemFn { attrs, vis, sig, .. } = generic;
        let (name, arguments, callee, safety) =
            (&self.name, &self.arguments, &sig.ident, &sig.safety);
        let (mut names, mut types) = (Vec::new(), Vec::new());
        for (index, input) in sig.inputs.iter().enumerate() {
            let FnArg::Typed(input) = input else { continue };
            names.push(match &*input.pat {
                Pat::Ident(binding) => binding.ident.clone(),
                _ => format_ident!("arg{index}"),
            });
            types.push(self.substitute(generic, input.ty.to_token_stream())?);
        }
        let docs = attrs.iter().filter(|attribute| attribute.path().is_ident("doc"));
        let output = &sig.output;
        syn::parse2(quote! {
            #(#docs)*
            #vis #safety fn #name(#(#names: #types),*) #output {
                #safety { self::#callee::#arguments(#(#names),*) }
            }
        })
    }

    /// Puts this instance's arguments in the place of the function's generic parameters.
    pub(crate) fn substitute(&self, generic: &ItemFn, tokens: TokenStream) -> Result<TokenStream> {
        let params = generic.sig.generics.params.iter().filter_map(|param| match param {
            GenericParam::Type(param) => Some(&param.ident),
            GenericParam::Const(param) => Some(&param.ident),
            GenericParam::Lifetime(_) => None,
        });
        let (params, given): (Vec<_>, _) = (params.collect(), self.arguments.args.len());
        if params.len() != given {
            let why = format!(
                "`{}` has {} generic parameters, not {given}",
                generic.sig.ident,
                params.len()
            );
            return Err(Error::new_spanned(&self.arguments, why));
        }
        let values = self.arguments.args.iter().map(ToTokens::to_token_stream);
        Ok(replace(tokens, &params.into_iter().zip(values).collect::<Vec<_>>()))
    }
}

fn replace(tokens: TokenStream, values: &[(&Ident, TokenStream)]) -> TokenStream {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let is_colon = |index: usize| matches!(tokens.get(index), Some(TokenTree::Punct(mark)) if mark.as_char() == ':');
    let each = |(index, token): (usize, &TokenTree)| match token {
        TokenTree::Group(group) => {
            let mut replaced = Group::new(group.delimiter(), replace(group.stream(), values));
            replaced.set_span(group.span());
            replaced.into_token_stream()
        }
        TokenTree::Ident(name) if !is_colon(index.wrapping_sub(1)) => {
            match values.iter().find(|(param, _)| *param == name) {
                Some((_, value)) if is_colon(index + 1) => quote!(<#value>),
                Some((_, value)) => Group::new(Delimiter::None, value.clone()).into_token_stream(),
                None => token.to_token_stream(),
            }
        }
        _ => token.to_token_stream(),
    };
    tokens.iter().enumerate().map(each).collect()
}
