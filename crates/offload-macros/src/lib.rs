//! The macros of `offload-kernel`, which re-exports and documents them.

mod assembly;
mod builder;
mod by_value;
mod expand;
mod function;
mod generic;
mod global;
mod instances;
mod kernel;
mod nesting;
mod package;
mod parameter;
mod passing;
mod syntax;

use proc_macro::TokenStream;

/// Implemented in `offload-macros`.
#[proc_macro_attribute]
pub fn kernel(options: TokenStream, item: TokenStream) -> TokenStream {
    let package = package::Package::current();
    kernel::parse(options.into(), item.into())
        .map(|(generic, kernels)| {
            let kernels = kernels.iter().map(|outcome| match outcome {
                Ok(kernel) if kernel.is_generic() => generic::expand(kernel, &package),
                Ok(kernel) => expand::expand(kernel, &package),
                Err(refused) => expand::placeholder(refused),
            });
            quote::quote!(#generic #(#kernels)*)
        })
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

/// Implemented in `offload-macros`.
#[proc_macro_attribute]
pub fn global(options: TokenStream, item: TokenStream) -> TokenStream {
    global::expand(options.into(), item.into(), &package::Package::current())
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

/// What `kernels!` expands to. It takes the path of `offload_kernel::__private`.
#[doc(hidden)]
#[proc_macro]
pub fn kernels_of_crate(private: TokenStream) -> TokenStream {
    package::Package::current().for_crate(&private.into()).into()
}

/// Implemented in `offload-macros`.
#[proc_macro_derive(ByValue)]
pub fn derive_by_value(item: TokenStream) -> TokenStream {
    syntax::parse(item.into())
        .and_then(|item| by_value::derive(&item))
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

/// Implemented in `offload-macros`.
#[proc_macro_derive(Parameter)]
pub fn derive_parameter(item: TokenStream) -> TokenStream {
    syntax::parse(item.into())
        .and_then(|item| parameter::derive(&item))
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

/// Implemented in `offload-macros`.
#[proc_macro]
pub fn ptx_asm(statement: TokenStream) -> TokenStream {
    assembly::expand(assembly::Language::Ptx, statement.into())
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

/// Implemented in `offload-macros`.
#[proc_macro]
pub fn amdgpu_asm(statement: TokenStream) -> TokenStream {
    assembly::expand(assembly::Language::Amdgpu, statement.into())
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}
