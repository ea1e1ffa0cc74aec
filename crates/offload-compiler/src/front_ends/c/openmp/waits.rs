//! Finding whether a kernel's threads may wait for each other, as OpenMP lets any two do.

use offload_core::image::KernelInfo;

use super::marks::{self, MAY_WAIT};
use crate::ir;
use crate::llvm::{Function, Module};
use crate::portable::Poll;

pub(super) fn decide(module: &Module, function: Function, kernel: &mut KernelInfo) {
    let waits_in =
        |function| Poll::all_in(function).iter().any(|it| it.takes_lock() || it.ends_loop());
    let waits = kernel.region.as_mut().is_some_and(|region| {
        region.waits = ir::reachable(&[function]).into_iter().any(waits_in);
        region.waits
    });
    for call in marks::within(function, MAY_WAIT) {
        call.replace_with(module.cx.bool(waits));
    }
}
