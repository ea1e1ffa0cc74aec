// Integers and bits, against models that go bit by bit or field by field.

#include <initializer_list>

#include "cases.h"

typedef unsigned __int128 u128;

#define ON_WORDS(text) ({ u32 r; asm(text : "=r"(r) : "r"(u32(a)), "r"(u32(b)), "r"(u32(c)), "r"(u32(c >> 32))); r; })
#define ON_LONGS(text) ({ u64 r; asm(text : "=l"(r) : "l"(a), "l"(b), "r"(u32(c)), "r"(u32(c >> 32))); r; })

#ifndef __CUDACC__
template <class Bit> u64 from_bits(u32 count, Bit bit) {
    u64 all = 0;
    for (u32 i = 0; i < count; i++) all |= u64(bit(i) & 1) << i;
    return all;
}

s64 field(u64 x, u32 index, u32 bits, bool is_signed) {
    s64 value = x >> index * bits & ((1ull << bits) - 1);
    return is_signed && value >> (bits - 1) ? value - (1ll << bits) : value;
}

template <class Step> u32 by_fields(u64 x, u64 y, u32 bits, bool is_signed, Step step) {
    return from_bits(32, [&](u32 i) {
        return step(field(x, i / bits, bits, is_signed), field(y, i / bits, bits, is_signed)) >> i % bits;
    });
}

s64 clamp(s64 x, s64 low, s64 high) { return x < low ? low : x > high ? high : x; }

u64 extract(u64 x, u32 start, u32 len, u32 bits, bool is_signed) {
    u32 last = start + len - 1 < bits ? start + len - 1 : bits - 1;
    u64 sign = is_signed && len ? x >> last : 0;
    return from_bits(bits, [&](u32 i) { return i < len && start + i < bits ? x >> (start + i) : sign; });
}

u32 nth(u32 mask, s32 at, s32 offset) {
    if (offset == 0) return mask >> at & 1 ? at : -1;
    for (s32 step = offset > 0 ? 1 : -1; at >= 0 && at < 32; at += step)
        if (mask >> at & 1 && (offset -= step) == 0) return at;
    return -1;
}

// `source` gives the number of the byte that goes to each place.
template <class Source> u32 bytes(u32 low, u32 high, Source source) {
    return from_bits(32, [&](u32 i) {
        u32 from = source(i / 8);
        return (u64(high) << 32 | low) >> ((from & 7) * 8 + (from & 8 ? 7 : i % 8));
    });
}
#endif

SAME(int_product, u128 p = (u128(a) << 64 | b) * (u128(c) << 61 | a); return u64(p >> 64) ^ u64(p))
SAME(int_difference, return u64(((u128(a) << 64 | b) - (u128(c) << 64 | a)) >> 63))
SAME(int_quotient, return u64((u128(a) << 64 | b) / (c | 1)))
SAME(int_signed_division, return b == 0 || b == ~0ull ? 0 : s64(a) / s64(b) * 3 + s64(a) % s64(b))
CASE(int_mul_hi, __mul64hi(a, b) ^ __umul64hi(a, c), s64(__int128(s64(a)) * s64(b) >> 64) ^ u64(u128(a) * c >> 64))
CASE(int_mul24, ON_WORDS("mad24.hi.s32 %0, %1, %2, %3;"), u32((field(a, 0, 24, true) * field(b, 0, 24, true) >> 16) + c))
CASE(int_mad_sat, ON_WORDS("mad.hi.sat.s32 %0, %1, %2, %3;"), u32(clamp((s64(s32(a)) * s32(b) >> 32) + s32(c), 1 << 31, ~0u >> 1)))
CASE(int_sad, __sad(a, b, c), u32(__builtin_llabs(s64(s32(a)) - s32(b)) + c))
CASE(int_overflow, ON_WORDS("div.s32 %0, %1, -1;"), u32(-a))
CASE(int_carries, ON_WORDS("{ .reg .u32 t; mad.lo.cc.u32 t, %1, %2, %3; madc.hi.cc.u32 t, %1, %2, %4; addc.u32 %0, t, t; }"),
     ({ u128 s = u128(u32(a)) * u32(b) + c; u32(2 * (s >> 32) + (s >> 64)); }))
CASE(int_borrows, ON_WORDS("{ .reg .u32 t; sub.cc.u32 t, %1, %3; subc.cc.u32 t, %2, %4; subc.u32 %0, 0, 0; }"),
     (b << 32 | u32(a)) < c ? ~0u : 0)
CASE(int_dp4a, __dp4a(s32(a), s32(b), s32(c)), ({ u32 s = c; for (u32 i : {0, 1, 2, 3}) s += field(a, i, 8, true) * field(b, i, 8, true); (s32)s; }))
CASE(int_dp2a, ON_WORDS("dp2a.hi.u32.s32 %0, %1, %2, %3;"),
     u32(c + field(a, 0, 16, false) * field(b, 2, 8, true) + field(a, 1, 16, false) * field(b, 3, 8, true)))
CASE(int_narrow, ON_WORDS("cvt.sat.s8.s32 %0, %1;"), u32(clamp(s32(a), -128, 127)))
CASE(int_unsigned, ON_LONGS("cvt.sat.u32.s64 %0, %1;"), u64(clamp(a, 0, ~0u)))
CASE(int_signed, ON_LONGS("cvt.sat.s64.u64 %0, %1;"), s64(a) < 0 ? ~0ull >> 1 : a)
CASE(int_pack, ON_WORDS("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %3;"), u32(c << 16 | clamp(s32(a), 0, 255) << 8 | clamp(s32(b), 0, 255)))

CASE(int_shl, ON_LONGS("shl.b64 %0, %1, %3;"), u32(c) < 64 ? a << u32(c) : 0)
CASE(int_shr, ON_WORDS("shr.s32 %0, %1, %2;"), u32(s32(a) >> (u32(b) < 32 ? u32(b) : 31)))
CASE(int_funnel_left, __funnelshift_lc(a, b, c), u32(u128(b << 32 | u32(a)) << (u32(c) < 32 ? u32(c) : 32) >> 32))
CASE(int_funnel_right, __funnelshift_r(a, b, c), u32((b << 32 | u32(a)) >> c % 32))
CASE(int_counts, __popcll(a) + 100 * __clz(b), __builtin_popcountll(a) + 100 * (u32(b) ? __builtin_clz(b) : 32))
CASE(int_reverse, __brevll(a), from_bits(64, [&](u32 i) { return a >> (63 - i); }))
CASE(int_find, ON_WORDS("bfind.s32 %0, %1;"), u32(30 - __builtin_clrsb(a)))
CASE(int_find_shift, ON_WORDS("bfind.shiftamt.u32 %0, %1;"), u32(a) ? u32(__builtin_clz(a)) : ~0u)
CASE(int_nth, __fns(a, b % 32, s32(c % 21) - 10), nth(a, b % 32, s32(c % 21) - 10))
CASE(int_extract, ON_WORDS("bfe.s32 %0, %1, %2, %3;"), extract(a, b % 256, c % 256, 32, true))
CASE(int_extract_long, ON_LONGS("bfe.u64 %0, %1, %3, %4;"), extract(a, c % 256, (c >> 32) % 256, 64, false))
CASE(int_insert, ON_WORDS("bfi.b32 %0, %1, %1, %2, %3;"),
     from_bits(32, [&](u32 i) { return a >> (i - u32(b % 256) < c % 256 ? i - b % 256 : i); }))
CASE(int_mask, ON_WORDS("bmsk.clamp.b32 %0, %1, %2;"), from_bits(32, [&](u32 i) { return i >= u32(a) && i - u32(a) < u32(b); }))
CASE(int_extend, ON_WORDS("szext.wrap.s32 %0, %1, %2;"), extract(a, 0, b % 32, 32, true))
#define TABLE(table) \
    CASE(int_table_##table, ON_WORDS("lop3.b32 %0, %1, %2, %3, " #table ";"), \
         from_bits(32, [&](u32 i) { return table >> ((a >> i & 1) << 2 | (b >> i & 1) << 1 | (c >> i & 1)); }))
TABLE(0x1b) TABLE(0xca) TABLE(0x96) TABLE(0x01)
#define PERMUTE(name, mode, source) \
    CASE(int_permute_##name, ON_WORDS("prmt.b32" mode " %0, %1, %2, %3;"), bytes(a, b, [&](u32 i) { return source; }))
PERMUTE(any, "", c >> 4 * i)
PERMUTE(forward, ".f4e", c % 4 + i)
PERMUTE(backward, ".b4e", (c % 4 - i) % 8)
PERMUTE(repeat, ".rc8", c % 4)
PERMUTE(left, ".ecl", i < c % 4 ? c % 4 : i)
PERMUTE(right, ".ecr", i > c % 4 ? c % 4 : i)
PERMUTE(halves, ".rc16", c % 2 * 2 + i % 2)

#define SIMD(name, bits, is_signed, result) \
    CASE(int_##name, __##name(a, b), by_fields(a, b, bits, is_signed, [](s64 x, s64 y) { return result; }))
SIMD(vabsdiffu4, 8, false, __builtin_llabs(x - y))
SIMD(vaddss4, 8, true, clamp(x + y, -128, 127))
SIMD(vsubus2, 16, false, clamp(x - y, 0, 65535))
SIMD(vmaxs2, 16, true, x > y ? x : y)
SIMD(vadd2, 16, false, x + y)
SIMD(vcmpgtu4, 8, false, -s64(x > y))
SIMD(vavgs4, 8, true, (x + y + (x + y >= 0)) >> 1)
CASE(int_video_average, ON_WORDS("vavrg2.s32.s32.s32 %0.h0, %1.h01, %2, %3;"),
     ({ s64 s = field(a, 1, 16, true) + field(b, 0, 16, true); u32((c & 0xffff0000) | u16((s + (s >= 0)) >> 1)); }))
CASE(int_video_count, ON_WORDS("vset4.u32.u32.lt.add %0, %1, %2, %3;"),
     u32(c + __builtin_popcount(by_fields(a, b, 8, false, [](s64 x, s64 y) { return s64(x < y); }))))
CASE(int_video_shift, ON_WORDS("vshr.u32.u32.u32.clamp.add %0, %1, %2, %3;"), u32((u32(b) < 32 ? u32(a) >> u32(b) : 0) + c))
CASE(int_video_merge, ON_WORDS("vsub.s32.u32.s32.sat %0.b2, %1.h1, %2.b0, %3;"),
     u32((c & 0xff00ffff) | (clamp(field(a, 1, 16, false) - field(b, 0, 8, true), -128, 127) & 0xff) << 16))
