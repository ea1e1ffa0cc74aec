//! Turns a static into a `Global`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Error, ItemStatic, Result, StaticMutability};

use crate::package::Package;

pub(crate) fn expand(
    options: TokenStream,
    item: TokenStream,
    package: &Package,
) -> Result<TokenStream> {
    if !options.is_empty() {
        return Err(Error::new_spanned(options, "`#[global]` takes no options"));
    }
    let ItemStatic { attrs, vis, mutability, ident, ty, expr, .. } = syn::parse2(item)?;
    if let StaticMutability::Mut(word) = mutability {
        return Err(Error::new_spanned(
            word,
            "a global is written through its `Slot`s: remove `mut`",
        ));
    }
    let name = ident.unraw().to_string();
    let image = package.image(&name, |prefix| {
        quote! {
            #[unsafe(export_name = ::core::concat!(#prefix, ::core::module_path!(), "::", #name))]
            extern "C" fn __offload_describe() {
                ::offload_kernel::__private::describe_global(__OFFLOAD_NAME, &#ident);
            }
        }
    });
    Ok(quote! {
        #(#attrs)*
        #vis static #ident: ::offload_kernel::Global<#ty> = {
            const __OFFLOAD_NAME: &::core::primitive::str =
                ::core::concat!(::core::module_path!(), "::", #name);
            #[inline(never)]
            fn __offload_image() -> &'static [::core::primitive::u8] {
                #image
            }
            let __offload_slots: #ty = #expr;
            unsafe { ::offload_kernel::Global::new(__offload_slots, __OFFLOAD_NAME, __offload_image) }
        };
    })
}
