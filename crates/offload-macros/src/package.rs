//! What the package's build script says about the crate being compiled.
//!
//! `offload-build` sets `OFFLOAD_BUILD` to the package's name and one of these, between spaces:
//!
//! | Words | Meaning |
//! |---|---|
//! | `device PREFIX` | This is the device build, whose exported symbols start with `PREFIX` |
//! | `built SYMBOL LEN` | The image is linked as `SYMBOL`; `offload/kernels.txt` names its items |
//! | `failed` | rustc refused the device build; `offload/failure.txt` has its errors |
//! | `skipped` | No image is needed |
//!
//! The files are under `OUT_DIR`. In `kernels.txt`, `unsafe ` comes before an `unsafe fn`'s path.

use std::path::Path;
use std::{env, fs};

use proc_macro2::TokenStream;
use quote::quote;

pub(crate) enum Package {
    Device {
        prefix: String,
    },
    Built {
        symbol: String,
        len: usize,
        kernels: Vec<String>,
    },
    Failed {
        errors: String,
    },
    Skipped,
    /// The crate cannot have kernels, for this reason.
    Unfit(String),
}

/// Whether safe code may use an item.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Access {
    Safe,
    Unsafe,
}

pub(crate) const MOVE_TO_LIBRARY: &str = "kernels live in the package's library: move this one to \
    `src/lib.rs` or a module of it, outside `#[cfg(test)]`, and import it from there";

const NO_BUILD_SCRIPT: &str = "this package does not build its kernels: add `offload-build` to \
    `[build-dependencies]`, and a `build.rs` with `fn main() { offload_build::kernels(); }`";

impl Package {
    pub(crate) fn current() -> Self {
        if env::var_os("CARGO_BIN_NAME").is_some() {
            return Self::Unfit(MOVE_TO_LIBRARY.into());
        }
        Self::from_build_script().unwrap_or_else(Self::Unfit)
    }

    /// Items that include `fn __offload_image()`, for the item `name` whose path is the constant
    /// `__OFFLOAD_NAME`. `describe` writes what the device build exports under a prefix.
    pub(crate) fn image(
        &self,
        name: &str,
        access: Access,
        describe: impl FnOnce(&str) -> TokenStream,
    ) -> TokenStream {
        let items = match self {
            Self::Built { symbol, len, kernels } => {
                // Two items can have one path, and a safe one must not get an unsafe one's code.
                let paths = kernels.iter().filter_map(|line| match line.strip_prefix("unsafe ") {
                    Some(path) => (access == Access::Unsafe).then_some(path),
                    None => Some(line),
                });
                let suffix = format!("::{name}");
                let namesakes = paths.filter(|path| path.ends_with(&suffix));
                quote! {
                    const _: () = ::core::assert!(
                        ::offload_kernel::__private::is_one_of(__OFFLOAD_NAME, &[#(#namesakes),*]),
                        #MOVE_TO_LIBRARY,
                    );
                    unsafe extern "C" {
                        #[link_name = #symbol]
                        safe static __OFFLOAD_IMAGE: [::core::primitive::u8; #len];
                    }
                }
            }
            Self::Device { prefix } => describe(prefix),
            // This is evaluated only when code is generated, so only if rustc finds no errors itself.
            Self::Failed { errors } => quote! {
                fn __offload_device_build<T>() {
                    const { ::core::panic!("{}", #errors) }
                }
                #[used]
                static __OFFLOAD_FAILED: fn() = __offload_device_build::<()>;
            },
            Self::Skipped => quote!(),
            Self::Unfit(why) => quote!(::core::compile_error!(#why);),
        };
        let image = match self {
            Self::Built { .. } => quote!(&__OFFLOAD_IMAGE),
            _ => quote!(&[]),
        };
        quote! {
            #items
            // Keeps the reference to the image in the crate that links it.
            #[inline(never)]
            fn __offload_image() -> &'static [::core::primitive::u8] {
                #image
            }
        }
    }

    fn from_build_script() -> Result<Self, String> {
        let record = env::var("OFFLOAD_BUILD").unwrap_or_default();
        let words: Vec<_> = record.split(' ').collect();
        // `cargo run` and `cargo test` pass the variable on, so it may be another package's.
        if !env::var("CARGO_PKG_NAME").is_ok_and(|package| package == words[0]) {
            return Err(NO_BUILD_SCRIPT.into());
        }
        let mismatch =
            || "`offload-build` and `offload-kernel` must be the same version".to_owned();
        Ok(match words[1..] {
            ["device", prefix] => Self::Device { prefix: prefix.into() },
            ["built", symbol, len] => Self::Built {
                symbol: symbol.into(),
                len: len.parse().map_err(|_| mismatch())?,
                kernels: read("kernels.txt")?.lines().map(String::from).collect(),
            },
            ["failed"] => Self::Failed { errors: read("failure.txt")? },
            ["skipped"] => Self::Skipped,
            _ => return Err(mismatch()),
        })
    }
}

fn read(file: &str) -> Result<String, String> {
    let path = Path::new(&env::var_os("OUT_DIR").unwrap_or_default()).join("offload").join(file);
    fs::read_to_string(&path).map_err(|error| {
        format!("cannot read {}, which the build script wrote: {error}", path.display())
    })
}
