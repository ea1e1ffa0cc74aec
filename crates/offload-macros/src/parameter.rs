//! `#[derive(Parameter)]`.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{Data, DataStruct, DeriveInput, Field, Fields, Ident, Lifetime, Result};

use crate::kernel::MAX_PARAMS;
use crate::passing::{Passing, refuse};
use crate::syntax::mentions;

struct Definition<'a> {
    item: &'a DeriveInput,
    lifetime: &'a Lifetime,
    fields: Vec<&'a Field>,
    passings: Vec<Passing>,
    /// The struct that a launch passes.
    arguments: Ident,
}

pub(crate) fn derive(item: &DeriveInput) -> Result<TokenStream> {
    let Data::Struct(DataStruct { fields: Fields::Named(fields), .. }) = &item.data else {
        return refuse(&item.ident, "only a struct with named fields can derive `Parameter`");
    };
    let lifetime = match Vec::from_iter(item.generics.lifetimes())[..] {
        [] => return refuse(&item.ident, "this struct borrows nothing: derive `ByValue` instead"),
        [only] => &only.lifetime,
        [_, second, ..] => return refuse(second, "a `Parameter` struct has one lifetime"),
    };
    let fields = Vec::from_iter(&fields.named);
    if let Some(extra) = fields.get(MAX_PARAMS) {
        return refuse(extra, "a `Parameter` struct has at most 32 fields: nest another in it");
    }
    let definition = Definition {
        item,
        lifetime,
        passings: Result::from_iter(fields.iter().map(|it| Passing::of_field(&it.ty, lifetime)))?,
        arguments: format_ident!("{}Arguments", item.ident),
        fields,
    };
    let parts = [definition.arguments(), definition.lending(), definition.reading()];
    Ok(quote!(#(#parts)*))
}

impl Definition<'_> {
    fn names(&self) -> Vec<&Ident> {
        self.fields.iter().flat_map(|field| &field.ident).collect()
    }

    /// Whether the struct that a launch passes has a type parameter for a field.
    fn is_open(&self, passing: &Passing) -> bool {
        let generics = &self.item.generics;
        let is_generic = |word: &Ident| {
            word == "Self"
                || generics.type_params().any(|param| param.ident == *word)
                || generics.const_params().any(|param| param.ident == *word)
        };
        passing.borrows || mentions(passing.written.to_token_stream(), &is_generic)
    }

    /// That struct's type, given one for each field.
    fn arguments_of(&self, types: &[TokenStream]) -> TokenStream {
        let open = self.passings.iter().zip(types).filter(|(passing, _)| self.is_open(passing));
        let (arguments, types) = (&self.arguments, open.map(|(_, ty)| ty));
        quote!(#arguments<#(#types),*>)
    }

    fn arguments(&self) -> TokenStream {
        let DeriveInput { attrs, vis, ident, .. } = self.item;
        let about = format!("What a launch passes for a [`{ident}`], by `&` or by `&mut`.");
        let kept = attrs.iter().filter(|attribute| attribute.path().is_ident("non_exhaustive"));
        let types = Vec::from_iter(self.passings.iter().enumerate().map(|(at, passing)| {
            if self.is_open(passing) {
                format_ident!("Field{at}").into_token_stream()
            } else {
                passing.marker()
            }
        }));
        let fields = self.fields.iter().zip(&types).map(|(field, ty)| {
            let Field { attrs, vis, ident, .. } = field;
            let docs = attrs.iter().filter(|attribute| attribute.path().is_ident("doc"));
            // Lints have seen the name already.
            let mut name = ident.clone();
            name.iter_mut().for_each(|name| name.set_span(Span::call_site()));
            quote!(#(#docs)* #vis #name: #ty)
        });
        let arguments = self.arguments_of(&types);
        quote! {
            #[doc = #about]
            #(#kept)*
            #[repr(C)]
            #[derive(::core::clone::Clone, ::core::marker::Copy)]
            #vis struct #arguments { #(#fields),* }
        }
    }

    /// Lets a launch take that struct apart.
    fn lending(&self) -> TokenStream {
        let DeriveInput { ident, generics, .. } = self.item;
        let (mut with_holders, mut held) = (generics.clone(), Vec::new());
        for (at, passing) in self.passings.iter().enumerate() {
            let holder = format_ident!("__Offload{at}");
            if passing.borrows {
                with_holders.params.push(syn::parse_quote!(#holder));
            }
            held.push(if passing.borrows { quote!(#holder) } else { passing.marker() });
        }
        let (impl_generics, _, _) = with_holders.split_for_impl();
        let (_, type_generics, where_clause) = generics.split_for_impl();
        let lent = |kind: TokenStream, method: TokenStream, mutability: TokenStream| {
            let (mut types, mut values) = (Vec::new(), Vec::new());
            for ((passing, name), ty) in self.passings.iter().zip(self.names()).zip(&held) {
                let borrow = |lifetime| passing.borrows.then(|| quote!(&#lifetime #mutability));
                let (in_type, in_value) = (borrow(quote!('__offload)), borrow(quote!()));
                types.push(quote!(#in_type #ty));
                values.push(quote!(#in_value self.#name));
            }
            quote! {
                type #kind<'__offload> = (#(#types,)*) where Self: '__offload;
                #[inline]
                fn #method(&#mutability self) -> Self::#kind<'_> {
                    (#(#values,)*)
                }
            }
        };
        let arguments = self.arguments_of(&held);
        let shared = lent(quote!(Shared), quote!(lend), quote!());
        let exclusive = lent(quote!(Exclusive), quote!(lend_mut), quote!(mut));
        quote! {
            #[automatically_derived]
            unsafe impl #impl_generics ::offload_kernel::__private::Lend<#ident #type_generics>
                for #arguments #where_clause
            {
                #shared
                #exclusive
            }
        }
    }

    /// Lays the struct out, describes it, and reads it in a kernel.
    fn reading(&self) -> TokenStream {
        let Self {
            item: DeriveInput { ident, generics, .. }, lifetime, arguments, passings, ..
        } = self;
        let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
        let (private, signature) =
            (quote!(::offload_kernel::__private), quote!(::offload_kernel::signature));
        let (names, markers) = (self.names(), Vec::from_iter(passings.iter().map(Passing::marker)));
        let (indices, base) = ((0..names.len()).map(syn::Index::from), quote!(__offload_offset));
        let fields = markers.iter().map(|marker| quote!(<#marker as #signature::Parameter>::Field));
        let field = self.arguments_of(&Vec::from_iter(fields));
        let (mut params, mut descriptions, mut values) = (Vec::new(), Vec::new(), Vec::new());
        for (at, (passing, name)) in passings.iter().zip(&names).enumerate() {
            let name = name.unraw().to_string();
            let param = quote!(<Self as #private::Borrowed<#lifetime>>::PARAM.parts()[#at]);
            params.push(passing.param(&name));
            descriptions.push(passing.describe(&quote!(__Offload), &name, (&param, &base)));
            values.push(passing.read((&param, &base)));
        }
        quote! {
            #[automatically_derived]
            unsafe impl #impl_generics #private::Struct for #ident #type_generics #where_clause {
                type Markers = (#(#markers,)*);
                type Field = #field;

                #[inline]
                fn pack(__offload_fields: <Self::Markers as #signature::Signature>::Fields) -> Self::Field {
                    #arguments { #(#names: __offload_fields.#indices),* }
                }
            }

            #[automatically_derived]
            #[diagnostic::do_not_recommend]
            unsafe impl #impl_generics #private::Borrowed<#lifetime> for #ident #type_generics #where_clause {
                type Marker = #signature::Named<Self>;
                type Value = ();
                const PARAM: #signature::Param = #signature::Param::of_parts::<Self, <Self as #private::Struct>::Field>(
                    const { &#signature::Param::in_order([#(#params),*]) },
                );

                #[inline]
                fn describe<__Offload: #private::Describer>(
                    __offload_name: &'static ::core::primitive::str,
                    __offload_offset: ::core::primitive::usize,
                ) {
                    __Offload::parts(__offload_name);
                    #(#descriptions)*
                    __Offload::end_parts();
                }

                #[inline]
                unsafe fn read(
                    __offload_launch: &#lifetime (),
                    __offload_arguments: *const ::core::primitive::u8,
                    __offload_offset: ::core::primitive::usize,
                ) -> Self {
                    unsafe { Self { #(#names: #values),* } }
                }
            }
        }
    }
}
