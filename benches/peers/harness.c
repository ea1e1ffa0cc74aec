#define _POSIX_C_SOURCE 200809L // clock_gettime
#include "harness.h"
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MIN_SAMPLES = 3, MAX_SAMPLES = 20001, MAX_OWNED = 16 };
static const double BUDGET_NS = 0.7e9; // sampling time per workload

static cl_context context;
static cl_command_queue queue;
static cl_program program;
const char *current = "setup";

// ---- Errors, inputs and memory ----

_Noreturn void die(const char *what, const char *detail) {
    fprintf(stderr, "%s: %s %s\n", current, what, detail);
    exit(2);
}

void check_status(cl_int status, const char *file, int line) {
    if (status == CL_SUCCESS) return;
    fprintf(stderr, "%s: OpenCL error %d at %s:%d\n", current, status, file, line);
    exit(2);
}

void expect(size_t index, double got, double want, double tolerance) {
    if (fabs(got - want) <= tolerance) return;
    fprintf(stderr, "%s: element %zu is %.9g, expected %.9g\n", current, index, got, want);
    exit(1);
}

uint32_t hash(uint32_t i, uint32_t s) {
    uint32_t h = (i + 1 + s * 0x10000000u) * 2654435761u;
    return (h ^ (h >> 15)) * 2246822519u;
}

float unit(uint32_t i, uint32_t s) { return (float)((hash(i, s) >> 22) + 1) / 1024.0f; }

// What the running workload has allocated; release_all() frees it.
static void *arrays[MAX_OWNED];
static cl_mem buffers[MAX_OWNED];
static int array_count, buffer_count;

void *zeros(size_t bytes) {
    void *p = array_count < MAX_OWNED ? calloc(bytes, 1) : NULL;
    if (!p) die("cannot allocate", "an array");
    return arrays[array_count++] = p;
}

float *floats(int n, uint32_t stream, float offset, float scale) {
    float *p = zeros(n * sizeof *p);
    for (int i = 0; i < n; i++) p[i] = offset + scale * unit(i, stream);
    return p;
}

uint32_t *words(int n) {
    uint32_t *p = zeros(n * sizeof *p);
    for (int i = 0; i < n; i++) p[i] = hash(i, 0);
    return p;
}

cl_mem upload(void *data, size_t bytes) {
    if (buffer_count == MAX_OWNED) die("cannot allocate", "a buffer");
    cl_int status;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, data, &status);
    CL(status);
    return buffers[buffer_count++] = buffer;
}

void download(cl_mem buffer, void *data, size_t bytes) {
    CL(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, data, 0, NULL, NULL));
}

void release_all(void) {
    while (buffer_count) CL(clReleaseMemObject(buffers[--buffer_count]));
    while (array_count) free(arrays[--array_count]);
}

// ---- Launching and timing ----

Launch prepare(const char *name, size_t grid_x, size_t grid_y, size_t block_x, size_t block_y) {
    cl_int status;
    cl_kernel kernel = clCreateKernel(program, name, &status);
    CL(status);
    return (Launch){.kernel = kernel,
                    .dims = grid_y * block_y > 1 ? 2 : 1,
                    .global = {grid_x * block_x, grid_y * block_y},
                    .local = {block_x, block_y},
                    .batch = 1};
}

void run(const Launch *l) {
    for (int i = 0; i < l->batch; i++)
        CL(clEnqueueNDRangeKernel(queue, l->kernel, l->dims, NULL, l->global, l->local, 0, NULL,
                                  NULL));
    CL(clFinish(queue));
}

static double now_ns(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec * 1e9 + (double)t.tv_nsec;
}

static int ascending(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

void measure(const Launch *l) {
    static double samples[MAX_SAMPLES];
    int count = 0;
    double deadline = now_ns() + BUDGET_NS;
    while (count < MIN_SAMPLES || (count < MAX_SAMPLES && now_ns() < deadline)) {
        double start = now_ns();
        run(l);
        samples[count++] = (now_ns() - start) / l->batch;
    }
    qsort(samples, count, sizeof *samples, ascending);
    double median = (samples[(count - 1) / 2] + samples[count / 2]) / 2;
    printf("%s %.0f %.0f\n", current, median, samples[0]);
    fflush(stdout);
}

// ---- Start-up ----

// The CPU device of the first platform that has one and `wanted` in its name.
static cl_device_id find_device(const char *wanted) {
    cl_platform_id platforms[16];
    cl_uint count = 0;
    if (clGetPlatformIDs(16, platforms, &count) != CL_SUCCESS) count = 0;
    for (cl_uint i = 0; i < count && i < 16; i++) {
        char name[256], version[256];
        cl_device_id device;
        CL(clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL));
        if (!strstr(name, wanted) ||
            clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 1, &device, NULL) != CL_SUCCESS)
            continue;
        CL(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL));
        CL(clGetDeviceInfo(device, CL_DRIVER_VERSION, sizeof version, version, NULL));
        fprintf(stderr, "device: %s, driver %s\n", name, version);
        return device;
    }
    die("no OpenCL platform with a CPU device has a name containing", wanted);
}

// Builds the file that PEER_KERNELS names, or ./kernels.cl, with the options
// in PEER_OPTIONS, if any.
static void build_program(cl_device_id device) {
    static char text[1 << 16];
    const char *path = getenv("PEER_KERNELS"), *source = text;
    if (!path) path = "kernels.cl";
    FILE *file = fopen(path, "rb");
    if (!file) die("cannot open", path);
    size_t length = fread(text, 1, sizeof text, file);
    if (length == 0 || !feof(file)) die("cannot read all of", path);
    fclose(file);

    cl_int status;
    program = clCreateProgramWithSource(context, 1, &source, &length, &status);
    CL(status);
    if (clBuildProgram(program, 1, &device, getenv("PEER_OPTIONS"), NULL, NULL) == CL_SUCCESS)
        return;
    CL(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &length));
    char *log = zeros(length + 1);
    CL(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, length, log, NULL));
    die("the kernels do not build:\n", log);
}

void open_runtime(const char *platform) {
    cl_int status;
    cl_device_id device = find_device(platform);
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    CL(status);
    queue = clCreateCommandQueue(context, device, 0, &status);
    CL(status);
    build_program(device);
}

void close_runtime(void) {
    CL(clReleaseProgram(program));
    CL(clReleaseCommandQueue(queue));
    CL(clReleaseContext(context));
}
