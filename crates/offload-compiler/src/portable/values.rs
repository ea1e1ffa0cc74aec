//! Lets a kernel read a by-value array where it lies, so that no thread copies it.
//!
//! LLVM drops a copy of read-only memory only if the original is as aligned as the copy. A value's
//! place in the argument struct is more aligned than the value, so that one is dropped here.

use offload_core::image::KernelInfo;

use super::{Role, function_of, params};
use crate::llvm::{Module, Op, Place, Value};

pub(super) fn read_in_place(module: &Module, kernel: &KernelInfo) {
    let all = params(kernel).into_iter().zip(function_of(module, kernel).params());
    for ((field, _), param) in all.filter(|((_, role), _)| *role == Role::Value) {
        for copy in param.users().into_iter().filter(|&user| copies_from(user, param)) {
            let (variable, bytes) = (copy.operand(0), copy.operand(2).as_unsigned());
            let mut readers = variable.users();
            readers.retain(|&user| user != copy);
            if variable.op() == Op::Alloca
                && bytes == Some(module.size_of(variable.allocated_type()))
                && readers.iter().all(|&reader| copies_from(reader, variable))
            {
                for reader in readers {
                    reader.add_call_attribute(Place::Param(1), "align", field.align as u64);
                }
                copy.erase();
                variable.replace_with(param);
            }
        }
    }
}

fn copies_from(user: Value, source: Value) -> bool {
    user.intrinsic().as_deref() == Some("memcpy")
        && user.operand(1) == source
        && user.operand(0) != source
}
