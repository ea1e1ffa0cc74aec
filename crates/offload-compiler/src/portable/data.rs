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
    let mut bytes = Vec::new();
    append(module, variable.initialiser()?, 0, &mut bytes).map(|()| bytes)
}

/// Writes a constant at `offset`, which is not before the end of `bytes`.
fn append(module: &Module, constant: Value, offset: u64, bytes: &mut Vec<u8>) -> Option<()> {
    let ty = constant.ty();
    if constant.is_zero() || constant.is_undefined() {
        return Some(());
    } else if let Some(data) = constant.as_data() {
        bytes.resize(offset as usize, 0);
        bytes.extend(data);
        return Some(());
    }
    let start = |index: usize| match ty.kind() {
        Kind::Struct => module.offset_of(ty, index),
        _ => index as u64 * module.size_of(ty.element()),
    };
    matches!(ty.kind(), Kind::Struct | Kind::Array).then_some(())?;
    let mut members = constant.operands().into_iter().enumerate();
    members.try_for_each(|(index, member)| append(module, member, offset + start(index), bytes))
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
