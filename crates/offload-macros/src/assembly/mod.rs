//! `ptx_asm!` and `amdgpu_asm!`, which become calls of `offload_kernel::__private::assembly`.

mod statement;
mod template;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::spanned::Spanned;
use syn::{Expr, Result};

use statement::{Direction, Operand, Statement};

use crate::syntax;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Language {
    Ptx,
    Amdgpu,
}

pub(crate) fn expand(language: Language, tokens: TokenStream) -> Result<TokenStream> {
    let parse = |input: ParseStream<'_>| Statement::parse(input, language);
    let statement = parse.parse2(syntax::prepare(tokens)?)?;
    let text = template::resolve(&statement, language)?;
    let Statement { operands, is_pure, uses_memory, version, .. } = statement;

    let (private, own) = (quote!(::offload_kernel::__private::assembly), Span::mixed_site());
    let handle = Ident::new("statement", own);
    let (mut before, mut bindings, mut after) = (Vec::new(), Vec::new(), Vec::new());
    for (index, Operand { direction, class, value, .. }) in (0u32..).zip(operands) {
        let value: Expr = syntax::read(quote!(#value))?;
        let [held, place] = ["held", "place"].map(|it| Ident::new(&format!("{it}{index}"), own));
        // An operand of the wrong type is then reported at its expression.
        let at = value.span().resolved_at(own);
        let register = quote_spanned!(at=> #private::Register::<#private::#class, _>);
        let number = direction as u32;
        before.push(match direction {
            Direction::In => quote_spanned!(at=> let mut #held = #register::holding(#value);),
            Direction::Out => quote_spanned!(at=> let mut #held = #register::empty();),
            Direction::InOut => quote_spanned! {at=>
                let #place = &raw mut #value;
                let mut #held = #register::holding(#place.read_unaligned());
            },
            Direction::Constant => quote_spanned!(at=> let #held = const { #value };),
        });
        bindings.push(match direction {
            Direction::Constant => quote_spanned!(at=> #handle.bind_constant(#index, #held);),
            _ => quote_spanned!(at=> #handle.bind(#index, #number, &mut #held);),
        });
        after.extend(match direction {
            Direction::Out => Some(quote_spanned!(at=> #value = #held.take();)),
            Direction::InOut => Some(quote!(#place.write_unaligned(#held.take());)),
            Direction::In | Direction::Constant => None,
        });
    }
    let kind = if language == Language::Ptx { quote!(Nvidia) } else { quote!(Amd) };
    Ok(quote!({
        #(#before)*
        let #handle = #private::Statement::new(::offload_kernel::target::Kind::#kind, #text);
        #(#bindings)*
        #handle.run(#is_pure, #uses_memory, #version);
        #(#after)*
    }))
}
