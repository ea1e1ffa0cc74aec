//! `instances(...)`. The generic function stays as it is, and each named instance is a kernel that calls it.

use proc_macro2::{Delimiter, Group, Ident, Spacing, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::meta::ParseNestedMeta;
use syn::{
    AngleBracketedGenericArguments, Error, Expr, FnArg, GenericArgument, GenericParam, Pat, Result,
    Signature, Type,
};

use crate::function::Function;
use crate::syntax::{self, is_mark, mentions, with_contents};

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
        let given = self.given(sig)?;
        let (mut names, mut types) = (Vec::new(), Vec::new());
        for (index, input) in sig.inputs.iter().enumerate() {
            let FnArg::Typed(input) = input else { continue };
            names.push(match &*input.pat {
                Pat::Ident(binding) => binding.ident.clone(),
                _ => format_ident!("arg{index}"),
            });
            types.push(syntax::parse::<Type>(replace(input.ty.to_token_stream(), &given))?);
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

    /// Puts an expression where the generic parameters that it names are this instance's arguments.
    ///
    /// They are declared and not substituted, so that a constant keeps its type.
    pub(crate) fn bind(&self, generic: &Signature, value: &Expr) -> Result<Expr> {
        let value = value.to_token_stream();
        let (mut outer, mut inner) = (TokenStream::new(), TokenStream::new());
        for (index, Given { name, ty, argument }) in self.given(generic)?.into_iter().enumerate() {
            if !mentions(value.clone(), &|word| word == name) {
                continue;
            }
            // An argument may itself name something that is called like a parameter.
            let alias = format_ident!("__OFFLOAD_{index}");
            // Lints have seen the name already.
            let mut name = name.clone();
            name.set_span(Span::call_site());
            let (declared, named) = match ty {
                Some(ty) => {
                    (quote!(const #alias: #ty = (#argument);), quote!(const #name: #ty = #alias;))
                }
                None => (quote!(type #alias = #argument;), quote!(type #name = #alias;)),
            };
            outer.extend(declared);
            inner.extend(named);
        }
        Ok(Expr::Verbatim(quote!({ #outer { #inner (#value) } })))
    }

    fn given<'a>(&'a self, generic: &'a Signature) -> Result<Vec<Given<'a>>> {
        let params = generic.generics.params.iter().filter_map(|param| match param {
            GenericParam::Type(param) => Some((&param.ident, None)),
            GenericParam::Const(param) => Some((&param.ident, Some(&param.ty))),
            GenericParam::Lifetime(_) => None,
        });
        let (params, given): (Vec<_>, _) = (params.collect(), self.arguments.args.len());
        if params.len() != given {
            let why =
                format!("`{}` has {} generic parameters, not {given}", generic.ident, params.len());
            return Err(Error::new_spanned(&self.arguments, why));
        }
        let pairs = params.into_iter().zip(&self.arguments.args);
        Ok(pairs.map(|((name, ty), argument)| Given { name, ty, argument }).collect())
    }
}

/// A generic parameter, and an instance's argument for it.
struct Given<'a> {
    name: &'a Ident,
    /// Only a constant has one.
    ty: Option<&'a Type>,
    argument: &'a GenericArgument,
}

/// Puts the arguments in the place of their parameters.
fn replace(tokens: TokenStream, given: &[Given<'_>]) -> TokenStream {
    let trees = Vec::from_iter(tokens);
    let argument = |word: &Ident| given.iter().find(|it| it.name == word).map(|it| it.argument);
    let each = |(index, tree): (usize, &TokenTree)| match tree {
        // A group that is passed on whole keeps the meaning of its fragments.
        TokenTree::Group(group) if mentions(group.stream(), &|word| argument(word).is_some()) => {
            with_contents(group, replace(group.stream(), given)).into_token_stream()
        }
        // A fragment in a macro's input that is not passed on whole.
        TokenTree::Group(group) if is_operation(group) => quote!((#group)),
        TokenTree::Ident(name) if !names_member(&trees[..index], &trees[index + 1..]) => {
            match argument(name) {
                Some(value) if starts_with_pair(&trees[index + 1..], ':') => quote!(<#value>),
                Some(value) => Group::new(Delimiter::None, quote!(#value)).into_token_stream(),
                None => tree.to_token_stream(),
            }
        }
        _ => tree.to_token_stream(),
    };
    trees.iter().enumerate().map(each).collect()
}

/// Whether this is a fragment with an operator between two operands.
fn is_operation(group: &Group) -> bool {
    let expression = || syn::parse2(group.stream());
    group.delimiter() == Delimiter::None
        && matches!(expression(), Ok(Expr::Binary(_) | Expr::Cast(_) | Expr::Range(_)))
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
