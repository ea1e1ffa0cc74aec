//! How a kernel describes itself to the compiler.
//!
//! `#[kernel]` exports a function that calls [`describe_kernel`] and then a method of [`Compiler`] for
//! each parameter. It never runs: the compiler inlines it and reads the constant arguments.

#![allow(unsafe_code)]

use crate::block::Shared;
use crate::signature::ParamKind;
use crate::signature::borrowed::{Describer, SliceElement};
use crate::{Global, fast};

/// Runs one thread of a kernel on an aligned argument struct.
pub type Entry = unsafe extern "C" fn(arguments: *const u8);

unsafe extern "C" {
    fn __offload_kernel(name: *const u8, name_len: usize, entry: Entry, x: u32, y: u32, z: u32);
    fn __offload_param(
        name: *const u8,
        name_len: usize,
        kind: u32,
        offset: usize,
        size: usize,
        align: usize,
        fingerprint: u64,
        type_name: *const u8,
        type_name_len: usize,
    );
    fn __offload_parts(name: *const u8, name_len: usize);
    fn __offload_end_parts();
    fn __offload_unsafe();
    fn __offload_fused();
    fn __offload_approximation(c_name: *const u8, c_name_len: usize, function: *const ());
    fn __offload_global(
        name: *const u8,
        name_len: usize,
        variable: *const u8,
        size: usize,
        align: usize,
        len: usize,
        type_name: *const u8,
        type_name_len: usize,
    );
}

/// Declares a kernel. `x`, `y` and `z` are its block, or zeros if it has none.
#[inline]
pub fn describe_kernel(name: &'static str, entry: Entry, x: u32, y: u32, z: u32) {
    // SAFETY: the call only carries its arguments to the compiler.
    unsafe { __offload_kernel(name.as_ptr(), name.len(), entry, x, y, z) }
}

/// Declares the parameters of the kernel last declared.
pub enum Compiler {}

impl Describer for Compiler {
    #[inline]
    fn value<T>(name: &'static str, offset: usize, fingerprint: u64) {
        describe_param::<T>(name, const { ParamKind::Value as u32 }, offset, fingerprint);
    }

    #[inline]
    fn slice<E: SliceElement>(name: &'static str, offset: usize) {
        describe_param::<E::Value>(name, const { E::KIND as u32 }, offset, 0);
    }

    #[inline]
    fn parts(name: &'static str) {
        // SAFETY: the call only carries its arguments to the compiler.
        unsafe { __offload_parts(name.as_ptr(), name.len()) }
    }

    #[inline]
    fn end_parts() {
        // SAFETY: the call only tells the compiler so.
        unsafe { __offload_end_parts() }
    }
}

/// `T` is the value's or the element's type.
#[inline]
fn describe_param<T>(name: &'static str, kind: u32, offset: usize, fingerprint: u64) {
    let type_name = core::any::type_name::<T>();
    // SAFETY: the call only carries its arguments to the compiler.
    unsafe {
        __offload_param(
            name.as_ptr(),
            name.len(),
            kind,
            offset,
            const { size_of::<T>() },
            const { align_of::<T>() },
            fingerprint,
            type_name.as_ptr(),
            type_name.len(),
        );
    }
}

/// Declares that the kernel last declared is an `unsafe fn`.
#[inline]
pub fn describe_unsafe() {
    // SAFETY: the call only tells the compiler so.
    unsafe { __offload_unsafe() }
}

/// Declares that the kernel last declared has `math = "fused"`.
#[inline]
pub fn describe_fused_math() {
    // SAFETY: the call only tells the compiler so.
    unsafe { __offload_fused() }
}

/// Declares that it has `math = "fast"`, and what then stands for each exact function.
#[inline]
pub fn describe_fast_math() {
    fn instead_of(c_name: &'static str, function: *const ()) {
        // SAFETY: the call only carries its arguments to the compiler.
        unsafe { __offload_approximation(c_name.as_ptr(), c_name.len(), function) }
    }
    describe_fused_math();
    instead_of("divf", fast::div as _);
    instead_of("sqrtf", fast::sqrt as _);
    instead_of("rsqrtf", fast::rsqrt as _);
    instead_of("expf", fast::exp as _);
    instead_of("exp2f", fast::exp2 as _);
    instead_of("logf", fast::ln as _);
    instead_of("log2f", fast::log2 as _);
    instead_of("sinf", fast::sin as _);
    instead_of("cosf", fast::cos as _);
    instead_of("tanhf", fast::tanh as _);
    instead_of("powf", fast::powf as _);
}

/// Declares a variable that the host can reach.
#[inline]
pub fn describe_global<T: Shared>(name: &'static str, variable: &'static Global<T>) {
    let type_name = core::any::type_name::<T::Element>();
    // SAFETY: the call only carries its arguments to the compiler.
    unsafe {
        __offload_global(
            name.as_ptr(),
            name.len(),
            core::ptr::from_ref(variable).cast(),
            const { size_of::<T::Element>() },
            const { align_of::<T::Element>() },
            T::LEN,
            type_name.as_ptr(),
            type_name.len(),
        );
    }
}
