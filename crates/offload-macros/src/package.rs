//! What the package's build script says about the crate being compiled.
//!
//! `offload-build` sets `OFFLOAD_BUILD` to the package's name and one of these, between spaces:
//!
//! | Words | Meaning |
//! |---|---|
//! | `ready` | The [builder] can be started |
//! | `device PREFIX` | This is the device build, whose exported symbols start with `PREFIX` |
//! | `survey PREFIX` | This is the builder's copy of the host's build, which only has such symbols |
//! | `skipped` | No image is needed |

use std::env;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use proc_macro2::TokenStream;
use quote::quote;

use crate::builder::{self, Reply};

pub(crate) enum Package {
    Device {
        prefix: String,
    },
    Survey {
        prefix: String,
    },
    Built(&'static Reply),
    Skipped,
    /// The crate cannot have kernels, for this reason.
    Unfit(&'static str),
}

/// Whether safe code may use an item.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Access {
    Safe,
    Unsafe,
}

const NOT_ON_DEVICES: &str = "the device build of this crate does not have this item: see that no `cfg` leaves it out \
    there, or makes it `unsafe`";

const NO_BUILD_SCRIPT: &str = "this package does not build its kernels: add `offload-build` to \
    `[build-dependencies]`, and a `build.rs` with `fn main() { offload_build::kernels(); }`";

impl Package {
    pub(crate) fn current() -> Self {
        // A rustc compiles one crate.
        static REPLY: OnceLock<Reply> = OnceLock::new();
        let record = env::var("OFFLOAD_BUILD").unwrap_or_default();
        let words: Vec<_> = record.split(' ').collect();
        // `cargo run` and `cargo test` pass the variable on, so it may be another package's.
        if !env::var("CARGO_PKG_NAME").is_ok_and(|package| package == words[0]) {
            return Self::Unfit(NO_BUILD_SCRIPT);
        }
        match words[1..] {
            ["ready"] if builder::is_wanted() => Self::Built(REPLY.get_or_init(Reply::ask)),
            ["ready" | "skipped"] => Self::Skipped,
            ["device", prefix] => Self::Device { prefix: prefix.into() },
            ["survey", prefix] => Self::Survey { prefix: prefix.into() },
            _ => Self::Unfit("`offload-build` and `offload-kernel` must be the same version"),
        }
    }

    /// One item, which has what a crate needs once: its image, or why it has none. `private` is the path of
    /// `offload_kernel::__private`.
    ///
    /// It is there in every build, so that the items after it have the same `TypeId`s.
    pub(crate) fn for_crate(&self, private: &TokenStream) -> TokenStream {
        static IS_GIVEN: AtomicBool = AtomicBool::new(false);
        let items = match self {
            Self::Built(reply) if !IS_GIVEN.swap(true, Ordering::Relaxed) => embed(reply, private),
            Self::Unfit(why) => quote!(::core::compile_error!(#why);),
            _ => quote!(),
        };
        quote!(const _: () = { #items };)
    }

    /// Items that include `fn __offload_image()`, for the item `name` whose path is the constant `__OFFLOAD_NAME`.
    /// `describe` writes what the device build has, given the attribute that exports its description.
    pub(crate) fn image(
        &self,
        name: &str,
        access: Access,
        describe: impl FnOnce(TokenStream) -> TokenStream,
    ) -> TokenStream {
        let export = |prefix| quote!(#[unsafe(export_name = ::core::concat!(#prefix, ::core::module_path!(), "::", #name))]);
        let (mut items, mut image) = (quote!(), quote!(&[]));
        match self {
            Self::Built(reply) if let Some((symbol, len)) = symbol_and_length(reply) => {
                // Two items can have one path, and a safe one must not get an unsafe one's code.
                let paths = reply
                    .all("safe")
                    .chain(reply.all("unsafe").filter(|_| access == Access::Unsafe));
                let suffix = format!("::{name}");
                let namesakes = paths.filter(|path| path.ends_with(&suffix));
                image = quote!(&__OFFLOAD_IMAGE);
                items = quote! {
                    const _: () = ::core::assert!(
                        ::offload_kernel::__private::is_one_of(__OFFLOAD_NAME, &[#(#namesakes),*]),
                        #NOT_ON_DEVICES,
                    );
                    unsafe extern "C" {
                        #[link_name = #symbol]
                        safe static __OFFLOAD_IMAGE: [::core::primitive::u8; #len];
                    }
                };
            }
            Self::Device { prefix } => items = describe(export(prefix)),
            Self::Survey { prefix } => {
                let export = export(prefix);
                items = quote!(#export extern "C" fn __offload_describe() {});
            }
            _ => {}
        }
        let for_crate = self.for_crate(&quote!(::offload_kernel::__private));
        quote! {
            #for_crate
            #items
            // Keeps the reference to the image in the crate that has it.
            #[inline(never)]
            fn __offload_image() -> &'static [::core::primitive::u8] {
                #image
            }
        }
    }
}

fn symbol_and_length(reply: &Reply) -> Option<(&str, usize)> {
    Some((reply.first("symbol")?, reply.first("length")?.parse().ok()?))
}

fn embed(reply: &Reply, private: &TokenStream) -> TokenStream {
    let Some(((symbol, len), path)) = symbol_and_length(reply).zip(reply.first("image")) else {
        return match (reply.first("refused"), reply.first("error")) {
            // This is evaluated only when code is generated, so only if rustc finds no errors itself.
            (Some(errors), _) => quote! {
                fn __offload_device_build<T>() {
                    const { ::core::panic!("{}", #errors) }
                }
                #[used]
                static __OFFLOAD_FAILED: fn() = __offload_device_build::<()>;
            },
            (_, why) => quote!(::core::compile_error!(#why);),
        };
    };
    let (files, variables) = (reply.all("file"), reply.all("variable"));
    let instances = reply.instances();
    let rows = instances.iter().map(|([first, second], name)| quote!(([#first, #second], #name)));
    // A debug build is registered in any case, to be shown to a debugger. The runtime looks for it with the usual priority.
    let condition = instances.is_empty().then(|| quote!(#[cfg(debug_assertions)]));
    let registration = quote! {
        #condition
        const _: () = {
            static __OFFLOAD_INSTANCES: #private::Instances =
                unsafe { #private::Instances::new(&__OFFLOAD_BYTES, &[#(#rows),*]) };
            struct __OffloadCrate;
            impl #private::Crate for __OffloadCrate {
                const INSTANCES: &'static #private::Instances = &__OFFLOAD_INSTANCES;
            }
            #[used]
            #[unsafe(link_section = ".init_array.00200")]
            static __OFFLOAD_AT_START: extern "C" fn() = #private::register::<__OffloadCrate>;
        };
    };
    quote! {
        #[unsafe(export_name = #symbol)]
        static __OFFLOAD_BYTES: [::core::primitive::u8; #len] = *::core::include_bytes!(#path);
        #registration
        // This is how a macro tells Cargo what to watch.
        fn __offload_inputs() {
            #(let _ = ::core::include_bytes!(#files);)*
            #(let _ = ::core::option_env!(#variables);)*
        }
    }
}
