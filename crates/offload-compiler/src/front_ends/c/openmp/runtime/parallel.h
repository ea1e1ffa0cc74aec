/* Parallel regions, and what their threads do together. */

#pragma once

#include "state.h"

/* Enters a region, and says whether this thread is one of its own. A region within another has one thread. */
API bool __offload_omp_enter(Region *outer, int32_t condition, int32_t wanted) {
  State *s = state();
  Region *own = &s->region;
  copy_region(outer, own);
  own->level++;
  own->thread = 0;
  own->threads = 1;
  own->is_forked = outer->level == 0 && is_in_kernel();
  own->is_in_order = own->is_final = own->is_in_task = false;
  if (!own->is_forked)
    return true;
  wanted = wanted > 0 ? wanted : own->wanted_threads;
  uint32_t threads = wanted > 0 && (uint32_t)wanted < s->lanes ? (uint32_t)wanted : s->lanes;
  own->threads = own->team_threads = condition ? threads : 1;
  own->thread = own->team_thread = mark_fork(own->threads, s->lanes);
  return own->threads == s->lanes || own->thread < own->threads;
}

API void __offload_omp_leave(const Region *outer) {
  if (outer->level == 0 && is_in_kernel())
    mark_join();
  copy_region(&state()->region, outer);
}

static inline void wait_for_team(void) {
  if (!state()->region.is_forked)
    return;
  if (is_in_kernel())
    mark_barrier();
  else if (state()->region.threads > 1)
    fail("reached a barrier or a reduction in a recursive function, where a device has none");
}

API void __kmpc_barrier(void *, int32_t) { wait_for_team(); }
API void __kmpc_barrier_simple_spmd(void *, int32_t) { wait_for_team(); }
API void __kmpc_flush(void *) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }

/* Nothing here reads the number that a call is given, so this asks for no state. */
API int32_t __kmpc_global_thread_num(void *) { return 0; }
API int32_t __kmpc_target_init(void *, void *) { return -1; }
API void __kmpc_target_deinit(void) {}
API void __kmpc_push_proc_bind(void *, int32_t, int32_t) {}

API int32_t __kmpc_master(void *, int32_t) { return state()->region.thread == 0; }
API void __kmpc_end_master(void *, int32_t) {}
API int32_t __kmpc_masked(void *, int32_t, int32_t thread) { return state()->region.thread == (uint32_t)thread; }
API void __kmpc_end_masked(void *, int32_t) {}
API int32_t __kmpc_single(void *, int32_t) { return state()->region.thread == 0; }
API void __kmpc_end_single(void *, int32_t) {}

/* Cancellation is off, as it is by default on the host. */
API int32_t __kmpc_cancel(void *, int32_t, int32_t) { return 0; }
API int32_t __kmpc_cancellationpoint(void *, int32_t, int32_t) { return 0; }
API int32_t __kmpc_cancel_barrier(void *, int32_t) { return wait_for_team(), 0; }
API int omp_get_cancellation(void) { return 0; }

API int omp_get_thread_num(void) { return (int)state()->region.thread; }
API int omp_get_num_threads(void) { return (int)state()->region.threads; }
API int omp_get_level(void) { return (int)state()->region.level; }
API int omp_in_parallel(void) { return state()->region.team_threads > 1; }
API int omp_get_active_level(void) { return state()->region.team_threads > 1; }
API void omp_set_num_threads(int threads) { state()->region.wanted_threads = threads; }
API int omp_get_num_procs(void) { return (int)state()->launch.thread_limit; }

API int omp_get_max_threads(void) {
  int32_t wanted = state()->region.wanted_threads;
  return wanted > 0 ? wanted : state()->is_packed ? 1 : (int)state()->lanes;
}

API int omp_get_ancestor_thread_num(int level) {
  const Region *own = &state()->region;
  return (uint32_t)level > own->level ? -1 : level == 1 ? (int)own->team_thread : 0;
}

API int omp_get_team_size(int level) {
  const Region *own = &state()->region;
  return (uint32_t)level > own->level ? -1 : level == 1 ? (int)own->team_threads : 1;
}

API void omp_set_dynamic(int is_dynamic) { state()->region.is_dynamic = is_dynamic; }
API int omp_get_dynamic(void) { return state()->region.is_dynamic; }
API void omp_set_nested(int) {}
API int omp_get_nested(void) { return 0; }
API void omp_set_max_active_levels(int) {}
API int omp_get_max_active_levels(void) { return 1; }
API int omp_get_supported_active_levels(void) { return 1; }

/* A device has no places. */
API int omp_get_proc_bind(void) { return 0; }
API int omp_get_num_places(void) { return 0; }
API int omp_get_place_num(void) { return -1; }
API int omp_get_place_num_procs(int) { return 0; }
API int omp_get_partition_num_places(void) { return 0; }
