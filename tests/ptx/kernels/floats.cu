// Rounding, against the processor's own in each mode. Narrow floats, against the code that CUDA's
// headers have for the host.

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <fenv.h>
#include <math.h>

#include "cases.h"

#ifndef __CUDACC__
template <class Compute> __attribute__((noipa)) auto call(Compute compute) { return compute(); }
template <class Compute> auto in_mode(int mode, Compute compute) {
    fesetround(mode);
    auto result = call(compute);
    fesetround(FE_TONEAREST);
    return result;
}

// Rounds to an odd last bit, so that a second rounding is as good as the only one.
template <class Compute> double to_odd(Compute compute) {
    double low = in_mode(FE_DOWNWARD, compute), high = in_mode(FE_UPWARD, compute);
    return as<u64>(low) & 1 ? low : high;
}

float flush(float x) { return fpclassify(x) == FP_SUBNORMAL ? copysignf(0, x) : x; }
float least(float x, float y) { return x == y ? (signbit(x) ? x : y) : isnan(x) ? y : y < x ? y : x; }

// A conversion to an integer saturates, and `nan` is what a NaN gives.
template <class T> T saturate(long double x, T low, T high, T nan) {
    return isnan(x) ? nan : x <= low ? low : x >= high ? high : T(x);
}
#endif

#define ROUNDED(name, arguments, suffix, mode, case, host) \
    CASE(case##_##suffix, name##_##suffix arguments, in_mode(mode, [&] { return host; }))
#define MODES(case, name, arguments, host)                    \
    ROUNDED(name, arguments, rn, FE_TONEAREST, case, host)    \
    ROUNDED(name, arguments, rz, FE_TOWARDZERO, case, host)   \
    ROUNDED(name, arguments, ru, FE_UPWARD, case, host)       \
    ROUNDED(name, arguments, rd, FE_DOWNWARD, case, host)

MODES(f32_add, __fadd, (F(a), F(b)), F(a) + F(b))
MODES(f32_sub, __fsub, (F(a), F(b)), F(a) - F(b))
MODES(f32_mul, __fmul, (F(a), F(b)), F(a) * F(b))
MODES(f32_div, __fdiv, (F(a), F(b)), F(a) / F(b))
MODES(f32_rcp, __frcp, (F(a)), 1 / F(a))
MODES(f32_sqrt, __fsqrt, (F(a)), sqrtf(F(a)))
MODES(f32_fma, __fmaf, (F(a), F(b), F(c)), fmaf(F(a), F(b), F(c)))
MODES(f64_add, __dadd, (D(a), D(b)), D(a) + D(b))
MODES(f64_mul, __dmul, (D(a), D(b)), D(a) * D(b))
MODES(f64_div, __ddiv, (D(a), D(b)), D(a) / D(b))
MODES(f64_sqrt, __dsqrt, (D(a)), sqrt(D(a)))
MODES(f64_fma, __fma, (D(a), D(b), D(c)), fma(D(a), D(b), D(c)))
MODES(f64_narrow, __double2float, (D(a)), float(D(a)))
MODES(int_s32_f32, __int2float, (s32(a)), float(s32(a)))
MODES(int_u32_f32, __uint2float, (u32(a)), float(u32(a)))
MODES(int_s64_f32, __ll2float, (s64(a)), float(s64(a)))
MODES(int_u64_f32, __ull2float, (a), float((long double)a))
MODES(int_s64_f64, __ll2double, (s64(a)), double(s64(a)))
MODES(int_u64_f64, __ull2double, (a), double((long double)a))
MODES(f32_s32, __float2int, (F(a)), saturate<s32>(rintf(F(a)), 1 << 31, ~0u >> 1, 0))
MODES(f32_u64, __float2ull, (F(a)), saturate<u64>(rintf(F(a)), 0, ~0ull, 1ull << 63))
MODES(f64_u32, __double2uint, (D(a)), saturate<u32>(rint(D(a)), 0, ~0u, 1u << 31))
MODES(f64_s64, __double2ll, (D(a)), saturate<s64>(rint(D(a)), 1ull << 63, ~0ull >> 1, 1ull << 63))

#define ON_FLOATS(text) \
    ({ float r; asm(text : "=f"(r) : "f"(F(a)), "f"(F(b)), "f"(F(c))); r; })

CASE(f32_ftz, ON_FLOATS("mul.rn.ftz.f32 %0, %1, %2;"), flush(flush(F(a)) * flush(F(b))))
CASE(f32_sat, __saturatef(F(a)), F(a) > 0 ? fminf(F(a), 1) : 0.0f)
CASE(f32_min, ON_FLOATS("min.f32 %0, %1, %2;"), least(F(a), F(b)))
CASE(f32_max_nan, ON_FLOATS("max.NaN.f32 %0, %1, %2;"), isunordered(F(a), F(b)) ? NAN : -least(-F(a), -F(b)))
CASE(f32_xorsign, ON_FLOATS("min.xorsign.abs.f32 %0, %1, %2;"), copysignf(least(fabsf(F(a)), fabsf(F(b))), F(a ^ b)))
CASE(f32_slct, ON_FLOATS("slct.f32.f32 %0, %1, %2, %3;"), F(c) >= 0 ? F(a) : F(b))
CASE(f32_set, ON_FLOATS("set.gtu.f32.f32 %0, %1, %2;"), F(a) <= F(b) ? 0.0f : 1.0f)
CASE(f32_testp, ON_FLOATS("{ .reg .pred p; testp.subnormal.f32 p, %1; selp.f32 %0, 1.0, 2.0, p; }"),
     fpclassify(F(a)) == FP_SUBNORMAL ? 1.0f : 2.0f)
CASE(f32_tf32, ON_FLOATS("{ .reg .b32 r; cvt.rna.tf32.f32 r, %1; mov.b32 %0, r; }"),
     isfinite(F(a)) && F(a) != 0 ? ({ int p = fmax(ilogbf(F(a)), -126) - 10; float(ldexp(round(ldexp(double(F(a)), -p)), p)); }) : F(a))

// Both sides of these are NVIDIA's: PTX on one, and integer arithmetic on the other.
#define NARROW(f, T, T2, name, name2)                                                               \
    BOTH inline T f(u64 bits) { return as<T>(u16(bits)); }                                          \
    BOTH inline T2 f##x2(u64 bits) { return as<T2>(u32(bits)); }                                    \
    BOTH inline u64 ordered(T x) { return ordered(float(x)); }                                      \
    BOTH inline u64 ordered(T2 x) { return ordered(x.x) * 3 + ordered(x.y); }                       \
    SAME(f32_##f##_rn, return __float2##name##_rn(F(a)))                                            \
    SAME(f32_##f##_rz, return __float2##name##_rz(F(a)))                                            \
    SAME(f32_##f##_ru, return __float2##name##_ru(F(a)))                                            \
    SAME(f32_##f##_rd, return __float2##name##_rd(F(a)))                                            \
    SAME(f32_##f##_pair, return __floats2##name2##_rn(F(a), F(b)))                                  \
    SAME(f64_##f, return __double2##name(D(a)))                                                     \
    SAME(int_s32_##f, return __int2##name##_rn(s32(a)))                                             \
    CASE(f##_of_s64_rd, __ll2##name##_rd(s64(a) >> b % 64),                                         \
         __float2##name##_rd(in_mode(FE_DOWNWARD, [&] { return float(s64(a) >> b % 64); })))        \
    SAME(f##_to_s32, return __##name##2int_rz(f(a)))                                                \
    SAME(f##_to_u64, return __##name##2ull_rz(f(a)))                                                \
    SAME(f##_to_s16, return __##name##2short_rz(f(a)))                                              \
    SAME(f##_add, return __hadd2_rn(f##x2(a), f##x2(b)))                                            \
    SAME(f##_sub, return __hsub_rn(f(a), f(b)))                                                     \
    SAME(f##_mul, return __hmul2_rn(f##x2(a), f##x2(b)))                                            \
    SAME(f##_neg, return __hneg2(__habs2(f##x2(a))))                                                \
    SAME(f##_min, return __hmin2(f##x2(a), f##x2(b)))                                               \
    SAME(f##_max_nan, return __habs(__hmax_nan(f(a), f(b))))                                        \
    SAME(f##_less, return __hlt(f(a), f(b)))                                                        \
    SAME(f##_at_least, return __hgeu2(f##x2(a), f##x2(b)))                                          \
    SAME(f##_equal_mask, return __heq2_mask(f##x2(a), f##x2(b)))                                    \
    CASE(f##_fma, __hfma(f(a), f(b), f(c)),                                                         \
         __double2##name(to_odd([&] { return fma(double(float(f(a))), float(f(b)), float(f(c))); })))

NARROW(f16, __half, __half2, half, half2)
NARROW(bf16, __nv_bfloat16, __nv_bfloat162, bfloat16, bfloat162)

SAME(f16_saturated, return __hadd2_sat(f16x2(a), f16x2(b)))

#define BYTE(name, FORMAT)                                                                              \
    BOTH inline __half2 from_##name(u64 bits) { return __nv_cvt_fp8x2_to_halfraw2(u16(bits), FORMAT); } \
    SAME(int_from_##name, return from_##name(a))                                                        \
    SAME(f32_##name, return from_##name(__nv_cvt_float2_to_fp8x2({F(a), F(b)}, __NV_SATFINITE, FORMAT)))\
    SAME(f16_##name, return from_##name(__nv_cvt_halfraw2_to_fp8x2(f16x2(a), __NV_SATFINITE, FORMAT)))

BYTE(e4m3, __NV_E4M3)
BYTE(e5m2, __NV_E5M2)
