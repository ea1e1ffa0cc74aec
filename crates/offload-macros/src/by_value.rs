//! `#[derive(ByValue)]`.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{Data, DeriveInput, Error, Result, parse_quote};

pub(crate) fn derive(item: &DeriveInput) -> Result<TokenStream> {
    let name = &item.ident;
    let Data::Struct(data) = &item.data else {
        return Err(Error::new_spanned(name, "only a struct can derive `ByValue`"));
    };
    if let Some(lifetime) = item.generics.lifetimes().next() {
        return Err(Error::new_spanned(lifetime, "a `ByValue` struct cannot borrow"));
    }

    // Adding a field to the fingerprint is also the proof that the field is `ByValue`.
    let fields = data.fields.iter().zip(data.fields.members()).map(|(field, member)| {
        let (ty, label) = (&field.ty, member.to_token_stream().to_string());
        quote!(.field::<#ty, _>(#label, ::core::mem::offset_of!(Self, #member)))
    });
    let (types, members) = (data.fields.iter().map(|field| &field.ty), data.fields.members());
    let values = Vec::from_iter((0..data.fields.len()).map(|at| format_ident!("__offload_{at}")));
    let mut generics = item.generics.clone();
    if !generics.params.is_empty() {
        let bound = parse_quote!(Self: ::core::marker::Copy + 'static);
        generics.make_where_clause().predicates.push(bound);
    }
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    Ok(quote! {
        #[automatically_derived]
        #[diagnostic::do_not_recommend]
        unsafe impl #impl_generics ::offload_kernel::ByValue<::offload_kernel::__private::Structured>
            for #name #type_generics #where_clause
        {
            const FINGERPRINT: ::core::primitive::u64 = {
                // Whatever other attributes made of the struct, these are all of its fields.
                let _: fn(#(#types),*) -> Self = |#(#values),*| Self { #(#members: #values),* };
                ::offload_kernel::__private::Fingerprint::of("struct") #(#fields)* .finish()
            };
        }
    })
}
