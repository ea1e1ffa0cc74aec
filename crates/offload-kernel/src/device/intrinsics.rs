//! The target-neutral intrinsics, named after clang's `gpuintrin.h`.

#![allow(unsafe_code)]

use crate::Dim3;
use crate::block::Shared;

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
