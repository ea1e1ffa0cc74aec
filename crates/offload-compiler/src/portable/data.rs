//! Keeping a large variable's contents once in the image, and not in each target's code.
//!
//! Such a variable is exported, starts as zeros and is marked as initialised from outside. One that is
//! read-only stays so until [`make_fillable`], so that its reads are optimised as before.

use crate::llvm::{Global, Kind, Module, Value};

/// Below this, a copy in each target costs a few megabytes at most, and code that is taken out of the image
/// still runs by itself.
const LARGE_BYTES: u64 = 1 << 20;

/// Gives the symbol and the contents of each large variable that holds no address, without final zeros.
pub(crate) fn take_out(module: &Module) -> Vec<(String, Vec<u8>)> {
    let mut taken = Vec::new();
    for variable in module.variables() {
        let size = module.size_of(variable.value_type());
        let Some(mut bytes) = (size >= LARGE_BYTES).then(|| contents(module, variable)).flatten()
        else {
            continue;
        };
        bytes.truncate(bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1));
        if bytes.is_empty() && !variable.is_read_only() {
            continue;
        }
        let is_letter = |c: char| c.is_ascii_alphanumeric() || c == '_';
        if !variable.is_exported() && !variable.0.name().chars().all(is_letter)
            || variable.0.name().is_empty()
        {
            variable.0.set_name(&format!("__offload_data_{}", taken.len()));
        }
        variable.set_initialiser(variable.value_type().zero());
        variable.set_externally_initialised();
        variable.export();
        taken.push((variable.0.name(), bytes));
    }
    taken
}

/// What a variable starts with, if that holds no address. Zeros at the end may be left out.
pub(super) fn contents(module: &Module, variable: Global) -> Option<Vec<u8>> {
    let (bytes, addresses) = contents_and_addresses(module, variable)?;
    addresses.is_empty().then_some(bytes)
}

/// The offset of each address in a variable, whose bytes are left as zeros.
type Addresses = Vec<(usize, Value)>;

/// The same for any variable, with its addresses.
pub(crate) fn contents_and_addresses(
    module: &Module,
    variable: Global,
) -> Option<(Vec<u8>, Addresses)> {
    let (mut bytes, mut addresses) = (Vec::new(), Vec::new());
    let mut waiting = vec![(0, variable.initialiser()?)];
    while let Some((offset, constant)) = waiting.pop() {
        let ty = constant.ty();
        let size = module.stored_size_of(ty) as usize;
        let wide = || {
            Some(
                module
                    .words_of(constant)?
                    .into_iter()
                    .flat_map(u64::to_le_bytes)
                    .take(size)
                    .collect(),
            )
        };
        if constant.is_zero() || constant.is_undefined() {
            continue;
        } else if let Some(data) = constant.as_data().or_else(wide) {
            bytes.resize(offset, 0);
            bytes.extend(data);
            continue;
        }
        let count = match ty.kind() {
            Kind::Struct | Kind::Array => constant.operands().len(),
            Kind::Vector => ty.lanes() as usize,
            _ => {
                addresses.push(Some((offset, constant)).filter(|_| size == 8)?);
                continue;
            }
        };
        for index in (0..count).rev() {
            let start = match ty.kind() {
                Kind::Struct => module.offset_of(ty, index),
                _ => index as u64 * module.size_of(ty.element()),
            };
            waiting.push((offset + start as usize, constant.member(index)?));
        }
    }
    Some((bytes, addresses))
}

/// Lets the runtime write those variables. It comes last before code is generated.
pub(crate) fn make_fillable(module: &Module) {
    for variable in module.variables() {
        if variable.is_externally_initialised()
            && module.size_of(variable.value_type()) >= LARGE_BYTES
        {
            variable.set_read_only(false);
        }
    }
}
