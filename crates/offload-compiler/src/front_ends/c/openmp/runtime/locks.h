/* Locks, which hold across the whole device, and the atomic operations that need one. */

#pragma once

#include "state.h"

static inline bool try_lock(uint32_t *lock) { return __atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE) == 0; }

static inline void take_lock(uint32_t *lock) {
  while (!try_lock(lock))
    __gpu_thread_suspend();
}

static inline void free_lock(uint32_t *lock) { __atomic_store_n(lock, 0, __ATOMIC_RELEASE); }

API void __kmpc_critical(void *, int32_t, uint32_t *name) { take_lock(name); }
API void __kmpc_critical_with_hint(void *, int32_t, uint32_t *name, uint32_t) { take_lock(name); }
API void __kmpc_end_critical(void *, int32_t, uint32_t *name) { free_lock(name); }

/* clang has the threads of a team come to a critical section in turn, with these between. The lock is enough. */
API uint64_t __kmpc_warp_active_thread_mask(void) { return 0; }
API void __kmpc_syncwarp(uint64_t) {}
API int32_t __kmpc_get_hardware_thread_id_in_block(void) { return 0; }
API int32_t __kmpc_get_hardware_num_threads_in_block(void) { return 1; }

API void omp_init_lock(uint32_t *lock) { *lock = 0; }
API void omp_init_lock_with_hint(uint32_t *lock, int) { *lock = 0; }
API void omp_destroy_lock(uint32_t *) {}
API void omp_set_lock(uint32_t *lock) { take_lock(lock); }
API void omp_unset_lock(uint32_t *lock) { free_lock(lock); }
API int omp_test_lock(uint32_t *lock) { return try_lock(lock); }

typedef struct {
  uint32_t owner, depth;
} NestLock;

/* A number that no other thread has, and is not 0. */
static inline uint32_t identity(void) {
  State *s = state();
  return __gpu_block_id_x() * s->lanes + (s->is_packed ? s->lane : s->region.team_thread) + 1;
}

API void omp_init_nest_lock(NestLock *lock) { *lock = (NestLock){0, 0}; }
API void omp_init_nest_lock_with_hint(NestLock *lock, int) { *lock = (NestLock){0, 0}; }
API void omp_destroy_nest_lock(NestLock *) {}

API int omp_test_nest_lock(NestLock *lock) {
  uint32_t owner = 0;
  __atomic_compare_exchange_n(&lock->owner, &owner, identity(), false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
  return owner == 0 || owner == identity() ? (int)++lock->depth : 0;
}

API void omp_set_nest_lock(NestLock *lock) {
  while (!omp_test_nest_lock(lock))
    __gpu_thread_suspend();
}

API void omp_unset_nest_lock(NestLock *lock) {
  if (--lock->depth == 0)
    free_lock(&lock->owner);
}

/* For `atomic` on a value of more than 8 bytes, such as a complex number. */
static uint32_t wide_lock;

API void wide_load(size_t bytes, const void *from, void *to, int) __asm__("__atomic_load");
API void wide_load(size_t bytes, const void *from, void *to, int) {
  take_lock(&wide_lock);
  __builtin_memcpy(to, from, bytes);
  free_lock(&wide_lock);
}

API void wide_store(size_t bytes, void *to, const void *from, int) __asm__("__atomic_store");
API void wide_store(size_t bytes, void *to, const void *from, int order) { wide_load(bytes, from, to, order); }

API bool wide_swap(size_t bytes, void *place, void *expected, const void *wanted, int, int)
    __asm__("__atomic_compare_exchange");
API bool wide_swap(size_t bytes, void *place, void *expected, const void *wanted, int, int) {
  take_lock(&wide_lock);
  bool is_same = __builtin_memcmp(place, expected, bytes) == 0;
  __builtin_memcpy(is_same ? place : expected, is_same ? wanted : place, bytes);
  free_lock(&wide_lock);
  return is_same;
}
