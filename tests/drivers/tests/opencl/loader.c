// An OpenCL loader whose devices run nothing, for what no driver without a GPU can show.
//
// FAKE_OPENCL lists its platforms, with commas between them. Each has one device, which is like an integrated
// GPU of Intel's unless the platform's text has one of the words that `is` is asked about.
#include <pthread.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef const char *Spec;
static char calls[1 << 16], taken[1 << 16];
static pthread_mutex_t noting = PTHREAD_MUTEX_INITIALIZER;
static int status_of_commands;

static int is(Spec spec, const char *word) { return strstr(spec, word) != NULL; }

static int note(const char *format, ...) {
    va_list values;
    va_start(values, format);
    pthread_mutex_lock(&noting);
    vsnprintf(calls + strlen(calls), sizeof calls - strlen(calls), format, values);
    pthread_mutex_unlock(&noting);
    va_end(values);
    return 0;
}

// What has been noted since the last call.
const char *fake_calls(void) {
    pthread_mutex_lock(&noting);
    strcpy(taken, calls);
    *calls = 0;
    pthread_mutex_unlock(&noting);
    return taken;
}
// Every command fails from now on.
void fake_fault(void) { status_of_commands = -5; }

static int give(size_t room, void *to, size_t *size, const void *value, size_t bytes) {
    if (to && room < bytes) return -30;
    if (to) memcpy(to, value, bytes);
    if (size) *size = bytes;
    return 0;
}
#define INFO unsigned name, size_t room, void *to, size_t *size
#define GIVE(type, ...) return give(room, to, size, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))
#define TEXT(text) return give(room, to, size, text, strlen(text) + 1)

int clGetPlatformIDs(unsigned room, Spec *to, unsigned *count) {
    char *rest = strdup(getenv("FAKE_OPENCL"));
    if (is(rest, "failing")) return -6;
    *count = 0;
    for (char *spec; (spec = strtok_r(rest, ",", &rest)); ++*count)
        if (*count < room) to[*count] = spec;
    return *count ? 0 : -1001;
}

int clGetPlatformInfo(Spec it, INFO) {
    TEXT((is(it, "pocl") ? "Portable Computing Language" : is(it, "mesa") ? "rusticl" : "Intel(R) OpenCL"));
}

int clGetDeviceIDs(Spec it, uint64_t kinds, unsigned room, Spec *to, unsigned *count) {
    if (is(it, "empty") || is(it, "broken")) return is(it, "empty") ? -1 : -5;
    if (room) *to = it;
    return *count = 1, 0;
}

int clGetDeviceInfo(Spec it, INFO) {
    char text[400], uuid[16];
    Spec letter = strstr(it, "uuid="), bus = strstr(it, "bus=");
    switch (name) {
    case 0x1000: GIVE(uint64_t, is(it, "cpu") ? 2 : is(it, "fpga") ? 8 : 4);
    case 0x1001: GIVE(uint32_t, 0x8086);
    case 0x1002: case 0x100c: case 0x1038: case 0x100d: GIVE(uint32_t, 64);
    case 0x1004: GIVE(size_t, 512);
    case 0x1005: GIVE(size_t, 512, 512, 64);
    case 0x1010: GIVE(uint64_t, 1ull << 32);
    case 0x1017: GIVE(size_t, 2048);
    // Subnormal numbers and a fused multiply-add, but no exact division.
    case 0x101b: GIVE(uint64_t, 1 | 32);
    case 0x101f: GIVE(uint64_t, 1ull << 34);
    case 0x1023: GIVE(uint64_t, 64 << 10);
    case 0x1027: case 0x1069: GIVE(uint32_t, 1);
    case 0x102b: TEXT(it);
    case 0x102d: TEXT("1.0");
    case 0x102f: TEXT("OpenCL 3.0 fake");
    case 0x1030:
        sprintf(text, "cl_khr_device_uuid cl_khr_pci_bus_info cl_intel_required_subgroup_size cl_khr_subgroup_ballot "
                "cl_khr_subgroup_shuffle cl_khr_subgroup_non_uniform_vote cl_intel_device_attribute_query %s %s",
                is(it, "no-f64") ? "" : "cl_khr_fp64", is(it, "svm") ? "" : "cl_intel_unified_shared_memory");
        TEXT(text);
    case 0x1053: GIVE(uint64_t, !is(it, "no-svm"));
    case 0x105b: TEXT((is(it, "no-spirv") ? "" : is(it, "old") ? "SPIR-V_1.2" : "SPIR-V_1.4 SPIR-V_1.0"));
    case 0x105d: GIVE(uint32_t, !is(it, "lockstep"));
    case 0x106a: return give(room, to, size, memset(uuid, letter ? letter[5] : 0, 16), 16);
    case 0x4108: GIVE(size_t, 16, is(it, "narrow") ? 8 : 32);
    case 0x410f: if (!bus) break; GIVE(uint32_t, 0, strtoul(bus + 4, NULL, 16), 0, 0);
    case 0x4190: GIVE(uint64_t, is(it, "discrete") ? 1 : 3);
    case 0x4191: case 0x4192: GIVE(uint64_t, 3);
    case 0x4254: GIVE(uint32_t, 16);
    }
    return -30;
}

// A context, a queue and an event are all their device's text. A program or a kernel is its code.
Spec clCreateContext(void *list, unsigned count, Spec *devices, void *call, void *data, int *status) {
    return *status = is(*devices, "busy") ? -2 : 0, *devices;
}
Spec clCreateCommandQueueWithProperties(Spec context) { return context; }
Spec clCreateUserEvent(Spec context) { return context; }
Spec clCreateProgramWithIL(Spec context, const char *code, size_t bytes) { return strndup(code, bytes); }
Spec clCreateKernel(Spec program) { return program; }

int clBuildProgram(Spec code, unsigned count, Spec *devices, const char *options) {
    return note("build %s %s\n", code, options), is(code, "bad") ? -11 : 0;
}
int clGetProgramBuildInfo(Spec code, Spec device, INFO) { TEXT("error: the compiler gave up"); }

int clGetKernelWorkGroupInfo(Spec code, Spec device, INFO) {
    GIVE(uint64_t, name == 0x11b0 ? 256 : name == 0x11b2 && is(code, "fat") ? 70000 : 0);
}

int clSetKernelArg(Spec code, unsigned index) { return note("value %u\n", index); }
int clSetKernelArgSVMPointer(Spec code, unsigned index, void *at) { return note("%s %u\n", at ? "address" : "null", index); }
int clSetKernelExecInfo(Spec code, unsigned name, size_t bytes) { return note("reach %x %zu\n", name, bytes); }

int clEnqueueNDRangeKernel(Spec queue, Spec code, unsigned axes, void *offset, size_t *all, size_t *group,
                           unsigned count, void *after, Spec *event) {
    if (event) *event = queue;
    return note("launch %zu %zu %zu in %zu %zu %zu%s\n", all[0], all[1], all[2], group[0], group[1], group[2],
                event ? " with an event" : "");
}

int clEnqueueMarkerWithWaitList(Spec queue, unsigned count, void *after, Spec *event) {
    return *event = queue, note("marker\n");
}
int clEnqueueBarrierWithWaitList(Spec queue, unsigned count, void *after, Spec *event) { return *event = queue, 0; }
int clGetEventInfo(Spec event, INFO) { GIVE(int, status_of_commands); }
int clWaitForEvents(void) { return status_of_commands ? note("wait\n") - 14 : 0; }
int clFinish(void) { return status_of_commands ? note("wait\n") - 5 : 0; }
int clSVMFree(void) { return note("free\n"); }

int clSetEventCallback(Spec event, int when, void (*call)(Spec, int, void *), void *data) {
    return call(event, status_of_commands, data), 0;
}

// With nothing to wait for, Intel's GPU driver would make it within the call.
int clEnqueueSVMMemcpy(Spec queue, unsigned blocks, void *to, void *from, size_t bytes, unsigned count) {
    return memcpy(to, from, bytes), count ? 0 : note("copy at once\n");
}

int clEnqueueSVMMemFill(Spec queue, char *to, char *pattern, size_t period, size_t bytes) {
    for (size_t at = 0; at < bytes; at++) to[at] = pattern[at % period];
    return 0;
}

// Nothing is freed, and a large allocation has only its first page.
void *clSVMAlloc(Spec context, uint64_t flags, size_t bytes) { return (char *)aligned_alloc(256, bytes + 256) + 128; }
static void *allocate_on_host(Spec context, uint64_t *list, size_t bytes) {
    if (list) note("allocate %llx %llx\n", (long long)list[0], (long long)list[1]);
    return aligned_alloc(256, list ? 4096 : bytes);
}
static void *allocate(Spec context, Spec device, uint64_t *list, size_t bytes) {
    return allocate_on_host(context, list, bytes);
}

#define SUCCEEDS(name) int name(void) { return 0; }
SUCCEEDS(clFlush) SUCCEEDS(clSetUserEventStatus) SUCCEEDS(clReleaseEvent) SUCCEEDS(clRetainEvent)
SUCCEEDS(clReleaseContext) SUCCEEDS(clReleaseCommandQueue) SUCCEEDS(clReleaseProgram) SUCCEEDS(clReleaseKernel)
#define FAILS(name) int name(void) { return -59; }
FAILS(clGetContextInfo) FAILS(clRetainContext) FAILS(clGetCommandQueueInfo) FAILS(clRetainCommandQueue)
FAILS(clGetEventProfilingInfo) FAILS(clGetProgramInfo) FAILS(clCreateProgramWithBinary)

void *clGetExtensionFunctionAddressForPlatform(Spec it, const char *name) {
    if (is(name, "Alloc")) return is(name, "Host") ? (void *)allocate_on_host : allocate;
    if (is(name, "Enqueue")) return is(name, "Fill") ? (void *)clEnqueueSVMMemFill : clEnqueueSVMMemcpy;
    return is(name, "Free") ? (void *)clSVMFree : clSetKernelArgSVMPointer;
}
