// What clang has beyond the standard: builtins, vectors, narrow floats and aliases.

#include <gpuintrin.h>
#include <initializer_list>
#include <inttypes.h>
#include <math.h>

typedef float float2 __attribute__((ext_vector_type(2)));
typedef int int2 __attribute__((ext_vector_type(2)));

// Each thread writes pairs: a builtin's result, and the same from <math.h>.
__gpu_kernel void builtins(double *out) {
  float x = __gpu_thread_id_x() * 0.25f + 0.25f, sine, cosine, whole;
  float2 v = {1, x};
  _Float16 narrow = x;
  int power, same_power;
  __builtin_sincosf(x, &sine, &cosine);
  double pairs[] = {
      sine, sinf(x), cosine, cosf(x),
      __builtin_frexpf(x, &power), frexpf(x, &same_power), double(power), double(same_power),
      __builtin_modff(x, &whole), x - truncf(x), whole, truncf(x),
      double(__builtin_lroundf(-x)), roundf(-x), double(__builtin_llrint(x)), rint(x),
      __builtin_elementwise_exp(v).y, expf(x), __builtin_elementwise_pow(v, v + 1).y, powf(x, x + 1),
      __builtin_elementwise_fmod(v, float2(0.75f)).y, fmodf(x, 0.75f),
      __builtin_logf16(narrow), _Float16(logf(x)), __builtin_ldexpf16(narrow, 2), x * 4,
      double(isgreater(x, 2.f) + 2 * isunordered(x, nanf(""))), x > 2 ? 3.0 : 2.0,
  };
  for (double result : pairs)
    out[__gpu_thread_id_x()] = result, out += __gpu_num_threads_x();
}

__gpu_kernel void divide(int *out, int by) { *out = (int2{6, *out} / int2{by, 2}).x; }

// The bits of each number as a `__bf16`: from a `double`, and from a `float`.
__gpu_kernel void to_bfloat(const double *xs, uint16_t *out) {
  unsigned i = __gpu_thread_id_x();
  out[2 * i] = __builtin_bit_cast(uint16_t, __bf16(xs[i]));
  out[2 * i + 1] = __builtin_bit_cast(uint16_t, __bf16(float(xs[i])));
}

extern "C" {
int base = 100;
int twice(int x) { return 2 * x; }
extern int other_base __attribute__((alias("base")));
}

__gpu_kernel void aliased(int *out) {
  for (int step : {1, 20})
    *out += twice(step) + other_base;
}

[[clang::loader_uninitialized]] static __gpu_local int tile[2];

static int swap(int x) {
  tile[__gpu_thread_id_x()] = x;
  __gpu_sync_threads();
  x = tile[1 - __gpu_thread_id_x()];
  __gpu_sync_threads();
  return x;
}

// One function with a barrier, called both by name and through a pointer.
__gpu_kernel void swap_twice(int *out, int which) {
  int (*const steps[])(int) = {[](int x) { return 2 * x; }, swap};
  out[__gpu_thread_id_x()] = steps[which](swap(__gpu_thread_id_x()) * 10 + __gpu_thread_id_x());
}
