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

/* The functions of <complex.h> that C++'s `std::complex` rests on too. `f` ends the names for `T`. */
#define COMPLEX(T, f)                                                                                                  \
  API T cabs##f(_Complex T z) { return __builtin_hypot##f(__real__ z, __imag__ z); }                                   \
  API T carg##f(_Complex T z) { return __builtin_atan2##f(__imag__ z, __real__ z); }                                   \
  API _Complex T cexp##f(_Complex T z) {                                                                               \
    T length = __builtin_exp##f(__real__ z);                                                                           \
    return __builtin_complex(length * __builtin_cos##f(__imag__ z), length * __builtin_sin##f(__imag__ z));            \
  }                                                                                                                    \
  API _Complex T clog##f(_Complex T z) { return __builtin_complex(__builtin_log##f(cabs##f(z)), carg##f(z)); }         \
  API _Complex T cpow##f(_Complex T z, _Complex T power) { return z == 0 ? z : cexp##f(power * clog##f(z)); }          \
  API _Complex T csqrt##f(_Complex T z) {                                                                              \
    T x = __real__ z, y = __imag__ z, larger = __builtin_sqrt##f((__builtin_fabs##f(x) + cabs##f(z)) / 2);             \
    T smaller = larger == 0 ? 0 : __builtin_fabs##f(y) / (2 * larger);                                                 \
    return __builtin_complex(x < 0 ? smaller : larger, __builtin_copysign##f(x < 0 ? larger : smaller, y));            \
  }
COMPLEX(float, f)
COMPLEX(double, )
