//! Reads and checks the GPU code of other compilers. To load some, use `offload::Program`.
//!
//! The drivers' load calls take no length, and follow offsets unchecked. So a backend first opens a
//! [`Package`], chooses among its [`Module`]s, and hands over only what [`Module::check`] returns.
//!
//! | Input | Holds |
//! |---|---|
//! | PTX, a cubin, an AMD code object (version 4 or later), SPIR-V, a host's shared object | Itself |
//! | A fatbin, plain or compressed | PTX and cubins |
//! | A clang offload bundle, plain or compressed | Any of the above |
//! | LLVM `OffloadBinary`, versions 1 and 2, one or several end to end | Any of the above |
//!
//! These checks are of structure. Instructions are code, and are trusted.
//!
//! ```
//! let ptx = b".version 7.0 .target sm_80 .entry scale(.param .f32 a, .param .u64 y) { ret; }";
//! let package = offload_foreign::Package::open(ptx)?;
//! let module = &package.modules()?[0];
//! assert_eq!(module.to_string(), "PTX for sm_80");
//! assert_eq!(module.check()?.kernels["scale"], Some(vec![0..4, 8..16]));
//! # Ok::<(), offload_core::Error>(())
//! ```
#![forbid(unsafe_code)]

mod bundle;
mod bytes;
mod c_layout;
mod cache;
mod code_object;
mod compression;
mod cubin;
mod elf;
mod fatbin;
mod module;
mod offload_binary;
mod ptx;
mod spirv;

use std::borrow::Cow;

use offload_core::Result;

pub use c_layout::{Ambiguous, CLayouts};
pub use cache::Cache;
pub use module::{Checked, Format, Module, Parameters, none_fits};
pub use spirv::{Spirv, SpirvConstant, SpirvKernel, SpirvParameter};

/// The largest input, and the most that compressed code may grow to: 2 GiB.
pub const MAX_BYTES: usize = 2 << 30;

/// The most entries in one input.
pub const MAX_MODULES: usize = 4096;

/// Code for one target or for several.
#[derive(Clone, Debug)]
pub struct Package<'a>(Cow<'a, [u8]>);

impl<'a> Package<'a> {
    /// Refuses more than [`MAX_BYTES`] without reading them, and unpacks a compressed bundle.
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        bytes::check_size(bytes.len() as u64)?;
        Ok(Self(match bytes.starts_with(bundle::COMPRESSED_MAGIC) {
            true => bundle::decompress(bytes)?.into(),
            false => bytes.into(),
        }))
    }

    /// The code for each target, in the order in which it is stored.
    pub fn modules(&self) -> Result<Vec<Module<'_>>> {
        let bytes = &*self.0;
        let entries = if bytes.starts_with(bundle::MAGIC) {
            bundle::entries(bytes)?
        } else if bytes.starts_with(offload_binary::MAGIC) {
            offload_binary::entries(bytes)?
        } else {
            return module::identify(bytes)?.ok_or_else(|| {
                bytes::invalid(
                    "the code is not PTX, SPIR-V, ELF, a fatbin, a bundle or an OffloadBinary",
                )
            });
        };
        // Entries that overlapped would have the same bytes read over and over.
        if entries.iter().map(|entry| entry.code.len()).sum::<usize>() > bytes.len() {
            return Err(bytes::invalid("the code's entries overlap"));
        }
        let mut modules = Vec::new();
        for Entry { label, code } in entries.into_iter().filter(|entry| !entry.code.is_empty()) {
            let found = module::identify(code).map_err(|error| error.context(&label))?;
            modules.extend(found.unwrap_or_else(|| vec![Module::new(Format::Other, label, code)]));
            bytes::check_count(modules.len() as u64)?;
        }
        Ok(modules)
    }
}

/// One member of a container.
struct Entry<'a> {
    /// The target, in the container's words.
    label: String,
    code: &'a [u8],
}
