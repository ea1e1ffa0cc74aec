// The kernel. One image of it runs on NVIDIA, on AMD and on the CPU.

#include <gpuintrin.h>

__gpu_kernel void saxpy(float a, const float *x, float *y, unsigned n) {
    unsigned i = __gpu_block_id(0) * __gpu_num_threads(0) + __gpu_thread_id(0);
    if (i < n) y[i] = a * x[i] + y[i];
}
