//! `#[derive(ByValue)]`.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{Data, DataEnum, DeriveInput, Fields, Generics, Ident, Result, Type, parse_quote};

use crate::passing::refuse;
use crate::syntax::mentions;

const INTEGERS: [&str; 12] =
    ["u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "i128", "isize"];

pub(crate) fn derive(item: &DeriveInput) -> Result<TokenStream> {
    let name = &item.ident;
    if let Some(lifetime) = item.generics.lifetimes().next() {
        let why =
            "a `ByValue` type cannot borrow: for a struct of slices, derive `Parameter` instead";
        return refuse(lifetime, why);
    }
    let mut bounds =
        Bounds { own: &item.generics, generics: item.generics.clone(), reasons: Vec::new() };
    let fingerprint = match &item.data {
        Data::Struct(data) => {
            let offset = |member: &syn::Member| quote!(::core::mem::offset_of!(Self, #member));
            let (proof, fields) =
                (all_fields(quote!(Self), &data.fields), bounds.fields(&data.fields, offset));
            quote!(#proof ::offload_kernel::__private::Fingerprint::of("struct") #fields)
        }
        Data::Enum(data) => of_enum(item, data, &mut bounds),
        Data::Union(_) => return refuse(name, "only a struct or an enum can derive `ByValue`"),
    };

    let Bounds { mut generics, reasons, .. } = bounds;
    if !generics.params.is_empty() {
        let bound = parse_quote!(Self: ::core::marker::Copy + 'static);
        generics.make_where_clause().predicates.push(bound);
    }
    let (impl_generics, _, where_clause) = generics.split_for_impl();
    let (_, type_generics, _) = item.generics.split_for_impl();
    Ok(quote! {
        #[automatically_derived]
        #[diagnostic::do_not_recommend]
        unsafe impl #impl_generics
            ::offload_kernel::ByValue<::offload_kernel::__private::Structured<(#(#reasons,)*)>>
            for #name #type_generics #where_clause
        {
            const FINGERPRINT: ::core::primitive::u64 = { #fingerprint.finish() };
        }
    })
}

fn of_enum(item: &DeriveInput, data: &DataEnum, bounds: &mut Bounds<'_>) -> TokenStream {
    let reprs = item.attrs.iter().filter(|attribute| attribute.path().is_ident("repr"));
    let reprs = quote!(#(#reprs)*);
    let integer = INTEGERS.into_iter().find(|name| mentions(reprs.clone(), &|word| word == name));
    let (integer, kind) =
        (format_ident!("{}", integer.unwrap_or("isize")), format!("enum {reprs}"));
    let (mut proofs, mut variants) = (TokenStream::new(), TokenStream::new());
    for variant in &data.variants {
        let (name, fields) = (&variant.ident, bounds.fields(&variant.fields, |_| quote!(0)));
        // One that is not given follows from those before it.
        let discriminant = variant.discriminant.as_ref().map_or(quote!(::core::primitive::i128::MIN), |(_, value)| {
            quote!(::core::convert::identity::<::core::primitive::#integer>(#value) as ::core::primitive::i128)
        });
        proofs.extend(all_fields(quote!(Self::#name), &variant.fields));
        variants.extend(quote!(.variant(::core::stringify!(#name), #discriminant) #fields));
    }
    let names = data.variants.iter().map(|variant| &variant.ident);
    quote! {
        let _: fn(Self) = |__offload_value| match __offload_value { #(Self::#names { .. } => {})* };
        #proofs
        ::offload_kernel::__private::Fingerprint::of(#kind) #variants
    }
}

/// Whatever other attributes made of a struct or a variant, this shows that these are all of its fields.
fn all_fields(path: TokenStream, fields: &Fields) -> TokenStream {
    let (types, members) = (fields.iter().map(|field| &field.ty), fields.members());
    let values = Vec::from_iter((0..fields.len()).map(|at| format_ident!("__offload_{at}")));
    quote!(let _: fn(#(#types),*) -> Self = |#(#values),*| #path { #(#members: #values),* };)
}

/// What the implementation asks of a generic type's fields.
struct Bounds<'a> {
    own: &'a Generics,
    generics: Generics,
    /// A type parameter for each such field, which says why it is `ByValue`.
    reasons: Vec<Ident>,
}

impl Bounds<'_> {
    /// Adds fields to a fingerprint, which is also the proof that they are `ByValue`.
    fn fields(
        &mut self,
        fields: &Fields,
        offset: impl Fn(&syn::Member) -> TokenStream,
    ) -> TokenStream {
        let each = fields.iter().zip(fields.members()).map(|(field, member)| {
            let (ty, label) = (&field.ty, member.to_token_stream().to_string());
            let (reason, offset) = (self.reason(ty), offset(&member));
            quote!(.field::<#ty, #reason>(#label, #offset))
        });
        each.collect()
    }

    fn reason(&mut self, ty: &Type) -> TokenStream {
        let is_generic = |word: &Ident| self.own.type_params().any(|param| param.ident == *word);
        if !mentions(ty.to_token_stream(), &is_generic) {
            return quote!(_);
        }
        let reason = format_ident!("__OffloadWhy{}", self.reasons.len());
        self.generics.params.push(parse_quote!(#reason));
        self.generics
            .make_where_clause()
            .predicates
            .push(parse_quote!(#ty: ::offload_kernel::ByValue<#reason>));
        self.reasons.push(reason.clone());
        quote!(#reason)
    }
}
