// What LLVM 23 adds. It is left out with a header that has only LLVM 22's API.

#include "suite.h"

#ifndef ONLY_LLVM_22

#include <time.h>

#define TO_DEVICE OL_MEM_MIGRATION_FLAG_HOST_TO_DEVICE
#define TO_HOST OL_MEM_MIGRATION_FLAG_DEVICE_TO_HOST

static bool has(ol_device_info_t key) {
    bool answer;
    OK(olGetDeviceInfo(device, key, sizeof answer, &answer));
    return answer;
}

static bool has_flags(ol_device_info_t key) {
    ol_device_fp_capability_flags_t flags;
    OK(olGetDeviceInfo(device, key, sizeof flags, &flags));
    return flags != 0;
}

TEST(a_device_supports_the_floats_that_it_describes) {
    CHECK(has(OL_DEVICE_INFO_SINGLE_FP_SUPPORT));
    EQUAL(has(OL_DEVICE_INFO_DOUBLE_FP_SUPPORT), has_flags(OL_DEVICE_INFO_DOUBLE_FP_CONFIG));
    EQUAL(has(OL_DEVICE_INFO_HALF_FP_SUPPORT), has_flags(OL_DEVICE_INFO_HALF_FP_CONFIG));
}

TEST(aligned_memory_is_an_allocation_like_any_other) {
    enum { COUNT = 100, SIZE = COUNT * sizeof(uint32_t) };
    const size_t alignments[] = {1, 64, 256, 512, 4096, 1 << 21};
    for (ol_alloc_type_t type = 0; type < OL_ALLOC_TYPE_LAST; type++) {
        EACH (i, LEN(alignments)) {
            void *memory, *base;
            size_t size;
            OK(olMemAllocAligned(device, type, SIZE, alignments[i], &memory));
            EQUAL((uintptr_t)memory % alignments[i], 0);
            OK(olGetMemInfo((char *)memory + SIZE - 1, OL_MEM_INFO_BASE, sizeof base, &base));
            OK(olGetMemInfo(memory, OL_MEM_INFO_SIZE, sizeof size, &size));
            CHECK(base == memory && size == SIZE);

            struct step step = {memory, memory, 1, COUNT};
            OK(olMemFill(NULL, memory, 4, &(uint32_t){2}, SIZE));
            OK(LAUNCH(NULL, "triple_and_add", step, GRID(2, 64)));
            EQUAL(read_word(step.to + COUNT - 1), 7);
            FAILS(INVALID_SIZE, olMemFill(NULL, memory, 1, "", SIZE + 1));
            OK(olMemFree(memory));
            FAILS(INVALID_ARGUMENT, olMemFree(memory));
        }
    }
}

TEST(a_bad_aligned_allocation_is_an_error) {
    const ol_alloc_type_t type = OL_ALLOC_TYPE_DEVICE;
    void *memory;
    FAILS(INVALID_NULL_HANDLE, olMemAllocAligned(NULL, type, 4, 4, &memory));
    FAILS(INVALID_DEVICE, olMemAllocAligned((void *)queue, type, 4, 4, &memory));
    FAILS(INVALID_NULL_POINTER, olMemAllocAligned(device, type, 4, 4, NULL));
    FAILS(INVALID_ENUMERATION, olMemAllocAligned(device, OL_ALLOC_TYPE_LAST, 4, 4, &memory));
    FAILS(INVALID_SIZE, olMemAllocAligned(device, type, 0, 4, &memory));
    FAILS(INVALID_ARGUMENT, olMemAllocAligned(device, type, 4, 0, &memory));
    FAILS_SAYING(INVALID_ARGUMENT, "768", olMemAllocAligned(device, type, 4, 768, &memory));
    FAILS(OUT_OF_RESOURCES, olMemAllocAligned(device, type, 4, (size_t)1 << 63, &memory));
    FAILS(OUT_OF_RESOURCES, olMemAllocAligned(device, type, SIZE_MAX - 8, 4096, &memory));
}

TEST(a_prefetch_keeps_the_contents_and_the_order) {
    enum { COUNT = 4096, SIZE = COUNT * sizeof(uint32_t) };
    uint32_t *from = words(OL_ALLOC_TYPE_MANAGED, COUNT), *to = words(OL_ALLOC_TYPE_MANAGED, COUNT);
    EACH (i, COUNT) from[i] = i;
    struct step step = {from, to, 1, COUNT};
    struct gate gate;
    hold(queue, &gate);
    OK(olMemPrefetch(queue, 2, (const void *[]){from, to + 1}, (size_t[]){SIZE, SIZE - 4}, TO_DEVICE));
    OK(LAUNCH(queue, "triple_and_add", step, GRID(COUNT / 64, 64)));
    OK(olMemPrefetch(queue, 2, (const void *[]){from, to}, (size_t[]){SIZE, SIZE}, TO_HOST));
    OK(olMemFree(from));
    gate.is_open = true;
    OK(olSyncQueue(queue));
    EACH (i, COUNT) EQUAL(to[i], 3 * i + 1);
    OK(olMemFree(to));
}

TEST(a_prefetch_of_memory_that_cannot_move_is_ignored) {
    uint32_t local, *own = words(OL_ALLOC_TYPE_DEVICE, 1), *fixed = pinned(1);
    uint32_t *managed = words(OL_ALLOC_TYPE_MANAGED, 1);
    void *of_the_host;
    OK(olMemAlloc(host, OL_ALLOC_TYPE_MANAGED, 4, &of_the_host));
    const void *starts[] = {own, fixed, &local, of_the_host, NULL, managed};
    const size_t sizes[] = {4, 4, 4, 4, 4, 0};
    OK(olMemPrefetch(queue, LEN(starts), starts, sizes, TO_DEVICE));
    OK(olMemPrefetch(queue, 0, NULL, NULL, TO_HOST));
    CHECK(is_empty(queue));
    void *all[] = {own, fixed, managed, of_the_host};
    EACH (i, LEN(all)) OK(olMemFree(all[i]));
}

CHILD(prefetch_both_ways) {
    start();
    const void *managed = words(OL_ALLOC_TYPE_MANAGED, 1000);
    OK(olMemPrefetch(queue, 1, &managed, &(size_t){1234}, TO_DEVICE));
    OK(olMemPrefetch(queue, 1, &managed, &(size_t){2345}, TO_HOST));
    stop();
}

TEST_ONCE(the_trace_shows_that_a_gpu_is_given_a_prefetch) {
    char *trace = run_child("prefetch_both_ways", "1", 0);
    CONTAINS(trace, "olMemPrefetch(");
    if (backend_of(device) == OL_PLATFORM_BACKEND_CUDA || backend_of(device) == OL_PLATFORM_BACKEND_AMDGPU) {
        CONTAINS(trace, "bytes: 1234, to: Device");
        CONTAINS(trace, "bytes: 2345, to: Host");
    }
    free(trace);
}

TEST(a_bad_prefetch_is_an_error) {
    uint32_t *managed = words(OL_ALLOC_TYPE_MANAGED, 2);
    const void *starts[] = {managed, managed + 1};
    const size_t sizes[] = {8, 5};
    FAILS(INVALID_NULL_HANDLE, olMemPrefetch(NULL, 1, starts, sizes, TO_DEVICE));
    FAILS(INVALID_QUEUE, olMemPrefetch((void *)device, 1, starts, sizes, TO_DEVICE));
    FAILS(INVALID_NULL_POINTER, olMemPrefetch(queue, 1, NULL, sizes, TO_DEVICE));
    FAILS(INVALID_NULL_POINTER, olMemPrefetch(queue, 1, starts, NULL, TO_DEVICE));
    const ol_mem_migration_flags_t flags[] = {0, TO_DEVICE | TO_HOST, 4, UINT32_MAX};
    EACH (i, LEN(flags)) FAILS(INVALID_ENUMERATION, olMemPrefetch(queue, 1, starts, sizes, flags[i]));
    FAILS_SAYING(INVALID_SIZE, "Mems[1]", olMemPrefetch(queue, 2, starts, sizes, TO_DEVICE));
    CHECK(is_empty(queue));
    OK(olMemFree(managed));
}

TEST(registering_takes_the_flag_to_lock) {
    static _Alignas(4096) uint32_t own[1024];
    void *registered;
    OK(olMemRegister(device, own, sizeof own, OL_MEMORY_REGISTER_FLAG_LOCK_MEMORY, &registered));
    OK(olMemUnregister(device, own));
}

TEST(a_query_of_a_queue_does_not_wait) {
    bool is_done = true;
    struct gate gate;
    hold(queue, &gate);
    OK(olQueryQueue(queue, &is_done));
    CHECK(!is_done);
    OK(olQueryQueue(queue, NULL));
    gate.is_open = true;
    while (!is_done) {
        nap();
        OK(olQueryQueue(queue, &is_done));
    }
    FAILS(INVALID_NULL_HANDLE, olQueryQueue(NULL, &is_done));
    FAILS(INVALID_QUEUE, olQueryQueue((void *)device, NULL));
}

static ol_event_handle_t timed_event(ol_queue_handle_t on) {
    ol_event_handle_t made;
    OK(olCreateEventWithFlags(on, OL_EVENT_FLAGS_ENABLE_PROFILING, &made));
    return made;
}

static double now_in_milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static void take_15_milliseconds(void *data) { (void)data, linger(); }

TEST(two_events_give_the_milliseconds_between_them) {
    double before = now_in_milliseconds();
    ol_event_handle_t first = timed_event(queue);
    OK(olSyncEvent(first));
    OK(olLaunchHostFunction(queue, take_15_milliseconds, NULL));
    ol_event_handle_t second = timed_event(queue);
    float elapsed;
    OK(olGetEventElapsedTime(first, second, &elapsed));
    CHECK(is_complete(second));
    CHECK(elapsed >= 14 && elapsed <= now_in_milliseconds() - before + 1);
    OK(olGetEventElapsedTime(second, first, &elapsed));
    CHECK(elapsed == 0);
    OK(olGetEventElapsedTime(first, first, &elapsed));
    CHECK(elapsed == 0);
    OK(olDestroyEvent(first));
    OK(olDestroyEvent(second));
}

TEST(timing_reports_a_panic_once) {
    uint32_t culprit = 0;
    float elapsed;
    ol_event_handle_t first = timed_event(queue);
    OK(LAUNCH(queue, "fail_in", culprit, GRID(1, 1)));
    ol_event_handle_t second = timed_event(queue);
    FAILS(UNKNOWN, olGetEventElapsedTime(first, second, &elapsed));
    OK(olGetEventElapsedTime(first, second, &elapsed));
    OK(olDestroyEvent(first));
    OK(olDestroyEvent(second));
}

TEST(bad_timing_is_an_error) {
    ol_event_handle_t timed = timed_event(queue), plain;
    float elapsed;
    FAILS(INVALID_NULL_HANDLE, olCreateEventWithFlags(NULL, OL_EVENT_FLAGS_NONE, &plain));
    FAILS(INVALID_QUEUE, olCreateEventWithFlags((void *)device, OL_EVENT_FLAGS_NONE, &plain));
    FAILS(INVALID_ENUMERATION, olCreateEventWithFlags(queue, OL_EVENT_FLAGS_LAST, &plain));
    FAILS(INVALID_NULL_POINTER, olCreateEventWithFlags(queue, OL_EVENT_FLAGS_NONE, NULL));
    OK(olCreateEventWithFlags(queue, OL_EVENT_FLAGS_NONE, &plain));

    FAILS(INVALID_NULL_HANDLE, olGetEventElapsedTime(NULL, timed, &elapsed));
    FAILS(INVALID_NULL_HANDLE, olGetEventElapsedTime(timed, NULL, &elapsed));
    FAILS(INVALID_NULL_POINTER, olGetEventElapsedTime(timed, timed, NULL));
    FAILS_SAYING(INVALID_ARGUMENT, "StartEvent", olGetEventElapsedTime(plain, timed, &elapsed));
    FAILS_SAYING(INVALID_ARGUMENT, "EndEvent", olGetEventElapsedTime(timed, plain, &elapsed));
    OK(olDestroyEvent(plain));
    FAILS(INVALID_EVENT, olGetEventElapsedTime(timed, plain, &elapsed));
    if (stranger) {
        ol_queue_handle_t other = new_queue(stranger);
        ol_event_handle_t foreign = timed_event(other);
        FAILS(INVALID_DEVICE, olGetEventElapsedTime(timed, foreign, &elapsed));
        OK(olDestroyEvent(foreign));
        OK(olDestroyQueue(other));
    }
    OK(olDestroyEvent(timed));
}

TEST(no_launch_is_cooperative) {
    ol_symbol_handle_t kernel = KERNEL("nothing"), variable = VARIABLE("WEIGHTS");
    const ol_kernel_launch_size_args_t *shape = GRID(1, 1);
    uint32_t count;
    CHECK(!has(OL_DEVICE_INFO_COOPERATIVE_LAUNCH_SUPPORT));
    FAILS(UNSUPPORTED, olGetKernelMaxCooperativeGroupCount(device, kernel, shape, &count));
    FAILS(SYMBOL_KIND, olGetKernelMaxCooperativeGroupCount(device, variable, shape, &count));
    FAILS(INVALID_NULL_HANDLE, olGetKernelMaxCooperativeGroupCount(NULL, kernel, shape, &count));
    FAILS(INVALID_NULL_POINTER, olGetKernelMaxCooperativeGroupCount(device, kernel, NULL, &count));
    FAILS(INVALID_ARGUMENT, olGetKernelMaxCooperativeGroupCount(device, (void *)queue, shape, &count));
    if (stranger) FAILS(INVALID_DEVICE, olGetKernelMaxCooperativeGroupCount(stranger, kernel, shape, &count));
}

static unsigned serve(void *port, unsigned lanes) { return (void)port, lanes; }

TEST(no_platform_has_an_rpc_server) {
    FAILS(UNSUPPORTED, olPlatformRegisterRPCCallback(platform_of(device), serve));
    FAILS(INVALID_NULL_HANDLE, olPlatformRegisterRPCCallback(NULL, serve));
    FAILS(INVALID_NULL_POINTER, olPlatformRegisterRPCCallback(platform_of(device), NULL));
    FAILS(INVALID_PLATFORM, olPlatformRegisterRPCCallback((void *)device, serve));
}

TEST(each_addition_after_the_last_shutdown_is_uninitialized) {
    ol_platform_handle_t platform = platform_of(device);
    ol_event_handle_t event = timed_event(queue);
    ol_symbol_handle_t kernel = KERNEL("nothing");
    OK(olShutDown());
    FAILS(UNINITIALIZED, olMemAllocAligned(device, OL_ALLOC_TYPE_DEVICE, 4, 4, &(void *){0}));
    FAILS(UNINITIALIZED, olMemPrefetch(queue, 0, NULL, NULL, TO_DEVICE));
    FAILS(UNINITIALIZED, olQueryQueue(queue, NULL));
    FAILS(UNINITIALIZED, olCreateEventWithFlags(queue, OL_EVENT_FLAGS_NONE, &event));
    FAILS(UNINITIALIZED, olGetEventElapsedTime(event, event, &(float){0}));
    FAILS(UNINITIALIZED, olGetKernelMaxCooperativeGroupCount(device, kernel, GRID(1, 1), &(uint32_t){0}));
    FAILS(UNINITIALIZED, olPlatformRegisterRPCCallback(platform, serve));
    start();
}

#endif
