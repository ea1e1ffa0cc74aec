//! OpenCL's numbers. Each has the name that Khronos's headers give it, without `CL_`.

use super::Status;

macro_rules! numbers {
    ($(#[$meta:meta])* $list:ident: $ty:ty { $($name:ident = $value:expr,)* }) => {
        $(
            #[doc = concat!("`CL_", stringify!($name), "`")]
            pub const $name: $ty = $value;
        )*
        $(#[$meta])*
        pub const $list: &[(&str, $ty)] = &[$((concat!("CL_", stringify!($name)), $name)),*];
    };
}

numbers! {
    /// The statuses that have a constant here, with their names. An event that is complete has [`SUCCESS`].
    STATUSES: Status {
        SUCCESS = Status(0),
        DEVICE_NOT_FOUND = Status(-1),
        DEVICE_NOT_AVAILABLE = Status(-2),
        COMPILER_NOT_AVAILABLE = Status(-3),
        MEM_OBJECT_ALLOCATION_FAILURE = Status(-4),
        OUT_OF_RESOURCES = Status(-5),
        OUT_OF_HOST_MEMORY = Status(-6),
        PROFILING_INFO_NOT_AVAILABLE = Status(-7),
        BUILD_PROGRAM_FAILURE = Status(-11),
        EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST = Status(-14),
        INVALID_VALUE = Status(-30),
        INVALID_DEVICE = Status(-33),
        INVALID_CONTEXT = Status(-34),
        INVALID_COMMAND_QUEUE = Status(-36),
        INVALID_BINARY = Status(-42),
        INVALID_BUILD_OPTIONS = Status(-43),
        INVALID_PROGRAM_EXECUTABLE = Status(-45),
        INVALID_KERNEL_NAME = Status(-46),
        INVALID_ARG_INDEX = Status(-49),
        INVALID_ARG_VALUE = Status(-50),
        INVALID_ARG_SIZE = Status(-51),
        INVALID_KERNEL_ARGS = Status(-52),
        INVALID_WORK_GROUP_SIZE = Status(-54),
        INVALID_WORK_ITEM_SIZE = Status(-55),
        INVALID_OPERATION = Status(-59),
        INVALID_BUFFER_SIZE = Status(-61),
        INVALID_GLOBAL_WORK_SIZE = Status(-63),
        PLATFORM_NOT_FOUND_KHR = Status(-1001),
    }
}

numbers! {
    /// The names of properties, for the ABI tests.
    #[doc(hidden)]
    PROPERTIES: u32 {
        PLATFORM_NAME = 0x0902,
        DEVICE_TYPE = 0x1000,
        DEVICE_VENDOR_ID = 0x1001,
        DEVICE_MAX_COMPUTE_UNITS = 0x1002,
        DEVICE_MAX_WORK_GROUP_SIZE = 0x1004,
        DEVICE_MAX_WORK_ITEM_SIZES = 0x1005,
        DEVICE_MAX_CLOCK_FREQUENCY = 0x100c,
        DEVICE_ADDRESS_BITS = 0x100d,
        DEVICE_MAX_MEM_ALLOC_SIZE = 0x1010,
        DEVICE_MAX_PARAMETER_SIZE = 0x1017,
        DEVICE_SINGLE_FP_CONFIG = 0x101b,
        DEVICE_GLOBAL_MEM_SIZE = 0x101f,
        DEVICE_LOCAL_MEM_SIZE = 0x1023,
        DEVICE_AVAILABLE = 0x1027,
        DEVICE_NAME = 0x102b,
        DEVICE_VENDOR = 0x102c,
        DRIVER_VERSION = 0x102d,
        DEVICE_VERSION = 0x102f,
        DEVICE_EXTENSIONS = 0x1030,
        DEVICE_PLATFORM = 0x1031,
        DEVICE_NATIVE_VECTOR_WIDTH_INT = 0x1038,
        DEVICE_SVM_CAPABILITIES = 0x1053,
        DEVICE_IL_VERSION = 0x105b,
        DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS = 0x105d,
        DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT = 0x1069,
        DEVICE_UUID_KHR = 0x106a,
        DEVICE_PCI_BUS_INFO_KHR = 0x410f,
        DEVICE_SUB_GROUP_SIZES_INTEL = 0x4108,
        DEVICE_HOST_MEM_CAPABILITIES_INTEL = 0x4190,
        DEVICE_DEVICE_MEM_CAPABILITIES_INTEL = 0x4191,
        DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL = 0x4192,
        DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL = 0x4194,
        DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL = 0x4254,
        CONTEXT_DEVICES = 0x1081,
        CONTEXT_PLATFORM = 0x1084,
        QUEUE_CONTEXT = 0x1090,
        QUEUE_DEVICE = 0x1091,
        QUEUE_PROPERTIES = 0x1093,
        EVENT_COMMAND_EXECUTION_STATUS = 0x11d3,
        PROFILING_COMMAND_END = 0x1283,
        PROGRAM_BINARY_SIZES = 0x1165,
        PROGRAM_BINARIES = 0x1166,
        PROGRAM_BUILD_LOG = 0x1183,
        KERNEL_WORK_GROUP_SIZE = 0x11b0,
        KERNEL_LOCAL_MEM_SIZE = 0x11b2,
        KERNEL_PRIVATE_MEM_SIZE = 0x11b4,
        KERNEL_EXEC_INFO_SVM_PTRS = 0x11b6,
        KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL = 0x4200,
        KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL = 0x4201,
        KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL = 0x4202,
    }
}

numbers! {
    /// The members of bit fields, for the ABI tests.
    #[doc(hidden)]
    FLAGS: u64 {
        DEVICE_TYPE_CPU = 1 << 1,
        DEVICE_TYPE_GPU = 1 << 2,
        DEVICE_TYPE_ALL = 0xffff_ffff,
        FP_DENORM = 1 << 0,
        FP_FMA = 1 << 5,
        FP_CORRECTLY_ROUNDED_DIVIDE_SQRT = 1 << 7,
        DEVICE_SVM_COARSE_GRAIN_BUFFER = 1 << 0,
        DEVICE_SVM_FINE_GRAIN_BUFFER = 1 << 1,
        DEVICE_SVM_FINE_GRAIN_SYSTEM = 1 << 2,
        UNIFIED_SHARED_MEMORY_ACCESS_INTEL = 1 << 0,
        UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL = 1 << 1,
        UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL = 1 << 2,
        MEM_READ_WRITE = 1 << 0,
        MEM_SVM_FINE_GRAIN_BUFFER = 1 << 10,
        QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE = 1 << 0,
        QUEUE_PROFILING_ENABLE = 1 << 1,
    }
}

/// The property of a [USM](super::Usm) allocation whose value is memory flags. Intel's GPU driver declares it.
pub const MEM_FLAGS_INTEL: u64 = 0x10001;
/// The flag that lets an allocation exceed [`DEVICE_MAX_MEM_ALLOC_SIZE`]. Intel's GPU driver declares it.
pub const MEM_ALLOW_UNRESTRICTED_SIZE_INTEL: u64 = 1 << 23;
