/* Shared memory, barriers, atomics and lanes. */

#include <gpuintrin.h>
#include <stdatomic.h>
#include <stdint.h>

#ifndef __offload_block
#define __offload_block(...)
#endif

[[clang::loader_uninitialized]] __gpu_local uint32_t tile[64];
extern __gpu_local uint32_t dynamic[];
extern __gpu_local unsigned char dynamic_bytes[];

static void __attribute__((noinline)) put(uint32_t value) {
  tile[__gpu_thread_id_x()] = value;
  __gpu_sync_threads();
}

static uint32_t __attribute__((noinline)) sum(__gpu_local uint32_t *restrict values) {
  uint32_t t = __gpu_thread_id_x();
  for (uint32_t step = __gpu_num_threads_x() / 2; step > 0; step /= 2) {
    if (t < step)
      values[t] += values[t + step];
    __gpu_sync_threads();
  }
  return values[0];
}

__gpu_kernel __offload_block(64) void block_sums(const uint32_t *in, uint32_t *out) {
  put(in[__gpu_block_id_x() * 64 + __gpu_thread_id_x()]);
  uint32_t total = sum(tile);
  if (__gpu_thread_id_x() == 0)
    out[__gpu_block_id_x()] = total + tile[63];
}

/* It has the other kernel's variable, one of its own, and dynamic memory under two names. */
__gpu_kernel void three_memories(uint32_t *out) {
  [[clang::loader_uninitialized]] static __gpu_local uint32_t square[8][8];
  uint32_t t = __gpu_thread_id_x();
  square[t / 8][t % 8] = t;
  dynamic[t] = t << 8;
  put(t);
  out[t] = tile[63 - t] | square[t % 8][t / 8] << 8 | dynamic_bytes[4 * (t ^ 1) + 1] << 16;
}

static uint32_t where(void *address) {
  return __gpu_is_ptr_local(address) + 2 * __gpu_is_ptr_private(address);
}

__gpu_kernel void places(uint32_t *out) {
  uint32_t own[2] = {0}, t = __gpu_thread_id_x();
  out[t] = where(t == 0   ? (void *)out
                 : t == 1 ? (void *)&tile[63]
                 : t == 2 ? (void *)&dynamic[1]
                          : (void *)&own[1]);
}

struct Totals {
  uint64_t wide;
  double down;
  uint32_t count, bits, exchanged;
  int32_t least;
  float sum, most;
  _Atomic uint32_t standard;
  uint16_t narrow;
  uint8_t byte, spare;
};

__gpu_kernel void atomics(struct Totals *totals) {
  [[clang::loader_uninitialized]] static __gpu_local uint32_t in_block;
  uint32_t t = __gpu_thread_id_x(), i = __gpu_block_id_x() * __gpu_num_threads_x() + t;
  if (t == 0)
    in_block = 0;
  __gpu_sync_threads();
  __scoped_atomic_fetch_add(&in_block, 1, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
  __gpu_sync_threads();
  if (t == 0)
    __scoped_atomic_fetch_add(&totals->count, in_block, __ATOMIC_ACQ_REL, __MEMORY_SCOPE_DEVICE);

  __atomic_fetch_add(&totals->wide, (uint64_t)i << 32, __ATOMIC_SEQ_CST);
  __atomic_fetch_sub(&totals->down, 0.5, __ATOMIC_RELAXED);
  __atomic_or_fetch(&totals->bits, 1u << i % 20, __ATOMIC_RELAXED);
  __atomic_fetch_min(&totals->least, -(int32_t)i, __ATOMIC_RELAXED);
  __atomic_fetch_add(&totals->sum, 1.0f, __ATOMIC_RELAXED);
  __atomic_fetch_max(&totals->most, (float)i, __ATOMIC_RELAXED);
  __atomic_fetch_add(&totals->narrow, 3, __ATOMIC_RELAXED);
  __atomic_fetch_add(&totals->byte, 1, __ATOMIC_RELAXED);
  atomic_fetch_add(&totals->standard, 2);
  __atomic_thread_fence(__ATOMIC_SEQ_CST);

  uint32_t seen = __atomic_load_n(&totals->exchanged, __ATOMIC_ACQUIRE);
  while (!__atomic_compare_exchange_n(&totals->exchanged, &seen, seen + 5, 1, __ATOMIC_RELEASE,
                                      __ATOMIC_RELAXED)) {
  }
}

/* The threads whose number is a multiple of `every` each fill a row. */
__gpu_kernel void lanes(uint64_t (*out)[16], uint32_t every) {
  uint32_t t = __gpu_thread_id_x(), width = __gpu_num_lanes();
  uint64_t mask = __gpu_ballot(~0ull, t % every == 0), big = (uint64_t)t << 32 | 1;
  if (t % every != 0)
    return;
  uint64_t *row = out[t];
  __gpu_sync_lane(mask);
  row[0] = (uint64_t)width << 32 | __gpu_lane_id();
  row[1] = mask;
  row[2] = __gpu_first_lane_id(mask) << 1 | __gpu_is_first_in_lane(mask);
  row[3] = __gpu_read_first_lane_u32(mask, t) + __gpu_read_first_lane_u64(mask, big);
  row[4] = __gpu_read_first_lane_f32(mask, t + 0.5f) + __gpu_read_first_lane_f64(mask, t + 0.5);
  row[5] = __gpu_shuffle_idx_u32(mask, 3, t, 8);
  row[6] = __gpu_shuffle_idx_u64(mask, __gpu_lane_id() ^ 6, big, width);
  row[7] = __gpu_shuffle_idx_f32(mask, 6, t, width) + __gpu_shuffle_idx_f64(mask, 6, t, width);
  row[8] = __gpu_lane_sum_u32(mask, t);
  row[9] = __gpu_lane_sum_u64(mask, big);
  row[10] = __gpu_lane_sum_f32(mask, 0.5f) * 2 + __gpu_lane_sum_f64(mask, 0.25) * 4;
  row[11] = __gpu_lane_scan_u32(mask, t) + __gpu_lane_scan_u64(mask, big);
  row[12] = __gpu_lane_scan_f32(mask, 0.5f) * 2 + __gpu_lane_scan_f64(mask, 0.25) * 4;
  row[13] = __gpu_match_any_u32(mask, t % 5);
  row[14] = __gpu_match_any_u64(mask, big >> 34 << 34);
  row[15] = __gpu_match_all_u32(mask, 7) + __gpu_match_all_u64(mask, big);
}

__gpu_kernel void count_lanes(uint32_t *out) {
  out[__gpu_thread_id_x()] = __builtin_popcountll(__gpu_lane_mask());
}

__gpu_kernel void racy(uint32_t *out) {
  uint32_t t = __gpu_thread_id_x();
  tile[t] = t; /* writes */
  if (t == 5)
    *out = tile[4]; /* reads */
}
