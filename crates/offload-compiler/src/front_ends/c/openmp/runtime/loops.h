/* Sharing out the turns of a loop. Compilers count those from a lower bound to an upper one, in steps of 1. */

#pragma once

#include "state.h"

enum {
  STATIC_CHUNKED = 33,
  STATIC = 34,
  GUIDED = 36,
  RUNTIME = 37,
  GUIDED_SIMD = 46,
  RUNTIME_SIMD = 47,
  FIRST_ORDERED = 65,
  LAST_ORDERED = 72,
  DISTRIBUTE_CHUNKED = 91,
  DISTRIBUTE = 92,
  /* `monotonic` and `nonmonotonic`. */
  MODIFIERS = 3 << 29,
};

/* `omp_sched_t` */
enum { KIND_STATIC = 1, KIND_GUIDED = 3, KIND_BITS = 0xff };

/* A static loop has at least one turn. These are one taker's, counted from the loop's first: `start` up to `end`,
 * and again after each `stride`. */
typedef struct {
  uint64_t start, end, stride;
  bool has_last;
} Share;

/* One run for each taker, and no two differ by more than a turn. */
static inline Share in_runs(uint64_t trips, uint32_t taker, uint32_t takers) {
  uint64_t each = trips / takers, longer = trips - each * takers;
  uint64_t start = taker * each + least(taker, longer), count = each + (taker < longer);
  return (Share){start, start + count, most(count, 1), count > 0 && start + count == trips};
}

/* No bound or stride goes far beyond the loop, where the compiler's own sums would overflow. */
static inline Share in_chunks(uint64_t trips, uint32_t taker, uint32_t takers, uint64_t chunk) {
  chunk = least(most(chunk, 1), trips);
  uint64_t start = least(taker * chunk, trips), stride = most(least(takers * chunk, trips - start), 1);
  return (Share){start, least(start + chunk, trips), stride, (trips - 1) / chunk % takers == taker};
}

/* Neighbouring takers have neighbouring turns, so their accesses are wide ones. `run` is what they share. */
static inline Share one_by_one(Share run, uint32_t taker, uint32_t takers) {
  bool has_last = run.has_last && (run.end - run.start - 1) % takers == taker;
  return (Share){run.start + taker, run.end, takers, has_last};
}

static inline Share whole(uint64_t trips) { return (Share){0, trips, trips, true}; }

static inline Share none_of(uint64_t trips) { return (Share){trips, trips, 1, false}; }

/* A block's one run, which is a whole number of turns for each of its lanes. */
static inline Share for_block(uint64_t trips) {
  uint32_t lanes = state()->lanes;
  Share rows = in_runs(divide_up(trips, lanes), __gpu_block_id_x(), __gpu_num_blocks_x());
  return (Share){least(rows.start * lanes, trips), least(rows.end * lanes, trips), 1, rows.has_last};
}

static inline Share for_team(uint64_t trips, int32_t schedule, uint64_t chunk) {
  State *s = state();
  switch (schedule) {
  case TEAM_RUN:
    return for_block(trips);
  case TEAM_STEPS:
    if (s->is_packed)
      return one_by_one(for_block(trips), s->lane, teams_in_block());
    return one_by_one(in_runs(trips, team_number(), s->launch.teams), 0, 1);
  case DISTRIBUTE_CHUNKED:
    return in_chunks(trips, team_number(), s->launch.teams, chunk);
  default:
    return in_runs(trips, team_number(), s->launch.teams);
  }
}

static inline Share for_thread(uint64_t trips, int32_t schedule, uint64_t chunk) {
  const Region *own = &state()->region;
  if (own->is_in_order && own->thread != 0)
    return none_of(trips);
  uint32_t threads = own->is_in_order ? 1 : own->threads;
  switch (schedule & ~MODIFIERS) {
  case THREAD_STEPS:
    return one_by_one(whole(trips), own->thread, threads);
  case STATIC:
    return in_runs(trips, own->thread, threads);
  case DISTRIBUTE:
  case DISTRIBUTE_CHUNKED:
    return for_team(trips, schedule, chunk);
  default:
    return in_chunks(trips, own->thread, threads, chunk);
  }
}

/* Threads take their chunks in rounds, as they would if all ran at one speed. */
static inline void start_dispatch(uint64_t first, uint64_t trips, int32_t schedule, uint64_t chunk) {
  Region *own = &state()->region;
  schedule &= ~MODIFIERS;
  if (schedule == RUNTIME || schedule == RUNTIME_SIMD) {
    int32_t kind = own->schedule & KIND_BITS;
    chunk = own->chunk > 0 ? (uint64_t)own->chunk : 0;
    schedule = kind == KIND_GUIDED ? GUIDED : kind == KIND_STATIC && chunk == 0 ? STATIC : STATIC_CHUNKED;
  }
  if ((schedule >= FIRST_ORDERED && schedule <= LAST_ORDERED) || own->is_in_order)
    chunk = trips;
  else if (schedule == STATIC && trips > 0)
    chunk = divide_up(trips, own->threads);
  own->dispatch = (Dispatch){first, trips, 0, most(chunk, 1), schedule == GUIDED || schedule == GUIDED_SIMD};
}

static inline Share next_chunk(void) {
  Region *own = &state()->region;
  Dispatch *loop = &own->dispatch;
  uint64_t left = loop->trips - loop->done;
  uint64_t chunk = least(most(loop->chunk, loop->is_guided ? left / (2 * own->threads) : 0), left);
  uint64_t start = loop->done + least(own->thread * chunk, left), end = least(start + chunk, loop->trips);
  loop->done += least(own->threads * chunk, left);
  return (Share){start, end, 1, end == loop->trips};
}

/* The counter's type is `T`, and a stride's is `S`. flang gives a loop's body as a function. */
#define LOOPS(suffix, T, S)                                                                                            \
  static inline void give_##suffix(Share share, T first, int32_t *has_last, T *lower, T *upper, S *stride) {           \
    *lower = first + (T)share.start;                                                                                   \
    *upper = first + (T)share.end - 1;                                                                                 \
    *stride = (S)share.stride;                                                                                         \
    *has_last = share.has_last;                                                                                        \
  }                                                                                                                    \
  static inline uint64_t trips_##suffix(T lower, T upper) { return (uint64_t)upper - (uint64_t)lower + 1; }            \
  API void __kmpc_distribute_static_init_##suffix(void *, int32_t, int32_t schedule, int32_t *has_last, T *lower,      \
                                                  T *upper, S *stride, S, S chunk) {                                   \
    Share share = for_team(trips_##suffix(*lower, *upper), schedule, (uint64_t)chunk);                                 \
    give_##suffix(share, *lower, has_last, lower, upper, stride);                                                      \
  }                                                                                                                    \
  API void __kmpc_for_static_init_##suffix(void *, int32_t, int32_t schedule, int32_t *has_last, T *lower, T *upper,   \
                                           S *stride, S, S chunk) {                                                    \
    Share share = for_thread(trips_##suffix(*lower, *upper), schedule, (uint64_t)chunk);                               \
    give_##suffix(share, *lower, has_last, lower, upper, stride);                                                      \
  }                                                                                                                    \
  API void __kmpc_dispatch_init_##suffix(void *, int32_t, int32_t schedule, T lower, T upper, S, S chunk) {            \
    start_dispatch((uint64_t)lower, lower > upper ? 0 : trips_##suffix(lower, upper), schedule, (uint64_t)chunk);      \
  }                                                                                                                    \
  API int32_t __kmpc_dispatch_next_##suffix(void *, int32_t, int32_t *has_last, T *lower, T *upper, S *stride) {       \
    Share share = next_chunk();                                                                                        \
    if (share.start == share.end)                                                                                      \
      return 0;                                                                                                        \
    give_##suffix(share, (T)state()->region.dispatch.first, has_last, lower, upper, stride);                           \
    return 1;                                                                                                          \
  }                                                                                                                    \
  API void __kmpc_dispatch_fini_##suffix(void *, int32_t) {}                                                           \
  static inline void run_##suffix(Share share, void (*body)(T, void *), void *captures) {                              \
    for (int64_t turn = (int64_t)share.start; turn < (int64_t)share.end; turn += (int64_t)share.stride)                \
      body((T)turn, captures);                                                                                         \
  }                                                                                                                    \
  /* Shares a run among threads. A chunk of 0 is none. */                                                              \
  static inline void share_##suffix(Share run, void (*body)(T, void *), void *captures, T chunk) {                     \
    const Region *own = &state()->region;                                                                              \
    if (chunk <= 1)                                                                                                    \
      return run_##suffix(one_by_one(run, own->thread, own->threads), body, captures);                                 \
    uint64_t each = (uint64_t)chunk;                                                                                   \
    for (uint64_t at = run.start + own->thread * each; at < run.end; at += own->threads * each)                        \
      run_##suffix((Share){at, least(at + each, run.end), 1, false}, body, captures);                                  \
  }                                                                                                                    \
  API void __kmpc_for_static_loop_##suffix(void *, void (*body)(T, void *), void *captures, T trips, T, T chunk,       \
                                           int8_t) {                                                                   \
    if (trips > 0)                                                                                                     \
      share_##suffix(whole((uint64_t)trips), body, captures, chunk);                                                   \
  }                                                                                                                    \
  /* The front end uses the last parameter to say whether the body can tell its team. */                               \
  API void __kmpc_distribute_static_loop_##suffix(void *, void (*body)(T, void *), void *captures, T count, T chunk,   \
                                                  int8_t knows_team) {                                                 \
    uint64_t trips = (uint64_t)count, each = (uint64_t)chunk;                                                          \
    if (count > 0 && chunk == 0)                                                                                       \
      run_##suffix(knows_team ? one_by_one(for_team(trips, DISTRIBUTE, 0), 0, 1) : for_team(trips, TEAM_STEPS, 0),     \
                   body, captures);                                                                                    \
    else if (count > 0)                                                                                                \
      for (uint64_t at = team_number() * each; at < trips; at += state()->launch.teams * each)                         \
        run_##suffix((Share){at, least(at + each, trips), 1, false}, body, captures);                                  \
  }                                                                                                                    \
  API void __kmpc_distribute_for_static_loop_##suffix(void *, void (*body)(T, void *), void *captures, T count, T,     \
                                                      T team_chunk, T chunk, int8_t) {                                 \
    uint64_t trips = (uint64_t)count, each = (uint64_t)team_chunk;                                                     \
    if (count > 0 && team_chunk == 0)                                                                                  \
      share_##suffix(for_block(trips), body, captures, chunk);                                                         \
    else if (count > 0)                                                                                                \
      for (uint64_t at = team_number() * each; at < trips; at += state()->launch.teams * each)                         \
        share_##suffix((Share){at, least(at + each, trips), 1, false}, body, captures, chunk);                         \
  }
LOOPS(4, int32_t, int32_t)
LOOPS(4u, uint32_t, int32_t)
LOOPS(8, int64_t, int64_t)
LOOPS(8u, uint64_t, int64_t)

API void __kmpc_distribute_static_fini(void *, int32_t) {}
API void __kmpc_for_static_fini(void *, int32_t) {}
API void __kmpc_dispatch_deinit(void *, int32_t) {}

/* One thread runs all of a loop that has any of these, so none has to wait. */
API void __kmpc_ordered(void *, int32_t) {}
API void __kmpc_end_ordered(void *, int32_t) {}
API void __kmpc_doacross_init(void *, int32_t, int32_t, void *) { state()->region.is_in_order = true; }
API void __kmpc_doacross_fini(void *, int32_t) { state()->region.is_in_order = false; }
API void __kmpc_doacross_wait(void *, int32_t, void *) {}
API void __kmpc_doacross_post(void *, int32_t, void *) {}

API void omp_set_schedule(int32_t kind, int32_t chunk) {
  state()->region.schedule = kind;
  state()->region.chunk = chunk;
}

API void omp_get_schedule(int32_t *kind, int32_t *chunk) {
  const Region *own = &state()->region;
  *kind = own->schedule ? own->schedule : KIND_STATIC;
  *chunk = own->schedule ? own->chunk : 1;
}
