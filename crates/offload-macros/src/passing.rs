//! How a kernel's parameter, or a field of one, is passed.
//!
//! Whatever is asked of its type has the place of that type, and the same form each time. So rustc gives one
//! error for a type that is refused.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, GenericArgument, Ident, Lifetime, PathArguments, Result, Type};

use crate::syntax::mentions;

pub(crate) const NAMED_LIFETIME: &str =
    "a kernel's parameters cannot have named lifetimes: they are valid only during the launch";

pub(crate) struct Passing {
    /// As it is written.
    pub(crate) written: Type,
    /// Whether it shows that it borrows. One that hides that is refused for not being `ByValue`.
    pub(crate) borrows: bool,
    /// With every lifetime named.
    ty: TokenStream,
    /// That of its borrows, in `ty`.
    lifetime: TokenStream,
}

impl Passing {
    pub(crate) fn of_parameter(ty: &Type) -> Result<Self> {
        if mentions(ty.to_token_stream(), &|word| word == "impl") {
            return refuse(
                ty,
                "only a whole parameter can be an `impl Trait`: give this type a name, as in `fn name<T: Trait>`",
            );
        } else if let Type::Reference(reference) = ungroup(ty)
            && let Some(lifetime) = reference.lifetime.as_ref().filter(|it| it.ident != "_")
        {
            return refuse(lifetime, NAMED_LIFETIME);
        }
        let named = quote_spanned! { place(ty) =>
            <fn(&'static ()) -> #ty as ::offload_kernel::__private::Returns>::Type
        };
        let borrows = has_lifetime(ty, &|lifetime| lifetime.is_none_or(|it| it.ident == "_"));
        if borrows {
            check_references(ty)?;
        }
        Ok(Self { written: ty.clone(), borrows, ty: named, lifetime: quote!('static) })
    }

    /// `own` is the struct's lifetime.
    pub(crate) fn of_field(ty: &Type, own: &Lifetime) -> Result<Self> {
        let borrows =
            has_lifetime(ty, &|lifetime| lifetime.is_some_and(|it| it.ident == own.ident));
        if borrows {
            check_references(ty)?;
        }
        Ok(Self { written: ty.clone(), borrows, ty: quote!(#ty), lifetime: quote!(#own) })
    }

    /// Whether its spelling shows a buffer of the type `name`, or of arrays or slots of that.
    pub(crate) fn has_elements_of(&self, name: &Ident) -> bool {
        fn leads_to(ty: &Type, name: &Ident) -> bool {
            let is_container =
                |word: &Ident| ["Option", "Slice2", "Slice3", "Slot"].iter().any(|it| word == it);
            match ungroup(ty) {
                Type::Reference(reference) => leads_to(&reference.elem, name),
                Type::Slice(slice) => leads_to(&slice.elem, name),
                Type::Array(array) => leads_to(&array.elem, name),
                Type::Path(path)
                    if path.path.segments.last().is_some_and(|last| is_container(&last.ident)) =>
                {
                    arguments(ty).any(
                        |it| matches!(it, GenericArgument::Type(inner) if leads_to(inner, name)),
                    )
                }
                Type::Path(path) => path.qself.is_none() && path.path.is_ident(name),
                _ => false,
            }
        }
        self.borrows && leads_to(&self.written, name)
    }

    /// What stands for it in a signature.
    pub(crate) fn marker(&self) -> TokenStream {
        if self.borrows { self.borrowed(quote!(Marker)) } else { self.ty.clone() }
    }

    /// Its `Param`, with no offset yet.
    pub(crate) fn param(&self, name: &str) -> TokenStream {
        let ty = &self.ty;
        let param = if self.borrows {
            let (param, value) = (self.borrowed(quote!(PARAM)), self.borrowed(quote!(Value)));
            quote!(#param.holding::<#value, _>())
        } else {
            quote!(::offload_kernel::signature::Param::value::<#ty, _>())
        };
        quote!(#param.named(#name))
    }

    /// Tells a `Describer` of it. `param` is a constant, whose offset counts from `base`.
    pub(crate) fn describe(
        &self,
        describer: &TokenStream,
        name: &str,
        (param, base): (&TokenStream, &TokenStream),
    ) -> TokenStream {
        let (ty, offset) = (&self.ty, offset(param, base));
        if self.borrows {
            let describe = self.borrowed(quote!(describe));
            return quote!(#describe::<#describer>(#name, #offset););
        }
        quote! {
            <#describer as ::offload_kernel::__private::Describer>::value::<#ty>(
                #name,
                #offset,
                const { #param.fingerprint() },
            );
        }
    }

    /// Reads it from `__offload_arguments`, for the lifetime of the reference `__offload_launch`.
    pub(crate) fn read(&self, (param, base): (&TokenStream, &TokenStream)) -> TokenStream {
        let (ty, offset) = (&self.written, offset(param, base));
        let private = quote!(::offload_kernel::__private);
        if !self.borrows {
            return quote!(#private::read_value::<#ty>(__offload_arguments, #offset));
        }
        let read =
            quote_spanned!(place(ty) => <#ty as ::offload_kernel::__private::Borrowed<'_>>::read);
        quote!(#read(__offload_launch, __offload_arguments, #offset))
    }

    fn borrowed(&self, item: TokenStream) -> TokenStream {
        let (Self { ty, lifetime, .. }, place) = (self, place(&self.written));
        let item = item.into_iter().map(|mut word| {
            word.set_span(place);
            word
        });
        quote_spanned!(place => <#ty as ::offload_kernel::__private::Borrowed<#lifetime>>::#(#item)*)
    }
}

/// Where errors about a type go. Lints still know the code there for the macro's.
fn place(ty: &Type) -> Span {
    let is_slice = matches!(ungroup(ty), Type::Reference(_));
    // Any other type that borrows may have no marker, which rustc reports at the macro.
    if is_slice || !has_lifetime(ty, &|_| true) {
        Span::call_site().located_at(ty.span())
    } else {
        Span::call_site()
    }
}

fn offset(param: &TokenStream, base: &TokenStream) -> TokenStream {
    quote!(::core::primitive::usize::wrapping_add(#base, const { #param.offset() }))
}

/// Refuses, in a type that borrows, what its spelling is enough to refuse.
fn check_references(ty: &Type) -> Result<()> {
    let reference = match ungroup(ty) {
        Type::Reference(reference) => reference,
        Type::Array(_) | Type::Tuple(_) if has_lifetime(ty, &|_| true) => {
            return refuse(
                ty,
                "to pass several slices as one parameter, use a struct that derives `Parameter`",
            );
        }
        _ => {
            return arguments(ty).try_for_each(|argument| match argument {
                GenericArgument::Type(ty) => check_references(ty),
                _ => Ok(()),
            });
        }
    };
    if reference.mutability.is_some() {
        let why = "a kernel cannot take `&mut`, since all its threads get the same arguments: \
                   write through `&[Slot<T>]`";
        return refuse(ty, why);
    }
    match ungroup(&reference.elem) {
        Type::Slice(_) => Ok(()),
        Type::Path(text) if text.path.is_ident("str") => {
            refuse(ty, "a kernel cannot take `&str`: pass its bytes as `&[u8]`")
        }
        _ => refuse(ty, "the only references that a kernel takes are `&[T]` and `&[Slot<T>]`"),
    }
}

/// Whether a type shows a lifetime that is wanted. A reference with no lifetime has `None`.
fn has_lifetime(ty: &Type, is_wanted: &dyn Fn(Option<&Lifetime>) -> bool) -> bool {
    let in_argument = |argument: &GenericArgument| match argument {
        GenericArgument::Lifetime(lifetime) => is_wanted(Some(lifetime)),
        GenericArgument::Type(ty) => has_lifetime(ty, is_wanted),
        _ => false,
    };
    match ungroup(ty) {
        Type::Reference(reference) => is_wanted(reference.lifetime.as_ref()),
        Type::Array(array) => has_lifetime(&array.elem, is_wanted),
        Type::Tuple(tuple) => tuple.elems.iter().any(|ty| has_lifetime(ty, is_wanted)),
        _ => arguments(ty).any(in_argument),
    }
}

/// Those of a type such as `Option<T>`.
fn arguments(ty: &Type) -> impl Iterator<Item = &GenericArgument> {
    let path = if let Type::Path(ty) = ungroup(ty) { Some(&ty.path) } else { None };
    let lists =
        path.into_iter().flat_map(|path| &path.segments).filter_map(|it| match &it.arguments {
            PathArguments::AngleBracketed(list) => Some(&list.args),
            _ => None,
        });
    lists.flatten()
}

/// Looks through parentheses.
pub(crate) fn ungroup(ty: &Type) -> &Type {
    match ty {
        Type::Paren(parenthesised) => ungroup(&parenthesised.elem),
        _ => ty,
    }
}

pub(crate) fn refuse<T>(tokens: impl ToTokens, why: &str) -> Result<T> {
    Err(Error::new_spanned(tokens, why))
}
