//! The word that a kernel's panics set, so that no block waits for one that has failed.
//!
//! Each target stores it as a panic ends. Until then a panic has no effects, which lets checks be moved and merged.

use offload_core::image::{KernelInfo, KernelTable};

use super::{Role, function_of, params};
use crate::error::{Error, Result, diagnostic};
use crate::ir::edit;
use crate::llvm::{Builder, Module, Predicate, Value};

/// `void (ptr)`, with the address of a slice of words.
const NAME_FLAG: &str = "__offload_pinned_flag_panics";

/// Moves what inlined kernels say of their flags into the table.
pub(crate) fn record(module: &Module, table: &mut KernelTable) -> Result<()> {
    for kernel in &mut table.kernels {
        let function = function_of(module, kernel);
        for call in function.instructions().into_iter().filter(|call| call.is_call_to(NAME_FLAG)) {
            let mut own = function.params().into_iter().zip(params(kernel));
            let is_words = |offset| {
                kernel
                    .params
                    .iter()
                    .any(|it| it.offset == offset && it.ty.size >= 4 && it.ty.align >= 4)
            };
            let offset = own
                .find(|&(param, (_, role))| param == call.operand(0) && role == Role::Output)
                .map(|(_, (field, _))| field.offset)
                .filter(|&offset| {
                    is_words(offset) && kernel.panic_flag.is_none_or(|it| it == offset)
                });
            if offset.is_none() {
                let headline = format!(
                    "kernel `{}` flags its panics in a slice that is not one of its parameters, or in two",
                    kernel.name
                );
                let help = "give `grid::flag_panics` one `&[Slot<u32>]` parameter, as it is";
                return Err(Error::Unsupported(diagnostic(&headline, &call.frames(), help)));
            }
            kernel.panic_flag = offset;
            call.erase();
        }
    }
    Ok(())
}

/// Sets the kernel's flag, if it has one that is not empty. `arguments` are for its [`params`].
pub(crate) fn raise(b: &Builder<'_>, kernel: &KernelInfo, arguments: &[Value]) {
    let is_flag = |(field, role): &(offload_core::image::Field, Role)| {
        Some(field.offset) == kernel.panic_flag && *role == Role::Output
    };
    if let Some(at) = params(kernel).iter().position(is_flag) {
        let has_word = b.compare(Predicate::Ne, arguments[at + 1], b.cx.i64(0));
        edit::when(b, has_word, || _ = b.store(b.cx.i32(1), arguments[at]).aligned(4).relaxed());
    }
}
