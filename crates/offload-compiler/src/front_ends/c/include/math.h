/* <math.h> for kernels. Each function gives the same bits on every device, and in Rust kernels.
 * None sets `errno`, and rounding is always to nearest. */

#ifndef __OFFLOAD_MATH_H
#define __OFFLOAD_MATH_H

#include <__offload.h>
#include <stdlib.h>

typedef float float_t;
typedef double double_t;

#define HUGE_VAL __builtin_huge_val()
#define HUGE_VALF __builtin_huge_valf()
#undef INFINITY
#define INFINITY __builtin_inff()
#undef NAN
#define NAN __builtin_nanf("")

#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4
#define FP_ILOGB0 (-2147483647 - 1)
#define FP_ILOGBNAN (-2147483647 - 1)

#define M_E 2.718281828459045
#define M_LOG2E 1.4426950408889634
#define M_LOG10E 0.4342944819032518
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_PI 3.141592653589793
#define M_PI_2 1.5707963267948966
#define M_PI_4 0.7853981633974483
#define M_1_PI 0.3183098861837907
#define M_2_PI 0.6366197723675814
#define M_2_SQRTPI 1.1283791670955126
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 0.7071067811865476

/* In C++, `name` also takes floats. Integers and mixed types still go to the `double` function. */
#ifdef __cplusplus
#define __OFFLOAD_OVERLOAD(__name, __result, __params, __arguments)                                \
  template <class __T, class = typename __offload_only_float<__T>::__type>                         \
  __OFFLOAD_INLINE __result __name __params {                                                      \
    return __name##f __arguments;                                                                  \
  }                                                                                                \
  namespace std {                                                                                  \
  using ::__name, ::__name##f;                                                                     \
  }
template <class> struct __offload_only_float {};
template <> struct __offload_only_float<float> {
  typedef float __type;
};
#else
#define __OFFLOAD_OVERLOAD(__name, __result, __params, __arguments)
#endif

#define __OFFLOAD_FUNCTION(__name, __params, __arguments)                                          \
  __OFFLOAD_BEGIN                                                                                  \
  float __name##f __params(float);                                                                 \
  double __name __params(double);                                                                  \
  __OFFLOAD_END                                                                                    \
  __OFFLOAD_OVERLOAD(__name, float, __params(__T), __arguments)

#define __OFFLOAD_X(__T) (__T __x)
#define __OFFLOAD_XY(__T) (__T __x, __T __y)
#define __OFFLOAD_XYZ(__T) (__T __x, __T __y, __T __z)
#define __OFFLOAD_POWER(__T) (__T __x, int __y)
#define __OFFLOAD_TO_POWER(__T) (__T __x, int *__y)
#define __OFFLOAD_TO_WHOLE(__T) (__T __x, __T *__y)
#define __OFFLOAD_TO_QUOTIENT(__T) (__T __x, __T __y, int *__z)
#define __OFFLOAD_1(__name) __OFFLOAD_FUNCTION(__name, __OFFLOAD_X, (__x))
#define __OFFLOAD_2(__name) __OFFLOAD_FUNCTION(__name, __OFFLOAD_XY, (__x, __y))

__OFFLOAD_1(fabs) __OFFLOAD_1(sqrt) __OFFLOAD_1(cbrt) __OFFLOAD_2(hypot) __OFFLOAD_2(pow)
__OFFLOAD_1(floor) __OFFLOAD_1(ceil) __OFFLOAD_1(trunc) __OFFLOAD_1(round)
__OFFLOAD_1(rint) __OFFLOAD_1(nearbyint)
__OFFLOAD_2(fmin) __OFFLOAD_2(fmax) __OFFLOAD_2(fdim) __OFFLOAD_2(copysign)
__OFFLOAD_2(fmod) __OFFLOAD_2(remainder) __OFFLOAD_2(nextafter)
__OFFLOAD_1(exp) __OFFLOAD_1(exp2) __OFFLOAD_1(exp10) __OFFLOAD_1(expm1)
__OFFLOAD_1(log) __OFFLOAD_1(log2) __OFFLOAD_1(log10) __OFFLOAD_1(log1p) __OFFLOAD_1(logb)
__OFFLOAD_1(sin) __OFFLOAD_1(cos) __OFFLOAD_1(tan)
__OFFLOAD_1(asin) __OFFLOAD_1(acos) __OFFLOAD_1(atan) __OFFLOAD_2(atan2)
__OFFLOAD_1(sinh) __OFFLOAD_1(cosh) __OFFLOAD_1(tanh)
__OFFLOAD_1(asinh) __OFFLOAD_1(acosh) __OFFLOAD_1(atanh)
__OFFLOAD_1(erf) __OFFLOAD_1(erfc) __OFFLOAD_1(tgamma) __OFFLOAD_1(lgamma)
__OFFLOAD_FUNCTION(fma, __OFFLOAD_XYZ, (__x, __y, __z))
__OFFLOAD_FUNCTION(ldexp, __OFFLOAD_POWER, (__x, __y))
__OFFLOAD_FUNCTION(scalbn, __OFFLOAD_POWER, (__x, __y))
__OFFLOAD_FUNCTION(frexp, __OFFLOAD_TO_POWER, (__x, __y))
__OFFLOAD_FUNCTION(modf, __OFFLOAD_TO_WHOLE, (__x, __y))
__OFFLOAD_FUNCTION(remquo, __OFFLOAD_TO_QUOTIENT, (__x, __y, __z))

#define __OFFLOAD_TO_INTEGER(__name, __result, __round)                                            \
  __OFFLOAD_INLINE __result __name##f(float __x) { return (__result)__round##f(__x); }             \
  __OFFLOAD_INLINE __result __name(double __x) { return (__result)__round(__x); }                  \
  __OFFLOAD_OVERLOAD(__name, __result, (__T __x), (__x))
__OFFLOAD_TO_INTEGER(lround, long, round)
__OFFLOAD_TO_INTEGER(llround, long long, round)
__OFFLOAD_TO_INTEGER(lrint, long, rint)
__OFFLOAD_TO_INTEGER(llrint, long long, rint)

__OFFLOAD_BEGIN
int ilogbf(float __x);
int ilogb(double __x);
__OFFLOAD_END
__OFFLOAD_OVERLOAD(ilogb, int, (__T __x), (__x))

__OFFLOAD_INLINE void sincosf(float __x, float *__sine, float *__cosine) {
  *__sine = sinf(__x), *__cosine = cosf(__x);
}
__OFFLOAD_INLINE void sincos(double __x, double *__sine, double *__cosine) {
  *__sine = sin(__x), *__cosine = cos(__x);
}

/* Every NaN that these give is the same one. */
__OFFLOAD_INLINE float nanf(const char *__payload) { return (void)__payload, NAN; }
__OFFLOAD_INLINE double nan(const char *__payload) { return (void)__payload, NAN; }

#define __OFFLOAD_CLASS(__x)                                                                       \
  __builtin_fpclassify(FP_NAN, FP_INFINITE, FP_NORMAL, FP_SUBNORMAL, FP_ZERO, __x)

#ifdef __cplusplus
#define __OFFLOAD_TEST(__name, __result, __test)                                                   \
  __OFFLOAD_INLINE __result __name(double __x) { return __test(__x); }                             \
  template <class __T, class = typename __offload_only_float<__T>::__type>                         \
  __OFFLOAD_INLINE __result __name(__T __x) {                                                      \
    return __test(__x);                                                                            \
  }                                                                                                \
  namespace std {                                                                                  \
  using ::__name;                                                                                  \
  }
__OFFLOAD_TEST(fpclassify, int, __OFFLOAD_CLASS)
__OFFLOAD_TEST(isfinite, bool, __builtin_isfinite)
__OFFLOAD_TEST(isinf, bool, __builtin_isinf)
__OFFLOAD_TEST(isnan, bool, __builtin_isnan)
__OFFLOAD_TEST(isnormal, bool, __builtin_isnormal)
__OFFLOAD_TEST(signbit, bool, __builtin_signbit)

#define __OFFLOAD_COMPARISON(__name)                                                               \
  __OFFLOAD_INLINE bool __name(double __x, double __y) { return __builtin_##__name(__x, __y); }    \
  namespace std {                                                                                  \
  using ::__name;                                                                                  \
  }
__OFFLOAD_COMPARISON(isgreater)
__OFFLOAD_COMPARISON(isgreaterequal)
__OFFLOAD_COMPARISON(isless)
__OFFLOAD_COMPARISON(islessequal)
__OFFLOAD_COMPARISON(islessgreater)
__OFFLOAD_COMPARISON(isunordered)

namespace std {
using ::nan, ::nanf;
}
#else
#define fpclassify(__x) __OFFLOAD_CLASS(__x)
#define isfinite(__x) __builtin_isfinite(__x)
#define isinf(__x) __builtin_isinf(__x)
#define isnan(__x) __builtin_isnan(__x)
#define isnormal(__x) __builtin_isnormal(__x)
#define signbit(__x) __builtin_signbit(__x)
#define isgreater(__x, __y) __builtin_isgreater(__x, __y)
#define isgreaterequal(__x, __y) __builtin_isgreaterequal(__x, __y)
#define isless(__x, __y) __builtin_isless(__x, __y)
#define islessequal(__x, __y) __builtin_islessequal(__x, __y)
#define islessgreater(__x, __y) __builtin_islessgreater(__x, __y)
#define isunordered(__x, __y) __builtin_isunordered(__x, __y)
#endif

#endif
