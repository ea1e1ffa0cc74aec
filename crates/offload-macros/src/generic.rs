//! Turns a generic kernel into a generic function that returns the descriptor of an instance.
//!
//! rustc instantiates that function wherever an instance is used, in whichever crate. The compiler finds it there by
//! the call of `identity`, which is the same in both builds.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{GenericParam, Generics, Ident};

use crate::expand::{self, Scope};
use crate::kernel::{Kernel, Param};
use crate::package::{Access, Package};
use crate::syntax::mentions;

pub(crate) fn expand(kernel: &Kernel, package: &Package) -> TokenStream {
    let (ident, safety) = (&kernel.function.sig.ident, &kernel.function.sig.safety);
    let private = quote!(::offload_kernel::__private);
    let mut generics = kernel.generics.clone();
    let values = Vec::from_iter(kernel.params.iter().map(|param| generic_value(kernel, param)));
    let is_element =
        |name: &&Ident| kernel.params.iter().any(|param| param.passing.has_elements_of(name));
    let elements = kernel.generics.type_params().map(|param| &param.ident).filter(is_element);
    let needs = values.iter().flatten().map(|ty| quote!(#ty: ::core::marker::Copy));
    for need in needs.chain(elements.map(|name| quote!(#name: #private::Pod))) {
        // Clippy would take a name that has the user's span for a second bound of theirs.
        let words = need.into_iter().map(|mut word| {
            word.set_span(word.span().located_at(Span::call_site()));
            word
        });
        generics.make_where_clause().predicates.push(syn::parse_quote!(#(#words)*));
    }
    let (bounds, arguments, written) =
        (&generics.where_clause, turbofish(&generics), turbofish(&kernel.function.sig.generics));
    let scope = Scope {
        generics: &generics,
        body: quote!(#ident #written),
        name: quote!(""),
        block: quote!(__offload_block #arguments ()),
        params: quote!(__offload_params #arguments ()),
        arguments,
    };

    let described =
        kernel.params.iter().zip(&values).map(|(Param { name, passing }, value)| match value {
            Some(ty) => quote!(#private::Value::<#ty, _>::PARAM.named(#name)),
            None => passing.param(name),
        });
    let declared = expand::block(kernel);
    let for_crate = package.for_crate(&private);
    let for_compiler =
        matches!(package, Package::Device { .. }).then(|| for_compiler(kernel, &scope, &values));
    let (signature, types) =
        (expand::signature(kernel), kernel.params.iter().map(|param| &param.passing.written));
    let values = values.iter().map(|value| value.clone().unwrap_or(quote!(())));
    let is_unsafe = kernel.access() == Access::Unsafe;
    let Scope { body, block, params, .. } = &scope;
    let rest = quote! {
        #[allow(unused_imports)]
        use #private::Unproven as _;
        const fn __offload_params #generics () -> &'static [::offload_kernel::signature::Param] #bounds {
            const { &::offload_kernel::signature::Param::in_order([#(#described),*]) }
        }
        const fn __offload_block #generics () -> ::core::option::Option<[::core::primitive::u32; 3]> #bounds {
            const { #declared }
        }
        #for_crate
        const { #private::check_limits(#params) };
        // Whatever other attributes made of the body, it takes just these.
        let _: #safety fn(#(#types),*) = #body;
        // No other instance has the type of this closure.
        let __offload_identity = #private::identity::<_, (#(#values,)*), #is_unsafe>(|| ());
        #for_compiler
        unsafe { ::offload_kernel::KernelDescriptor::<#signature>::of_instance(__offload_identity, #block, #params) }
    };
    expand::around(kernel, &generics, &rest)
}

/// The type of a by-value parameter, if the instance decides it.
fn generic_value(kernel: &Kernel, Param { passing, .. }: &Param) -> Option<TokenStream> {
    let ty = passing.written.to_token_stream();
    let is_generic = |word: &Ident| kernel.generics.type_params().any(|param| param.ident == *word);
    (!passing.borrows && mentions(ty.clone(), &is_generic)).then_some(ty)
}

fn turbofish(generics: &Generics) -> TokenStream {
    let names = generics.params.iter().filter_map(|param| match param {
        GenericParam::Type(param) => Some(&param.ident),
        GenericParam::Const(param) => Some(&param.ident),
        GenericParam::Lifetime(_) => None,
    });
    quote!(::<#(#names),*>)
}

/// What the device build adds. The compiler documents the marker, in `front_ends/rust/instances/`.
fn for_compiler(kernel: &Kernel, scope: &Scope<'_>, values: &[Option<TokenStream>]) -> TokenStream {
    let (description, arguments) = (expand::describe(kernel, scope, quote!()), &scope.arguments);
    let is_unproven = |ty| quote!(::offload_kernel::__private::Value::<#ty, _>::IS_UNPROVEN);
    let bit = |(index, flag)| quote!((#flag as ::core::primitive::u32) << #index);
    let bits = (0usize..)
        .zip(values)
        .filter_map(|(index, ty)| Some(bit((index, is_unproven(ty.as_ref()?)))));
    quote! {
        #description
        unsafe extern "C" {
            safe fn __offload_instance(describer: extern "C" fn(), unproven: ::core::primitive::u32);
        }
        __offload_instance(__offload_describe #arguments, const { 0 #(| #bits)* });
    }
}
