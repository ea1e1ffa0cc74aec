/* Offload's <gpuintrin.h>: the names of clang's own, on every device that Offload runs on.
 *
 * A "mask" has a bit for each lane that takes part in an operation. All of them must call it, with
 * the same mask. Bits of lanes that have returned, or that do not exist, may be set. */

#ifndef __GPUINTRIN_H
#define __GPUINTRIN_H

#include <__offload.h>
#include <stdint.h>

/* Marks a function that the host can launch. */
#define __gpu_kernel __attribute__((annotate("offload.kernel")))

/* Declares the only block that a kernel is launched with, as one to three sizes. Knowing it makes
 * host code faster. This is Offload's own: clang's header has no such macro. */
#define __offload_block(...) __attribute__((annotate("offload.block", __VA_ARGS__)))

/* Address spaces. `__gpu_local` is the memory that the threads of a block share. */
#define __gpu_generic __attribute__((address_space(0)))
#define __gpu_global __attribute__((address_space(1)))
#define __gpu_local __attribute__((address_space(3)))
#define __gpu_constant __attribute__((address_space(4)))
#define __gpu_private __attribute__((address_space(5)))

#define __GPU_X_DIM 0
#define __GPU_Y_DIM 1
#define __GPU_Z_DIM 2

__OFFLOAD_BEGIN

/* Each of these has `_x`, `_y` and `_z`, and a form that takes the axis as a number. */
#define __OFFLOAD_QUERY(__name, __beyond)                                                          \
  uint32_t __name##_x(void);                                                                       \
  uint32_t __name##_y(void);                                                                       \
  uint32_t __name##_z(void);                                                                       \
  __OFFLOAD_INLINE uint32_t __name(int __axis) {                                                   \
    return __axis == 0   ? __name##_x()                                                            \
           : __axis == 1 ? __name##_y()                                                            \
           : __axis == 2 ? __name##_z()                                                            \
                         : __beyond;                                                               \
  }
__OFFLOAD_QUERY(__gpu_num_blocks, 1u)  /* The grid's size, in blocks. */
__OFFLOAD_QUERY(__gpu_block_id, 0u)    /* This block's place in the grid. */
__OFFLOAD_QUERY(__gpu_num_threads, 1u) /* The block's size, in threads. */
__OFFLOAD_QUERY(__gpu_thread_id, 0u)   /* This thread's place in the block. */
#undef __OFFLOAD_QUERY

/* The size of a whole lane group: 32, or 64 on some AMD chips. */
uint32_t __gpu_num_lanes(void);

/* This thread's place in its lane group. */
uint32_t __gpu_lane_id(void);

/* The mask of the lanes that are here together. */
uint64_t __gpu_lane_mask(void);

/* The lanes of the mask whose condition is true. */
uint64_t __gpu_ballot(uint64_t __mask, __offload_bool __condition);

/* Waits for the block's threads, and makes their writes visible to each other. */
void __gpu_sync_threads(void);

/* The same, for the lanes of a mask. */
void __gpu_sync_lane(uint64_t __mask);

/* Whether an address is in the block's shared memory. */
__offload_bool __gpu_is_ptr_local(void *__address) __asm__("__offload_pinned_is_shared");

/* Whether an address is in one of this thread's own variables. */
__offload_bool __gpu_is_ptr_private(void *__address) __asm__("__offload_pinned_is_private");

/* Ends this thread, as a return from its kernel would. */
__attribute__((noreturn)) void __gpu_exit(void) __asm__("__offload_pinned_exit");

/* Says that this thread is waiting in a loop. It has no effect. */
__OFFLOAD_INLINE void __gpu_thread_suspend(void) {}

/* The number of the mask's lowest lane. */
__OFFLOAD_INLINE uint64_t __gpu_first_lane_id(uint64_t __mask) {
  return (uint64_t)(__builtin_ffsll((long long)__mask) - 1);
}

/* Whether that lane is this thread. */
__OFFLOAD_INLINE __offload_bool __gpu_is_first_in_lane(uint64_t __mask) {
  return __gpu_lane_id() == __gpu_first_lane_id(__mask);
}

/* The value of one lane, which must take part. */
uint32_t __offload_shuffle_u32(uint64_t __mask, uint32_t __lane, uint32_t __x);

__OFFLOAD_INLINE uint64_t __offload_shuffle_u64(uint64_t __mask, uint32_t __lane, uint64_t __x) {
  uint64_t __low = __offload_shuffle_u32(__mask, __lane, (uint32_t)__x);
  return __low | (uint64_t)__offload_shuffle_u32(__mask, __lane, (uint32_t)(__x >> 32)) << 32;
}

__OFFLOAD_INLINE float __offload_shuffle_f32(uint64_t __mask, uint32_t __lane, float __x) {
  uint32_t __bits = __builtin_bit_cast(uint32_t, __x);
  return __builtin_bit_cast(float, __offload_shuffle_u32(__mask, __lane, __bits));
}

__OFFLOAD_INLINE double __offload_shuffle_f64(uint64_t __mask, uint32_t __lane, double __x) {
  uint64_t __bits = __builtin_bit_cast(uint64_t, __x);
  return __builtin_bit_cast(double, __offload_shuffle_u64(__mask, __lane, __bits));
}

/* The highest of some lanes, or this one if there is none. */
__OFFLOAD_INLINE uint32_t __offload_last_lane(uint64_t __lanes) {
  return __lanes ? (uint32_t)(63 - __builtin_clzll(__lanes)) : __gpu_lane_id();
}

/* For each of `u32`, `u64`, `f32` and `f64`:
 *
 * __gpu_read_first_lane_*(mask, x)          The x of the lowest lane.
 * __gpu_shuffle_idx_*(mask, index, x, width) The x of lane `index` in this thread's run of `width`
 *                                           lanes, which is a power of two. A lane that is not in
 *                                           the mask gives 0.
 * __gpu_lane_scan_*(mask, x)                The sum of x up to this lane, and with it.
 * __gpu_lane_sum_*(mask, x)                 The sum of every lane's x. */
#define __OFFLOAD_EXCHANGES(__T, __suffix)                                                         \
  __OFFLOAD_INLINE __T __gpu_read_first_lane_##__suffix(uint64_t __mask, __T __x) {                \
    uint32_t __first = (uint32_t)__builtin_ctzll(__gpu_ballot(__mask, 1));                         \
    return __offload_shuffle_##__suffix(__mask, __first, __x);                                     \
  }                                                                                                \
  __OFFLOAD_INLINE __T __gpu_shuffle_idx_##__suffix(uint64_t __mask, uint32_t __index, __T __x,    \
                                                    uint32_t __width) {                            \
    uint32_t __own = __gpu_lane_id(), __low = (__width - 1) & (__gpu_num_lanes() - 1);             \
    uint32_t __lane = (__own & ~__low) | (__index & __low);                                        \
    __offload_bool __is_there = __gpu_ballot(__mask, 1) >> __lane & 1;                             \
    __T __found = __offload_shuffle_##__suffix(__mask, __is_there ? __lane : __own, __x);          \
    return __is_there ? __found : 0;                                                               \
  }                                                                                                \
  /* Each lane adds what the lane before its run has summed, which doubles the run. */             \
  __OFFLOAD_INLINE __T __gpu_lane_scan_##__suffix(uint64_t __mask, __T __x) {                      \
    uint32_t __own = __gpu_lane_id();                                                              \
    uint32_t __before = __offload_last_lane(__gpu_ballot(__mask, 1) & ((1ull << __own) - 1));      \
    for (uint32_t __run = 1; __run < __gpu_num_lanes(); __run *= 2) {                              \
      __T __sum = __offload_shuffle_##__suffix(__mask, __before, __x);                             \
      uint32_t __next = __offload_shuffle_u32(__mask, __before, __before);                         \
      __x = __before == __own ? __x : __sum + __x;                                                 \
      __before = __next == __before ? __own : __next;                                              \
    }                                                                                              \
    return __x;                                                                                    \
  }                                                                                                \
  __OFFLOAD_INLINE __T __gpu_lane_sum_##__suffix(uint64_t __mask, __T __x) {                       \
    uint64_t __lanes = __gpu_ballot(__mask, 1);                                                    \
    if (__lanes != ~0ull >> (64 - __gpu_num_lanes())) {                                            \
      __x = __gpu_lane_scan_##__suffix(__mask, __x);                                               \
      return __offload_shuffle_##__suffix(__mask, __offload_last_lane(__lanes), __x);              \
    }                                                                                              \
    for (uint32_t __run = 1; __run < __gpu_num_lanes(); __run *= 2)                                \
      __x += __offload_shuffle_##__suffix(__mask, __gpu_lane_id() ^ __run, __x);                   \
    return __x;                                                                                    \
  }
__OFFLOAD_EXCHANGES(uint32_t, u32)
__OFFLOAD_EXCHANGES(uint64_t, u64)
__OFFLOAD_EXCHANGES(float, f32)
__OFFLOAD_EXCHANGES(double, f64)
#undef __OFFLOAD_EXCHANGES

/* For each of `u32` and `u64`:
 *
 * __gpu_match_any_*(mask, x)  The lanes whose x is the same as this one's.
 * __gpu_match_all_*(mask, x)  The lanes that take part if they all have one x, and else 0. */
#define __OFFLOAD_MATCHES(__T, __suffix)                                                           \
  __OFFLOAD_INLINE uint64_t __gpu_match_any_##__suffix(uint64_t __mask, __T __x) {                 \
    uint64_t __found = 0;                                                                          \
    for (uint64_t __left = __gpu_ballot(__mask, 1); __left;) {                                     \
      __T __next = __offload_shuffle_##__suffix(__mask, (uint32_t)__builtin_ctzll(__left), __x);   \
      uint64_t __same = __gpu_ballot(__mask, __x == __next);                                       \
      __found = __x == __next ? __same : __found;                                                  \
      __left &= ~__same;                                                                           \
    }                                                                                              \
    return __found;                                                                                \
  }                                                                                                \
  __OFFLOAD_INLINE uint64_t __gpu_match_all_##__suffix(uint64_t __mask, __T __x) {                 \
    uint64_t __lanes = __gpu_ballot(__mask, 1);                                                    \
    __T __first = __gpu_read_first_lane_##__suffix(__mask, __x);                                   \
    return __gpu_ballot(__mask, __x == __first) == __lanes ? __lanes : 0;                          \
  }                                                                                                \
  __OFFLOAD_INLINE uint64_t __gpu_match_any_##__suffix##_impl(uint64_t __mask, __T __x) {          \
    return __gpu_match_any_##__suffix(__mask, __x);                                                \
  }                                                                                                \
  __OFFLOAD_INLINE uint64_t __gpu_match_all_##__suffix##_impl(uint64_t __mask, __T __x) {          \
    return __gpu_match_all_##__suffix(__mask, __x);                                                \
  }
__OFFLOAD_MATCHES(uint32_t, u32)
__OFFLOAD_MATCHES(uint64_t, u64)
#undef __OFFLOAD_MATCHES

__OFFLOAD_END

#endif
