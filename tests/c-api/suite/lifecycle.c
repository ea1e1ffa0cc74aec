// Starting, shutting down, starting again, and leaving the process.

#include "suite.h"

#include <sys/wait.h>
#include <unistd.h>

static bool go_on(ol_device_handle_t found, void *data) { return (void)found, (void)data, true; }
static void do_nothing(void *data) { (void)data; }
static void set_late(void *flag) { linger(), *(atomic_bool *)flag = true; }

static void check_that_a_kernel_runs(void) {
    struct store store = {words(OL_ALLOC_TYPE_DEVICE, 1), 9};
    OK(LAUNCH(NULL, "store_short", store, GRID(1, 1)));
    EQUAL(read_word(store.to), 9);
    OK(olMemFree(store.to));
}

TEST(starts_are_counted) {
    EACH (i, 3) OK(olInit());
    EACH (i, 3) OK(olShutDown());
    check_that_a_kernel_runs();
}

TEST(every_call_after_the_last_shutdown_is_uninitialized) {
    ol_platform_handle_t platform = platform_of(device);
    ol_event_handle_t event = new_event(queue);
    ol_symbol_handle_t kernel = KERNEL("nothing");
    void *memory = pinned(4), *pointer;
    size_t size;
    bool flag;
    OK(olShutDown());

    FAILS(UNINITIALIZED, olShutDown());
    FAILS(UNINITIALIZED, olIterateDevices(go_on, NULL));
    FAILS(UNINITIALIZED, olGetPlatformInfo(platform, OL_PLATFORM_INFO_BACKEND, sizeof size, &size));
    FAILS(UNINITIALIZED, olGetPlatformInfoSize(platform, OL_PLATFORM_INFO_BACKEND, &size));
    FAILS(UNINITIALIZED, olGetDeviceInfo(device, OL_DEVICE_INFO_TYPE, sizeof size, &size));
    FAILS(UNINITIALIZED, olGetDeviceInfoSize(device, OL_DEVICE_INFO_TYPE, &size));
    FAILS(UNINITIALIZED, olMemAlloc(device, OL_ALLOC_TYPE_DEVICE, 4, &pointer));
    FAILS(UNINITIALIZED, olMemFree(memory));
    FAILS(UNINITIALIZED, olGetMemInfo(memory, OL_MEM_INFO_SIZE, sizeof size, &size));
    FAILS(UNINITIALIZED, olGetMemInfoSize(memory, OL_MEM_INFO_SIZE, &size));
    FAILS(UNINITIALIZED, olMemcpy(NULL, memory, device, &flag, host, 1));
    FAILS(UNINITIALIZED, olMemFill(queue, memory, 1, "", 1));
    FAILS(UNINITIALIZED, olMemRegister(device, &size, sizeof size, 0, &pointer));
    FAILS(UNINITIALIZED, olMemUnregister(device, &size));
    FAILS(UNINITIALIZED, olCreateQueue(device, &(ol_queue_handle_t){0}));
    FAILS(UNINITIALIZED, olDestroyQueue(queue));
    FAILS(UNINITIALIZED, olSyncQueue(queue));
    FAILS(UNINITIALIZED, olWaitEvents(queue, &event, 1));
    FAILS(UNINITIALIZED, olGetQueueInfo(queue, OL_QUEUE_INFO_EMPTY, sizeof flag, &flag));
    FAILS(UNINITIALIZED, olGetQueueInfoSize(queue, OL_QUEUE_INFO_EMPTY, &size));
    FAILS(UNINITIALIZED, olLaunchHostFunction(queue, do_nothing, NULL));
    FAILS(UNINITIALIZED, olCreateEvent(queue, &(ol_event_handle_t){0}));
    FAILS(UNINITIALIZED, olDestroyEvent(event));
    FAILS(UNINITIALIZED, olSyncEvent(event));
    FAILS(UNINITIALIZED, olGetEventInfo(event, OL_EVENT_INFO_IS_COMPLETE, sizeof flag, &flag));
    FAILS(UNINITIALIZED, olGetEventInfoSize(event, OL_EVENT_INFO_IS_COMPLETE, &size));
    FAILS(UNINITIALIZED, olCreateProgram(device, image, IMAGE_SIZE, &(ol_program_handle_t){0}));
    FAILS(UNINITIALIZED, olIsValidBinary(device, image, IMAGE_SIZE, &flag));
    FAILS(UNINITIALIZED, olDestroyProgram(program));
    FAILS(UNINITIALIZED, olGetSymbol(program, NAME("nothing"), OL_SYMBOL_KIND_KERNEL, &kernel));
    FAILS(UNINITIALIZED, olGetSymbolInfo(kernel, OL_SYMBOL_INFO_KIND, sizeof size, &size));
    FAILS(UNINITIALIZED, olGetSymbolInfoSize(kernel, OL_SYMBOL_INFO_KIND, &size));
    FAILS(UNINITIALIZED, olLaunchKernel(queue, device, kernel, NULL, 0, GRID(1, 1)));
    FAILS(UNINITIALIZED, olCalculateOptimalOccupancy(device, kernel, 0, &size));

    start();
    FAILS(NOT_FOUND, olGetMemInfoSize(memory, OL_MEM_INFO_SIZE, &size));
    check_that_a_kernel_runs();
}

TEST(the_last_shutdown_finishes_the_work_and_releases_everything) {
    atomic_bool is_done = false;
    static char buffer[4096];
    void *registered;
    uint32_t *counter = words(OL_ALLOC_TYPE_DEVICE, 1);
    OK(olMemRegister(device, buffer, sizeof buffer, 0, &registered));
    OK(LAUNCH(queue, "count", counter, GRID(8, 32)));
    OK(olLaunchHostFunction(queue, set_late, &is_done));
    new_event(queue);
    OK(olShutDown());
    CHECK(is_done);
    start();
    FAILS(INVALID_ARGUMENT, olMemFree(counter));
    FAILS(INVALID_ARGUMENT, olMemUnregister(device, buffer));
}

CHILD(restart_without_freeing) {
    // The C library keeps no freed block of this size.
    enum { BYTES = 40 << 20 };
    size_t at_first = 0;
    EACH (i, 3) {
        start();
        void *memory;
        OK(olMemAlloc(device, OL_ALLOC_TYPE_HOST, BYTES, &memory));
        memset(memory, 1, BYTES);
        new_event(new_queue(device));
        OK(olShutDown());
        if (i == 0) at_first = resident_bytes();
    }
    CHECK(resident_bytes() < at_first + BYTES);
}

TEST_ONCE(restarts_hold_memory_flat) { free(run_child("restart_without_freeing", "", 0)); }

static void start_and_stop(size_t number) {
    (void)number;
    EACH (i, 5) {
        OK(olInit());
        OK(olIterateDevices(go_on, NULL));
        OK(olShutDown());
    }
}

TEST_ONCE(threads_start_and_shut_down_at_once) {
    stop();
    on_threads(4, start_and_stop);
    FAILS(UNINITIALIZED, olShutDown());
    start();
}

CHILD(call_first) {
    FAILS(UNINITIALIZED, olIterateDevices(go_on, NULL));
    FAILS(UNINITIALIZED, olShutDown());
    start();
    check_that_a_kernel_runs();
    stop();
}

TEST_ONCE(a_call_before_the_first_start_is_uninitialized) { free(run_child("call_first", "", 0)); }

CHILD(start_with_bad_settings) {
    EACH (pass, 2) {
        with_locations = pass;
        setenv("OFFLOAD_DEVICE", "abacus", 1);
        FAILS_SAYING(INVALID_VALUE, "abacus", olInit());
        setenv("OFFLOAD_DEVICE", "cuda:99", 1);
        FAILS_SAYING(BACKEND_FAILURE, "cuda", olInit());
        FAILS(UNINITIALIZED, olShutDown());
    }
    setenv("OFFLOAD_DEVICE", "host", 1);
    start();
    stop();
}

TEST_ONCE(a_start_that_fails_is_not_counted) { free(run_child("start_with_bad_settings", "", 0)); }

CHILD(leave_kernels_running) {
    enum { COUNT = 1 << 20 };
    start();
    uint32_t *values = words(OL_ALLOC_TYPE_DEVICE, COUNT);
    struct step step = {values, values, 1, COUNT};
    EACH (i, 200) OK(LAUNCH(queue, "triple_and_add", step, GRID(COUNT / 256, 256)));
    exit(42);
}

CHILD(leave_a_queue_blocked) {
    static struct gate gate;
    start();
    hold(queue, &gate);
    exit(42);
}

TEST_ONCE(the_process_exits_with_work_in_flight) {
    free(run_child("leave_kernels_running", "", 42));
    // A real driver may wait at exit for a host function that it has called.
    if (device == host) free(run_child("leave_a_queue_blocked", "", 42));
}

CHILD(shut_down_at_exit) {
    atexit(stop);
    start();
    check_that_a_kernel_runs();
}

// As a C++ program does from the destructor of a static.
TEST_ONCE(an_exit_handler_can_shut_down) { free(run_child("shut_down_at_exit", "", 0)); }

CHILD(fork_after_a_start) {
    start();
    struct gate gate;
    hold(queue, &gate);
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        FAILS_SAYING(UNSUPPORTED, "fork", olSyncQueue(queue));
        FAILS_SAYING(UNSUPPORTED, "fork", olShutDown());
        _Exit(0);
    }
    int status;
    EQUAL(waitpid(child, &status, 0), child);
    EQUAL(status, 0);
    gate.is_open = true;
    OK(olSyncQueue(queue));
    stop();
}

TEST_ONCE(a_forked_child_gets_an_error) { free(run_child("fork_after_a_start", "", 0)); }
