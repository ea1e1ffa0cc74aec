#include <assert.h>
#include <stdio.h>

__device__ void rotate(unsigned *tile, unsigned t) {
    tile[t] = tile[(t + 1) % 64]; // The race is here.
}

extern "C" __global__ void racy(unsigned *out) {
    __shared__ unsigned tile[64];
    tile[threadIdx.x] = out[threadIdx.x];
    __syncthreads();
    rotate(tile, threadIdx.x);
    __syncthreads();
    out[threadIdx.x] = tile[threadIdx.x ^ 1];
}

extern "C" __global__ void half_atomic(unsigned *out) {
    if (threadIdx.x == 3)
        out[0] = 1;
    else
        atomicAdd(out, 1); // This one is in a header.
}

extern "C" __global__ void asserts(unsigned *out) {
    assert(threadIdx.x + out[0] != 37);
}

extern "C" __global__ void prints(unsigned *out) {
    unsigned t = threadIdx.x + out[0];
    if (t == 1)
        printf("> %d|%-4u|%#06x|%lld|%c|%%", -int(t), t, 255 * t, -(1ll << 40) * t, 'a' + t);
    __syncthreads();
    if (t == 2)
        printf("|%8.3f|%e|%g|%.*s|%s\n", t / 3.0f, 1e10 * t, 0.5 * t, int(t), "cut", t % 2 ? "odd" : "even");
    __syncthreads();
    if (t < 1)
        printf(out[1] ? "> yes\n" : "> no %u\n", t);
}

__constant__ unsigned weights[4];
extern "C" __global__ void overruns(unsigned *out) {
    out[threadIdx.x] = weights[threadIdx.x];
}

extern "C" __global__ void lacks_arguments(unsigned *out) {
    if (threadIdx.x == 0) {
        printf("%u %u %s\n", out[0]);
        assert(out[0] == 1);
    }
}
