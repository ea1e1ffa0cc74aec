// Times the kernels of kernels.cl on an OpenCL CPU runtime. See README.md.
//
//   opencl_peer PLATFORM [WORKLOAD...]
//
// Each workload is launched once and checked against a scalar reference (which
// also pays for compilation and page faults), then timed. Standard output gets
// one line per workload, `name median_ns min_ns`. Exit status: 0 on success,
// 1 on a wrong result, 2 on any other error. A workload of the suite runs only
// if it is named.

#include "workloads.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    Launch (*set_up)(int size);
    int size;
    enum { FIXED, LENGTH, SIDE } growth; // how the size follows BENCH_SCALE
} Workload;

static const Workload WORKLOADS[] = {
    {"launch_sync", empty, 1, FIXED},
    {"launch_batch", empty, 1000, FIXED},
    {"saxpy", saxpy, 1 << 24, LENGTH},
    {"saxpy_small", saxpy, 1 << 14, FIXED},
    {"reduce", reduce, 1 << 24, LENGTH},
    {"matmul", matmul, 1024, FIXED},
    {"transpose", transpose, 4096, SIDE},
    {"stencil", stencil, 4096, SIDE},
    {"histogram", histogram, 1 << 24, LENGTH},
    {"mandelbrot", mandelbrot, 1024, FIXED},
    {"nbody", nbody, 8192, FIXED},
    {"black_scholes", black_scholes, 1 << 22, LENGTH},
    {"scan", scan, 1 << 22, LENGTH},
    {"spmv", spmv, 1 << 18, LENGTH},
    {"softmax", softmax, 4096, LENGTH},
    {"convolution", convolution, 2048, SIDE},
    {"bitonic", bitonic, 1 << 23, LENGTH},
    {"hash", hash_rounds, 1 << 21, FIXED},
    {"raycast", raycast, 1024, FIXED},
    {"matmul_naive", matmul_naive, 512, FIXED},
    {"sepia", sepia, 2048, SIDE},
};
enum { WORKLOAD_COUNT = sizeof WORKLOADS / sizeof *WORKLOADS };

static const Workload *find_workload(const char *name) {
    for (int i = 0; i < WORKLOAD_COUNT; i++)
        if (strcmp(WORKLOADS[i].name, name) == 0) return &WORKLOADS[i];
    return NULL;
}

static int requested_scale(void) {
    const char *text = getenv("BENCH_SCALE");
    if (!text || !*text) return 1;
    char *end;
    long factor = strtol(text, &end, 10);
    if (*end || factor < 1 || factor > 64)
        die("BENCH_SCALE is not a whole number from 1 to 64:", text);
    return (int)factor;
}

// The size at which a streaming workload has about `factor` times its data.
static int scaled_size(const Workload *w, int factor) {
    if (w->growth == SIDE) return (int)sqrt((double)w->size * w->size * factor) / 32 * 32;
    return w->growth == LENGTH ? w->size * factor : w->size;
}

int main(int argc, char **argv) {
    if (argc < 2) die("usage:", "opencl_peer PLATFORM [WORKLOAD...]");
    int factor = requested_scale();
    open_runtime(argv[1]);

    int count = argc > 2 ? argc - 2 : WORKLOAD_COUNT;
    for (int i = 0; i < count; i++) {
        current = argc > 2 ? argv[i + 2] : WORKLOADS[i].name;
        const Workload *w = find_workload(current);
        Launch l = w ? w->set_up(scaled_size(w, factor)) : replay(current);
        measure(&l);
        CL(clReleaseKernel(l.kernel));
        release_all();
    }
    close_runtime();
    return 0;
}
