//! Turns a kernel into a function that returns its descriptor.
//!
//! The kernel's body becomes an item inside that function, under the same name. So rustc checks
//! and lints it in every build, and only the device build generates code for it.
//!
//! The descriptor is unsafe to make, and the kernel's author may have given any name a meaning of
//! their own. So no type is judged by its spelling, and all that must agree about a parameter name
//! its type in one scope.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Attribute, GenericArgument, Generics, PathArguments, Type};

use crate::function::Function;
use crate::kernel::{Kernel, Math, Refused};
use crate::package::{Access, Package};
use crate::passing::{Passing, ungroup};

pub(crate) fn expand(kernel: &Kernel, package: &Package) -> TokenStream {
    let (ident, safety) = (&kernel.function.sig.ident, &kernel.function.sig.safety);
    let (constants, signature) = (constants(kernel), signature(kernel));
    let types = kernel.params.iter().map(|param| &param.passing.written);
    let scope = Scope {
        generics: &kernel.generics,
        arguments: quote!(),
        body: quote!(#ident),
        name: quote!(__OFFLOAD_NAME),
        block: quote!(__OFFLOAD_BLOCK),
        params: quote!(__OFFLOAD_PARAMS),
    };
    let image =
        package.image(&kernel.name(), kernel.access(), |export| describe(kernel, &scope, export));
    let rest = quote! {
        #constants
        #image
        // Whatever other attributes made of the body, it takes just these.
        let _: #safety fn(#(#types),*) = #ident;
        unsafe {
            ::offload_kernel::KernelDescriptor::<#signature>::new(
                __OFFLOAD_NAME,
                __OFFLOAD_BLOCK,
                __OFFLOAD_PARAMS,
                __offload_image(),
            )
        }
    };
    around(kernel, &kernel.generics, &rest)
}

/// How the items inside a kernel's function name what they need.
pub(crate) struct Scope<'a> {
    pub(crate) generics: &'a Generics,
    /// Those parameters, as `::<T, N>`.
    pub(crate) arguments: TokenStream,
    /// The function that is the kernel's body.
    pub(crate) body: TokenStream,
    /// Constant expressions.
    pub(crate) name: TokenStream,
    pub(crate) block: TokenStream,
    pub(crate) params: TokenStream,
}

pub(crate) fn signature(kernel: &Kernel) -> TokenStream {
    let markers = kernel.params.iter().map(|param| param.passing.marker());
    quote!((#(#markers,)*))
}

/// The function that users see, which has the body and then `rest`.
pub(crate) fn around(kernel: &Kernel, generics: &Generics, rest: &TokenStream) -> TokenStream {
    let Function { attrs, vis, sig, definition } = &kernel.function;
    let (ident, safety, bounds) = (&sig.ident, &sig.safety, &generics.where_clause);
    let (outer_attributes, body_attributes): (Vec<_>, Vec<_>) =
        attrs.iter().partition(|attribute| is_about_the_item(attribute));
    let (signature, shown_markers) =
        (signature(kernel), kernel.params.iter().map(|param| shown_marker(&param.passing)));
    quote! {
        #(#outer_attributes)*
        #vis #safety fn #ident #generics () -> ::offload_kernel::KernelDescriptor<
            ::core::cfg_select! { doc => { (#(#shown_markers,)*) } _ => { #signature } }
        > #bounds {
            #(#body_attributes)*
            #safety #definition
            #rest
        }
    }
}

/// Holds the errors in its type, so that rustc has none to add where the kernel is used.
pub(crate) fn placeholder(Refused { function, error }: &Refused) -> TokenStream {
    let (vis, ident, generics) = (&function.vis, &function.sig.ident, &function.sig.generics);
    let errors = error.into_iter().map(syn::Error::into_compile_error);
    quote!(#vis fn #ident #generics () -> ::offload_kernel::KernelDescriptor<(#(#errors,)*)> { loop {} })
}

/// Documentation and lint levels go on what users see, and the rest, such as `inline`, on the body.
fn is_about_the_item(attribute: &Attribute) -> bool {
    const NAMES: [&str; 8] =
        ["doc", "deprecated", "must_use", "allow", "expect", "warn", "deny", "forbid"];
    NAMES.iter().any(|name| attribute.path().is_ident(name))
}

/// The marker as rustdoc shows it. The usual ones are guessed from their spelling, to read well.
fn shown_marker(passing: &Passing) -> TokenStream {
    const NUMBERS: [&str; 14] = [
        "u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "i128", "isize",
        "f32", "f64",
    ];
    let element = match ungroup(&passing.written) {
        Type::Reference(reference) if let Type::Slice(slice) = ungroup(&reference.elem) => {
            &*slice.elem
        }
        _ if passing.borrows => return passing.marker(),
        value => return quote!(#value),
    };
    let is_number = |ty: &Type| match ungroup(ty) {
        Type::Path(ty) => NUMBERS.iter().any(|name| ty.path.is_ident(name)),
        _ => false,
    };
    match slot_contents(element) {
        Some(number) if is_number(number) => quote!(::offload_kernel::signature::Out<#number>),
        _ if is_number(element) => quote!(::offload_kernel::signature::In<#element>),
        _ => passing.marker(),
    }
}

/// The `T` of a type written `Slot<T>`.
fn slot_contents(ty: &Type) -> Option<&Type> {
    let Type::Path(ty) = ungroup(ty) else { return None };
    let slot = ty.path.segments.last().filter(|last| last.ident == "Slot")?;
    let PathArguments::AngleBracketed(arguments) = &slot.arguments else { return None };
    match arguments.args.first()? {
        GenericArgument::Type(contents) => Some(contents),
        _ => None,
    }
}

/// The declared block, checked against the limits.
pub(crate) fn block(kernel: &Kernel) -> TokenStream {
    match &kernel.block {
        Some([x, y, z]) => quote! {
            ::core::option::Option::Some(::offload_kernel::__private::block_shape(#x, #y, #z))
        },
        None => quote!(::core::option::Option::None),
    }
}

/// The kernel's name, block and parameters, checked against the limits.
fn constants(kernel: &Kernel) -> TokenStream {
    let (name, block) = (kernel.name(), block(kernel));
    let params = kernel.params.iter().map(|param| param.passing.param(&param.name));
    quote! {
        const __OFFLOAD_NAME: &::core::primitive::str =
            ::core::concat!(::core::module_path!(), "::", #name);
        const __OFFLOAD_BLOCK: ::core::option::Option<[::core::primitive::u32; 3]> = #block;
        const __OFFLOAD_PARAMS: &[::offload_kernel::signature::Param] =
            &::offload_kernel::signature::Param::in_order([#(#params),*]);
        const _: () = ::offload_kernel::__private::check_limits(__OFFLOAD_PARAMS);
    }
}

/// The function that tells the compiler about the kernel, with an `attribute`, and the kernel's entry point.
pub(crate) fn describe(kernel: &Kernel, scope: &Scope<'_>, attribute: TokenStream) -> TokenStream {
    let Scope { generics, arguments: generic_arguments, body, name, block, params } = scope;
    let bounds = &generics.where_clause;
    let private = quote!(::offload_kernel::__private);
    let (mut arguments, mut descriptions) = (Vec::new(), Vec::new());
    for (index, param) in kernel.params.iter().enumerate() {
        let place = (&quote!(#params[#index]), &quote!(0));
        arguments.push(param.passing.read(place));
        descriptions.push(param.passing.describe(&quote!(#private::Compiler), &param.name, place));
    }
    let caveat = (kernel.access() == Access::Unsafe).then(|| quote!(#private::describe_unsafe();));
    let math = match kernel.math {
        Math::Exact => None,
        Math::Fused => Some(quote!(#private::describe_fused_math();)),
        Math::Fast => Some(quote!(#private::describe_fast_math();)),
    };
    quote! {
        unsafe extern "C" fn __offload_entry #generics (__offload_arguments: *const ::core::primitive::u8) #bounds {
            // The body must make do with borrows that end here.
            let __offload_scope = ();
            let __offload_launch = &__offload_scope;
            unsafe { #body(#(#arguments),*) }
        }

        #attribute
        extern "C" fn __offload_describe #generics () #bounds {
            #private::describe_kernel(
                #name,
                __offload_entry #generic_arguments,
                const { #private::block_size(#block, 0) },
                const { #private::block_size(#block, 1) },
                const { #private::block_size(#block, 2) },
            );
            #(#descriptions)*
            #caveat
            #math
        }
    }
}
