// Sends each call in the suite to the function or to its `WithCodeLoc` twin, as the pass decides,
// and records the outcome. A name in parentheses, as in `(olInit)()`, is the function itself.
#pragma once

// LLVM's header uses `bool` and does not include this.
#include <stdbool.h>

#include <OffloadAPI.h>

// Whether this is the pass that calls the twins.
extern bool with_locations;

ol_result_t record(const char *function, ol_result_t result);

#define HERE (&(ol_code_location_t){__func__, __FILE__, __LINE__, 7})
#define EITHER(name, plain, located)                                         \
    (with_locations ? record(#name "WithCodeLoc", name##WithCodeLoc located) \
                    : record(#name, (name)plain))
#define CALL(name, ...) EITHER(name, (__VA_ARGS__), (__VA_ARGS__, HERE))

#define olInit() EITHER(olInit, (), (HERE))
#define olShutDown() EITHER(olShutDown, (), (HERE))
#define olCalculateOptimalOccupancy(...) CALL(olCalculateOptimalOccupancy, __VA_ARGS__)
#define olCreateEvent(...) CALL(olCreateEvent, __VA_ARGS__)
#define olCreateProgram(...) CALL(olCreateProgram, __VA_ARGS__)
#define olCreateQueue(...) CALL(olCreateQueue, __VA_ARGS__)
#define olDestroyEvent(...) CALL(olDestroyEvent, __VA_ARGS__)
#define olDestroyProgram(...) CALL(olDestroyProgram, __VA_ARGS__)
#define olDestroyQueue(...) CALL(olDestroyQueue, __VA_ARGS__)
#define olGetDeviceInfo(...) CALL(olGetDeviceInfo, __VA_ARGS__)
#define olGetDeviceInfoSize(...) CALL(olGetDeviceInfoSize, __VA_ARGS__)
#define olGetEventInfo(...) CALL(olGetEventInfo, __VA_ARGS__)
#define olGetEventInfoSize(...) CALL(olGetEventInfoSize, __VA_ARGS__)
#define olGetMemInfo(...) CALL(olGetMemInfo, __VA_ARGS__)
#define olGetMemInfoSize(...) CALL(olGetMemInfoSize, __VA_ARGS__)
#define olGetPlatformInfo(...) CALL(olGetPlatformInfo, __VA_ARGS__)
#define olGetPlatformInfoSize(...) CALL(olGetPlatformInfoSize, __VA_ARGS__)
#define olGetQueueInfo(...) CALL(olGetQueueInfo, __VA_ARGS__)
#define olGetQueueInfoSize(...) CALL(olGetQueueInfoSize, __VA_ARGS__)
#define olGetSymbol(...) CALL(olGetSymbol, __VA_ARGS__)
#define olGetSymbolInfo(...) CALL(olGetSymbolInfo, __VA_ARGS__)
#define olGetSymbolInfoSize(...) CALL(olGetSymbolInfoSize, __VA_ARGS__)
#define olIsValidBinary(...) CALL(olIsValidBinary, __VA_ARGS__)
#define olIterateDevices(...) CALL(olIterateDevices, __VA_ARGS__)
#define olLaunchHostFunction(...) CALL(olLaunchHostFunction, __VA_ARGS__)
#define olLaunchKernel(...) CALL(olLaunchKernel, __VA_ARGS__)
#define olMemAlloc(...) CALL(olMemAlloc, __VA_ARGS__)
#define olMemFill(...) CALL(olMemFill, __VA_ARGS__)
#define olMemFree(...) CALL(olMemFree, __VA_ARGS__)
#define olMemRegister(...) CALL(olMemRegister, __VA_ARGS__)
#define olMemUnregister(...) CALL(olMemUnregister, __VA_ARGS__)
#define olMemcpy(...) CALL(olMemcpy, __VA_ARGS__)
#define olSyncEvent(...) CALL(olSyncEvent, __VA_ARGS__)
#define olSyncQueue(...) CALL(olSyncQueue, __VA_ARGS__)
#define olWaitEvents(...) CALL(olWaitEvents, __VA_ARGS__)

// What LLVM 22's header lacks.
#define olCreateEventWithFlags(...) CALL(olCreateEventWithFlags, __VA_ARGS__)
#define olGetEventElapsedTime(...) CALL(olGetEventElapsedTime, __VA_ARGS__)
#define olGetKernelMaxCooperativeGroupCount(...) CALL(olGetKernelMaxCooperativeGroupCount, __VA_ARGS__)
#define olMemAllocAligned(...) CALL(olMemAllocAligned, __VA_ARGS__)
#define olMemPrefetch(...) CALL(olMemPrefetch, __VA_ARGS__)
#define olPlatformRegisterRPCCallback(...) CALL(olPlatformRegisterRPCCallback, __VA_ARGS__)
#define olQueryQueue(...) CALL(olQueryQueue, __VA_ARGS__)
