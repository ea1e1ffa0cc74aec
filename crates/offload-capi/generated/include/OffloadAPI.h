// Offload's C API, for C11 and C++17.
// Generated from crates/offload-tblgen/api.toml by `cargo xtask generate`. Do not edit.
//
// Every function may be called from any thread. Each but `olInit` gives `OL_ERRC_UNINITIALIZED`
// unless the library is started. Each gives `OL_ERRC_UNSUPPORTED` in a host function or a forked
// child, and may give `OL_ERRC_BACKEND_FAILURE` if a driver fails. Each has a twin whose name ends
// in `WithCodeLoc`, and whose last argument is null or an `ol_code_location_t *` to show in traces
// and errors.

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifndef OL_APICALL
/// The functions' calling convention, which is the system's own.
#define OL_APICALL
#endif

#ifndef OL_APIEXPORT
/// Marks the library's functions.
#define OL_APIEXPORT __attribute__((visibility("default")))
#endif

#ifndef OL_SUCCESS
/// The result of a call that worked.
#define OL_SUCCESS NULL
#endif

#ifndef OL_VERSION_MAJOR
/// The first number of the API's version.
#define OL_VERSION_MAJOR 0
#endif

#ifndef OL_VERSION_MINOR
/// The second.
#define OL_VERSION_MINOR 0
#endif

#ifndef OL_VERSION_PATCH
/// The third.
#define OL_VERSION_PATCH 1
#endif

/// A family of devices behind one driver. It is never destroyed.
typedef struct ol_platform_impl_t *ol_platform_handle_t;

/// A GPU, or all cores of the CPU. It is never destroyed.
typedef struct ol_device_impl_t *ol_device_handle_t;

/// Reserved. No function takes or gives one.
typedef struct ol_context_impl_t *ol_context_handle_t;

/// Work for one device, which runs in order whether or not anything waits.
typedef struct ol_queue_impl_t *ol_queue_handle_t;

/// A point in a queue's work.
typedef struct ol_event_impl_t *ol_event_handle_t;

/// Code that a device has loaded.
typedef struct ol_program_impl_t *ol_program_handle_t;

/// A kernel or a global variable, which lasts as long as its program.
typedef struct ol_symbol_impl_t *ol_symbol_handle_t;

/// The class of an error.
typedef enum ol_errc_t {
    /// No error has this code, since success is a null result.
    OL_ERRC_SUCCESS = 0,
    /// A kernel panicked, the checked device found a bug in one, or the library itself has a bug.
    OL_ERRC_UNKNOWN = 1,
    /// Reserved for a failure to read or write a file.
    OL_ERRC_HOST_IO = 2,
    /// Code is damaged, is for another device, or is refused by the driver.
    OL_ERRC_INVALID_BINARY = 3,
    /// A pointer that is needed is null.
    OL_ERRC_INVALID_NULL_POINTER = 4,
    /// An argument makes no sense, or a program or a symbol is not live.
    OL_ERRC_INVALID_ARGUMENT = 5,
    /// There is no such symbol or allocation.
    OL_ERRC_NOT_FOUND = 6,
    /// Memory or handles have run out.
    OL_ERRC_OUT_OF_RESOURCES = 7,
    /// A size or a launch's shape is zero, too small or too large.
    OL_ERRC_INVALID_SIZE = 8,
    /// A number is not a value of its enum.
    OL_ERRC_INVALID_ENUMERATION = 9,
    /// Reserved for a missing tool, such as a linker.
    OL_ERRC_HOST_TOOL_NOT_FOUND = 10,
    /// An environment variable cannot be understood.
    OL_ERRC_INVALID_VALUE = 11,
    /// Reserved for something that a backend has yet to implement.
    OL_ERRC_UNIMPLEMENTED = 12,
    /// The device cannot do this, or the call came from a host function or a forked child.
    OL_ERRC_UNSUPPORTED = 13,
    /// Reserved for an assembler's failure.
    OL_ERRC_ASSEMBLE_FAILURE = 14,
    /// Reserved for a compiler's failure.
    OL_ERRC_COMPILE_FAILURE = 15,
    /// Reserved for a linker's failure.
    OL_ERRC_LINK_FAILURE = 16,
    /// A driver is absent or has failed, or a fault has ended all use of the device.
    OL_ERRC_BACKEND_FAILURE = 17,
    /// The call came before `olInit`, or after the last `olShutDown`.
    OL_ERRC_UNINITIALIZED = 18,
    /// A handle that is needed is null.
    OL_ERRC_INVALID_NULL_HANDLE = 19,
    /// A handle is not a platform.
    OL_ERRC_INVALID_PLATFORM = 20,
    /// A handle is not a device, or something belongs to another device.
    OL_ERRC_INVALID_DEVICE = 21,
    /// A handle is not a live queue.
    OL_ERRC_INVALID_QUEUE = 22,
    /// A handle is not a live event.
    OL_ERRC_INVALID_EVENT = 23,
    /// A kernel was given in place of a variable, or the reverse.
    OL_ERRC_SYMBOL_KIND = 24,

    OL_ERRC_LAST = 25,
    OL_ERRC_FORCE_UINT32 = 0x7fffffff
} ol_errc_t;

/// The driver behind a platform.
typedef enum ol_platform_backend_t {
    /// None of the others: an OpenCL driver, or the checked device.
    OL_PLATFORM_BACKEND_UNKNOWN = 0,
    /// NVIDIA's.
    OL_PLATFORM_BACKEND_CUDA = 1,
    /// AMD's.
    OL_PLATFORM_BACKEND_AMDGPU = 2,
    /// Intel's, for which there is no backend. Its GPUs are reached through OpenCL.
    OL_PLATFORM_BACKEND_LEVEL_ZERO = 3,
    /// The CPU, which needs none.
    OL_PLATFORM_BACKEND_HOST = 4,

    OL_PLATFORM_BACKEND_LAST = 5,
    OL_PLATFORM_BACKEND_FORCE_UINT32 = 0x7fffffff
} ol_platform_backend_t;

/// A sort of device.
typedef enum ol_device_type_t {
    /// Reserved for asking for the preferred device.
    OL_DEVICE_TYPE_DEFAULT = 0,
    /// Reserved for asking for every device.
    OL_DEVICE_TYPE_ALL = 1,
    /// A graphics processor.
    OL_DEVICE_TYPE_GPU = 2,
    /// A CPU that cannot use plain host pointers: the checked device.
    OL_DEVICE_TYPE_CPU = 3,
    /// The CPU that runs the program. It runs kernels, and owns every host pointer.
    OL_DEVICE_TYPE_HOST = 4,

    OL_DEVICE_TYPE_LAST = 5,
    OL_DEVICE_TYPE_FORCE_UINT32 = 0x7fffffff
} ol_device_type_t;

/// One thing that a device's floating-point arithmetic has.
typedef enum ol_device_fp_capability_flag_t {
    /// Quotients and square roots as IEEE 754 defines them.
    OL_DEVICE_FP_CAPABILITY_FLAG_CORRECTLY_ROUNDED_DIVIDE_SQRT = 1,
    /// Rounding to the nearest value.
    OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_NEAREST = 2,
    /// Rounding towards zero.
    OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_ZERO = 4,
    /// Rounding up and rounding down.
    OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_INF = 8,
    /// Infinities and NaNs.
    OL_DEVICE_FP_CAPABILITY_FLAG_INF_NAN = 16,
    /// Subnormal numbers.
    OL_DEVICE_FP_CAPABILITY_FLAG_DENORM = 32,
    /// A multiplication and an addition with one rounding.
    OL_DEVICE_FP_CAPABILITY_FLAG_FMA = 64,
    /// Arithmetic that software emulates.
    OL_DEVICE_FP_CAPABILITY_FLAG_SOFT_FLOAT = 128,

    OL_DEVICE_FP_CAPABILITY_FLAG_LAST = 256,
    OL_DEVICE_FP_CAPABILITY_FLAG_FORCE_UINT32 = 0x7fffffff
} ol_device_fp_capability_flag_t;

/// Where memory lives, and who can reach it.
typedef enum ol_alloc_type_t {
    /// Pinned host memory, which kernels can address too.
    OL_ALLOC_TYPE_HOST = 0,
    /// The device's own memory, which the host reaches by copies.
    OL_ALLOC_TYPE_DEVICE = 1,
    /// Memory that both sides use directly. It is pinned memory on a device that cannot move pages.
    OL_ALLOC_TYPE_MANAGED = 2,

    OL_ALLOC_TYPE_LAST = 3,
    OL_ALLOC_TYPE_FORCE_UINT32 = 0x7fffffff
} ol_alloc_type_t;

/// What a symbol is.
typedef enum ol_symbol_kind_t {
    /// A function to launch.
    OL_SYMBOL_KIND_KERNEL = 0,
    /// A variable in the device's memory.
    OL_SYMBOL_KIND_GLOBAL_VARIABLE = 1,

    OL_SYMBOL_KIND_LAST = 2,
    OL_SYMBOL_KIND_FORCE_UINT32 = 0x7fffffff
} ol_symbol_kind_t;

/// What an event records.
typedef enum ol_event_flags_t {
    /// Only its place in the queue.
    OL_EVENT_FLAGS_NONE = 0,
    /// Also the time at which the queue reaches it.
    OL_EVENT_FLAGS_ENABLE_PROFILING = 1,

    OL_EVENT_FLAGS_LAST = 2,
    OL_EVENT_FLAGS_FORCE_UINT32 = 0x7fffffff
} ol_event_flags_t;

/// Which way `olMemPrefetch` moves memory.
typedef enum ol_mem_migration_flag_t {
    /// To the queue's device.
    OL_MEM_MIGRATION_FLAG_HOST_TO_DEVICE = 1,
    /// To the host.
    OL_MEM_MIGRATION_FLAG_DEVICE_TO_HOST = 2,

    OL_MEM_MIGRATION_FLAG_LAST = 4,
    OL_MEM_MIGRATION_FLAG_FORCE_UINT32 = 0x7fffffff
} ol_mem_migration_flag_t;

/// An option for registering memory. Neither changes anything here.
typedef enum ol_memory_register_flag_t {
    /// Pin the range, as `olMemRegister` always does.
    OL_MEMORY_REGISTER_FLAG_LOCK_MEMORY = 1,
    /// Unpin it after its last user, as `olMemUnregister` always does.
    OL_MEMORY_REGISTER_FLAG_UNLOCK_MEMORY = 2,

    OL_MEMORY_REGISTER_FLAG_LAST = 4,
    OL_MEMORY_REGISTER_FLAG_FORCE_UINT32 = 0x7fffffff
} ol_memory_register_flag_t;

/// What an `ol_kernel_launch_prop_t` holds.
typedef enum ol_kernel_launch_prop_type_t {
    /// Nothing. It ends a list.
    OL_KERNEL_LAUNCH_PROP_TYPE_NONE = 0,
    /// A `bool *`: whether all blocks must run at once.
    OL_KERNEL_LAUNCH_PROP_TYPE_IS_COOPERATIVE = 1,

    OL_KERNEL_LAUNCH_PROP_TYPE_LAST = 2,
    OL_KERNEL_LAUNCH_PROP_TYPE_FORCE_UINT32 = 0x7fffffff
} ol_kernel_launch_prop_type_t;

/// The properties that `olGetPlatformInfo` gives, with their types.
typedef enum ol_platform_info_t {
    /// `char[]`. `CUDA`, `AMDGPU`, `OpenCL`, `Host` or `Checked`.
    OL_PLATFORM_INFO_NAME = 0,
    /// `char[]`. The maker of its devices.
    OL_PLATFORM_INFO_VENDOR_NAME = 1,
    /// `char[]`. The version of this API, as in `v0.0.1`.
    OL_PLATFORM_INFO_VERSION = 2,
    /// `ol_platform_backend_t`. Its driver.
    OL_PLATFORM_INFO_BACKEND = 3,

    OL_PLATFORM_INFO_LAST = 4,
    OL_PLATFORM_INFO_FORCE_UINT32 = 0x7fffffff
} ol_platform_info_t;

/// The properties that `olGetDeviceInfo` gives, with their types.
typedef enum ol_device_info_t {
    /// `ol_device_type_t`. What sort of device it is.
    OL_DEVICE_INFO_TYPE = 0,
    /// `ol_platform_handle_t`. Its platform.
    OL_DEVICE_INFO_PLATFORM = 1,
    /// `char[]`. On AMD its chip, such as `gfx942`, and elsewhere its product name.
    OL_DEVICE_INFO_NAME = 2,
    /// `char[]`. The name that it is sold under.
    OL_DEVICE_INFO_PRODUCT_NAME = 3,
    /// `char[]`. Text that tells it from the machine's other devices.
    OL_DEVICE_INFO_UID = 4,
    /// `char[]`. Its maker.
    OL_DEVICE_INFO_VENDOR = 5,
    /// `char[]`. The version of its driver, or of this library if it needs none.
    OL_DEVICE_INFO_DRIVER_VERSION = 6,
    /// `uint32_t`. The most threads in a block.
    OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE = 7,
    /// `ol_dimensions_t`. The most threads along each axis of a block.
    OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE_PER_DIMENSION = 8,
    /// `uint32_t`. The most threads in a launch, or `UINT32_MAX` if that is less.
    OL_DEVICE_INFO_MAX_WORK_SIZE = 9,
    /// `ol_dimensions_t`. The same, along each axis.
    OL_DEVICE_INFO_MAX_WORK_SIZE_PER_DIMENSION = 10,
    /// `uint32_t`. Its maker's number on the PCI bus, or 0.
    OL_DEVICE_INFO_VENDOR_ID = 11,
    /// `uint32_t`. Its multiprocessors, or on the host the threads that run a launch.
    OL_DEVICE_INFO_NUM_COMPUTE_UNITS = 12,
    /// `uint32_t`. Their clock in MHz, or 0 if that is not known.
    OL_DEVICE_INFO_MAX_CLOCK_FREQUENCY = 13,
    /// `uint32_t`. The clock of its memory in MHz, or 0 if that is not known.
    OL_DEVICE_INFO_MEMORY_CLOCK_RATE = 14,
    /// `uint32_t`. The width of a pointer in its kernels.
    OL_DEVICE_INFO_ADDRESS_BITS = 15,
    /// `uint64_t`. The bytes that no allocation can exceed.
    OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE = 16,
    /// `uint64_t`. The bytes of its memory.
    OL_DEVICE_INFO_GLOBAL_MEM_SIZE = 17,
    /// `uint64_t`. The most bytes of shared memory in a block, static and dynamic together.
    OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE = 18,
    /// `ol_device_fp_capability_flags_t`. What its 32-bit arithmetic has.
    OL_DEVICE_INFO_SINGLE_FP_CONFIG = 19,
    /// `ol_device_fp_capability_flags_t`. What its 64-bit arithmetic has.
    OL_DEVICE_INFO_DOUBLE_FP_CONFIG = 20,
    /// `ol_device_fp_capability_flags_t`. Empty: nothing is promised of 16-bit arithmetic.
    OL_DEVICE_INFO_HALF_FP_CONFIG = 21,
    /// `uint32_t`. The 8-bit integers in a vector register. These widths are 1 on a GPU.
    OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_CHAR = 22,
    /// `uint32_t`. The 16-bit integers in one.
    OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_SHORT = 23,
    /// `uint32_t`. The 32-bit integers in one.
    OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_INT = 24,
    /// `uint32_t`. The 64-bit integers in one.
    OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_LONG = 25,
    /// `uint32_t`. The 32-bit floats in one.
    OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_FLOAT = 26,
    /// `uint32_t`. The 64-bit floats in one.
    OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_DOUBLE = 27,
    /// `uint32_t`. 0, as for `OL_DEVICE_INFO_HALF_FP_CONFIG`.
    OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF = 28,
    /// `bool`. Whether it has 32-bit arithmetic, as every device does.
    OL_DEVICE_INFO_SINGLE_FP_SUPPORT = 29,
    /// `bool`. Whether it has 64-bit arithmetic.
    OL_DEVICE_INFO_DOUBLE_FP_SUPPORT = 30,
    /// `bool`. False, as for `OL_DEVICE_INFO_HALF_FP_CONFIG`.
    OL_DEVICE_INFO_HALF_FP_SUPPORT = 31,
    /// `bool`. False: no launch promises to run all its blocks at once.
    OL_DEVICE_INFO_COOPERATIVE_LAUNCH_SUPPORT = 32,

    OL_DEVICE_INFO_LAST = 33,
    OL_DEVICE_INFO_FORCE_UINT32 = 0x7fffffff
} ol_device_info_t;

/// The properties that `olGetMemInfo` gives, with their types.
typedef enum ol_mem_info_t {
    /// `ol_device_handle_t`. The device that it was allocated for.
    OL_MEM_INFO_DEVICE = 0,
    /// `void *`. Its start.
    OL_MEM_INFO_BASE = 1,
    /// `size_t`. The bytes that were asked for.
    OL_MEM_INFO_SIZE = 2,
    /// `ol_alloc_type_t`. The type that was asked for.
    OL_MEM_INFO_TYPE = 3,

    OL_MEM_INFO_LAST = 4,
    OL_MEM_INFO_FORCE_UINT32 = 0x7fffffff
} ol_mem_info_t;

/// The properties that `olGetQueueInfo` gives, with their types.
typedef enum ol_queue_info_t {
    /// `ol_device_handle_t`. The device that runs its work.
    OL_QUEUE_INFO_DEVICE = 0,
    /// `bool`. Whether all its work is complete.
    OL_QUEUE_INFO_EMPTY = 1,

    OL_QUEUE_INFO_LAST = 2,
    OL_QUEUE_INFO_FORCE_UINT32 = 0x7fffffff
} ol_queue_info_t;

/// The properties that `olGetEventInfo` gives, with their types.
typedef enum ol_event_info_t {
    /// `ol_queue_handle_t`. The queue that it marks, which may have been destroyed.
    OL_EVENT_INFO_QUEUE = 0,
    /// `bool`. Whether the work before it is complete.
    OL_EVENT_INFO_IS_COMPLETE = 1,

    OL_EVENT_INFO_LAST = 2,
    OL_EVENT_INFO_FORCE_UINT32 = 0x7fffffff
} ol_event_info_t;

/// The properties that `olGetSymbolInfo` gives, with their types.
typedef enum ol_symbol_info_t {
    /// `ol_symbol_kind_t`. What it is.
    OL_SYMBOL_INFO_KIND = 0,
    /// `void *`. A variable's address on the device.
    OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS = 1,
    /// `size_t`. A variable's bytes.
    OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE = 2,

    OL_SYMBOL_INFO_LAST = 3,
    OL_SYMBOL_INFO_FORCE_UINT32 = 0x7fffffff
} ol_symbol_info_t;

typedef struct ol_error_struct_t ol_error_struct_t;
typedef struct ol_code_location_t ol_code_location_t;
typedef struct ol_dimensions_t ol_dimensions_t;
typedef struct ol_kernel_launch_size_args_t ol_kernel_launch_size_args_t;
typedef struct ol_kernel_launch_prop_t ol_kernel_launch_prop_t;
typedef struct ol_init_args_t ol_init_args_t;

/// What every function returns: `OL_SUCCESS`, which is null, or an error. An error is never freed
/// or changed, and any thread may read it.
typedef const ol_error_struct_t *ol_result_t;

/// A set of `ol_device_fp_capability_flag_t`.
typedef uint32_t ol_device_fp_capability_flags_t;

/// A set of `ol_memory_register_flag_t`.
typedef uint32_t ol_memory_register_flags_t;

/// One `ol_mem_migration_flag_t`.
typedef uint32_t ol_mem_migration_flags_t;

/// What `olIterateDevices` calls. It returns whether to go on.
/// @param Device The next device.
/// @param UserData The caller's pointer.
typedef bool (*ol_device_iterate_cb_t)(ol_device_handle_t Device, void *UserData);

/// What `olLaunchHostFunction` puts in a queue.
/// @param UserData The caller's pointer.
typedef void (*ol_host_function_cb_t)(void *UserData);

/// What would serve a kernel's call to the host. It returns a status of LLVM's RPC server.
/// @param Port The server's port.
/// @param NumLanes The lanes that make the call.
typedef uint32_t (*ol_platform_rpc_cb_t)(void *Port, uint32_t NumLanes);

/// Why a call failed.
struct ol_error_struct_t {
    /// The error's class.
    ol_errc_t Code;
    /// Text that names the function and the cause. It is never null.
    const char *Details;
};

/// The place of a call in the caller's source, for traces and errors.
struct ol_code_location_t {
    /// The calling function, or null.
    const char *FunctionName;
    /// Its file, or null.
    const char *SourceFile;
    /// The line.
    uint32_t LineNumber;
    /// The column.
    uint32_t ColumnNumber;
};

/// A size along three axes.
struct ol_dimensions_t {
    /// The axis that varies fastest.
    uint32_t x;
    /// The second axis.
    uint32_t y;
    /// The third axis.
    uint32_t z;
};

/// The shape of a launch.
struct ol_kernel_launch_size_args_t {
    /// How many axes are in use. On a later axis, a size of 0 means 1.
    size_t Dimensions;
    /// Blocks in the grid. With none, the launch does nothing.
    ol_dimensions_t NumGroups;
    /// Threads in a block.
    ol_dimensions_t GroupSize;
    /// Bytes of shared memory for each block, beyond what the kernel declares.
    size_t DynSharedMemory;
};

/// Reserved for an option of LLVM 23's `olLaunchKernel`. No function here takes one.
struct ol_kernel_launch_prop_t {
    /// Which option it is.
    ol_kernel_launch_prop_type_t type;
    /// Its value.
    void *data;
};

/// Reserved for the options of LLVM 23's `olInit`. No function here takes one.
struct ol_init_args_t {
    /// The bytes of this struct.
    size_t Size;
    /// The length of `Platforms`.
    uint32_t NumPlatforms;
    /// The backends to start.
    const ol_platform_backend_t *Platforms;
};

/// Starts the library, or counts one more user of it. The first call loads the drivers. A device
/// starts when it is first used.
/// @retval OL_ERRC_INVALID_VALUE An `OFFLOAD_` variable cannot be understood.
/// @retval OL_ERRC_BACKEND_FAILURE The device that `OFFLOAD_DEVICE` names is absent.
OL_APIEXPORT ol_result_t OL_APICALL olInit(void);
OL_APIEXPORT ol_result_t OL_APICALL olInitWithCodeLoc(ol_code_location_t *CodeLocation);

/// Undoes one `olInit`. The last call waits for all work, and destroys every queue, event, program
/// and allocation that is left. `olInit` may then start the library again.
OL_APIEXPORT ol_result_t OL_APICALL olShutDown(void);
OL_APIEXPORT ol_result_t OL_APICALL olShutDownWithCodeLoc(ol_code_location_t *CodeLocation);

/// Calls a function for each device, until it returns false. GPUs come before the host, except that
/// the device that `OFFLOAD_DEVICE` names is first. The function may call the library.
/// @param[in] Callback The function.
/// @param[in] UserData Optional. Passed to it.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Callback` is null.
OL_APIEXPORT ol_result_t OL_APICALL olIterateDevices(
    ol_device_iterate_cb_t Callback,
    void *UserData);
OL_APIEXPORT ol_result_t OL_APICALL olIterateDevicesWithCodeLoc(
    ol_device_iterate_cb_t Callback,
    void *UserData,
    ol_code_location_t *CodeLocation);

/// Allocates uninitialised memory, aligned to 256 bytes. No two live allocations overlap, whatever
/// their devices.
/// @param[in] Device The device that is to use it.
/// @param[in] Type Where it is to live.
/// @param[in] Size Its bytes.
/// @param[out] AllocationOut Its address.
/// @retval OL_ERRC_INVALID_NULL_POINTER `AllocationOut` is null.
/// @retval OL_ERRC_OUT_OF_RESOURCES There is not that much memory.
/// @retval OL_ERRC_INVALID_SIZE `Size == 0`. An allocation needs at least one byte.
/// @retval OL_ERRC_INVALID_ENUMERATION `Type` is out of range.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Device` is null.
/// @retval OL_ERRC_INVALID_DEVICE `Device` is not live.
OL_APIEXPORT ol_result_t OL_APICALL olMemAlloc(
    ol_device_handle_t Device,
    ol_alloc_type_t Type,
    size_t Size,
    void **AllocationOut);
OL_APIEXPORT ol_result_t OL_APICALL olMemAllocWithCodeLoc(
    ol_device_handle_t Device,
    ol_alloc_type_t Type,
    size_t Size,
    void **AllocationOut,
    ol_code_location_t *CodeLocation);

/// Frees memory, without waiting. It is used again only after the work that any queue has now.
/// @param[in] Address What `olMemAlloc` gave.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Address` is null.
/// @retval OL_ERRC_INVALID_ARGUMENT No live allocation starts there, as after an earlier free.
OL_APIEXPORT ol_result_t OL_APICALL olMemFree(void *Address);
OL_APIEXPORT ol_result_t OL_APICALL olMemFreeWithCodeLoc(
    void *Address,
    ol_code_location_t *CodeLocation);

/// Pins the caller's own host memory, so that kernels can address it and copies need no staging. A
/// range inside one that is registered counts as one more user of that.
/// @param[in] Device The device that is to use it.
/// @param[in] Ptr Its start. It must stay allocated until it is unregistered.
/// @param[in] Size Its bytes.
/// @param[in] Flags Ignored: the range is pinned with or without
///   `OL_MEMORY_REGISTER_FLAG_LOCK_MEMORY`.
/// @param[out] PinnedPtr Its address for the device, which may differ from `Ptr`.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Ptr` is null. `PinnedPtr` is null.
/// @retval OL_ERRC_INVALID_ARGUMENT The range overlaps a registered one, and is not inside it.
/// @retval OL_ERRC_INVALID_SIZE `Size == 0`. A range needs at least one byte.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Device` is null.
/// @retval OL_ERRC_INVALID_DEVICE `Device` is not live.
OL_APIEXPORT ol_result_t OL_APICALL olMemRegister(
    ol_device_handle_t Device,
    void *Ptr,
    size_t Size,
    ol_memory_register_flags_t Flags,
    void **PinnedPtr);
OL_APIEXPORT ol_result_t OL_APICALL olMemRegisterWithCodeLoc(
    ol_device_handle_t Device,
    void *Ptr,
    size_t Size,
    ol_memory_register_flags_t Flags,
    void **PinnedPtr,
    ol_code_location_t *CodeLocation);

/// Undoes one `olMemRegister`. On a GPU, the last user waits for the work that the platform's
/// queues have.
/// @param[in] Device The device that it was registered with.
/// @param[in] Ptr Either of its addresses.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Ptr` is null.
/// @retval OL_ERRC_INVALID_ARGUMENT It is not registered with that device.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Device` is null.
/// @retval OL_ERRC_INVALID_DEVICE `Device` is not live.
OL_APIEXPORT ol_result_t OL_APICALL olMemUnregister(ol_device_handle_t Device, void *Ptr);
OL_APIEXPORT ol_result_t OL_APICALL olMemUnregisterWithCodeLoc(
    ol_device_handle_t Device,
    void *Ptr,
    ol_code_location_t *CodeLocation);

/// Copies bytes between any two devices. Both ranges must stay valid until the copy is complete. A
/// copy that the queue's device cannot make by itself, as between two vendors, is complete when the
/// call returns.
/// @param[in] Queue Optional. The queue. With none, the copy is complete when the call returns.
/// @param[in] DstPtr The destination.
/// @param[in] DstDevice Its device, which for a host pointer is the host.
/// @param[in] SrcPtr The source.
/// @param[in] SrcDevice Its device.
/// @param[in] Size The bytes to copy, which may be 0.
/// @retval OL_ERRC_INVALID_NULL_POINTER `DstPtr` is null. `SrcPtr` is null.
/// @retval OL_ERRC_INVALID_ARGUMENT The ranges overlap in part, or both are the host's and the
///   queue is not. The destination is a `const` variable of an image.
/// @retval OL_ERRC_INVALID_SIZE A range runs past the end of its allocation or variable.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `DstDevice` is null. `SrcDevice` is null.
/// @retval OL_ERRC_INVALID_DEVICE A pointer is in the device memory of another device than the one
///   given. `DstDevice` is not live. `SrcDevice` is not live.
/// @retval OL_ERRC_INVALID_QUEUE `Queue` is not live.
OL_APIEXPORT ol_result_t OL_APICALL olMemcpy(
    ol_queue_handle_t Queue,
    void *DstPtr,
    ol_device_handle_t DstDevice,
    const void *SrcPtr,
    ol_device_handle_t SrcDevice,
    size_t Size);
OL_APIEXPORT ol_result_t OL_APICALL olMemcpyWithCodeLoc(
    ol_queue_handle_t Queue,
    void *DstPtr,
    ol_device_handle_t DstDevice,
    const void *SrcPtr,
    ol_device_handle_t SrcDevice,
    size_t Size,
    ol_code_location_t *CodeLocation);

/// Fills memory with repeats of a pattern of any size.
/// @param[in] Queue Optional. A queue of the memory's device. With none, the fill is complete when
///   the call returns.
/// @param[in] Ptr The destination.
/// @param[in] PatternSize The bytes of the pattern.
/// @param[in] PatternPtr The pattern, which is copied before the call returns.
/// @param[in] FillSize The bytes to fill, which may be 0.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Ptr` is null. `PatternPtr` is null.
/// @retval OL_ERRC_INVALID_ARGUMENT There is no queue, and `Ptr` is in no allocation, variable or
///   registered range. The range is a `const` variable of an image.
/// @retval OL_ERRC_INVALID_SIZE `PatternSize == 0`. A pattern needs at least one byte. `FillSize %
///   PatternSize != 0`. The pattern must fit a whole number of times. The range runs past the end
///   of its allocation or variable.
/// @retval OL_ERRC_INVALID_DEVICE `Ptr` is in the device memory of another device than the queue's.
/// @retval OL_ERRC_INVALID_QUEUE `Queue` is not live.
OL_APIEXPORT ol_result_t OL_APICALL olMemFill(
    ol_queue_handle_t Queue,
    void *Ptr,
    size_t PatternSize,
    const void *PatternPtr,
    size_t FillSize);
OL_APIEXPORT ol_result_t OL_APICALL olMemFillWithCodeLoc(
    ol_queue_handle_t Queue,
    void *Ptr,
    size_t PatternSize,
    const void *PatternPtr,
    size_t FillSize,
    ol_code_location_t *CodeLocation);

/// Creates a queue, which any number of threads may share. Queues are independent of each other,
/// except through `olWaitEvents`.
/// @param[in] Device The device that is to run its work.
/// @param[out] Queue The queue.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Queue` is null.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Device` is null.
/// @retval OL_ERRC_INVALID_DEVICE `Device` is not live.
OL_APIEXPORT ol_result_t OL_APICALL olCreateQueue(
    ol_device_handle_t Device,
    ol_queue_handle_t *Queue);
OL_APIEXPORT ol_result_t OL_APICALL olCreateQueueWithCodeLoc(
    ol_device_handle_t Device,
    ol_queue_handle_t *Queue,
    ol_code_location_t *CodeLocation);

/// Destroys a queue, without waiting. Its work still runs, and its events stay valid.
/// @param[in] Queue The queue.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Queue` is null.
/// @retval OL_ERRC_INVALID_QUEUE `Queue` is not live.
OL_APIEXPORT ol_result_t OL_APICALL olDestroyQueue(ol_queue_handle_t Queue);
OL_APIEXPORT ol_result_t OL_APICALL olDestroyQueueWithCodeLoc(
    ol_queue_handle_t Queue,
    ol_code_location_t *CodeLocation);

/// Waits for the work that a queue has.
/// @param[in] Queue The queue.
/// @retval OL_ERRC_UNKNOWN A kernel panicked in that work. This is reported once, and the queue
///   stays usable.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Queue` is null.
/// @retval OL_ERRC_INVALID_QUEUE `Queue` is not live.
OL_APIEXPORT ol_result_t OL_APICALL olSyncQueue(ol_queue_handle_t Queue);
OL_APIEXPORT ol_result_t OL_APICALL olSyncQueueWithCodeLoc(
    ol_queue_handle_t Queue,
    ol_code_location_t *CodeLocation);

/// Runs a function on another thread, after the queue's earlier work and before its later work. It
/// may block, and cannot call this library or a driver.
/// @param[in] Queue The queue.
/// @param[in] Callback The function.
/// @param[in] UserData Optional. Passed to it.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Callback` is null.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Queue` is null.
/// @retval OL_ERRC_INVALID_QUEUE `Queue` is not live.
OL_APIEXPORT ol_result_t OL_APICALL olLaunchHostFunction(
    ol_queue_handle_t Queue,
    ol_host_function_cb_t Callback,
    void *UserData);
OL_APIEXPORT ol_result_t OL_APICALL olLaunchHostFunctionWithCodeLoc(
    ol_queue_handle_t Queue,
    ol_host_function_cb_t Callback,
    void *UserData,
    ol_code_location_t *CodeLocation);

/// Marks the end of the work that a queue has. The event is complete once that work is.
/// @param[in] Queue The queue.
/// @param[out] Event The event.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Event` is null.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Queue` is null.
/// @retval OL_ERRC_INVALID_QUEUE `Queue` is not live.
OL_APIEXPORT ol_result_t OL_APICALL olCreateEvent(
    ol_queue_handle_t Queue,
    ol_event_handle_t *Event);
OL_APIEXPORT ol_result_t OL_APICALL olCreateEventWithCodeLoc(
    ol_queue_handle_t Queue,
    ol_event_handle_t *Event,
    ol_code_location_t *CodeLocation);

/// Destroys an event, which need not be complete. Queues that wait for it go on waiting.
/// @param[in] Event The event.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Event` is null.
/// @retval OL_ERRC_INVALID_EVENT `Event` is not live.
OL_APIEXPORT ol_result_t OL_APICALL olDestroyEvent(ol_event_handle_t Event);
OL_APIEXPORT ol_result_t OL_APICALL olDestroyEventWithCodeLoc(
    ol_event_handle_t Event,
    ol_code_location_t *CodeLocation);

/// Waits until an event is complete.
/// @param[in] Event The event.
/// @retval OL_ERRC_UNKNOWN A kernel panicked in the work before it. This is reported once.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Event` is null.
/// @retval OL_ERRC_INVALID_EVENT `Event` is not live.
OL_APIEXPORT ol_result_t OL_APICALL olSyncEvent(ol_event_handle_t Event);
OL_APIEXPORT ol_result_t OL_APICALL olSyncEventWithCodeLoc(
    ol_event_handle_t Event,
    ol_code_location_t *CodeLocation);

/// Holds back a queue's later work until some events are complete. The caller does not wait.
/// @param[in] Queue The queue.
/// @param[in] Events An array of events, from any queues of the same platform.
/// @param[in] NumEvents Its length, which may be 0.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Events` is null.
/// @retval OL_ERRC_INVALID_NULL_HANDLE One of the events is null. `Queue` is null.
/// @retval OL_ERRC_INVALID_DEVICE One of the events is of another platform.
/// @retval OL_ERRC_INVALID_QUEUE `Queue` is not live.
/// @retval OL_ERRC_INVALID_EVENT One of the events is not live.
OL_APIEXPORT ol_result_t OL_APICALL olWaitEvents(
    ol_queue_handle_t Queue,
    ol_event_handle_t *Events,
    size_t NumEvents);
OL_APIEXPORT ol_result_t OL_APICALL olWaitEventsWithCodeLoc(
    ol_queue_handle_t Queue,
    ol_event_handle_t *Events,
    size_t NumEvents,
    ol_code_location_t *CodeLocation);

/// Loads an Offload image, or code in one of the device's own formats, and runs its constructors.
/// @param[in] Device The device.
/// @param[in] ProgData The code, which is copied before the call returns.
/// @param[in] ProgDataSize Its bytes.
/// @param[out] Program The program.
/// @retval OL_ERRC_INVALID_BINARY The code is empty or damaged, has nothing for the device, or is
///   refused by the driver.
/// @retval OL_ERRC_INVALID_NULL_POINTER `ProgData` is null. `Program` is null.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Device` is null.
/// @retval OL_ERRC_INVALID_DEVICE `Device` is not live.
OL_APIEXPORT ol_result_t OL_APICALL olCreateProgram(
    ol_device_handle_t Device,
    const void *ProgData,
    size_t ProgDataSize,
    ol_program_handle_t *Program);
OL_APIEXPORT ol_result_t OL_APICALL olCreateProgramWithCodeLoc(
    ol_device_handle_t Device,
    const void *ProgData,
    size_t ProgDataSize,
    ol_program_handle_t *Program,
    ol_code_location_t *CodeLocation);

/// Tells whether code is well formed and has something for a device. Nothing is loaded, so the
/// driver may still refuse it.
/// @param[in] Device The device.
/// @param[in] ProgData The code.
/// @param[in] ProgDataSize Its bytes.
/// @param[out] Valid The answer.
/// @retval OL_ERRC_INVALID_NULL_POINTER `ProgData` is null. `Valid` is null.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Device` is null.
/// @retval OL_ERRC_INVALID_DEVICE `Device` is not live.
OL_APIEXPORT ol_result_t OL_APICALL olIsValidBinary(
    ol_device_handle_t Device,
    const void *ProgData,
    size_t ProgDataSize,
    bool *Valid);
OL_APIEXPORT ol_result_t OL_APICALL olIsValidBinaryWithCodeLoc(
    ol_device_handle_t Device,
    const void *ProgData,
    size_t ProgDataSize,
    bool *Valid,
    ol_code_location_t *CodeLocation);

/// Destroys a program and its symbols, without waiting. It is unloaded only after the work that any
/// queue has now.
/// @param[in] Program The program.
/// @retval OL_ERRC_INVALID_ARGUMENT `Program` is not live.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Program` is null.
OL_APIEXPORT ol_result_t OL_APICALL olDestroyProgram(ol_program_handle_t Program);
OL_APIEXPORT ol_result_t OL_APICALL olDestroyProgramWithCodeLoc(
    ol_program_handle_t Program,
    ol_code_location_t *CodeLocation);

/// Looks up a kernel or a variable. The same name gives the same handle, which the program owns.
/// @param[in] Program The program.
/// @param[in] Name The symbol, or the path of a Rust item, such as `quickstart::saxpy`.
/// @param[in] Kind What to look for.
/// @param[out] Symbol The symbol.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Name` is null. `Symbol` is null.
/// @retval OL_ERRC_INVALID_ARGUMENT `Program` is not live.
/// @retval OL_ERRC_NOT_FOUND The program has nothing of that name and kind.
/// @retval OL_ERRC_INVALID_ENUMERATION `Kind` is out of range.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Program` is null.
OL_APIEXPORT ol_result_t OL_APICALL olGetSymbol(
    ol_program_handle_t Program,
    const char *Name,
    ol_symbol_kind_t Kind,
    ol_symbol_handle_t *Symbol);
OL_APIEXPORT ol_result_t OL_APICALL olGetSymbolWithCodeLoc(
    ol_program_handle_t Program,
    const char *Name,
    ol_symbol_kind_t Kind,
    ol_symbol_handle_t *Symbol,
    ol_code_location_t *CodeLocation);

/// Gives the kernel's declared block size, or else the largest that keeps the most threads running.
/// @param[in] Device The kernel's device.
/// @param[in] Kernel The kernel.
/// @param[in] SharedMemory The bytes of dynamic shared memory that each block is to have.
/// @param[out] GroupSize The threads in a block.
/// @retval OL_ERRC_INVALID_NULL_POINTER `GroupSize` is null.
/// @retval OL_ERRC_INVALID_ARGUMENT `Kernel` is not live.
/// @retval OL_ERRC_INVALID_SIZE The device has less shared memory than that.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Device` is null. `Kernel` is null.
/// @retval OL_ERRC_INVALID_DEVICE The kernel belongs to another device. `Device` is not live.
/// @retval OL_ERRC_SYMBOL_KIND The symbol is a variable.
OL_APIEXPORT ol_result_t OL_APICALL olCalculateOptimalOccupancy(
    ol_device_handle_t Device,
    ol_symbol_handle_t Kernel,
    size_t SharedMemory,
    size_t *GroupSize);
OL_APIEXPORT ol_result_t OL_APICALL olCalculateOptimalOccupancyWithCodeLoc(
    ol_device_handle_t Device,
    ol_symbol_handle_t Kernel,
    size_t SharedMemory,
    size_t *GroupSize,
    ol_code_location_t *CodeLocation);

/// Launches a kernel.
/// @param[in] Queue Optional. The queue. With none, the kernel is complete when the call returns.
/// @param[in] Device The device of the queue and of the kernel.
/// @param[in] Kernel The kernel.
/// @param[in] ArgumentsData Optional. A struct with a field for each of its parameters, which is
///   copied before the call returns.
/// @param[in] ArgumentsSize The bytes of that struct, with or without its tail padding.
/// @param[in] LaunchSizeArgs The shape.
/// @retval OL_ERRC_UNKNOWN There is no queue, and the kernel panicked.
/// @retval OL_ERRC_INVALID_NULL_POINTER `LaunchSizeArgs` is null.
/// @retval OL_ERRC_INVALID_ARGUMENT `ArgumentsSize > 0 && ArgumentsData == NULL`. The arguments
///   have a size but no address. `Kernel` is not live.
/// @retval OL_ERRC_INVALID_SIZE The arguments are not the kernel's size, or the shape breaks a
///   limit or the kernel's declared block.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Device` is null. `Kernel` is null.
/// @retval OL_ERRC_INVALID_DEVICE The queue or the kernel belongs to another device. `Device` is
///   not live.
/// @retval OL_ERRC_INVALID_QUEUE `Queue` is not live.
/// @retval OL_ERRC_SYMBOL_KIND The symbol is a variable.
OL_APIEXPORT ol_result_t OL_APICALL olLaunchKernel(
    ol_queue_handle_t Queue,
    ol_device_handle_t Device,
    ol_symbol_handle_t Kernel,
    const void *ArgumentsData,
    size_t ArgumentsSize,
    const ol_kernel_launch_size_args_t *LaunchSizeArgs);
OL_APIEXPORT ol_result_t OL_APICALL olLaunchKernelWithCodeLoc(
    ol_queue_handle_t Queue,
    ol_device_handle_t Device,
    ol_symbol_handle_t Kernel,
    const void *ArgumentsData,
    size_t ArgumentsSize,
    const ol_kernel_launch_size_args_t *LaunchSizeArgs,
    ol_code_location_t *CodeLocation);

/// Like `olMemAlloc`, at a multiple of an alignment. One above 256 bytes takes up to that much more
/// memory.
/// @param[in] Device The device that is to use it.
/// @param[in] Type Where it is to live.
/// @param[in] Size Its bytes.
/// @param[in] Alignment A power of two.
/// @param[out] AllocationOut Its address, for `olMemFree`.
/// @retval OL_ERRC_INVALID_NULL_POINTER `AllocationOut` is null.
/// @retval OL_ERRC_INVALID_ARGUMENT `Alignment` is not a power of two.
/// @retval OL_ERRC_OUT_OF_RESOURCES There is not that much memory.
/// @retval OL_ERRC_INVALID_SIZE `Size == 0`. An allocation needs at least one byte.
/// @retval OL_ERRC_INVALID_ENUMERATION `Type` is out of range.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Device` is null.
/// @retval OL_ERRC_INVALID_DEVICE `Device` is not live.
OL_APIEXPORT ol_result_t OL_APICALL olMemAllocAligned(
    ol_device_handle_t Device,
    ol_alloc_type_t Type,
    size_t Size,
    size_t Alignment,
    void **AllocationOut);
OL_APIEXPORT ol_result_t OL_APICALL olMemAllocAlignedWithCodeLoc(
    ol_device_handle_t Device,
    ol_alloc_type_t Type,
    size_t Size,
    size_t Alignment,
    void **AllocationOut,
    ol_code_location_t *CodeLocation);

/// Hints that ranges of managed memory should move, in a queue's order. Their contents do not
/// change. CUDA from 12.2 and HIP are given the hint. It is ignored on other devices, and for all
/// but managed memory of the queue's platform.
/// @param[in] Queue The queue.
/// @param[in] Count How many ranges there are, which may be 0.
/// @param[in] Mems Optional. An array of their starts.
/// @param[in] Sizes Optional. An array of their bytes, each of which may be 0.
/// @param[in] Flags The direction.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Count > 0 && Mems == NULL`. The ranges have no starts.
///   `Count > 0 && Sizes == NULL`. The ranges have no sizes.
/// @retval OL_ERRC_INVALID_SIZE A range runs past the end of its allocation or variable. Nothing is
///   moved.
/// @retval OL_ERRC_INVALID_ENUMERATION `Flags` is not exactly one direction.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Queue` is null.
/// @retval OL_ERRC_INVALID_QUEUE `Queue` is not live.
OL_APIEXPORT ol_result_t OL_APICALL olMemPrefetch(
    ol_queue_handle_t Queue,
    size_t Count,
    const void **Mems,
    const size_t *Sizes,
    ol_mem_migration_flags_t Flags);
OL_APIEXPORT ol_result_t OL_APICALL olMemPrefetchWithCodeLoc(
    ol_queue_handle_t Queue,
    size_t Count,
    const void **Mems,
    const size_t *Sizes,
    ol_mem_migration_flags_t Flags,
    ol_code_location_t *CodeLocation);

/// Tells whether all of a queue's work is complete, without waiting or reporting a panic.
/// @param[in] Queue The queue.
/// @param[out] IsQueueWorkCompleted Optional. The answer.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Queue` is null.
/// @retval OL_ERRC_INVALID_QUEUE `Queue` is not live.
OL_APIEXPORT ol_result_t OL_APICALL olQueryQueue(
    ol_queue_handle_t Queue,
    bool *IsQueueWorkCompleted);
OL_APIEXPORT ol_result_t OL_APICALL olQueryQueueWithCodeLoc(
    ol_queue_handle_t Queue,
    bool *IsQueueWorkCompleted,
    ol_code_location_t *CodeLocation);

/// Like `olCreateEvent`, and can record the time. It is LLVM 23's `olCreateEvent`, under a name
/// that LLVM does not have.
/// @param[in] Queue The queue.
/// @param[in] Flags What to record. Reading the clock is work in the queue.
/// @param[out] Event The event.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Event` is null.
/// @retval OL_ERRC_INVALID_ENUMERATION `Flags` is out of range.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Queue` is null.
/// @retval OL_ERRC_INVALID_QUEUE `Queue` is not live.
OL_APIEXPORT ol_result_t OL_APICALL olCreateEventWithFlags(
    ol_queue_handle_t Queue,
    ol_event_flags_t Flags,
    ol_event_handle_t *Event);
OL_APIEXPORT ol_result_t OL_APICALL olCreateEventWithFlagsWithCodeLoc(
    ol_queue_handle_t Queue,
    ol_event_flags_t Flags,
    ol_event_handle_t *Event,
    ol_code_location_t *CodeLocation);

/// Waits for two events of one device, and gives the time between them.
/// @param[in] StartEvent The earlier event.
/// @param[in] EndEvent The later one.
/// @param[out] ElapsedTime Milliseconds, or 0 if `EndEvent` came first.
/// @retval OL_ERRC_UNKNOWN A kernel panicked in the work before one. This is reported once.
/// @retval OL_ERRC_INVALID_NULL_POINTER `ElapsedTime` is null.
/// @retval OL_ERRC_INVALID_ARGUMENT An event was made without `OL_EVENT_FLAGS_ENABLE_PROFILING`.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `StartEvent` is null. `EndEvent` is null.
/// @retval OL_ERRC_INVALID_DEVICE The events are of different devices.
/// @retval OL_ERRC_INVALID_EVENT `StartEvent` is not live. `EndEvent` is not live.
OL_APIEXPORT ol_result_t OL_APICALL olGetEventElapsedTime(
    ol_event_handle_t StartEvent,
    ol_event_handle_t EndEvent,
    float *ElapsedTime);
OL_APIEXPORT ol_result_t OL_APICALL olGetEventElapsedTimeWithCodeLoc(
    ol_event_handle_t StartEvent,
    ol_event_handle_t EndEvent,
    float *ElapsedTime,
    ol_code_location_t *CodeLocation);

/// Asks how many blocks a cooperative launch may have. It always fails, since no device has
/// `OL_DEVICE_INFO_COOPERATIVE_LAUNCH_SUPPORT`.
/// @param[in] Device The kernel's device.
/// @param[in] Kernel The kernel.
/// @param[in] LaunchSizeArgs The shape.
/// @param[out] MaxGroupCount Not written.
/// @retval OL_ERRC_INVALID_NULL_POINTER `LaunchSizeArgs` is null. `MaxGroupCount` is null.
/// @retval OL_ERRC_INVALID_ARGUMENT `Kernel` is not live.
/// @retval OL_ERRC_UNSUPPORTED The arguments are valid.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Device` is null. `Kernel` is null.
/// @retval OL_ERRC_INVALID_DEVICE The kernel belongs to another device. `Device` is not live.
/// @retval OL_ERRC_SYMBOL_KIND The symbol is a variable.
OL_APIEXPORT ol_result_t OL_APICALL olGetKernelMaxCooperativeGroupCount(
    ol_device_handle_t Device,
    ol_symbol_handle_t Kernel,
    const ol_kernel_launch_size_args_t *LaunchSizeArgs,
    uint32_t *MaxGroupCount);
OL_APIEXPORT ol_result_t OL_APICALL olGetKernelMaxCooperativeGroupCountWithCodeLoc(
    ol_device_handle_t Device,
    ol_symbol_handle_t Kernel,
    const ol_kernel_launch_size_args_t *LaunchSizeArgs,
    uint32_t *MaxGroupCount,
    ol_code_location_t *CodeLocation);

/// Offers a function to LLVM's RPC server. It always fails, since no platform has that server and
/// the function would never be called.
/// @param[in] Platform The platform.
/// @param[in] Callback The function.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Callback` is null.
/// @retval OL_ERRC_UNSUPPORTED The arguments are valid.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Platform` is null.
/// @retval OL_ERRC_INVALID_PLATFORM `Platform` is not live.
OL_APIEXPORT ol_result_t OL_APICALL olPlatformRegisterRPCCallback(
    ol_platform_handle_t Platform,
    ol_platform_rpc_cb_t Callback);
OL_APIEXPORT ol_result_t OL_APICALL olPlatformRegisterRPCCallbackWithCodeLoc(
    ol_platform_handle_t Platform,
    ol_platform_rpc_cb_t Callback,
    ol_code_location_t *CodeLocation);

/// Gives one of the properties in `ol_platform_info_t`.
/// @param[in] Platform The platform.
/// @param[in] PropName The property.
/// @param[in] PropSize The bytes that `PropValue` holds.
/// @param[out] PropValue The value.
/// @retval OL_ERRC_INVALID_NULL_POINTER `PropValue` is null.
/// @retval OL_ERRC_INVALID_SIZE `PropSize == 0`. There is no room for a value. The value is larger
///   than `PropSize`. Nothing is written.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is out of range.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Platform` is null.
/// @retval OL_ERRC_INVALID_PLATFORM `Platform` is not live.
OL_APIEXPORT ol_result_t OL_APICALL olGetPlatformInfo(
    ol_platform_handle_t Platform,
    ol_platform_info_t PropName,
    size_t PropSize,
    void *PropValue);
OL_APIEXPORT ol_result_t OL_APICALL olGetPlatformInfoWithCodeLoc(
    ol_platform_handle_t Platform,
    ol_platform_info_t PropName,
    size_t PropSize,
    void *PropValue,
    ol_code_location_t *CodeLocation);

/// Gives the size of what `olGetPlatformInfo` writes, with the NUL of text.
/// @param[in] Platform The platform.
/// @param[in] PropName The property.
/// @param[out] PropSizeRet Its bytes.
/// @retval OL_ERRC_INVALID_NULL_POINTER `PropSizeRet` is null.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is out of range.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Platform` is null.
/// @retval OL_ERRC_INVALID_PLATFORM `Platform` is not live.
OL_APIEXPORT ol_result_t OL_APICALL olGetPlatformInfoSize(
    ol_platform_handle_t Platform,
    ol_platform_info_t PropName,
    size_t *PropSizeRet);
OL_APIEXPORT ol_result_t OL_APICALL olGetPlatformInfoSizeWithCodeLoc(
    ol_platform_handle_t Platform,
    ol_platform_info_t PropName,
    size_t *PropSizeRet,
    ol_code_location_t *CodeLocation);

/// Gives one of the properties in `ol_device_info_t`.
/// @param[in] Device The device.
/// @param[in] PropName The property.
/// @param[in] PropSize The bytes that `PropValue` holds.
/// @param[out] PropValue The value.
/// @retval OL_ERRC_INVALID_NULL_POINTER `PropValue` is null.
/// @retval OL_ERRC_INVALID_SIZE `PropSize == 0`. There is no room for a value. The value is larger
///   than `PropSize`. Nothing is written.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is out of range.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Device` is null.
/// @retval OL_ERRC_INVALID_DEVICE `Device` is not live.
OL_APIEXPORT ol_result_t OL_APICALL olGetDeviceInfo(
    ol_device_handle_t Device,
    ol_device_info_t PropName,
    size_t PropSize,
    void *PropValue);
OL_APIEXPORT ol_result_t OL_APICALL olGetDeviceInfoWithCodeLoc(
    ol_device_handle_t Device,
    ol_device_info_t PropName,
    size_t PropSize,
    void *PropValue,
    ol_code_location_t *CodeLocation);

/// Gives the size of what `olGetDeviceInfo` writes, with the NUL of text.
/// @param[in] Device The device.
/// @param[in] PropName The property.
/// @param[out] PropSizeRet Its bytes.
/// @retval OL_ERRC_INVALID_NULL_POINTER `PropSizeRet` is null.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is out of range.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Device` is null.
/// @retval OL_ERRC_INVALID_DEVICE `Device` is not live.
OL_APIEXPORT ol_result_t OL_APICALL olGetDeviceInfoSize(
    ol_device_handle_t Device,
    ol_device_info_t PropName,
    size_t *PropSizeRet);
OL_APIEXPORT ol_result_t OL_APICALL olGetDeviceInfoSizeWithCodeLoc(
    ol_device_handle_t Device,
    ol_device_info_t PropName,
    size_t *PropSizeRet,
    ol_code_location_t *CodeLocation);

/// Gives one of the properties in `ol_mem_info_t`.
/// @param[in] Ptr Any address inside an allocation.
/// @param[in] PropName The property.
/// @param[in] PropSize The bytes that `PropValue` holds.
/// @param[out] PropValue The value.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Ptr` is null. `PropValue` is null.
/// @retval OL_ERRC_NOT_FOUND The address is in no live allocation from `olMemAlloc`.
/// @retval OL_ERRC_INVALID_SIZE `PropSize == 0`. There is no room for a value. The value is larger
///   than `PropSize`. Nothing is written.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is out of range.
OL_APIEXPORT ol_result_t OL_APICALL olGetMemInfo(
    const void *Ptr,
    ol_mem_info_t PropName,
    size_t PropSize,
    void *PropValue);
OL_APIEXPORT ol_result_t OL_APICALL olGetMemInfoWithCodeLoc(
    const void *Ptr,
    ol_mem_info_t PropName,
    size_t PropSize,
    void *PropValue,
    ol_code_location_t *CodeLocation);

/// Gives the size of what `olGetMemInfo` writes, with the NUL of text.
/// @param[in] Ptr Any address inside an allocation.
/// @param[in] PropName The property.
/// @param[out] PropSizeRet Its bytes.
/// @retval OL_ERRC_INVALID_NULL_POINTER `Ptr` is null. `PropSizeRet` is null.
/// @retval OL_ERRC_NOT_FOUND The address is in no live allocation from `olMemAlloc`.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is out of range.
OL_APIEXPORT ol_result_t OL_APICALL olGetMemInfoSize(
    const void *Ptr,
    ol_mem_info_t PropName,
    size_t *PropSizeRet);
OL_APIEXPORT ol_result_t OL_APICALL olGetMemInfoSizeWithCodeLoc(
    const void *Ptr,
    ol_mem_info_t PropName,
    size_t *PropSizeRet,
    ol_code_location_t *CodeLocation);

/// Gives one of the properties in `ol_queue_info_t`.
/// @param[in] Queue The queue.
/// @param[in] PropName The property.
/// @param[in] PropSize The bytes that `PropValue` holds.
/// @param[out] PropValue The value.
/// @retval OL_ERRC_INVALID_NULL_POINTER `PropValue` is null.
/// @retval OL_ERRC_INVALID_SIZE `PropSize == 0`. There is no room for a value. The value is larger
///   than `PropSize`. Nothing is written.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is out of range.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Queue` is null.
/// @retval OL_ERRC_INVALID_QUEUE `Queue` is not live.
OL_APIEXPORT ol_result_t OL_APICALL olGetQueueInfo(
    ol_queue_handle_t Queue,
    ol_queue_info_t PropName,
    size_t PropSize,
    void *PropValue);
OL_APIEXPORT ol_result_t OL_APICALL olGetQueueInfoWithCodeLoc(
    ol_queue_handle_t Queue,
    ol_queue_info_t PropName,
    size_t PropSize,
    void *PropValue,
    ol_code_location_t *CodeLocation);

/// Gives the size of what `olGetQueueInfo` writes, with the NUL of text.
/// @param[in] Queue The queue.
/// @param[in] PropName The property.
/// @param[out] PropSizeRet Its bytes.
/// @retval OL_ERRC_INVALID_NULL_POINTER `PropSizeRet` is null.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is out of range.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Queue` is null.
/// @retval OL_ERRC_INVALID_QUEUE `Queue` is not live.
OL_APIEXPORT ol_result_t OL_APICALL olGetQueueInfoSize(
    ol_queue_handle_t Queue,
    ol_queue_info_t PropName,
    size_t *PropSizeRet);
OL_APIEXPORT ol_result_t OL_APICALL olGetQueueInfoSizeWithCodeLoc(
    ol_queue_handle_t Queue,
    ol_queue_info_t PropName,
    size_t *PropSizeRet,
    ol_code_location_t *CodeLocation);

/// Gives one of the properties in `ol_event_info_t`.
/// @param[in] Event The event.
/// @param[in] PropName The property.
/// @param[in] PropSize The bytes that `PropValue` holds.
/// @param[out] PropValue The value.
/// @retval OL_ERRC_INVALID_NULL_POINTER `PropValue` is null.
/// @retval OL_ERRC_INVALID_SIZE `PropSize == 0`. There is no room for a value. The value is larger
///   than `PropSize`. Nothing is written.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is out of range.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Event` is null.
/// @retval OL_ERRC_INVALID_EVENT `Event` is not live.
OL_APIEXPORT ol_result_t OL_APICALL olGetEventInfo(
    ol_event_handle_t Event,
    ol_event_info_t PropName,
    size_t PropSize,
    void *PropValue);
OL_APIEXPORT ol_result_t OL_APICALL olGetEventInfoWithCodeLoc(
    ol_event_handle_t Event,
    ol_event_info_t PropName,
    size_t PropSize,
    void *PropValue,
    ol_code_location_t *CodeLocation);

/// Gives the size of what `olGetEventInfo` writes, with the NUL of text.
/// @param[in] Event The event.
/// @param[in] PropName The property.
/// @param[out] PropSizeRet Its bytes.
/// @retval OL_ERRC_INVALID_NULL_POINTER `PropSizeRet` is null.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is out of range.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Event` is null.
/// @retval OL_ERRC_INVALID_EVENT `Event` is not live.
OL_APIEXPORT ol_result_t OL_APICALL olGetEventInfoSize(
    ol_event_handle_t Event,
    ol_event_info_t PropName,
    size_t *PropSizeRet);
OL_APIEXPORT ol_result_t OL_APICALL olGetEventInfoSizeWithCodeLoc(
    ol_event_handle_t Event,
    ol_event_info_t PropName,
    size_t *PropSizeRet,
    ol_code_location_t *CodeLocation);

/// Gives one of the properties in `ol_symbol_info_t`.
/// @param[in] Symbol The symbol.
/// @param[in] PropName The property.
/// @param[in] PropSize The bytes that `PropValue` holds.
/// @param[out] PropValue The value.
/// @retval OL_ERRC_INVALID_NULL_POINTER `PropValue` is null.
/// @retval OL_ERRC_INVALID_ARGUMENT `Symbol` is not live.
/// @retval OL_ERRC_INVALID_SIZE `PropSize == 0`. There is no room for a value. The value is larger
///   than `PropSize`. Nothing is written.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is out of range.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Symbol` is null.
/// @retval OL_ERRC_SYMBOL_KIND The property is a variable's, and the symbol is a kernel.
OL_APIEXPORT ol_result_t OL_APICALL olGetSymbolInfo(
    ol_symbol_handle_t Symbol,
    ol_symbol_info_t PropName,
    size_t PropSize,
    void *PropValue);
OL_APIEXPORT ol_result_t OL_APICALL olGetSymbolInfoWithCodeLoc(
    ol_symbol_handle_t Symbol,
    ol_symbol_info_t PropName,
    size_t PropSize,
    void *PropValue,
    ol_code_location_t *CodeLocation);

/// Gives the size of what `olGetSymbolInfo` writes, with the NUL of text.
/// @param[in] Symbol The symbol.
/// @param[in] PropName The property.
/// @param[out] PropSizeRet Its bytes.
/// @retval OL_ERRC_INVALID_NULL_POINTER `PropSizeRet` is null.
/// @retval OL_ERRC_INVALID_ARGUMENT `Symbol` is not live.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is out of range.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `Symbol` is null.
/// @retval OL_ERRC_SYMBOL_KIND The property is a variable's, and the symbol is a kernel.
OL_APIEXPORT ol_result_t OL_APICALL olGetSymbolInfoSize(
    ol_symbol_handle_t Symbol,
    ol_symbol_info_t PropName,
    size_t *PropSizeRet);
OL_APIEXPORT ol_result_t OL_APICALL olGetSymbolInfoSizeWithCodeLoc(
    ol_symbol_handle_t Symbol,
    ol_symbol_info_t PropName,
    size_t *PropSizeRet,
    ol_code_location_t *CodeLocation);

// For tools that intercept calls: the addresses of each function's arguments.

typedef struct ol_iterate_devices_params_t {
    ol_device_iterate_cb_t *pCallback;
    void **pUserData;
} ol_iterate_devices_params_t;

typedef struct ol_mem_alloc_params_t {
    ol_device_handle_t *pDevice;
    ol_alloc_type_t *pType;
    size_t *pSize;
    void ***pAllocationOut;
} ol_mem_alloc_params_t;

typedef struct ol_mem_free_params_t {
    void **pAddress;
} ol_mem_free_params_t;

typedef struct ol_mem_register_params_t {
    ol_device_handle_t *pDevice;
    void **pPtr;
    size_t *pSize;
    ol_memory_register_flags_t *pFlags;
    void ***pPinnedPtr;
} ol_mem_register_params_t;

typedef struct ol_mem_unregister_params_t {
    ol_device_handle_t *pDevice;
    void **pPtr;
} ol_mem_unregister_params_t;

typedef struct ol_memcpy_params_t {
    ol_queue_handle_t *pQueue;
    void **pDstPtr;
    ol_device_handle_t *pDstDevice;
    const void **pSrcPtr;
    ol_device_handle_t *pSrcDevice;
    size_t *pSize;
} ol_memcpy_params_t;

typedef struct ol_mem_fill_params_t {
    ol_queue_handle_t *pQueue;
    void **pPtr;
    size_t *pPatternSize;
    const void **pPatternPtr;
    size_t *pFillSize;
} ol_mem_fill_params_t;

typedef struct ol_create_queue_params_t {
    ol_device_handle_t *pDevice;
    ol_queue_handle_t **pQueue;
} ol_create_queue_params_t;

typedef struct ol_destroy_queue_params_t {
    ol_queue_handle_t *pQueue;
} ol_destroy_queue_params_t;

typedef struct ol_sync_queue_params_t {
    ol_queue_handle_t *pQueue;
} ol_sync_queue_params_t;

typedef struct ol_launch_host_function_params_t {
    ol_queue_handle_t *pQueue;
    ol_host_function_cb_t *pCallback;
    void **pUserData;
} ol_launch_host_function_params_t;

typedef struct ol_create_event_params_t {
    ol_queue_handle_t *pQueue;
    ol_event_handle_t **pEvent;
} ol_create_event_params_t;

typedef struct ol_destroy_event_params_t {
    ol_event_handle_t *pEvent;
} ol_destroy_event_params_t;

typedef struct ol_sync_event_params_t {
    ol_event_handle_t *pEvent;
} ol_sync_event_params_t;

typedef struct ol_wait_events_params_t {
    ol_queue_handle_t *pQueue;
    ol_event_handle_t **pEvents;
    size_t *pNumEvents;
} ol_wait_events_params_t;

typedef struct ol_create_program_params_t {
    ol_device_handle_t *pDevice;
    const void **pProgData;
    size_t *pProgDataSize;
    ol_program_handle_t **pProgram;
} ol_create_program_params_t;

typedef struct ol_is_valid_binary_params_t {
    ol_device_handle_t *pDevice;
    const void **pProgData;
    size_t *pProgDataSize;
    bool **pValid;
} ol_is_valid_binary_params_t;

typedef struct ol_destroy_program_params_t {
    ol_program_handle_t *pProgram;
} ol_destroy_program_params_t;

typedef struct ol_get_symbol_params_t {
    ol_program_handle_t *pProgram;
    const char **pName;
    ol_symbol_kind_t *pKind;
    ol_symbol_handle_t **pSymbol;
} ol_get_symbol_params_t;

typedef struct ol_calculate_optimal_occupancy_params_t {
    ol_device_handle_t *pDevice;
    ol_symbol_handle_t *pKernel;
    size_t *pSharedMemory;
    size_t **pGroupSize;
} ol_calculate_optimal_occupancy_params_t;

typedef struct ol_launch_kernel_params_t {
    ol_queue_handle_t *pQueue;
    ol_device_handle_t *pDevice;
    ol_symbol_handle_t *pKernel;
    const void **pArgumentsData;
    size_t *pArgumentsSize;
    const ol_kernel_launch_size_args_t **pLaunchSizeArgs;
} ol_launch_kernel_params_t;

typedef struct ol_mem_alloc_aligned_params_t {
    ol_device_handle_t *pDevice;
    ol_alloc_type_t *pType;
    size_t *pSize;
    size_t *pAlignment;
    void ***pAllocationOut;
} ol_mem_alloc_aligned_params_t;

typedef struct ol_mem_prefetch_params_t {
    ol_queue_handle_t *pQueue;
    size_t *pCount;
    const void ***pMems;
    const size_t **pSizes;
    ol_mem_migration_flags_t *pFlags;
} ol_mem_prefetch_params_t;

typedef struct ol_query_queue_params_t {
    ol_queue_handle_t *pQueue;
    bool **pIsQueueWorkCompleted;
} ol_query_queue_params_t;

typedef struct ol_create_event_with_flags_params_t {
    ol_queue_handle_t *pQueue;
    ol_event_flags_t *pFlags;
    ol_event_handle_t **pEvent;
} ol_create_event_with_flags_params_t;

typedef struct ol_get_event_elapsed_time_params_t {
    ol_event_handle_t *pStartEvent;
    ol_event_handle_t *pEndEvent;
    float **pElapsedTime;
} ol_get_event_elapsed_time_params_t;

typedef struct ol_get_kernel_max_cooperative_group_count_params_t {
    ol_device_handle_t *pDevice;
    ol_symbol_handle_t *pKernel;
    const ol_kernel_launch_size_args_t **pLaunchSizeArgs;
    uint32_t **pMaxGroupCount;
} ol_get_kernel_max_cooperative_group_count_params_t;

typedef struct ol_platform_register_rpc_callback_params_t {
    ol_platform_handle_t *pPlatform;
    ol_platform_rpc_cb_t *pCallback;
} ol_platform_register_rpc_callback_params_t;

typedef struct ol_get_platform_info_params_t {
    ol_platform_handle_t *pPlatform;
    ol_platform_info_t *pPropName;
    size_t *pPropSize;
    void **pPropValue;
} ol_get_platform_info_params_t;

typedef struct ol_get_platform_info_size_params_t {
    ol_platform_handle_t *pPlatform;
    ol_platform_info_t *pPropName;
    size_t **pPropSizeRet;
} ol_get_platform_info_size_params_t;

typedef struct ol_get_device_info_params_t {
    ol_device_handle_t *pDevice;
    ol_device_info_t *pPropName;
    size_t *pPropSize;
    void **pPropValue;
} ol_get_device_info_params_t;

typedef struct ol_get_device_info_size_params_t {
    ol_device_handle_t *pDevice;
    ol_device_info_t *pPropName;
    size_t **pPropSizeRet;
} ol_get_device_info_size_params_t;

typedef struct ol_get_mem_info_params_t {
    const void **pPtr;
    ol_mem_info_t *pPropName;
    size_t *pPropSize;
    void **pPropValue;
} ol_get_mem_info_params_t;

typedef struct ol_get_mem_info_size_params_t {
    const void **pPtr;
    ol_mem_info_t *pPropName;
    size_t **pPropSizeRet;
} ol_get_mem_info_size_params_t;

typedef struct ol_get_queue_info_params_t {
    ol_queue_handle_t *pQueue;
    ol_queue_info_t *pPropName;
    size_t *pPropSize;
    void **pPropValue;
} ol_get_queue_info_params_t;

typedef struct ol_get_queue_info_size_params_t {
    ol_queue_handle_t *pQueue;
    ol_queue_info_t *pPropName;
    size_t **pPropSizeRet;
} ol_get_queue_info_size_params_t;

typedef struct ol_get_event_info_params_t {
    ol_event_handle_t *pEvent;
    ol_event_info_t *pPropName;
    size_t *pPropSize;
    void **pPropValue;
} ol_get_event_info_params_t;

typedef struct ol_get_event_info_size_params_t {
    ol_event_handle_t *pEvent;
    ol_event_info_t *pPropName;
    size_t **pPropSizeRet;
} ol_get_event_info_size_params_t;

typedef struct ol_get_symbol_info_params_t {
    ol_symbol_handle_t *pSymbol;
    ol_symbol_info_t *pPropName;
    size_t *pPropSize;
    void **pPropValue;
} ol_get_symbol_info_params_t;

typedef struct ol_get_symbol_info_size_params_t {
    ol_symbol_handle_t *pSymbol;
    ol_symbol_info_t *pPropName;
    size_t **pPropSizeRet;
} ol_get_symbol_info_size_params_t;

#ifdef __cplusplus
} // extern "C"
#endif
