/* Reductions, through memory and in a fixed order.
 *
 * A compiler describes one by a list of the thread's own values, and a function that fetches each word of another
 * lane's with `__kmpc_shuffle_*` and then takes or combines them. Here those calls write to a tape or read from it, so
 * that one function can save, load and combine values of any type. */

#pragma once

#include "parallel.h"
#include "state.h"

typedef void (*Fetch)(void *list, int16_t lane, int16_t offset, int16_t method);

/* What such a function does with the words, if its lane is not below its offset. */
enum { COMBINE = 0, TAKE = 1, IGNORE = 3 };

/* The most records that one thread combines by itself. */
enum { IN_A_ROW = 16 };

static inline uint32_t pass_word(uint32_t own) {
  Tape *tape = &state()->tape;
  uint32_t *word = tape->next;
  tape->next += tape->step;
  return tape->is_writing ? *word = own : *word;
}

API int32_t __kmpc_shuffle_int32(int32_t own, int16_t, int16_t) { return (int32_t)pass_word((uint32_t)own); }

API int64_t __kmpc_shuffle_int64(int64_t own, int16_t, int16_t) {
  uint64_t low = pass_word((uint32_t)own);
  return (int64_t)(low | (uint64_t)pass_word((uint32_t)((uint64_t)own >> 32)) << 32);
}

API int32_t __kmpc_get_warp_size(void) { return 1; }
API void *__kmpc_reduction_get_fixed_buffer(void) { return NULL; }

/* A record's words are `step` apart. */
static inline void transfer(Fetch fetch, void *list, uint32_t *record, uint64_t step, int16_t method) {
  state()->tape = (Tape){record, step, method == IGNORE};
  fetch(list, 1, 1, method);
}

static inline uint32_t *records_of_block(bool is_small) {
  return is_small ? shared_records()
                  : (uint32_t *)(memory_of_block(__gpu_block_id_x()) + state()->launch.thread_records);
}

/* Leaves the result of `count` lanes in the list of the first. The lanes' records are interleaved word by word. */
static inline void reduce_lanes(Fetch fetch, void *list, bool is_small, uint32_t lane, uint32_t count) {
  uint32_t *records = records_of_block(is_small), step = state()->lanes;
  for (;;) {
    transfer(fetch, list, records + lane, step, IGNORE);
    mark_barrier();
    if (count <= IN_A_ROW)
      break;
    uint32_t half = (count + 1) / 2;
    if (lane + half < count)
      transfer(fetch, list, records + lane + half, step, COMBINE);
    count = half;
    mark_barrier();
  }
  if (lane == 0)
    for (uint32_t other = 1; other < count; other++)
      transfer(fetch, list, records + other, step, COMBINE);
  mark_barrier();
}

/* For `copyprivate`, whose values pass through the same memory. There is none where a thread is alone. */
API void *__offload_omp_between_threads(bool is_small) {
  return state()->region.is_forked && is_in_kernel() ? records_of_block(is_small) : NULL;
}

API void __offload_omp_copy_private(void *own, void *between, void (*copy)(void *to, void *from), int32_t is_source) {
  bool has_others = state()->region.is_forked && is_in_kernel();
  if (has_others && is_source)
    copy(between, own);
  wait_for_team();
  if (has_others && !is_source)
    copy(own, between);
  wait_for_team();
}

/* Says whether this thread has the result, and must add it to the original. */
API int32_t __offload_omp_reduce_threads(Fetch fetch, void *list, bool is_small) {
  const Region *own = &state()->region;
  if (own->is_forked && is_in_kernel())
    reduce_lanes(fetch, list, is_small, own->thread, own->threads);
  else
    wait_for_team();
  return own->thread == 0;
}

/* The same for teams. Of each run of blocks, the last to finish combines their records, and goes on for them all. */
API int32_t __offload_omp_reduce_teams(Fetch fetch, void *list, bool is_small) {
  State *s = state();
  if (s->is_packed)
    reduce_lanes(fetch, list, is_small, s->lane, teams_in_block());
  // flang has every thread make this call.
  if ((s->is_packed ? s->lane : s->region.thread) != 0)
    return 0;
  uint32_t own = __gpu_block_id_x(), blocks = __gpu_num_blocks_x();
  for (uint64_t gap = 1; gap < blocks; gap *= IN_A_ROW) {
    uint32_t first = own - (uint32_t)(own % (gap * IN_A_ROW));
    uint32_t count = (uint32_t)least(divide_up(blocks - first, gap), IN_A_ROW);
    if (count == 1)
      continue;
    transfer(fetch, list, (uint32_t *)memory_of_block(own), 1, IGNORE);
    // No other run has this second member.
    uint32_t *ticket = s->launch.tickets + first + gap;
    if (__atomic_fetch_add(ticket, 1, __ATOMIC_ACQ_REL) != count - 1)
      return 0;
    __atomic_store_n(ticket, 0, __ATOMIC_RELAXED);
    for (uint32_t member = 0; member < count; member++)
      transfer(fetch, list, (uint32_t *)memory_of_block(first + member * (uint32_t)gap), 1, member ? COMBINE : TAKE);
    own = first;
  }
  return 1;
}
