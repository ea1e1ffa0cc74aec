// A file of cases is compiled twice: to PTX, where each is a kernel, and for the host, where each is a
// function of the same name that gives what one block should.
//
// Each thread has three words of input, `a`, `b` and `c`, and one of output. A case's name starts with
// the type that its inputs are drawn for.

typedef unsigned long long u64;
typedef long long s64;
typedef unsigned u32;
typedef int s32;
typedef unsigned short u16;

constexpr int THREADS = 128;

#if defined(__CUDA__) && !defined(__NVCC__)
// clang, with no toolkit.
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __CUDACC__
#include <__clang_cuda_builtin_vars.h>
#endif

#ifdef __CUDACC__
#define BOTH __host__ __device__
#define DEVICE __device__
#define CONSTANT __constant__
#define KERNEL(name, ...)                                                                  \
    extern "C" __global__ void name(const u64 *in, u64 *out) {                             \
        const u32 t = threadIdx.x, i = blockIdx.x * THREADS + t;                           \
        [[maybe_unused]] const u64 a = in[3 * i], b = in[3 * i + 1], c = in[3 * i + 2];    \
        out[i] = ordered([&]() { __VA_ARGS__; }());                                        \
    }
#define EXPECT(name, ulps, ...)
#else
#define BOTH
#define DEVICE
#define CONSTANT
#define KERNEL(name, ...)
// It gives how far a result may be from the expected one. `A(u)` is the `a` of thread `u`.
#define EXPECT(name, ulps, ...)                                                            \
    extern "C" u64 name(const u64 *in, u64 *out) {                                         \
        [[maybe_unused]] auto A = [&](u32 u) { return in[3 * u]; };                        \
        for (u32 t = 0; t < THREADS; t++) {                                                \
            [[maybe_unused]] const u64 a = in[3 * t], b = in[3 * t + 1], c = in[3 * t + 2];\
            out[t] = ordered([&]() { __VA_ARGS__; }());                                    \
        }                                                                                  \
        return ulps;                                                                       \
    }
#endif

#define NEAR(name, ulps, device, host) KERNEL(name, return device) EXPECT(name, ulps, return host)
#define CASE(name, device, host) NEAR(name, 0, device, host)
#define SAME(name, ...) KERNEL(name, __VA_ARGS__) EXPECT(name, 0, __VA_ARGS__)

template <class To, class From> BOTH To as(From from) {
    To to;
    __builtin_memcpy(&to, &from, sizeof to);
    return to;
}

BOTH inline float F(u64 bits) { return as<float>(u32(bits)); }
BOTH inline double D(u64 bits) { return as<double>(bits); }

// A result as a word. Neighbouring floats differ by 1, and all NaNs are one.
template <class T> BOTH u64 ordered(T integer) { return u64(integer); }
BOTH inline u64 ordered(double x) {
    s64 bits = as<s64>(x);
    return x != x ? ~0ull >> 1 : bits < 0 ? bits ^ (~0ull >> 1) : bits;
}
BOTH inline u64 ordered(float x) {
    s32 bits = as<s32>(x);
    return x != x ? ~0ull >> 1 : s64(bits < 0 ? bits ^ 0x7fffffff : bits);
}
