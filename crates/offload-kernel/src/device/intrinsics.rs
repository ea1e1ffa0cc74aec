//! The target-neutral intrinsics, named after clang's `gpuintrin.h`.

#![allow(unsafe_code)]

use crate::block::Shared;
use crate::{Dim3, Slot};

// SAFETY: the kernel compiler defines these, with these signatures, for every target.
unsafe extern "C" {
    safe fn __gpu_thread_id_x() -> u32;
    safe fn __gpu_thread_id_y() -> u32;
    safe fn __gpu_thread_id_z() -> u32;
    safe fn __gpu_block_id_x() -> u32;
    safe fn __gpu_block_id_y() -> u32;
    safe fn __gpu_block_id_z() -> u32;
    safe fn __gpu_num_threads_x() -> u32;
    safe fn __gpu_num_threads_y() -> u32;
    safe fn __gpu_num_threads_z() -> u32;
    safe fn __gpu_num_blocks_x() -> u32;
    safe fn __gpu_num_blocks_y() -> u32;
    safe fn __gpu_num_blocks_z() -> u32;
    safe fn __gpu_sync_threads();
    /// Both arguments must be constants.
    fn __gpu_shared(size: usize, align: usize) -> *mut u8;
    safe fn __gpu_dynamic_shared() -> *mut u8;
    safe fn __gpu_dynamic_shared_size() -> u32;
    #[link_name = "__gpu_lane_id"]
    pub(crate) safe fn lane_id() -> u32;
    #[link_name = "__gpu_num_lanes"]
    pub(crate) safe fn num_lanes() -> u32;
    #[link_name = "__gpu_lane_mask"]
    pub(crate) safe fn lane_mask() -> u64;
    #[link_name = "__gpu_ballot"]
    pub(crate) safe fn ballot(mask: u64, condition: bool) -> u64;
    #[link_name = "__gpu_shuffle_idx_u32"]
    pub(crate) safe fn shuffle(mask: u64, lane: u32, value: u32) -> u32;
    #[link_name = "__gpu_sync_lane"]
    pub(crate) safe fn sync_lane(mask: u64);
    #[link_name = "__offload_target_kind"]
    pub(crate) safe fn target_kind() -> u32;
    #[link_name = "__offload_target_chip"]
    pub(crate) safe fn target_chip() -> u32;
    #[link_name = "__offload_target_vector_bytes"]
    pub(crate) safe fn target_vector_bytes() -> u32;
    #[link_name = "__offload_multiply_f16"]
    pub(crate) safe fn multiply_f16(left: &[u32; 8], right: &[u32; 8], sums: &mut [u32; 8]);
    #[link_name = "__offload_multiply_bf16"]
    pub(crate) safe fn multiply_bf16(left: &[u32; 8], right: &[u32; 8], sums: &mut [u32; 8]);
    #[link_name = "__offload_multiply_f32"]
    pub(crate) safe fn multiply_f32(left: &[u32; 8], right: &[u32; 8], sums: &mut [u32; 8]);
    #[link_name = "__offload_multiply_i8"]
    pub(crate) safe fn multiply_i8(left: &[u32; 8], right: &[u32; 8], sums: &mut [u32; 8]);
    #[link_name = "__offload_prefetch"]
    pub(crate) safe fn prefetch(address: *const u8);
    /// The argument is a constant, and 0 stands for all turns.
    #[link_name = "__offload_unroll"]
    pub(crate) safe fn unroll(turns: u32);
    #[link_name = "__offload_pinned_flag_panics"]
    pub(crate) safe fn flag_panics(flag: *const Slot<u32>);
    #[link_name = "__offload_pinned_begin_assembly"]
    pub(crate) safe fn begin_assembly(kind: u32, text: *const u8, len: usize) -> u32;
    #[link_name = "__offload_pinned_bind_register"]
    pub(crate) safe fn bind_register(
        statement: u32,
        index: u32,
        direction: u32,
        constraint: u8,
        bytes: u32,
        is_pointer: bool,
        place: *mut u8,
    );
    #[link_name = "__offload_pinned_bind_constant"]
    pub(crate) safe fn bind_constant(statement: u32, index: u32, value: i64);
    #[link_name = "__offload_pinned_run_assembly"]
    pub(crate) fn run_assembly(statement: u32, is_pure: bool, uses_memory: bool, version: u32);
    #[link_name = "__offload_atomic_add_f32"]
    pub(crate) safe fn atomic_add_f32(slot: &Slot<f32>, value: f32) -> f32;
    #[link_name = "__offload_atomic_add_f64"]
    pub(crate) safe fn atomic_add_f64(slot: &Slot<f64>, value: f64) -> f64;
}

// SAFETY: the kernel compiler replaces each call.
unsafe extern "Rust" {
    #[link_name = "__offload_print_fmt"]
    pub(crate) safe fn print_line(line: core::fmt::Arguments<'_>);
}

#[inline]
pub(crate) fn thread_index() -> Dim3 {
    Dim3::widen(__gpu_thread_id_x(), __gpu_thread_id_y(), __gpu_thread_id_z())
}

#[inline]
pub(crate) fn block_index() -> Dim3 {
    Dim3::widen(__gpu_block_id_x(), __gpu_block_id_y(), __gpu_block_id_z())
}

#[inline]
pub(crate) fn block_size() -> Dim3 {
    Dim3::widen(__gpu_num_threads_x(), __gpu_num_threads_y(), __gpu_num_threads_z())
}

#[inline]
pub(crate) fn grid_size() -> Dim3 {
    Dim3::widen(__gpu_num_blocks_x(), __gpu_num_blocks_y(), __gpu_num_blocks_z())
}

#[inline]
pub(crate) fn sync_threads() {
    __gpu_sync_threads();
}

#[inline]
#[allow(clippy::transmute_ptr_to_ref, reason = "`&*` adds pointer checks to debug builds")]
pub(crate) fn shared<T: Shared>() -> &'static T {
    // SAFETY: the memory fits a `T` and holds arbitrary but initialised bytes, which are valid for
    // a `Shared` type. It outlives the thread, and the reference cannot: it is not `Send`.
    unsafe {
        let memory = __gpu_shared(const { size_of::<T>() }, const { align_of::<T>() });
        core::mem::transmute::<*mut u8, &'static T>(memory)
    }
}

#[inline]
#[allow(clippy::transmute_ptr_to_ref, reason = "`&*` adds pointer checks to debug builds")]
pub(crate) fn dynamic_shared<T>() -> &'static [Slot<T>] {
    let len = __gpu_dynamic_shared_size() as usize / size_of::<T>();
    let slots = core::ptr::slice_from_raw_parts(__gpu_dynamic_shared().cast::<Slot<T>>(), len);
    // SAFETY: as in `shared`. The caller checks the alignment.
    unsafe { core::mem::transmute::<*const [Slot<T>], &'static [Slot<T>]>(slots) }
}

#[inline]
pub(crate) fn global<T: Shared>(variable: &T) -> &T {
    variable
}
