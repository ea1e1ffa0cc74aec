// The device, queue and program that the tests share, and their helpers.

#include "suite.h"

#include <time.h>
#include <unistd.h>

ol_device_handle_t device, host, sibling, stranger;
ol_queue_handle_t queue;
ol_program_handle_t program;

// The stand-in drivers look in the program's file for the host code to run in place of a GPU's.
__asm__(".pushsection .rodata\n"
        ".globl image, image_end\n"
        ".balign 16\n"
        "image: .incbin \"" IMAGE_PATH "\"\n"
        "image_end:\n"
        ".popsection\n");

ol_platform_handle_t platform_of(ol_device_handle_t of) {
    ol_platform_handle_t platform;
    OK(olGetDeviceInfo(of, OL_DEVICE_INFO_PLATFORM, sizeof platform, &platform));
    return platform;
}

ol_platform_backend_t backend_of(ol_device_handle_t of) {
    ol_platform_backend_t backend;
    OK(olGetPlatformInfo(platform_of(of), OL_PLATFORM_INFO_BACKEND, sizeof backend, &backend));
    return backend;
}

struct devices {
    ol_device_handle_t all[64];
    size_t count;
};

static bool collect(ol_device_handle_t found, void *data) {
    struct devices *devices = data;
    devices->all[devices->count++] = found;
    return devices->count < LEN(devices->all);
}

static void choose_devices(void) {
    struct devices devices = {.count = 0};
    OK(olIterateDevices(collect, &devices));
    device = devices.all[0];
    host = sibling = stranger = NULL;
    EACH (i, devices.count) {
        ol_device_handle_t found = devices.all[i];
        if (!host && backend_of(found) == OL_PLATFORM_BACKEND_HOST) host = found;
        if (found != device) stranger = found;
        if (found != device && platform_of(found) == platform_of(device)) sibling = found;
    }
    CHECK(host);

    const char *wanted = getenv("OFFLOAD_DEVICE");
    if (wanted && strstr(wanted, "host")) CHECK(device == host);
    if (wanted && strstr(wanted, "cuda")) EQUAL(backend_of(device), OL_PLATFORM_BACKEND_CUDA);
    if (wanted && strstr(wanted, "amdgpu")) EQUAL(backend_of(device), OL_PLATFORM_BACKEND_AMDGPU);
}

void start(void) {
    OK(olInit());
    choose_devices();
    queue = new_queue(device);
    OK(olCreateProgram(device, image, IMAGE_SIZE, &program));
}

void stop(void) {
    OK(olDestroyProgram(program));
    OK(olDestroyQueue(queue));
    OK(olShutDown());
}

ol_symbol_handle_t symbol(ol_program_handle_t in, const char *name, ol_symbol_kind_t kind) {
    ol_symbol_handle_t found = NULL;
    OK(olGetSymbol(in, name, kind, &found));
    CHECK(found);
    return found;
}

uint32_t *words(ol_alloc_type_t type, size_t count) {
    void *memory;
    uint32_t zero = 0;
    OK(olMemAlloc(device, type, count * sizeof zero, &memory));
    OK(olMemFill(NULL, memory, sizeof zero, &zero, count * sizeof zero));
    return memory;
}

uint32_t *pinned(size_t count) { return words(OL_ALLOC_TYPE_HOST, count); }

uint32_t read_word(const uint32_t *on_device) {
    uint32_t word;
    OK(olMemcpy(NULL, &word, host, on_device, device, sizeof word));
    return word;
}

ol_queue_handle_t new_queue(ol_device_handle_t on) {
    ol_queue_handle_t made;
    OK(olCreateQueue(on, &made));
    return made;
}

ol_event_handle_t new_event(ol_queue_handle_t on) {
    ol_event_handle_t made;
    OK(olCreateEvent(on, &made));
    return made;
}

bool is_empty(ol_queue_handle_t which) {
    bool answer;
    OK(olGetQueueInfo(which, OL_QUEUE_INFO_EMPTY, sizeof answer, &answer));
    return answer;
}

bool is_complete(ol_event_handle_t event) {
    bool answer;
    OK(olGetEventInfo(event, OL_EVENT_INFO_IS_COMPLETE, sizeof answer, &answer));
    return answer;
}

void nap(void) { nanosleep(&(struct timespec){.tv_nsec = 500000}, NULL); }

void linger(void) {
    EACH (i, 30) nap();
}

static void wait_at(void *data) {
    struct gate *gate = data;
    gate->is_reached = true;
    AWAIT(gate->is_open);
}

void hold(ol_queue_handle_t on, struct gate *gate) {
    gate->is_reached = gate->is_open = false;
    OK(olLaunchHostFunction(on, wait_at, gate));
    AWAIT(gate->is_reached);
}

size_t resident_bytes(void) {
    size_t pages;
    FILE *file = fopen("/proc/self/statm", "r");
    EQUAL(fscanf(file, "%*s %zu", &pages), 1);
    fclose(file);
    return pages * (size_t)sysconf(_SC_PAGESIZE);
}

struct worker {
    pthread_t thread;
    void (*body)(size_t);
    size_t number;
};

static void *work(void *data) {
    struct worker *worker = data;
    worker->body(worker->number);
    return NULL;
}

void on_threads(size_t count, void (*body)(size_t)) {
    struct worker workers[16];
    CHECK(count <= LEN(workers));
    EACH (i, count) {
        workers[i] = (struct worker){.body = body, .number = i};
        EQUAL(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    }
    EACH (i, count) EQUAL(pthread_join(workers[i].thread, NULL), 0);
}
