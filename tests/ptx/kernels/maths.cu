// CUDA's maths functions against the C library's for `long double`, within the errors that CUDA's
// programming guide states.

#include <math.h>

#include "cases.h"

#define ONE(name, single_ulps, double_ulps)                                  \
    NEAR(f32_##name, single_ulps, name##f(F(a)), float(name##l(F(a))))       \
    NEAR(f64_##name, double_ulps, name(D(a)), double(name##l(D(a))))
#define TWO(name, single_ulps, double_ulps)                                              \
    NEAR(f32_##name, single_ulps, name##f(F(a), F(b)), float(name##l(F(a), F(b))))       \
    NEAR(f64_##name, double_ulps, name(D(a), D(b)), double(name##l(D(a), D(b))))

ONE(sin, 2, 2) ONE(cos, 2, 2) ONE(tan, 4, 2) ONE(asin, 2, 2) ONE(acos, 2, 2) ONE(atan, 2, 2)
ONE(sinh, 3, 2) ONE(cosh, 2, 1) ONE(tanh, 2, 1) ONE(asinh, 3, 3) ONE(acosh, 4, 3) ONE(atanh, 3, 2)
ONE(exp, 2, 1) ONE(exp2, 2, 1) ONE(exp10, 2, 1) ONE(expm1, 1, 1)
ONE(log, 1, 1) ONE(log2, 1, 1) ONE(log10, 2, 1) ONE(log1p, 1, 1)
ONE(erf, 2, 2) ONE(erfc, 4, 5) ONE(cbrt, 1, 1)
ONE(round, 0, 0) ONE(rint, 0, 0) ONE(floor, 0, 0) ONE(ceil, 0, 0) ONE(trunc, 0, 0) ONE(logb, 0, 0)
TWO(atan2, 3, 2) TWO(pow, 4, 2) TWO(hypot, 3, 2) TWO(fmod, 0, 0) TWO(remainder, 0, 0)
TWO(copysign, 0, 0)

NEAR(f32_rsqrt, 2, rsqrtf(F(a)), float(1 / sqrtl(F(a))))
NEAR(f64_rsqrt, 1, rsqrt(D(a)), double(1 / sqrtl(D(a))))
SAME(f32_ldexp, return ldexpf(F(a), s32(b % 601) - 300))
SAME(f64_frexp, int power; return frexp(D(a), &power))
