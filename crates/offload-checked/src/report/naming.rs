//! Saying which variable and which element an address is.

use offload_core::abi::checked::Object;

use crate::detect::bug::Target;
use crate::detect::memory::{GAP, Region};
use crate::program::LoadedKernel;

pub(crate) struct Named {
    /// Such as "`tile[2][3]`" or "bytes 8..12 of the dynamic shared memory".
    pub(crate) part: String,
    /// A sentence about the whole variable, and the place that declares it.
    pub(crate) about: (String, Option<u32>),
    pub(crate) variable: Option<String>,
    pub(crate) element: Option<i64>,
}

/// What is known about a region.
#[derive(Default)]
struct Variable<'a> {
    name: Option<&'a str>,
    /// What it is, without an article.
    sort: &'a str,
    /// The lengths of its nested arrays, outermost first, if its elements are known.
    lengths: Option<Vec<u64>>,
    place: Option<u32>,
}

fn variable(kernel: &LoadedKernel, object: Option<Object>, bytes: u64) -> Variable<'_> {
    let only = |sort| Variable { sort, ..Variable::default() };
    let flat = |size| Some(vec![bytes.checked_div(size)?]);
    match object {
        Some(Object::Slice(index)) => {
            let param = &kernel.info.params[index as usize];
            Variable {
                name: Some(&param.name),
                lengths: flat(param.ty.size as u64),
                ..only("parameter")
            }
        }
        Some(Object::Shared(index)) => {
            let shared = &kernel.layout.shared[index as usize];
            // OpenMP's compilers say only how many bytes a team's variable has.
            let is_typed = kernel.info.region.is_none() || !shared.lengths.is_empty();
            let (name, lengths) =
                (shared.name.as_deref(), is_typed.then(|| shared.lengths.clone()));
            Variable { name, lengths, place: Some(shared.place), sort: "shared variable" }
        }
        Some(Object::Variable(index)) => {
            let variable = &kernel.program.table.variables[index as usize];
            let lengths = variable.element_bytes.and_then(flat);
            let sort = if variable.is_writable { "global" } else { "constant" };
            Variable { name: variable.name.as_deref(), lengths, ..only(sort) }
        }
        Some(Object::DynamicShared) => only("block's dynamic shared memory"),
        Some(Object::Private(_)) => only("local variable"),
        None => only("buffer"),
    }
}

pub(crate) fn name(kernel: &LoadedKernel, target: &Target) -> Named {
    let Some(region) = target.region else {
        let part = format!("address {:#x}", target.address);
        let about = ("no live memory of the device is there".into(), None);
        return Named { part, about, variable: None, element: None };
    };
    let (bytes, offset) =
        (region.end - region.start, target.address.wrapping_sub(region.start) as i64);
    let Variable { name, sort, lengths, place } = variable(kernel, region.object, bytes);
    let whole = name.map_or_else(|| format!("a {sort}"), |name| format!("`{name}`"));
    let count = lengths.as_ref().map(|lengths| lengths.iter().product::<u64>());
    let size = match (region.object, count) {
        (Some(Object::Slice(index)), _) => Some(kernel.info.params[index as usize].ty.size as u64),
        (_, count) => count.and_then(|count| bytes.checked_div(count)),
    };
    let element = size.and_then(|size| offset.checked_div_euclid(size as i64));
    let part = match (name, element, &lengths) {
        (Some(name), Some(element), Some(lengths)) => {
            format!("`{name}{}`", indices(element, lengths))
        }
        (_, Some(element), _) => format!("element {element} of {whole}"),
        _ => {
            format!("bytes {offset}..{} of {whole}", i128::from(offset) + i128::from(target.bytes))
        }
    };
    let extent = match count {
        Some(1) => "1 element".into(),
        Some(count) => format!("{count} elements"),
        None => format!("{bytes} bytes"),
    };
    let about = match name {
        Some(_) => format!("{whole} is a {sort} of {extent}"),
        None => format!("the {sort} has {extent}"),
    };
    Named { part, about: (about, place), variable: name.map(Into::into), element }
}

/// Names a buffer, or memory that the device lacks, after the nearest of some pointers below the address.
pub(crate) fn by_pointer(pointers: &[(&str, u64)], target: &Target) -> Option<Named> {
    // No array is taken to be longer.
    const FARTHEST: u64 = 1 << 36;
    let leads_there = |&&(_, value): &&(&str, u64)| match target.region {
        // A section may start a little after its array would.
        Some(Region { object, start, end, .. }) => {
            object.is_none() && (start.saturating_sub(GAP as u64 - 1)..end).contains(&value)
        }
        None => target.address.wrapping_sub(value) < FARTHEST,
    };
    let &(name, value) =
        pointers.iter().filter(leads_there).min_by_key(|it| it.1.abs_diff(target.address))?;
    let (offset, mapped) = (
        target.address.wrapping_sub(value) as i64,
        target.region.map(|it| it.end - value.max(it.start)),
    );
    let part = match (offset, mapped) {
        (0, Some(bytes)) if bytes == target.bytes => format!("`{name}`"),
        _ => {
            format!("bytes {offset}..{} of `{name}`", i128::from(offset) + i128::from(target.bytes))
        }
    };
    let about = match mapped {
        Some(bytes) => format!("`{name}` is mapped, with {bytes} bytes"),
        None => format!(
            "`{name}` is {value:#x}, and no memory of the device is at {:#x}",
            target.address
        ),
    };
    Some(Named { part, about: (about, None), variable: Some(name.into()), element: None })
}

/// Such as `[2][3]`. Only the outermost index can be out of bounds.
fn indices(mut element: i64, lengths: &[u64]) -> String {
    let mut text = String::new();
    for &length in lengths.iter().skip(1).rev() {
        text.insert_str(0, &format!("[{}]", element.rem_euclid(length as i64)));
        element = element.div_euclid(length as i64);
    }
    if lengths.is_empty() && element == 0 { text } else { format!("[{element}]{text}") }
}
