// What the workloads share: inputs, memory, launches, checks and timing.
// A failed call ends the program.

#ifndef HARNESS_H
#define HARNESS_H

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stddef.h>
#include <stdint.h>

enum { BLOCK = 256 };

extern const char *current; // the running workload, for messages

_Noreturn void die(const char *what, const char *detail);
void check_status(cl_int status, const char *file, int line);
#define CL(status) check_status(status, __FILE__, __LINE__)

// Exits unless |got - want| <= tolerance; a NaN never passes.
void expect(size_t index, double got, double want, double tolerance);

// All inputs come from this hash of the element index i and a stream number s.
uint32_t hash(uint32_t i, uint32_t s);

// One of the 1024 values k / 1024 in (0, 1], so many sums are exact in float.
float unit(uint32_t i, uint32_t s);

// These allocate for the running workload, until release_all().
void *zeros(size_t bytes);
// n floats, element i being offset + scale * unit(i, stream).
float *floats(int n, uint32_t stream, float offset, float scale);
// n words, element i being hash(i, 0).
uint32_t *words(int n);
// A buffer that the runtime allocates, holding a copy of `data`.
cl_mem upload(void *data, size_t bytes);
void release_all(void);

void download(cl_mem buffer, void *data, size_t bytes);

typedef struct {
    cl_kernel kernel;
    cl_uint dims, arg_count;
    size_t global[2], local[2];
    int batch; // enqueues per clFinish
} Launch;

// A launch of grid_x by grid_y blocks, each of block_x by block_y work-items.
Launch prepare(const char *name, size_t grid_x, size_t grid_y, size_t block_x, size_t block_y);

// Appends one kernel argument.
#define ARG(launch, type, value) \
    CL(clSetKernelArg((launch).kernel, (launch).arg_count++, sizeof(type), &(type){value}))

void run(const Launch *l);

// Samples the wall time per launch until the budget is spent, and prints it.
void measure(const Launch *l);

// Builds the kernels for the CPU device of a platform with `platform` in its name.
void open_runtime(const char *platform);
void close_runtime(void);

#endif
