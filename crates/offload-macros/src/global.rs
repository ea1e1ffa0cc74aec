//! Turns a static into a `Global`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Error, ItemStatic, Result, StaticMutability};

use crate::package::{Access, Package};
use crate::syntax::{self, ends_arrow, is_mark};

pub(crate) fn expand(
    options: TokenStream,
    item: TokenStream,
    package: &Package,
) -> Result<TokenStream> {
    if !options.is_empty() {
        return Err(Error::new_spanned(options, "`#[global]` takes no options"));
    }
    let ItemStatic { attrs, vis, mutability, ident, ty, .. } = syntax::parse(without_value(&item))?;
    if let StaticMutability::Mut(word) = mutability {
        return Err(Error::new_spanned(
            word,
            "a global is written through its `Slot`s: remove `mut`",
        ));
    }
    let name = ident.unraw().to_string();
    let image = package.image(&name, Access::Safe, |export| {
        quote! {
            #export
            extern "C" fn __offload_describe() {
                ::offload_kernel::__private::describe_global(__OFFLOAD_NAME, &#ident);
            }
        }
    });
    // It tells the compiler of another crate that this is no plain static.
    let section = matches!(package, Package::Device { .. })
        .then(|| quote!(#[unsafe(link_section = "offload_global")]));
    Ok(quote! {
        #(#attrs)*
        #section
        #vis static #ident: ::offload_kernel::Global<#ty> = {
            const __OFFLOAD_NAME: &::core::primitive::str =
                ::core::concat!(::core::module_path!(), "::", #name);
            #image
            let __offload_slots: #ty = ::offload_kernel::__private::value_of_static! { #item };
            unsafe { ::offload_kernel::Global::new(__offload_slots, __OFFLOAD_NAME, __offload_image) }
        };
    })
}

/// The item with `()` for what follows its `=`.
fn without_value(item: &TokenStream) -> TokenStream {
    let trees = Vec::from_iter(item.clone());
    let mut open_angles = 0usize;
    for (index, tree) in trees.iter().enumerate() {
        let head = &trees[..index];
        match tree {
            _ if is_mark(tree, '<') => open_angles += 1,
            _ if is_mark(tree, '>') && !ends_arrow(head) => {
                open_angles = open_angles.saturating_sub(1);
            }
            _ if is_mark(tree, '=') && open_angles == 0 => return quote!(#(#head)* = ();),
            _ => {}
        }
    }
    item.clone()
}
