// Lets one source be OpenCL C and CUDA C. It is written as CUDA C, but for the words below.
// A slice is a pointer and a length, so each kernel has the arguments of its Rust twin.

#ifndef __CUDACC__

#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define KERNEL kernel void
#define FUNCTION static inline
#define IN(T, name) global const T *restrict name, ulong name##_len
#define OUT(T, name) global T *restrict name, ulong name##_len
#define GLOBAL global
#define SHARED local
#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)
#define THREAD_X get_local_id(0)
#define THREAD_Y get_local_id(1)
#define BLOCK_X get_group_id(0)
#define BLOCK_Y get_group_id(1)
#define GLOBAL_X get_global_id(0)
#define GLOBAL_Y get_global_id(1)
#define GRID_THREADS_X get_global_size(0)
#define make_float2 (float2)
#define make_float4 (float4)
#define __float_as_uint as_uint
#define __uint_as_float as_float
#define atomicAdd atomic_add
#define cosf cos
#define erff erf
#define expf exp
#define fabsf fabs
#define floorf floor
#define fmaxf fmax
#define fminf fmin
#define logf log
#define powf pow
#define roundf round
#define sinf sin
#define sqrtf sqrt
#define tanhf tanh

// The type of a thread's index. OpenCL gives size_t, and the choice matters to a CPU's vectoriser.
#ifndef INDEX
#define INDEX int
#endif

#else

#define KERNEL extern "C" __global__ void
#define FUNCTION __device__ inline
#define IN(T, name) const T *__restrict__ name, size_t name##_len
#define OUT(T, name) T *__restrict__ name, size_t name##_len
#define GLOBAL
#define SHARED __shared__
#define SYNC() __syncthreads()
#define THREAD_X threadIdx.x
#define THREAD_Y threadIdx.y
#define BLOCK_X blockIdx.x
#define BLOCK_Y blockIdx.y
#define GLOBAL_X (blockIdx.x * blockDim.x + threadIdx.x)
#define GLOBAL_Y (blockIdx.y * blockDim.y + threadIdx.y)
#define GRID_THREADS_X (gridDim.x * blockDim.x)
#define INDEX int
typedef unsigned char uchar;
typedef unsigned long ulong;

#endif
