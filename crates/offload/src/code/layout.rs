//! Checks that the host's build of a kernel and the device's agree about its signature,
//! and likewise about a variable.

use std::any::type_name;

use offload_core::image::{self, GlobalInfo, KernelInfo, TypeInfo};
use offload_kernel::signature::{Param, ParamKind};

use offload_core::{Error, ErrorKind, Result};

pub(crate) fn check(params: &[Param], block: Option<[u32; 3]>, device: &KernelInfo) -> Result<()> {
    if block != device.block {
        return Err(mismatch("the block", describe_block(block), describe_block(device.block)));
    }
    let mut flat = Vec::new();
    flatten(params, "", 0, &mut flat)?;
    if flat.len() != device.params.len() {
        let [ours, theirs] = [flat.len(), device.params.len()].map(|count| count.to_string());
        return Err(mismatch("the number of parameters", ours, theirs));
    }
    for (ours, theirs) in flat.iter().zip(&device.params) {
        // A parameter goes by its place, and a field by its name.
        let [our_field, their_field] =
            [ours, theirs].map(|it| it.name.split_once('.').map(|it| it.1));
        if our_field != their_field {
            let [ours, theirs] = [ours, theirs].map(|it| format!("`{}`", it.name));
            return Err(mismatch("a field", ours, theirs));
        } else if (ours.kind, ours.offset, &ours.ty) != (theirs.kind, theirs.offset, &theirs.ty) {
            let what = format!("parameter `{}`", ours.name);
            return Err(mismatch(&what, describe(ours), describe(theirs)));
        }
    }
    Ok(())
}

pub(crate) fn check_global<T>(len: usize, device: &GlobalInfo) -> Result<()> {
    let describe = |name: &str, size, len| format!("{len} of `{name}` (size {size})");
    let ours = describe(type_name::<T>(), size_of::<T>(), len);
    let theirs = describe(&device.ty.name, device.ty.size, device.len);
    if ours == theirs { Ok(()) } else { Err(mismatch("the variable", ours, theirs)) }
}

/// Adds parameters as an image has them, with the parts of each in its place. They are those of `whole`, at `base`.
fn flatten(params: &[Param], whole: &str, base: usize, flat: &mut Vec<image::Param>) -> Result<()> {
    for param in params {
        let dot = if whole.is_empty() || param.name().is_empty() { "" } else { "." };
        let (name, offset) = (format!("{whole}{dot}{}", param.name()), base + param.offset());
        let kind = match param.kind() {
            ParamKind::Value => image::ParamKind::Value,
            ParamKind::Slice => image::ParamKind::Slice,
            ParamKind::Slots => image::ParamKind::Slots,
            ParamKind::Parts => {
                flatten(param.parts(), &name, offset, flat)?;
                continue;
            }
            kind => {
                let message = format!("this release cannot pass a parameter of kind {kind:?}");
                return Err(Error::new(ErrorKind::Unsupported, message));
            }
        };
        let ty = TypeInfo::new(param.type_name(), param.size(), param.align(), param.fingerprint());
        flat.push(image::Param::new(name, kind, offset, ty));
    }
    Ok(())
}

fn describe(param: &image::Param) -> String {
    let TypeInfo { name, size, align, fingerprint, .. } = &param.ty;
    let written = match param.kind {
        image::ParamKind::Slice => format!("&[{name}]"),
        image::ParamKind::Slots => format!("&[Slot<{name}>]"),
        _ => name.clone(),
    };
    let fields =
        if *fingerprint == 0 { String::new() } else { format!(", fields {fingerprint:x}") };
    format!("`{written}` (offset {}, size {size}, alignment {align}{fields})", param.offset)
}

fn describe_block(block: Option<[u32; 3]>) -> String {
    block.map_or("undeclared".into(), |[x, y, z]| format!("({x}, {y}, {z})"))
}

fn mismatch(what: &str, host: String, device: String) -> Error {
    let message = format!(
        "{what} is {host} on the host and {device} on the device; \
         the two builds saw different features, `cfg`s or dependencies"
    );
    Error::new(ErrorKind::SignatureMismatch, message)
}
