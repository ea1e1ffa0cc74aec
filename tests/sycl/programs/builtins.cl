// Each kernel reads 16 random words for each work-item, and writes up to 128. The tests compare those with an OpenCL driver's.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define PARAMETERS global const uint *input, global uint *output
#define START \
  global const uint *in = input + 16 * get_global_linear_id(); \
  global uint *out = output + 128 * get_global_linear_id()
#define PUT(value) *out++ = (uint)(value)
#define PUT_LONG(value) { ulong whole = (ulong)(value); PUT(whole); PUT(whole >> 32); }
#define PUT_FLOAT(value) { float x_ = (value); PUT(isnan(x_) ? ~0u : as_uint(x_)); }
#define PUT_FLOAT4(value) { float4 v = (value); PUT_FLOAT(v.x) PUT_FLOAT(v.y) PUT_FLOAT(v.z) PUT_FLOAT(v.w) }
#define PUT_DOUBLE(value) { double x_ = (value); PUT_LONG(isnan(x_) ? 0 : as_ulong(x_)) }
#define LONG(at) as_long((uint2)(in[at], in[at + 1]))
// From -8 to 8. A quarter are multiples of a half.
#define NUMBER(at) ((in[at] & 3) ? (int)in[at] * 0x1p-28f : ((int)in[at] >> 27) * 0.5f)

kernel void places(PARAMETERS) {
  START;
  for (uint axis = 0; axis < 3; axis++) {
    PUT(get_global_id(axis)), PUT(get_local_id(axis)), PUT(get_group_id(axis)), PUT(get_global_offset(axis));
    PUT(get_global_size(axis)), PUT(get_local_size(axis)), PUT(get_num_groups(axis)), PUT(get_enqueued_local_size(axis));
  }
  PUT(get_local_linear_id()), PUT(get_local_id(in[0] % 3));
}

// The driver gets `mad_sat` of `long` wrong where only the addition overflows.
#define INTEGERS(T, put) { \
  T x = LONG(0) >> (in[6] & 32), y = LONG(2) >> (in[7] & 32), z = LONG(4); \
  put(abs(x)); put(abs_diff(x, y)); put(add_sat(x, y)); put(sub_sat(x, y)); put(hadd(x, y)); put(rhadd(x, y)); \
  put(clamp(x, min(y, z), max(y, z))); put(clz(x)); put(ctz(x)); put(popcount(x)); put(rotate(x, y)); \
  put(mul_hi(x, y)); put(mad_hi(x, y, z)); put(mad_sat(x, y, (T)(sizeof(T) < 8 ? z : 0))); }

kernel void narrow_integers(PARAMETERS) {
  START;
  INTEGERS(char, PUT) INTEGERS(uchar, PUT) INTEGERS(short, PUT) INTEGERS(ushort, PUT) INTEGERS(int, PUT) INTEGERS(uint, PUT)
  PUT(mul24((int)in[0] >> 20, (int)in[1] >> 16)), PUT(mad24(in[0] >> 20, in[1] >> 16, in[2]));
  PUT(upsample((short)in[0], (ushort)in[1]));
}

kernel void wide_integers(PARAMETERS) {
  START;
  INTEGERS(long, PUT_LONG) INTEGERS(ulong, PUT_LONG) PUT_LONG(upsample((int)in[0], in[1]))
}

#define ROUNDED(mode) \
  PUT(convert_int##mode(NUMBER(0))); PUT(convert_uchar_sat##mode(NUMBER(1) * 64)); PUT(convert_int_sat##mode(as_float(in[2]))); \
  PUT_FLOAT(convert_float##mode((int)in[3])) PUT_FLOAT(convert_float##mode(in[4] | 0xffffff00 * (in[5] & 1))) \
  PUT_FLOAT(convert_float##mode(LONG(6))) PUT_FLOAT(convert_float##mode((ulong)LONG(6))) \
  PUT_FLOAT(convert_float##mode(as_double(LONG(8)))) PUT_FLOAT(convert_float##mode(NUMBER(0) / 3.0)) \
  vstore_half##mode(NUMBER(10) * 9000, 0, (global half *)out); vstore_half##mode(NUMBER(11) * 0x1p-22f, 1, (global half *)out++);

kernel void conversions(PARAMETERS) {
  START;
  ROUNDED(_rte) ROUNDED(_rtz) ROUNDED(_rtp) ROUNDED(_rtn)
  int x = (int)in[0] >> (in[1] & 31);
  PUT(convert_char_sat(x)), PUT(convert_uchar_sat(x)), PUT(convert_uint_sat(x)), PUT(convert_int_sat(in[0]));
  PUT(convert_short_sat((uint)x)), PUT(convert_ushort_sat((uint)x)), PUT(as_uint(convert_char4_sat((int4)(x, -x, 1, x >> 8))));
  PUT_LONG(convert_ulong_sat(x)) PUT_LONG(convert_long_sat((ulong)LONG(0))) PUT(convert_int_sat(LONG(0) >> (in[2] & 63)));
}

kernel void vectors(PARAMETERS) {
  START;
  uint4 a = vload4(0, in), b = vload4(1, in), c = vload4(2, in);
  float4 x = as_float4(a | (c & 0x7f800000 & as_uint4(b > 0x80000000))), y = as_float4(b);
  vstore4(shuffle(a, b), 0, out), vstore4(shuffle2(a, b, c), 1, out), vstore4(select(a, b, c), 2, out);
  vstore4(bitselect(a, b, c), 3, out), vstore4(as_uint4(isnan(x)), 4, out), vstore4(as_uint4(isnormal(x)), 5, out);
  vstore4(as_uint4(signbit(y)), 6, out), vstore4(as_uint4(isfinite(x)), 7, out), vstore4(min(a, b.x), 8, out);
  vstore3(vload3(1, in), 12, out), out += 40;
  PUT(select(a.x, b.x, c.x & 1)), PUT(isinf(x.x)), PUT(isunordered(x.x, y.x));
  PUT_FLOAT4(vload_half4(1, (global const half *)in)) PUT_FLOAT(vloada_half3(1, (global const half *)in).z)
  PUT_FLOAT((half)NUMBER(0) * (half)NUMBER(1)) PUT_FLOAT(nextafter((half)NUMBER(0), (half)NUMBER(1)))
}

kernel void exact_floats(PARAMETERS) {
  START;
  float x = NUMBER(0), y = NUMBER(1), z = as_float(in[2]), whole;
  int power;
  PUT_FLOAT(ceil(x)) PUT_FLOAT(floor(x)) PUT_FLOAT(rint(x)) PUT_FLOAT(round(x)) PUT_FLOAT(trunc(x)) PUT_FLOAT(copysign(x, z))
  PUT_FLOAT(fdim(x, y)) PUT_FLOAT(fma(x, y, x)) PUT_FLOAT(fmax(x, 1)) PUT_FLOAT(fmod(x, y)) PUT_FLOAT(remainder(x, y))
  PUT_FLOAT(maxmag(x, y)) PUT_FLOAT(minmag(x, y)) PUT_FLOAT(sign(z)) PUT_FLOAT(step(x, y)) PUT_FLOAT(clamp(x, -1.0f, 2.0f))
  PUT_FLOAT(ldexp(x, (int)in[1] >> 26)) PUT_FLOAT(logb(z)) PUT_FLOAT(nextafter(x, y)) PUT_FLOAT(nan(1u))
  PUT_FLOAT(fract(x, &whole)) PUT_FLOAT(whole) PUT_FLOAT(modf(x, &whole)) PUT_FLOAT(whole) PUT_FLOAT(frexp(x, &power)) PUT(power);
  PUT(ilogb(x + 9));
  int4 powers;
  PUT_FLOAT4(frexp((float4)(x, y, 3, 0.1f), &powers)) PUT(powers.y), PUT(powers.w);
}

#define ROUGH(T) { \
  T x = NUMBER(0), y = NUMBER(1), unit = x / 8, cosine; \
  int n = (int)in[2] >> 29, sign; \
  PUT_FLOAT(acos(unit)) PUT_FLOAT(acospi(unit)) PUT_FLOAT(asinpi(unit)) PUT_FLOAT(atanpi(x)) PUT_FLOAT(atan2pi(x, y)) \
  PUT_FLOAT(cospi(x)) PUT_FLOAT(sinpi(x)) PUT_FLOAT(tanpi(x)) PUT_FLOAT(sincos(x, &cosine)) PUT_FLOAT(cosine) \
  PUT_FLOAT(exp10(x)) PUT_FLOAT(pown(x, n)) PUT_FLOAT(powr(x, y)) PUT_FLOAT(rootn(x * (T)1e30f, n)) PUT_FLOAT(rsqrt(x)) \
  PUT_FLOAT(degrees(x)) PUT_FLOAT(radians(x)) PUT_FLOAT(mix(x, y, (T)0.25f)) PUT_FLOAT(smoothstep((T)-4, (T)5, x)) \
  PUT_FLOAT(erfc(x)) PUT_FLOAT(tgamma(x)) PUT_FLOAT(hypot(x, y)) PUT_FLOAT(log1p(x)) PUT_FLOAT(tanh(x)) \
  PUT_FLOAT(mad(x, x, x * x)) PUT_FLOAT(lgamma_r(floor(x) + (T)0.5f, &sign)) PUT_FLOAT(sign) }

kernel void rough_floats(PARAMETERS) {
  START;
  ROUGH(float) ROUGH(double)
  float4 a = (float4)(NUMBER(0), NUMBER(1), NUMBER(2), NUMBER(3)), b = (float4)(NUMBER(4), NUMBER(5), NUMBER(6), NUMBER(7));
  float x = fabs(a.x) + 1;
  PUT_FLOAT(dot(fabs(a), fabs(b))) PUT_FLOAT(length(a * 1e30f)) PUT_FLOAT(distance(a.xy, b.xy))
  PUT_FLOAT(length(a * 1e-30f) * 1e30f) PUT_FLOAT4(cross(rint(a), rint(b))) PUT_FLOAT4(normalize(a * 1e30f))
  // A driver's own may be rough, so these are compared with the exact ones.
#define NEAR(function) PUT_FLOAT(fabs(native_##function(x) - function(x)) < 1e-3f * (1 + fabs(function(x))))
  NEAR(cos) NEAR(sin) NEAR(exp) NEAR(exp2) NEAR(exp10) NEAR(log) NEAR(log2) NEAR(log10) NEAR(sqrt) NEAR(rsqrt)
}

#define COLLECTIVES(group) \
  PUT(group##_reduce_add(in[0])), PUT(group##_reduce_min((int)in[0])), PUT(group##_reduce_max(in[0])); \
  PUT(group##_scan_inclusive_add(in[1])), PUT(group##_scan_exclusive_add(in[1])), PUT(group##_scan_exclusive_min((int)in[1])); \
  PUT_LONG(group##_reduce_add(LONG(2))) PUT_LONG(group##_scan_inclusive_max(LONG(2))) \
  PUT_FLOAT(group##_reduce_add((float)(in[4] >> 24))) PUT_FLOAT(group##_scan_exclusive_max(NUMBER(4) + 9)) \
  PUT_DOUBLE(group##_reduce_min(NUMBER(5) + 9.0)) PUT(!!group##_any(in[6] % 64 == 0)), PUT(!!group##_all(in[6] % 64 != 0));

kernel void work_groups(PARAMETERS) {
  START;
  local uint tile[1024];
  uint own = get_local_linear_id(), count = get_local_size(0) * get_local_size(1) * get_local_size(2);
  COLLECTIVES(work_group)
  PUT_LONG(work_group_broadcast(LONG(0), 3, get_local_size(1) - 1, get_local_size(2) - 1))
  tile[own] = in[0];
  barrier(CLK_LOCAL_MEM_FENCE);
  PUT(tile[count - 1 - own]);
  barrier(CLK_LOCAL_MEM_FENCE);
  event_t copied = async_work_group_strided_copy((local uint2 *)tile, (global const uint2 *)input, 100, 3, 0);
  wait_group_events(1, &copied);
  PUT(tile[own % 200]);
}

#define SUB_GROUPS(size) \
  __attribute__((intel_reqd_sub_group_size(size))) kernel void row_sub_groups_##size(PARAMETERS) { \
    START; \
    uint own = get_sub_group_local_id(), count = get_sub_group_size(); \
    PUT(own), PUT(count), PUT(get_sub_group_id()), PUT(get_num_sub_groups()), PUT(get_max_sub_group_size()); \
    COLLECTIVES(sub_group) \
    PUT_LONG(sub_group_broadcast(LONG(0), 2)) PUT(sub_group_shuffle(in[0], in[1] % count)), \
    PUT(sub_group_shuffle_xor((uchar)in[0], 3)); \
    uint4 ballot = sub_group_ballot(in[2] & 1 || own == 1); \
    PUT(ballot.x), PUT(sub_group_ballot_bit_count(ballot)), PUT(sub_group_ballot_exclusive_scan(ballot)); \
    PUT(sub_group_ballot_find_lsb(ballot)), PUT(sub_group_ballot_find_msb(ballot)), PUT(get_sub_group_lt_mask().x); \
    PUT(sub_group_clustered_reduce_add(in[3], 4)), PUT(!!sub_group_non_uniform_all_equal(get_sub_group_id())); \
    if (in[4] & 1) { \
      PUT(!!sub_group_elect()), PUT(sub_group_broadcast_first(in[0])), PUT(sub_group_non_uniform_reduce_mul(in[0] | 1)); \
      PUT(sub_group_non_uniform_scan_inclusive_xor(in[0])), PUT(sub_group_non_uniform_scan_exclusive_add(in[0])); \
    } \
  }
SUB_GROUPS(8)
SUB_GROUPS(32)

kernel void atomics(PARAMETERS) {
  START;
  local uint words[8];
  uint own = get_local_linear_id();
  if (own == 0)
    for (int at = 0; at < 8; at++) words[at] = input[at];
  barrier(CLK_LOCAL_MEM_FENCE);
#define UPDATE(how, T, at, x) \
  atomic_fetch_##how##_explicit((local T *)words + at, x, memory_order_relaxed, memory_scope_work_group)
  atomic_add(words, in[0]), atomic_sub(words + 1, 1);
  UPDATE(xor, atomic_uint, 2, in[0]), UPDATE(or, atomic_uint, 3, in[0] & in[1] & 0x11);
  UPDATE(and, atomic_uint, 5, ~(1u << in[0] % 512 / 16));
  local atomic_uint *product = (local atomic_uint *)words + 6;
  uint seen = atomic_load_explicit(product, memory_order_acquire, memory_scope_work_group);
  while (!atomic_compare_exchange_strong(product, &seen, seen * (in[0] | 1))) {}
  atomic_fetch_add_explicit((global atomic_uint *)output + 127, in[0], memory_order_acq_rel, memory_scope_device);
  work_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE, memory_scope_device);
  for (int at = 0; at < 8; at++) PUT(words[at]);
}
