//! `offload-foreign` 0.1.0.

use offload_core::{DeviceInfo, Error, Result};
use offload_foreign::{Checked, Format, Module, Package, Parameters};
use std::collections::BTreeMap;
use std::fmt::{Debug, Display};
use std::ops::Range;
use std::panic::{RefUnwindSafe, UnwindSafe};

fn checked_shape<'a>(Checked { image, kernels, constructors, destructors, ptx_version, .. }: Checked<'a>) {
    let _: &'a [u8] = image;
    let _: BTreeMap<String, Option<Parameters>> = kernels;
    let _: Vec<String> = constructors;
    let _: Vec<String> = destructors;
    let _: Option<String> = ptx_version;
}
fn checked_traits<'a>(this: Checked<'a>) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug + Default + PartialEq + Eq { this }

fn format_shape(this: Format) {
    match this {
        Format::Ptx => {}
        Format::Cubin => {}
        Format::CodeObject => {}
        Format::SharedObject => {}
        Format::Other => {}
        _ => {}
    }
}
fn format_traits(this: Format) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Copy + Debug + PartialEq + Eq { this }

fn module_format<'a>(this: &Module<'a>) -> Format { <Module<'a>>::format(this) }
fn module_target<'this, 'a>(this: &'this Module<'a>) -> &'this str { <Module<'a>>::target(this) }
fn module_check<'a>(this: &Module<'a>) -> Result<Checked<'a>> { <Module<'a>>::check(this) }
fn module_traits<'a>(this: Module<'a>) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone { this }
fn module_traits_2<'x>(this: Module<'x>) -> impl Display + Debug { this }

fn parameters(this: Parameters) -> Vec<Range<usize>> { this }
fn call_none_fits(modules: &[Module<'_>], device: &DeviceInfo, needs: &str) -> Error { offload_foreign::none_fits(modules, device, needs) }
const _: usize = offload_foreign::MAX_BYTES;
const _: usize = offload_foreign::MAX_MODULES;

fn package_open<'a>(bytes: &'a [u8]) -> Result<Package<'a>> { <Package<'a>>::open(bytes) }
fn package_modules<'this, 'a>(this: &'this Package<'a>) -> Result<Vec<Module<'this>>> { <Package<'a>>::modules(this) }
fn package_traits<'a>(this: Package<'a>) -> impl Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + Clone + Debug { this }
