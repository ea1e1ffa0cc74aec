/* What the host's C and C++ headers declare, and a device can have. */

#pragma once

#include "state.h"

API int strncmp(const char *left, const char *right, size_t count) {
  for (; count--; left++, right++)
    if (*left != *right || !*left)
      return (unsigned char)*left - (unsigned char)*right;
  return 0;
}

API int strcmp(const char *left, const char *right) { return strncmp(left, right, SIZE_MAX); }

API char *strcpy(char *to, const char *from) { return __builtin_memcpy(to, from, __builtin_strlen(from) + 1); }

API void *memchr(const void *start, int wanted, size_t count) {
  for (unsigned char *at = (unsigned char *)start; count--; at++)
    if (*at == (unsigned char)wanted)
      return at;
  return NULL;
}

API int abs(int x) { return __builtin_abs(x); }
API long labs(long x) { return __builtin_labs(x); }
API long long llabs(long long x) { return __builtin_llabs(x); }

/* The functions of <math.h> that the maths library lacks. `f` ends the names for `T`. */
#define REAL(T, f)                                                                                                     \
  API long lround##f(T x) { return (long)__builtin_round##f(x); }                                                      \
  API long long llround##f(T x) { return (long long)__builtin_round##f(x); }                                           \
  API long lrint##f(T x) { return (long)__builtin_rint##f(x); }                                                        \
  API long long llrint##f(T x) { return (long long)__builtin_rint##f(x); }                                             \
  API T nan##f(const char *) { return __builtin_nan##f(""); }                                                          \
  API int isnan##f(T x) { return __builtin_isnan(x); }                                                                 \
  API int isinf##f(T x) { return __builtin_isinf_sign(x); }                                                            \
  API int finite##f(T x) { return __builtin_isfinite(x); }                                                             \
  API void sincos##f(T x, T *sine, T *cosine) { *sine = __builtin_sin##f(x), *cosine = __builtin_cos##f(x); }
REAL(float, f)
REAL(double, )

/* The functions of <complex.h> that C++'s `std::complex` rests on too. */
#define COMPLEX(T, f)                                                                                                  \
  API T creal##f(_Complex T z) { return __real__ z; }                                                                  \
  API T cimag##f(_Complex T z) { return __imag__ z; }                                                                  \
  API _Complex T conj##f(_Complex T z) { return __builtin_complex(__real__ z, -__imag__ z); }                          \
  API T cabs##f(_Complex T z) { return __builtin_hypot##f(__real__ z, __imag__ z); }                                   \
  API T carg##f(_Complex T z) { return __builtin_atan2##f(__imag__ z, __real__ z); }                                   \
  API _Complex T cexp##f(_Complex T z) {                                                                               \
    T length = __builtin_exp##f(__real__ z);                                                                           \
    return __builtin_complex(length * __builtin_cos##f(__imag__ z), length * __builtin_sin##f(__imag__ z));            \
  }                                                                                                                    \
  API _Complex T clog##f(_Complex T z) { return __builtin_complex(__builtin_log##f(cabs##f(z)), carg##f(z)); }         \
  API _Complex T cpow##f(_Complex T z, _Complex T power) { return z == 0 ? z : cexp##f(power * clog##f(z)); }          \
  API _Complex T csinh##f(_Complex T z) {                                                                              \
    T x = __real__ z, y = __imag__ z;                                                                                  \
    return __builtin_complex(__builtin_sinh##f(x) * __builtin_cos##f(y), __builtin_cosh##f(x) * __builtin_sin##f(y));  \
  }                                                                                                                    \
  API _Complex T ccosh##f(_Complex T z) {                                                                              \
    T x = __real__ z, y = __imag__ z;                                                                                  \
    return __builtin_complex(__builtin_cosh##f(x) * __builtin_cos##f(y), __builtin_sinh##f(x) * __builtin_sin##f(y));  \
  }                                                                                                                    \
  API _Complex T ctanh##f(_Complex T z) {                                                                              \
    T x = __builtin_tanh##f(__real__ z), y = __builtin_tan##f(__imag__ z), scale = 1 + x * x * y * y;                  \
    T slope = 1 / __builtin_cosh##f(__real__ z);                                                                       \
    return __builtin_complex(x * (1 + y * y) / scale, y * slope * slope / scale);                                      \
  }                                                                                                                    \
  static inline _Complex T times_i##f(_Complex T z) { return __builtin_complex(-__imag__ z, __real__ z); }             \
  API _Complex T csin##f(_Complex T z) { return -times_i##f(csinh##f(times_i##f(z))); }                                \
  API _Complex T ccos##f(_Complex T z) { return ccosh##f(times_i##f(z)); }                                             \
  API _Complex T ctan##f(_Complex T z) { return -times_i##f(ctanh##f(times_i##f(z))); }                                \
  API _Complex T csqrt##f(_Complex T z) {                                                                              \
    T x = __real__ z, y = __imag__ z, larger = __builtin_sqrt##f((__builtin_fabs##f(x) + cabs##f(z)) / 2);             \
    T smaller = larger == 0 ? 0 : __builtin_fabs##f(y) / (2 * larger);                                                 \
    return __builtin_complex(x < 0 ? smaller : larger, __builtin_copysign##f(x < 0 ? larger : smaller, y));            \
  }
COMPLEX(float, f)
COMPLEX(double, )
