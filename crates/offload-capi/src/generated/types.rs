//! The header's types.
// Generated from crates/offload-tblgen/api.toml by `cargo xtask generate`. Do not edit.
#![allow(dead_code, reason = "the header has names that the library has no use for")]
#![allow(clippy::enum_variant_names, reason = "the names are the header's")]

use std::ffi::{c_char, c_void};
use std::fmt;

use offload::ErrorKind;

use crate::answer::Answer;
use crate::enumeration::{Enumeration, Raw};
use crate::error::Result;
use crate::handle::{Handle, HandleKind};

pub(crate) const VERSION: [u32; 3] = [0, 0, 1];

/// A family of devices behind one driver. It is never destroyed.
pub(crate) type PlatformHandle = Handle<PlatformHandleKind>;

pub(crate) enum PlatformHandleKind {}

impl HandleKind for PlatformHandleKind {
    const NAME: &str = "ol_platform_handle_t";
    const TAG: u8 = 1;
    const ERROR: Errc = Errc::InvalidPlatform;
}

/// A GPU, or all cores of the CPU. It is never destroyed.
pub(crate) type DeviceHandle = Handle<DeviceHandleKind>;

pub(crate) enum DeviceHandleKind {}

impl HandleKind for DeviceHandleKind {
    const NAME: &str = "ol_device_handle_t";
    const TAG: u8 = 2;
    const ERROR: Errc = Errc::InvalidDevice;
}

/// Reserved. No function takes or gives one.
pub(crate) type ContextHandle = Handle<ContextHandleKind>;

pub(crate) enum ContextHandleKind {}

impl HandleKind for ContextHandleKind {
    const NAME: &str = "ol_context_handle_t";
    const TAG: u8 = 3;
    const ERROR: Errc = Errc::InvalidArgument;
}

/// Work for one device, which runs in order whether or not anything waits.
pub(crate) type QueueHandle = Handle<QueueHandleKind>;

pub(crate) enum QueueHandleKind {}

impl HandleKind for QueueHandleKind {
    const NAME: &str = "ol_queue_handle_t";
    const TAG: u8 = 4;
    const ERROR: Errc = Errc::InvalidQueue;
}

/// A point in a queue's work.
pub(crate) type EventHandle = Handle<EventHandleKind>;

pub(crate) enum EventHandleKind {}

impl HandleKind for EventHandleKind {
    const NAME: &str = "ol_event_handle_t";
    const TAG: u8 = 5;
    const ERROR: Errc = Errc::InvalidEvent;
}

/// Code that a device has loaded.
pub(crate) type ProgramHandle = Handle<ProgramHandleKind>;

pub(crate) enum ProgramHandleKind {}

impl HandleKind for ProgramHandleKind {
    const NAME: &str = "ol_program_handle_t";
    const TAG: u8 = 6;
    const ERROR: Errc = Errc::InvalidArgument;
}

/// A kernel or a global variable, which lasts as long as its program.
pub(crate) type SymbolHandle = Handle<SymbolHandleKind>;

pub(crate) enum SymbolHandleKind {}

impl HandleKind for SymbolHandleKind {
    const NAME: &str = "ol_symbol_handle_t";
    const TAG: u8 = 7;
    const ERROR: Errc = Errc::InvalidArgument;
}

/// A set of `ol_device_fp_capability_flag_t`.
pub(crate) type DeviceFpCapabilityFlags = u32;

/// A set of `ol_memory_register_flag_t`.
pub(crate) type MemoryRegisterFlags = u32;

/// One `ol_mem_migration_flag_t`.
pub(crate) type MemMigrationFlags = u32;

/// The class of an error.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Errc {
    Success = 0,
    Unknown = 1,
    HostIo = 2,
    InvalidBinary = 3,
    InvalidNullPointer = 4,
    InvalidArgument = 5,
    NotFound = 6,
    OutOfResources = 7,
    InvalidSize = 8,
    InvalidEnumeration = 9,
    HostToolNotFound = 10,
    InvalidValue = 11,
    Unimplemented = 12,
    Unsupported = 13,
    AssembleFailure = 14,
    CompileFailure = 15,
    LinkFailure = 16,
    BackendFailure = 17,
    Uninitialized = 18,
    InvalidNullHandle = 19,
    InvalidPlatform = 20,
    InvalidDevice = 21,
    InvalidQueue = 22,
    InvalidEvent = 23,
    SymbolKind = 24,
}

impl Enumeration for Errc {
    const NAME: &str = "ol_errc_t";
    const VALUES: &[(Self, &str)] = &[
        (Self::Success, "OL_ERRC_SUCCESS"),
        (Self::Unknown, "OL_ERRC_UNKNOWN"),
        (Self::HostIo, "OL_ERRC_HOST_IO"),
        (Self::InvalidBinary, "OL_ERRC_INVALID_BINARY"),
        (Self::InvalidNullPointer, "OL_ERRC_INVALID_NULL_POINTER"),
        (Self::InvalidArgument, "OL_ERRC_INVALID_ARGUMENT"),
        (Self::NotFound, "OL_ERRC_NOT_FOUND"),
        (Self::OutOfResources, "OL_ERRC_OUT_OF_RESOURCES"),
        (Self::InvalidSize, "OL_ERRC_INVALID_SIZE"),
        (Self::InvalidEnumeration, "OL_ERRC_INVALID_ENUMERATION"),
        (Self::HostToolNotFound, "OL_ERRC_HOST_TOOL_NOT_FOUND"),
        (Self::InvalidValue, "OL_ERRC_INVALID_VALUE"),
        (Self::Unimplemented, "OL_ERRC_UNIMPLEMENTED"),
        (Self::Unsupported, "OL_ERRC_UNSUPPORTED"),
        (Self::AssembleFailure, "OL_ERRC_ASSEMBLE_FAILURE"),
        (Self::CompileFailure, "OL_ERRC_COMPILE_FAILURE"),
        (Self::LinkFailure, "OL_ERRC_LINK_FAILURE"),
        (Self::BackendFailure, "OL_ERRC_BACKEND_FAILURE"),
        (Self::Uninitialized, "OL_ERRC_UNINITIALIZED"),
        (Self::InvalidNullHandle, "OL_ERRC_INVALID_NULL_HANDLE"),
        (Self::InvalidPlatform, "OL_ERRC_INVALID_PLATFORM"),
        (Self::InvalidDevice, "OL_ERRC_INVALID_DEVICE"),
        (Self::InvalidQueue, "OL_ERRC_INVALID_QUEUE"),
        (Self::InvalidEvent, "OL_ERRC_INVALID_EVENT"),
        (Self::SymbolKind, "OL_ERRC_SYMBOL_KIND"),
    ];

    fn number(self) -> u32 {
        self as u32
    }
}

/// The driver behind a platform.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum PlatformBackend {
    Unknown = 0,
    Cuda = 1,
    Amdgpu = 2,
    LevelZero = 3,
    Host = 4,
}

impl Enumeration for PlatformBackend {
    const NAME: &str = "ol_platform_backend_t";
    const VALUES: &[(Self, &str)] = &[
        (Self::Unknown, "OL_PLATFORM_BACKEND_UNKNOWN"),
        (Self::Cuda, "OL_PLATFORM_BACKEND_CUDA"),
        (Self::Amdgpu, "OL_PLATFORM_BACKEND_AMDGPU"),
        (Self::LevelZero, "OL_PLATFORM_BACKEND_LEVEL_ZERO"),
        (Self::Host, "OL_PLATFORM_BACKEND_HOST"),
    ];

    fn number(self) -> u32 {
        self as u32
    }
}

/// A sort of device.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum DeviceType {
    Default = 0,
    All = 1,
    Gpu = 2,
    Cpu = 3,
    Host = 4,
}

impl Enumeration for DeviceType {
    const NAME: &str = "ol_device_type_t";
    const VALUES: &[(Self, &str)] = &[
        (Self::Default, "OL_DEVICE_TYPE_DEFAULT"),
        (Self::All, "OL_DEVICE_TYPE_ALL"),
        (Self::Gpu, "OL_DEVICE_TYPE_GPU"),
        (Self::Cpu, "OL_DEVICE_TYPE_CPU"),
        (Self::Host, "OL_DEVICE_TYPE_HOST"),
    ];

    fn number(self) -> u32 {
        self as u32
    }
}

/// One thing that a device's floating-point arithmetic has.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum DeviceFpCapabilityFlag {
    CorrectlyRoundedDivideSqrt = 1,
    RoundToNearest = 2,
    RoundToZero = 4,
    RoundToInf = 8,
    InfNan = 16,
    Denorm = 32,
    Fma = 64,
    SoftFloat = 128,
}

impl Enumeration for DeviceFpCapabilityFlag {
    const NAME: &str = "ol_device_fp_capability_flag_t";
    const VALUES: &[(Self, &str)] = &[
        (Self::CorrectlyRoundedDivideSqrt, "OL_DEVICE_FP_CAPABILITY_FLAG_CORRECTLY_ROUNDED_DIVIDE_SQRT"),
        (Self::RoundToNearest, "OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_NEAREST"),
        (Self::RoundToZero, "OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_ZERO"),
        (Self::RoundToInf, "OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_INF"),
        (Self::InfNan, "OL_DEVICE_FP_CAPABILITY_FLAG_INF_NAN"),
        (Self::Denorm, "OL_DEVICE_FP_CAPABILITY_FLAG_DENORM"),
        (Self::Fma, "OL_DEVICE_FP_CAPABILITY_FLAG_FMA"),
        (Self::SoftFloat, "OL_DEVICE_FP_CAPABILITY_FLAG_SOFT_FLOAT"),
    ];

    fn number(self) -> u32 {
        self as u32
    }
}

/// Where memory lives, and who can reach it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum AllocType {
    Host = 0,
    Device = 1,
    Managed = 2,
}

impl Enumeration for AllocType {
    const NAME: &str = "ol_alloc_type_t";
    const VALUES: &[(Self, &str)] = &[
        (Self::Host, "OL_ALLOC_TYPE_HOST"),
        (Self::Device, "OL_ALLOC_TYPE_DEVICE"),
        (Self::Managed, "OL_ALLOC_TYPE_MANAGED"),
    ];

    fn number(self) -> u32 {
        self as u32
    }
}

/// What a symbol is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum SymbolKind {
    Kernel = 0,
    GlobalVariable = 1,
}

impl Enumeration for SymbolKind {
    const NAME: &str = "ol_symbol_kind_t";
    const VALUES: &[(Self, &str)] = &[
        (Self::Kernel, "OL_SYMBOL_KIND_KERNEL"),
        (Self::GlobalVariable, "OL_SYMBOL_KIND_GLOBAL_VARIABLE"),
    ];

    fn number(self) -> u32 {
        self as u32
    }
}

/// What an event records.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum EventFlags {
    None = 0,
    EnableProfiling = 1,
}

impl Enumeration for EventFlags {
    const NAME: &str = "ol_event_flags_t";
    const VALUES: &[(Self, &str)] = &[
        (Self::None, "OL_EVENT_FLAGS_NONE"),
        (Self::EnableProfiling, "OL_EVENT_FLAGS_ENABLE_PROFILING"),
    ];

    fn number(self) -> u32 {
        self as u32
    }
}

/// Which way `olMemPrefetch` moves memory.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum MemMigrationFlag {
    HostToDevice = 1,
    DeviceToHost = 2,
}

impl Enumeration for MemMigrationFlag {
    const NAME: &str = "ol_mem_migration_flag_t";
    const VALUES: &[(Self, &str)] = &[
        (Self::HostToDevice, "OL_MEM_MIGRATION_FLAG_HOST_TO_DEVICE"),
        (Self::DeviceToHost, "OL_MEM_MIGRATION_FLAG_DEVICE_TO_HOST"),
    ];

    fn number(self) -> u32 {
        self as u32
    }
}

/// An option for registering memory. Neither changes anything here.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum MemoryRegisterFlag {
    LockMemory = 1,
    UnlockMemory = 2,
}

impl Enumeration for MemoryRegisterFlag {
    const NAME: &str = "ol_memory_register_flag_t";
    const VALUES: &[(Self, &str)] = &[
        (Self::LockMemory, "OL_MEMORY_REGISTER_FLAG_LOCK_MEMORY"),
        (Self::UnlockMemory, "OL_MEMORY_REGISTER_FLAG_UNLOCK_MEMORY"),
    ];

    fn number(self) -> u32 {
        self as u32
    }
}

/// What an `ol_kernel_launch_prop_t` holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum KernelLaunchPropType {
    None = 0,
    IsCooperative = 1,
}

impl Enumeration for KernelLaunchPropType {
    const NAME: &str = "ol_kernel_launch_prop_type_t";
    const VALUES: &[(Self, &str)] = &[
        (Self::None, "OL_KERNEL_LAUNCH_PROP_TYPE_NONE"),
        (Self::IsCooperative, "OL_KERNEL_LAUNCH_PROP_TYPE_IS_COOPERATIVE"),
    ];

    fn number(self) -> u32 {
        self as u32
    }
}

/// The properties that `olGetPlatformInfo` gives, with their types.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum PlatformInfo {
    Name = 0,
    VendorName = 1,
    Version = 2,
    Backend = 3,
}

impl Enumeration for PlatformInfo {
    const NAME: &str = "ol_platform_info_t";
    const VALUES: &[(Self, &str)] = &[
        (Self::Name, "OL_PLATFORM_INFO_NAME"),
        (Self::VendorName, "OL_PLATFORM_INFO_VENDOR_NAME"),
        (Self::Version, "OL_PLATFORM_INFO_VERSION"),
        (Self::Backend, "OL_PLATFORM_INFO_BACKEND"),
    ];

    fn number(self) -> u32 {
        self as u32
    }
}

/// The properties that `olGetDeviceInfo` gives, with their types.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum DeviceInfo {
    Type = 0,
    Platform = 1,
    Name = 2,
    ProductName = 3,
    Uid = 4,
    Vendor = 5,
    DriverVersion = 6,
    MaxWorkGroupSize = 7,
    MaxWorkGroupSizePerDimension = 8,
    MaxWorkSize = 9,
    MaxWorkSizePerDimension = 10,
    VendorId = 11,
    NumComputeUnits = 12,
    MaxClockFrequency = 13,
    MemoryClockRate = 14,
    AddressBits = 15,
    MaxMemAllocSize = 16,
    GlobalMemSize = 17,
    WorkGroupLocalMemSize = 18,
    SingleFpConfig = 19,
    DoubleFpConfig = 20,
    HalfFpConfig = 21,
    NativeVectorWidthChar = 22,
    NativeVectorWidthShort = 23,
    NativeVectorWidthInt = 24,
    NativeVectorWidthLong = 25,
    NativeVectorWidthFloat = 26,
    NativeVectorWidthDouble = 27,
    NativeVectorWidthHalf = 28,
    SingleFpSupport = 29,
    DoubleFpSupport = 30,
    HalfFpSupport = 31,
    CooperativeLaunchSupport = 32,
}

impl Enumeration for DeviceInfo {
    const NAME: &str = "ol_device_info_t";
    const VALUES: &[(Self, &str)] = &[
        (Self::Type, "OL_DEVICE_INFO_TYPE"),
        (Self::Platform, "OL_DEVICE_INFO_PLATFORM"),
        (Self::Name, "OL_DEVICE_INFO_NAME"),
        (Self::ProductName, "OL_DEVICE_INFO_PRODUCT_NAME"),
        (Self::Uid, "OL_DEVICE_INFO_UID"),
        (Self::Vendor, "OL_DEVICE_INFO_VENDOR"),
        (Self::DriverVersion, "OL_DEVICE_INFO_DRIVER_VERSION"),
        (Self::MaxWorkGroupSize, "OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE"),
        (Self::MaxWorkGroupSizePerDimension, "OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE_PER_DIMENSION"),
        (Self::MaxWorkSize, "OL_DEVICE_INFO_MAX_WORK_SIZE"),
        (Self::MaxWorkSizePerDimension, "OL_DEVICE_INFO_MAX_WORK_SIZE_PER_DIMENSION"),
        (Self::VendorId, "OL_DEVICE_INFO_VENDOR_ID"),
        (Self::NumComputeUnits, "OL_DEVICE_INFO_NUM_COMPUTE_UNITS"),
        (Self::MaxClockFrequency, "OL_DEVICE_INFO_MAX_CLOCK_FREQUENCY"),
        (Self::MemoryClockRate, "OL_DEVICE_INFO_MEMORY_CLOCK_RATE"),
        (Self::AddressBits, "OL_DEVICE_INFO_ADDRESS_BITS"),
        (Self::MaxMemAllocSize, "OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE"),
        (Self::GlobalMemSize, "OL_DEVICE_INFO_GLOBAL_MEM_SIZE"),
        (Self::WorkGroupLocalMemSize, "OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE"),
        (Self::SingleFpConfig, "OL_DEVICE_INFO_SINGLE_FP_CONFIG"),
        (Self::DoubleFpConfig, "OL_DEVICE_INFO_DOUBLE_FP_CONFIG"),
        (Self::HalfFpConfig, "OL_DEVICE_INFO_HALF_FP_CONFIG"),
        (Self::NativeVectorWidthChar, "OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_CHAR"),
        (Self::NativeVectorWidthShort, "OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_SHORT"),
        (Self::NativeVectorWidthInt, "OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_INT"),
        (Self::NativeVectorWidthLong, "OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_LONG"),
        (Self::NativeVectorWidthFloat, "OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_FLOAT"),
        (Self::NativeVectorWidthDouble, "OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_DOUBLE"),
        (Self::NativeVectorWidthHalf, "OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF"),
        (Self::SingleFpSupport, "OL_DEVICE_INFO_SINGLE_FP_SUPPORT"),
        (Self::DoubleFpSupport, "OL_DEVICE_INFO_DOUBLE_FP_SUPPORT"),
        (Self::HalfFpSupport, "OL_DEVICE_INFO_HALF_FP_SUPPORT"),
        (Self::CooperativeLaunchSupport, "OL_DEVICE_INFO_COOPERATIVE_LAUNCH_SUPPORT"),
    ];

    fn number(self) -> u32 {
        self as u32
    }
}

/// The properties that `olGetMemInfo` gives, with their types.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum MemInfo {
    Device = 0,
    Base = 1,
    Size = 2,
    Type = 3,
}

impl Enumeration for MemInfo {
    const NAME: &str = "ol_mem_info_t";
    const VALUES: &[(Self, &str)] = &[
        (Self::Device, "OL_MEM_INFO_DEVICE"),
        (Self::Base, "OL_MEM_INFO_BASE"),
        (Self::Size, "OL_MEM_INFO_SIZE"),
        (Self::Type, "OL_MEM_INFO_TYPE"),
    ];

    fn number(self) -> u32 {
        self as u32
    }
}

/// The properties that `olGetQueueInfo` gives, with their types.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum QueueInfo {
    Device = 0,
    Empty = 1,
}

impl Enumeration for QueueInfo {
    const NAME: &str = "ol_queue_info_t";
    const VALUES: &[(Self, &str)] = &[
        (Self::Device, "OL_QUEUE_INFO_DEVICE"),
        (Self::Empty, "OL_QUEUE_INFO_EMPTY"),
    ];

    fn number(self) -> u32 {
        self as u32
    }
}

/// The properties that `olGetEventInfo` gives, with their types.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum EventInfo {
    Queue = 0,
    IsComplete = 1,
}

impl Enumeration for EventInfo {
    const NAME: &str = "ol_event_info_t";
    const VALUES: &[(Self, &str)] = &[
        (Self::Queue, "OL_EVENT_INFO_QUEUE"),
        (Self::IsComplete, "OL_EVENT_INFO_IS_COMPLETE"),
    ];

    fn number(self) -> u32 {
        self as u32
    }
}

/// The properties that `olGetSymbolInfo` gives, with their types.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum SymbolInfo {
    Kind = 0,
    GlobalVariableAddress = 1,
    GlobalVariableSize = 2,
}

impl Enumeration for SymbolInfo {
    const NAME: &str = "ol_symbol_info_t";
    const VALUES: &[(Self, &str)] = &[
        (Self::Kind, "OL_SYMBOL_INFO_KIND"),
        (Self::GlobalVariableAddress, "OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS"),
        (Self::GlobalVariableSize, "OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE"),
    ];

    fn number(self) -> u32 {
        self as u32
    }
}

impl From<ErrorKind> for Errc {
    #[deny(clippy::wildcard_enum_match_arm, reason = "each kind has a code in api.toml")]
    fn from(kind: ErrorKind) -> Self {
        match kind {
            ErrorKind::KernelPanic => Self::Unknown,
            ErrorKind::Finding => Self::Unknown,
            ErrorKind::HostFunctionPanic => Self::Unknown,
            ErrorKind::InvalidImage => Self::InvalidBinary,
            ErrorKind::IncompatibleImage => Self::InvalidBinary,
            ErrorKind::InvalidArgument => Self::InvalidArgument,
            ErrorKind::Mapped => Self::InvalidArgument,
            ErrorKind::NotFound => Self::NotFound,
            ErrorKind::OutOfMemory => Self::OutOfResources,
            ErrorKind::InvalidLaunch => Self::InvalidSize,
            ErrorKind::SignatureMismatch => Self::InvalidSize,
            ErrorKind::InvalidSetting => Self::InvalidValue,
            ErrorKind::Unsupported => Self::Unsupported,
            ErrorKind::Forbidden => Self::Unsupported,
            ErrorKind::Backend => Self::BackendFailure,
            ErrorKind::DeviceLost => Self::BackendFailure,
            ErrorKind::Unavailable => Self::BackendFailure,
            ErrorKind::WrongDevice => Self::InvalidDevice,
            _ => Self::Unknown,
        }
    }
}

/// Why a call failed.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct ErrorStruct {
    pub(crate) code: Raw<Errc>,
    pub(crate) details: *const c_char,
}

impl fmt::Debug for ErrorStruct {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map()
            .entry(&format_args!("Code"), &self.code)
            .entry(&format_args!("Details"), &self.details)
            .finish()
    }
}

/// The place of a call in the caller's source, for traces and errors.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct CodeLocation {
    pub(crate) function_name: *const c_char,
    pub(crate) source_file: *const c_char,
    pub(crate) line_number: u32,
    pub(crate) column_number: u32,
}

impl fmt::Debug for CodeLocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map()
            .entry(&format_args!("FunctionName"), &self.function_name)
            .entry(&format_args!("SourceFile"), &self.source_file)
            .entry(&format_args!("LineNumber"), &self.line_number)
            .entry(&format_args!("ColumnNumber"), &self.column_number)
            .finish()
    }
}

/// A size along three axes.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct Dimensions {
    pub(crate) x: u32,
    pub(crate) y: u32,
    pub(crate) z: u32,
}

impl fmt::Debug for Dimensions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map()
            .entry(&format_args!("x"), &self.x)
            .entry(&format_args!("y"), &self.y)
            .entry(&format_args!("z"), &self.z)
            .finish()
    }
}

/// The shape of a launch.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct KernelLaunchSizeArgs {
    pub(crate) dimensions: usize,
    pub(crate) num_groups: Dimensions,
    pub(crate) group_size: Dimensions,
    pub(crate) dyn_shared_memory: usize,
}

impl fmt::Debug for KernelLaunchSizeArgs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map()
            .entry(&format_args!("Dimensions"), &self.dimensions)
            .entry(&format_args!("NumGroups"), &self.num_groups)
            .entry(&format_args!("GroupSize"), &self.group_size)
            .entry(&format_args!("DynSharedMemory"), &self.dyn_shared_memory)
            .finish()
    }
}

/// Reserved for an option of LLVM 23's `olLaunchKernel`. No function here takes one.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct KernelLaunchProp {
    pub(crate) r#type: Raw<KernelLaunchPropType>,
    pub(crate) data: *mut c_void,
}

impl fmt::Debug for KernelLaunchProp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map()
            .entry(&format_args!("type"), &self.r#type)
            .entry(&format_args!("data"), &self.data)
            .finish()
    }
}

/// Reserved for the options of LLVM 23's `olInit`. No function here takes one.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct InitArgs {
    pub(crate) size: usize,
    pub(crate) num_platforms: u32,
    pub(crate) platforms: *const Raw<PlatformBackend>,
}

impl fmt::Debug for InitArgs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map()
            .entry(&format_args!("Size"), &self.size)
            .entry(&format_args!("NumPlatforms"), &self.num_platforms)
            .entry(&format_args!("Platforms"), &self.platforms)
            .finish()
    }
}

/// What `olIterateDevices` calls. It returns whether to go on.
pub(crate) type DeviceIterateCb = unsafe extern "C" fn(DeviceHandle, *mut c_void) -> bool;

/// What `olLaunchHostFunction` puts in a queue.
pub(crate) type HostFunctionCb = unsafe extern "C" fn(*mut c_void);

/// What would serve a kernel's call to the host. It returns a status of LLVM's RPC server.
pub(crate) type PlatformRpcCb = unsafe extern "C" fn(*mut c_void, u32) -> u32;

/// What `olGetPlatformInfo` gives: one method for each key.
pub(crate) trait PlatformProperties {
    fn name(&self) -> Result<String>;
    fn vendor_name(&self) -> Result<String>;
    fn version(&self) -> Result<String>;
    fn backend(&self) -> Result<PlatformBackend>;

    fn answer(&self, key: PlatformInfo) -> Result<Answer> {
        match key {
            PlatformInfo::Name => self.name().map(Answer::text),
            PlatformInfo::VendorName => self.vendor_name().map(Answer::text),
            PlatformInfo::Version => self.version().map(Answer::text),
            PlatformInfo::Backend => self.backend().map(Raw::new).map(Answer::new),
        }
    }
}

/// What `olGetDeviceInfo` gives: one method for each key.
pub(crate) trait DeviceProperties {
    fn r#type(&self) -> Result<DeviceType>;
    fn platform(&self) -> Result<PlatformHandle>;
    fn name(&self) -> Result<String>;
    fn product_name(&self) -> Result<String>;
    fn uid(&self) -> Result<String>;
    fn vendor(&self) -> Result<String>;
    fn driver_version(&self) -> Result<String>;
    fn max_work_group_size(&self) -> Result<u32>;
    fn max_work_group_size_per_dimension(&self) -> Result<Dimensions>;
    fn max_work_size(&self) -> Result<u32>;
    fn max_work_size_per_dimension(&self) -> Result<Dimensions>;
    fn vendor_id(&self) -> Result<u32>;
    fn num_compute_units(&self) -> Result<u32>;
    fn max_clock_frequency(&self) -> Result<u32>;
    fn memory_clock_rate(&self) -> Result<u32>;
    fn address_bits(&self) -> Result<u32>;
    fn max_mem_alloc_size(&self) -> Result<u64>;
    fn global_mem_size(&self) -> Result<u64>;
    fn work_group_local_mem_size(&self) -> Result<u64>;
    fn single_fp_config(&self) -> Result<DeviceFpCapabilityFlags>;
    fn double_fp_config(&self) -> Result<DeviceFpCapabilityFlags>;
    fn half_fp_config(&self) -> Result<DeviceFpCapabilityFlags>;
    fn native_vector_width_char(&self) -> Result<u32>;
    fn native_vector_width_short(&self) -> Result<u32>;
    fn native_vector_width_int(&self) -> Result<u32>;
    fn native_vector_width_long(&self) -> Result<u32>;
    fn native_vector_width_float(&self) -> Result<u32>;
    fn native_vector_width_double(&self) -> Result<u32>;
    fn native_vector_width_half(&self) -> Result<u32>;
    fn single_fp_support(&self) -> Result<bool>;
    fn double_fp_support(&self) -> Result<bool>;
    fn half_fp_support(&self) -> Result<bool>;
    fn cooperative_launch_support(&self) -> Result<bool>;

    fn answer(&self, key: DeviceInfo) -> Result<Answer> {
        match key {
            DeviceInfo::Type => self.r#type().map(Raw::new).map(Answer::new),
            DeviceInfo::Platform => self.platform().map(Answer::new),
            DeviceInfo::Name => self.name().map(Answer::text),
            DeviceInfo::ProductName => self.product_name().map(Answer::text),
            DeviceInfo::Uid => self.uid().map(Answer::text),
            DeviceInfo::Vendor => self.vendor().map(Answer::text),
            DeviceInfo::DriverVersion => self.driver_version().map(Answer::text),
            DeviceInfo::MaxWorkGroupSize => self.max_work_group_size().map(Answer::new),
            DeviceInfo::MaxWorkGroupSizePerDimension => self.max_work_group_size_per_dimension().map(Answer::new),
            DeviceInfo::MaxWorkSize => self.max_work_size().map(Answer::new),
            DeviceInfo::MaxWorkSizePerDimension => self.max_work_size_per_dimension().map(Answer::new),
            DeviceInfo::VendorId => self.vendor_id().map(Answer::new),
            DeviceInfo::NumComputeUnits => self.num_compute_units().map(Answer::new),
            DeviceInfo::MaxClockFrequency => self.max_clock_frequency().map(Answer::new),
            DeviceInfo::MemoryClockRate => self.memory_clock_rate().map(Answer::new),
            DeviceInfo::AddressBits => self.address_bits().map(Answer::new),
            DeviceInfo::MaxMemAllocSize => self.max_mem_alloc_size().map(Answer::new),
            DeviceInfo::GlobalMemSize => self.global_mem_size().map(Answer::new),
            DeviceInfo::WorkGroupLocalMemSize => self.work_group_local_mem_size().map(Answer::new),
            DeviceInfo::SingleFpConfig => self.single_fp_config().map(Answer::new),
            DeviceInfo::DoubleFpConfig => self.double_fp_config().map(Answer::new),
            DeviceInfo::HalfFpConfig => self.half_fp_config().map(Answer::new),
            DeviceInfo::NativeVectorWidthChar => self.native_vector_width_char().map(Answer::new),
            DeviceInfo::NativeVectorWidthShort => self.native_vector_width_short().map(Answer::new),
            DeviceInfo::NativeVectorWidthInt => self.native_vector_width_int().map(Answer::new),
            DeviceInfo::NativeVectorWidthLong => self.native_vector_width_long().map(Answer::new),
            DeviceInfo::NativeVectorWidthFloat => self.native_vector_width_float().map(Answer::new),
            DeviceInfo::NativeVectorWidthDouble => self.native_vector_width_double().map(Answer::new),
            DeviceInfo::NativeVectorWidthHalf => self.native_vector_width_half().map(Answer::new),
            DeviceInfo::SingleFpSupport => self.single_fp_support().map(Answer::new),
            DeviceInfo::DoubleFpSupport => self.double_fp_support().map(Answer::new),
            DeviceInfo::HalfFpSupport => self.half_fp_support().map(Answer::new),
            DeviceInfo::CooperativeLaunchSupport => self.cooperative_launch_support().map(Answer::new),
        }
    }
}

/// What `olGetMemInfo` gives: one method for each key.
pub(crate) trait MemProperties {
    fn device(&self) -> Result<DeviceHandle>;
    fn base(&self) -> Result<*mut c_void>;
    fn size(&self) -> Result<usize>;
    fn r#type(&self) -> Result<AllocType>;

    fn answer(&self, key: MemInfo) -> Result<Answer> {
        match key {
            MemInfo::Device => self.device().map(Answer::new),
            MemInfo::Base => self.base().map(Answer::new),
            MemInfo::Size => self.size().map(Answer::new),
            MemInfo::Type => self.r#type().map(Raw::new).map(Answer::new),
        }
    }
}

/// What `olGetQueueInfo` gives: one method for each key.
pub(crate) trait QueueProperties {
    fn device(&self) -> Result<DeviceHandle>;
    fn empty(&self) -> Result<bool>;

    fn answer(&self, key: QueueInfo) -> Result<Answer> {
        match key {
            QueueInfo::Device => self.device().map(Answer::new),
            QueueInfo::Empty => self.empty().map(Answer::new),
        }
    }
}

/// What `olGetEventInfo` gives: one method for each key.
pub(crate) trait EventProperties {
    fn queue(&self) -> Result<QueueHandle>;
    fn is_complete(&self) -> Result<bool>;

    fn answer(&self, key: EventInfo) -> Result<Answer> {
        match key {
            EventInfo::Queue => self.queue().map(Answer::new),
            EventInfo::IsComplete => self.is_complete().map(Answer::new),
        }
    }
}

/// What `olGetSymbolInfo` gives: one method for each key.
pub(crate) trait SymbolProperties {
    fn kind(&self) -> Result<SymbolKind>;
    fn global_variable_address(&self) -> Result<*mut c_void>;
    fn global_variable_size(&self) -> Result<usize>;

    fn answer(&self, key: SymbolInfo) -> Result<Answer> {
        match key {
            SymbolInfo::Kind => self.kind().map(Raw::new).map(Answer::new),
            SymbolInfo::GlobalVariableAddress => self.global_variable_address().map(Answer::new),
            SymbolInfo::GlobalVariableSize => self.global_variable_size().map(Answer::new),
        }
    }
}
