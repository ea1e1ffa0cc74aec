// Prints Offload's types to a `std::ostream` or an `llvm::raw_ostream`.
// Generated from crates/offload-tblgen/api.toml by `cargo xtask generate`. Do not edit.

#pragma once

#include "OffloadAPI.h"

template <typename Stream> Stream &operator<<(Stream &Out, ol_errc_t Value) {
    switch (Value) {
    case OL_ERRC_SUCCESS: Out << "OL_ERRC_SUCCESS"; break;
    case OL_ERRC_UNKNOWN: Out << "OL_ERRC_UNKNOWN"; break;
    case OL_ERRC_HOST_IO: Out << "OL_ERRC_HOST_IO"; break;
    case OL_ERRC_INVALID_BINARY: Out << "OL_ERRC_INVALID_BINARY"; break;
    case OL_ERRC_INVALID_NULL_POINTER: Out << "OL_ERRC_INVALID_NULL_POINTER"; break;
    case OL_ERRC_INVALID_ARGUMENT: Out << "OL_ERRC_INVALID_ARGUMENT"; break;
    case OL_ERRC_NOT_FOUND: Out << "OL_ERRC_NOT_FOUND"; break;
    case OL_ERRC_OUT_OF_RESOURCES: Out << "OL_ERRC_OUT_OF_RESOURCES"; break;
    case OL_ERRC_INVALID_SIZE: Out << "OL_ERRC_INVALID_SIZE"; break;
    case OL_ERRC_INVALID_ENUMERATION: Out << "OL_ERRC_INVALID_ENUMERATION"; break;
    case OL_ERRC_HOST_TOOL_NOT_FOUND: Out << "OL_ERRC_HOST_TOOL_NOT_FOUND"; break;
    case OL_ERRC_INVALID_VALUE: Out << "OL_ERRC_INVALID_VALUE"; break;
    case OL_ERRC_UNIMPLEMENTED: Out << "OL_ERRC_UNIMPLEMENTED"; break;
    case OL_ERRC_UNSUPPORTED: Out << "OL_ERRC_UNSUPPORTED"; break;
    case OL_ERRC_ASSEMBLE_FAILURE: Out << "OL_ERRC_ASSEMBLE_FAILURE"; break;
    case OL_ERRC_COMPILE_FAILURE: Out << "OL_ERRC_COMPILE_FAILURE"; break;
    case OL_ERRC_LINK_FAILURE: Out << "OL_ERRC_LINK_FAILURE"; break;
    case OL_ERRC_BACKEND_FAILURE: Out << "OL_ERRC_BACKEND_FAILURE"; break;
    case OL_ERRC_UNINITIALIZED: Out << "OL_ERRC_UNINITIALIZED"; break;
    case OL_ERRC_INVALID_NULL_HANDLE: Out << "OL_ERRC_INVALID_NULL_HANDLE"; break;
    case OL_ERRC_INVALID_PLATFORM: Out << "OL_ERRC_INVALID_PLATFORM"; break;
    case OL_ERRC_INVALID_DEVICE: Out << "OL_ERRC_INVALID_DEVICE"; break;
    case OL_ERRC_INVALID_QUEUE: Out << "OL_ERRC_INVALID_QUEUE"; break;
    case OL_ERRC_INVALID_EVENT: Out << "OL_ERRC_INVALID_EVENT"; break;
    case OL_ERRC_SYMBOL_KIND: Out << "OL_ERRC_SYMBOL_KIND"; break;
    default: Out << static_cast<uint32_t>(Value);
    }
    return Out;
}

template <typename Stream> Stream &operator<<(Stream &Out, ol_platform_backend_t Value) {
    switch (Value) {
    case OL_PLATFORM_BACKEND_UNKNOWN: Out << "OL_PLATFORM_BACKEND_UNKNOWN"; break;
    case OL_PLATFORM_BACKEND_CUDA: Out << "OL_PLATFORM_BACKEND_CUDA"; break;
    case OL_PLATFORM_BACKEND_AMDGPU: Out << "OL_PLATFORM_BACKEND_AMDGPU"; break;
    case OL_PLATFORM_BACKEND_LEVEL_ZERO: Out << "OL_PLATFORM_BACKEND_LEVEL_ZERO"; break;
    case OL_PLATFORM_BACKEND_HOST: Out << "OL_PLATFORM_BACKEND_HOST"; break;
    default: Out << static_cast<uint32_t>(Value);
    }
    return Out;
}

template <typename Stream> Stream &operator<<(Stream &Out, ol_device_type_t Value) {
    switch (Value) {
    case OL_DEVICE_TYPE_DEFAULT: Out << "OL_DEVICE_TYPE_DEFAULT"; break;
    case OL_DEVICE_TYPE_ALL: Out << "OL_DEVICE_TYPE_ALL"; break;
    case OL_DEVICE_TYPE_GPU: Out << "OL_DEVICE_TYPE_GPU"; break;
    case OL_DEVICE_TYPE_CPU: Out << "OL_DEVICE_TYPE_CPU"; break;
    case OL_DEVICE_TYPE_HOST: Out << "OL_DEVICE_TYPE_HOST"; break;
    default: Out << static_cast<uint32_t>(Value);
    }
    return Out;
}

template <typename Stream> Stream &operator<<(Stream &Out, ol_device_fp_capability_flag_t Value) {
    switch (Value) {
    case OL_DEVICE_FP_CAPABILITY_FLAG_CORRECTLY_ROUNDED_DIVIDE_SQRT: Out << "OL_DEVICE_FP_CAPABILITY_FLAG_CORRECTLY_ROUNDED_DIVIDE_SQRT"; break;
    case OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_NEAREST: Out << "OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_NEAREST"; break;
    case OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_ZERO: Out << "OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_ZERO"; break;
    case OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_INF: Out << "OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_INF"; break;
    case OL_DEVICE_FP_CAPABILITY_FLAG_INF_NAN: Out << "OL_DEVICE_FP_CAPABILITY_FLAG_INF_NAN"; break;
    case OL_DEVICE_FP_CAPABILITY_FLAG_DENORM: Out << "OL_DEVICE_FP_CAPABILITY_FLAG_DENORM"; break;
    case OL_DEVICE_FP_CAPABILITY_FLAG_FMA: Out << "OL_DEVICE_FP_CAPABILITY_FLAG_FMA"; break;
    case OL_DEVICE_FP_CAPABILITY_FLAG_SOFT_FLOAT: Out << "OL_DEVICE_FP_CAPABILITY_FLAG_SOFT_FLOAT"; break;
    default: Out << static_cast<uint32_t>(Value);
    }
    return Out;
}

template <typename Stream> Stream &operator<<(Stream &Out, ol_alloc_type_t Value) {
    switch (Value) {
    case OL_ALLOC_TYPE_HOST: Out << "OL_ALLOC_TYPE_HOST"; break;
    case OL_ALLOC_TYPE_DEVICE: Out << "OL_ALLOC_TYPE_DEVICE"; break;
    case OL_ALLOC_TYPE_MANAGED: Out << "OL_ALLOC_TYPE_MANAGED"; break;
    default: Out << static_cast<uint32_t>(Value);
    }
    return Out;
}

template <typename Stream> Stream &operator<<(Stream &Out, ol_symbol_kind_t Value) {
    switch (Value) {
    case OL_SYMBOL_KIND_KERNEL: Out << "OL_SYMBOL_KIND_KERNEL"; break;
    case OL_SYMBOL_KIND_GLOBAL_VARIABLE: Out << "OL_SYMBOL_KIND_GLOBAL_VARIABLE"; break;
    default: Out << static_cast<uint32_t>(Value);
    }
    return Out;
}

template <typename Stream> Stream &operator<<(Stream &Out, ol_event_flags_t Value) {
    switch (Value) {
    case OL_EVENT_FLAGS_NONE: Out << "OL_EVENT_FLAGS_NONE"; break;
    case OL_EVENT_FLAGS_ENABLE_PROFILING: Out << "OL_EVENT_FLAGS_ENABLE_PROFILING"; break;
    default: Out << static_cast<uint32_t>(Value);
    }
    return Out;
}

template <typename Stream> Stream &operator<<(Stream &Out, ol_mem_migration_flag_t Value) {
    switch (Value) {
    case OL_MEM_MIGRATION_FLAG_HOST_TO_DEVICE: Out << "OL_MEM_MIGRATION_FLAG_HOST_TO_DEVICE"; break;
    case OL_MEM_MIGRATION_FLAG_DEVICE_TO_HOST: Out << "OL_MEM_MIGRATION_FLAG_DEVICE_TO_HOST"; break;
    default: Out << static_cast<uint32_t>(Value);
    }
    return Out;
}

template <typename Stream> Stream &operator<<(Stream &Out, ol_memory_register_flag_t Value) {
    switch (Value) {
    case OL_MEMORY_REGISTER_FLAG_LOCK_MEMORY: Out << "OL_MEMORY_REGISTER_FLAG_LOCK_MEMORY"; break;
    case OL_MEMORY_REGISTER_FLAG_UNLOCK_MEMORY: Out << "OL_MEMORY_REGISTER_FLAG_UNLOCK_MEMORY"; break;
    default: Out << static_cast<uint32_t>(Value);
    }
    return Out;
}

template <typename Stream> Stream &operator<<(Stream &Out, ol_kernel_launch_prop_type_t Value) {
    switch (Value) {
    case OL_KERNEL_LAUNCH_PROP_TYPE_NONE: Out << "OL_KERNEL_LAUNCH_PROP_TYPE_NONE"; break;
    case OL_KERNEL_LAUNCH_PROP_TYPE_IS_COOPERATIVE: Out << "OL_KERNEL_LAUNCH_PROP_TYPE_IS_COOPERATIVE"; break;
    default: Out << static_cast<uint32_t>(Value);
    }
    return Out;
}

template <typename Stream> Stream &operator<<(Stream &Out, ol_platform_info_t Value) {
    switch (Value) {
    case OL_PLATFORM_INFO_NAME: Out << "OL_PLATFORM_INFO_NAME"; break;
    case OL_PLATFORM_INFO_VENDOR_NAME: Out << "OL_PLATFORM_INFO_VENDOR_NAME"; break;
    case OL_PLATFORM_INFO_VERSION: Out << "OL_PLATFORM_INFO_VERSION"; break;
    case OL_PLATFORM_INFO_BACKEND: Out << "OL_PLATFORM_INFO_BACKEND"; break;
    default: Out << static_cast<uint32_t>(Value);
    }
    return Out;
}

template <typename Stream> Stream &operator<<(Stream &Out, ol_device_info_t Value) {
    switch (Value) {
    case OL_DEVICE_INFO_TYPE: Out << "OL_DEVICE_INFO_TYPE"; break;
    case OL_DEVICE_INFO_PLATFORM: Out << "OL_DEVICE_INFO_PLATFORM"; break;
    case OL_DEVICE_INFO_NAME: Out << "OL_DEVICE_INFO_NAME"; break;
    case OL_DEVICE_INFO_PRODUCT_NAME: Out << "OL_DEVICE_INFO_PRODUCT_NAME"; break;
    case OL_DEVICE_INFO_UID: Out << "OL_DEVICE_INFO_UID"; break;
    case OL_DEVICE_INFO_VENDOR: Out << "OL_DEVICE_INFO_VENDOR"; break;
    case OL_DEVICE_INFO_DRIVER_VERSION: Out << "OL_DEVICE_INFO_DRIVER_VERSION"; break;
    case OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE: Out << "OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE"; break;
    case OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE_PER_DIMENSION: Out << "OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE_PER_DIMENSION"; break;
    case OL_DEVICE_INFO_MAX_WORK_SIZE: Out << "OL_DEVICE_INFO_MAX_WORK_SIZE"; break;
    case OL_DEVICE_INFO_MAX_WORK_SIZE_PER_DIMENSION: Out << "OL_DEVICE_INFO_MAX_WORK_SIZE_PER_DIMENSION"; break;
    case OL_DEVICE_INFO_VENDOR_ID: Out << "OL_DEVICE_INFO_VENDOR_ID"; break;
    case OL_DEVICE_INFO_NUM_COMPUTE_UNITS: Out << "OL_DEVICE_INFO_NUM_COMPUTE_UNITS"; break;
    case OL_DEVICE_INFO_MAX_CLOCK_FREQUENCY: Out << "OL_DEVICE_INFO_MAX_CLOCK_FREQUENCY"; break;
    case OL_DEVICE_INFO_MEMORY_CLOCK_RATE: Out << "OL_DEVICE_INFO_MEMORY_CLOCK_RATE"; break;
    case OL_DEVICE_INFO_ADDRESS_BITS: Out << "OL_DEVICE_INFO_ADDRESS_BITS"; break;
    case OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE: Out << "OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE"; break;
    case OL_DEVICE_INFO_GLOBAL_MEM_SIZE: Out << "OL_DEVICE_INFO_GLOBAL_MEM_SIZE"; break;
    case OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE: Out << "OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE"; break;
    case OL_DEVICE_INFO_SINGLE_FP_CONFIG: Out << "OL_DEVICE_INFO_SINGLE_FP_CONFIG"; break;
    case OL_DEVICE_INFO_DOUBLE_FP_CONFIG: Out << "OL_DEVICE_INFO_DOUBLE_FP_CONFIG"; break;
    case OL_DEVICE_INFO_HALF_FP_CONFIG: Out << "OL_DEVICE_INFO_HALF_FP_CONFIG"; break;
    case OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_CHAR: Out << "OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_CHAR"; break;
    case OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_SHORT: Out << "OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_SHORT"; break;
    case OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_INT: Out << "OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_INT"; break;
    case OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_LONG: Out << "OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_LONG"; break;
    case OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_FLOAT: Out << "OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_FLOAT"; break;
    case OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_DOUBLE: Out << "OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_DOUBLE"; break;
    case OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF: Out << "OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF"; break;
    case OL_DEVICE_INFO_SINGLE_FP_SUPPORT: Out << "OL_DEVICE_INFO_SINGLE_FP_SUPPORT"; break;
    case OL_DEVICE_INFO_DOUBLE_FP_SUPPORT: Out << "OL_DEVICE_INFO_DOUBLE_FP_SUPPORT"; break;
    case OL_DEVICE_INFO_HALF_FP_SUPPORT: Out << "OL_DEVICE_INFO_HALF_FP_SUPPORT"; break;
    case OL_DEVICE_INFO_COOPERATIVE_LAUNCH_SUPPORT: Out << "OL_DEVICE_INFO_COOPERATIVE_LAUNCH_SUPPORT"; break;
    default: Out << static_cast<uint32_t>(Value);
    }
    return Out;
}

template <typename Stream> Stream &operator<<(Stream &Out, ol_mem_info_t Value) {
    switch (Value) {
    case OL_MEM_INFO_DEVICE: Out << "OL_MEM_INFO_DEVICE"; break;
    case OL_MEM_INFO_BASE: Out << "OL_MEM_INFO_BASE"; break;
    case OL_MEM_INFO_SIZE: Out << "OL_MEM_INFO_SIZE"; break;
    case OL_MEM_INFO_TYPE: Out << "OL_MEM_INFO_TYPE"; break;
    default: Out << static_cast<uint32_t>(Value);
    }
    return Out;
}

template <typename Stream> Stream &operator<<(Stream &Out, ol_queue_info_t Value) {
    switch (Value) {
    case OL_QUEUE_INFO_DEVICE: Out << "OL_QUEUE_INFO_DEVICE"; break;
    case OL_QUEUE_INFO_EMPTY: Out << "OL_QUEUE_INFO_EMPTY"; break;
    default: Out << static_cast<uint32_t>(Value);
    }
    return Out;
}

template <typename Stream> Stream &operator<<(Stream &Out, ol_event_info_t Value) {
    switch (Value) {
    case OL_EVENT_INFO_QUEUE: Out << "OL_EVENT_INFO_QUEUE"; break;
    case OL_EVENT_INFO_IS_COMPLETE: Out << "OL_EVENT_INFO_IS_COMPLETE"; break;
    default: Out << static_cast<uint32_t>(Value);
    }
    return Out;
}

template <typename Stream> Stream &operator<<(Stream &Out, ol_symbol_info_t Value) {
    switch (Value) {
    case OL_SYMBOL_INFO_KIND: Out << "OL_SYMBOL_INFO_KIND"; break;
    case OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS: Out << "OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS"; break;
    case OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE: Out << "OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE"; break;
    default: Out << static_cast<uint32_t>(Value);
    }
    return Out;
}

template <typename Stream>
Stream &operator<<(Stream &Out, const ol_error_struct_t &Value) {
    Out << "{Code: " << Value.Code;
    Out << ", Details: " << (Value.Details ? Value.Details : "NULL");
    Out << "}";
    return Out;
}

template <typename Stream>
Stream &operator<<(Stream &Out, const ol_code_location_t &Value) {
    Out << "{FunctionName: " << (Value.FunctionName ? Value.FunctionName : "NULL");
    Out << ", SourceFile: " << (Value.SourceFile ? Value.SourceFile : "NULL");
    Out << ", LineNumber: " << Value.LineNumber;
    Out << ", ColumnNumber: " << Value.ColumnNumber;
    Out << "}";
    return Out;
}

template <typename Stream>
Stream &operator<<(Stream &Out, const ol_dimensions_t &Value) {
    Out << "{x: " << Value.x;
    Out << ", y: " << Value.y;
    Out << ", z: " << Value.z;
    Out << "}";
    return Out;
}

template <typename Stream>
Stream &operator<<(Stream &Out, const ol_kernel_launch_size_args_t &Value) {
    Out << "{Dimensions: " << Value.Dimensions;
    Out << ", NumGroups: " << Value.NumGroups;
    Out << ", GroupSize: " << Value.GroupSize;
    Out << ", DynSharedMemory: " << Value.DynSharedMemory;
    Out << "}";
    return Out;
}

template <typename Stream>
Stream &operator<<(Stream &Out, const ol_kernel_launch_prop_t &Value) {
    Out << "{type: " << Value.type;
    Out << ", data: " << Value.data;
    Out << "}";
    return Out;
}

template <typename Stream>
Stream &operator<<(Stream &Out, const ol_init_args_t &Value) {
    Out << "{Size: " << Value.Size;
    Out << ", NumPlatforms: " << Value.NumPlatforms;
    Out << ", Platforms: " << Value.Platforms;
    Out << "}";
    return Out;
}

template <typename Stream> Stream &operator<<(Stream &Out, ol_result_t Result) {
    if (Result)
        Out << *Result;
    else
        Out << "OL_SUCCESS";
    return Out;
}
