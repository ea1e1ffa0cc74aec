//! The structs that describe a graph's nodes. The two drivers order their fields differently.
#![allow(missing_docs, reason = "the fields are the drivers' own")]

use std::ffi::{c_int, c_uint, c_void};

use crate::{Context, DevicePointer, Kernel};

/// `CUDA_KERNEL_NODE_PARAMS_v2`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct CudaKernelNode {
    pub kernel: Kernel,
    pub grid: [c_uint; 3],
    pub block: [c_uint; 3],
    pub dynamic_shared_bytes: c_uint,
    pub params: *mut *mut c_void,
    pub extra: *mut *mut c_void,
    pub library_kernel: *mut c_void,
    pub context: Context,
}

/// `CUDA_MEMCPY3D`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct CudaCopyNode {
    pub from: CudaCopySide,
    pub to: CudaCopySide,
    pub width_bytes: usize,
    pub height: usize,
    pub depth: usize,
}

/// The `src` or the `dst` fields of `CUDA_MEMCPY3D`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct CudaCopySide {
    pub x_bytes: usize,
    pub y: usize,
    pub z: usize,
    pub level: usize,
    pub memory_type: c_int,
    pub host: *mut c_void,
    pub device: DevicePointer,
    pub array: *mut c_void,
    pub reserved: *mut c_void,
    pub pitch: usize,
    pub height: usize,
}

/// `CUDA_MEMSET_NODE_PARAMS`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct CudaSetNode {
    pub to: DevicePointer,
    pub pitch: usize,
    pub value: c_uint,
    pub element_bytes: c_uint,
    pub width: usize,
    pub height: usize,
}

/// `hipKernelNodeParams`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct HipKernelNode {
    pub block: [c_uint; 3],
    pub extra: *mut *mut c_void,
    pub kernel: Kernel,
    pub grid: [c_uint; 3],
    pub params: *mut *mut c_void,
    pub dynamic_shared_bytes: c_uint,
}

/// `hipMemsetParams`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct HipSetNode {
    pub to: DevicePointer,
    pub element_bytes: c_uint,
    pub height: usize,
    pub pitch: usize,
    pub value: c_uint,
    pub width: usize,
}

const _: () = {
    assert!(size_of::<CudaKernelNode>() == 72 && size_of::<HipKernelNode>() == 64);
    assert!(size_of::<CudaSetNode>() == 40 && size_of::<HipSetNode>() == 48);
    assert!(size_of::<CudaCopyNode>() == 200);
};
