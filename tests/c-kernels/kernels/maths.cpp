// Each function of <cmath>, for floats and for doubles.

#include <cmath>
#include <gpuintrin.h>

template <class T> static void every(const T *xs, const T *ys, T *out) {
  using namespace std;
  unsigned i = __gpu_thread_id_x();
  T x = xs[i], y = ys[i], whole;
  int power, quotient;
  static_assert(sizeof sin(x) == sizeof x && sizeof pow(x, 2) == sizeof(double));
  T results[] = {
      acos(x), acosh(x), asin(x), asinh(x), atan(x), atan2(x, y), atanh(x), cbrt(x), cos(x),
      cosh(x), exp(x), exp2(x), expm1(x), hypot(x, y), log(x), log10(x), log1p(x), log2(x),
      pow(x, y), sin(x), sinh(x), tan(x), tanh(x), sqrt(x), fma(x, y, x), x * y + x,
      erf(x), erfc(x), exp10(x), lgamma(x), tgamma(x),
      ceil(x), floor(x), trunc(x), round(x), rint(x), nearbyint(x), fabs(x), copysign(x, y),
      fdim(x, y), fmax(x, y), fmin(x, y), fmod(x, y), remainder(x, y), nextafter(x, y),
      frexp(x, &power), T(power), modf(x, &whole), whole, remquo(x, y, &quotient), T(quotient),
      ldexp(x, 3), scalbn(x, -2), T(ilogb(y)), logb(y), T(lround(y)), T(llrint(y)),
      T(isnan(x) + 2 * isinf(x) + 4 * signbit(y) + 8 * (fpclassify(x) == FP_SUBNORMAL)),
  };
  for (T result : results)
    out[i] = result, i += __gpu_num_threads_x();
}

__gpu_kernel void floats(const float *xs, const float *ys, float *out) { every(xs, ys, out); }
__gpu_kernel void doubles(const double *xs, const double *ys, double *out) { every(xs, ys, out); }
