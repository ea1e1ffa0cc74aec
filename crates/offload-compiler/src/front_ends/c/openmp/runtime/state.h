/* What a thread knows about itself, and the marks that the front end replaces once a kernel is whole. */

#pragma once

#include <gpuintrin.h>
#include <stdbool.h>
#include <stddef.h>

/* A program's own definition comes first. */
#define API __attribute__((weak))

/* `offload_core::abi::openmp::Launch` */
typedef struct {
  char *memory;
  uint32_t *tickets;
  uint64_t block_stride, thread_records;
  uint32_t teams, thread_limit, spacing;
  int32_t device, devices;
  uint32_t unused;
} Launch;

/* A loop whose chunks are asked for one by one. */
typedef struct {
  uint64_t first, trips, done, chunk;
  bool is_guided;
} Dispatch;

/* What each parallel region has for itself. */
typedef struct {
  uint32_t thread, threads, level;
  /* The same for the outermost region, the only one that has more than one thread. */
  uint32_t team_thread, team_threads;
  /* Whether this is that region. */
  bool is_forked;
  /* Whether thread 0 runs all of the present loop, since its turns wait for each other. */
  bool is_in_order;
  bool is_final, is_in_task, is_dynamic;
  /* What `omp_set_num_threads` and `omp_set_schedule` were given, or 0. */
  int32_t wanted_threads, schedule, chunk;
  Dispatch dispatch;
} Region;

/* Where a reduction's values are being written or read. */
typedef struct {
  uint32_t *next;
  uint64_t step;
  bool is_writing;
} Tape;

typedef struct {
  Launch launch;
  /* The block's threads that are in use, and this one's place among them. */
  uint32_t lanes, lane;
  /* Whether each of those is a team. Otherwise the block is one. */
  bool is_packed;
  Region region;
  Tape tape;
} State;

_Static_assert(sizeof(Launch) == LAUNCH_BYTES, "the host has another layout");
_Static_assert(sizeof(Region) <= REGION_BYTES, "the front end leaves less room");

/* The front end learns the type from this. */
State __offload_omp_state;

/* `marks.rs` says what each of these is. */
#define MARK(name) __asm__("__offload_pinned_omp_" name)
__attribute__((const)) State *state(void) MARK("state");
__attribute__((const)) bool is_in_kernel(void) MARK("is_in_kernel");
__attribute__((const)) bool may_wait(void) MARK("may_wait");
__attribute__((const)) uint32_t *shared_records(void) MARK("shared_records");
void mark_start(uint32_t lane, char *block_memory) MARK("start");
uint32_t mark_fork(uint32_t threads, uint32_t lanes) MARK("fork");
void mark_join(void) MARK("join");
void mark_barrier(void) MARK("barrier");

/* Ends the kernel with an error. The text must be a literal. */
__attribute__((noreturn)) void fail(const char *text) __asm__("__offload_fail_with");

static inline uint64_t least(uint64_t a, uint64_t b) { return a < b ? a : b; }

static inline uint64_t most(uint64_t a, uint64_t b) { return a > b ? a : b; }

/* For a count that is not 0. */
static inline uint64_t divide_up(uint64_t count, uint64_t parts) { return (count - 1) / parts + 1; }

/* LLVM would keep in memory whatever an assignment copied and nothing else read. */
static inline void copy_region(Region *to, const Region *from) {
  to->thread = from->thread;
  to->threads = from->threads;
  to->level = from->level;
  to->team_thread = from->team_thread;
  to->team_threads = from->team_threads;
  to->is_forked = from->is_forked;
  to->is_in_order = from->is_in_order;
  to->is_final = from->is_final;
  to->is_in_task = from->is_in_task;
  to->is_dynamic = from->is_dynamic;
  to->wanted_threads = from->wanted_threads;
  to->schedule = from->schedule;
  to->chunk = from->chunk;
  to->dispatch.first = from->dispatch.first;
  to->dispatch.trips = from->dispatch.trips;
  to->dispatch.done = from->dispatch.done;
  to->dispatch.chunk = from->dispatch.chunk;
  to->dispatch.is_guided = from->dispatch.is_guided;
}

static inline char *memory_of_block(uint32_t block) {
  return state()->launch.memory + block * state()->launch.block_stride;
}

static inline uint32_t team_number(void) {
  State *s = state();
  return s->is_packed ? __gpu_block_id_x() * s->lanes + s->lane : __gpu_block_id_x();
}

/* Of a kernel whose teams are packed. The last block may have fewer than the others. */
static inline uint32_t teams_in_block(void) {
  State *s = state();
  uint32_t left = s->launch.teams - __gpu_block_id_x() * s->lanes;
  return left < s->lanes ? left : s->lanes;
}

/* Starts a kernel, and says whether this thread has a part in it. A constructor has no `launch`. */
API bool __offload_omp_start(const Launch *launch, bool is_packed) {
  State *s = state();
  s->launch = launch ? *launch : (Launch){.teams = 1, .thread_limit = 1, .spacing = 1};
  uint32_t spacing = may_wait() ? s->launch.spacing : 1;
  s->lanes = __gpu_num_threads_x() / spacing;
  s->lane = __gpu_thread_id_x() / spacing;
  s->is_packed = is_packed;
  copy_region(&s->region, &(Region){.threads = 1, .team_threads = 1});
  if (__gpu_thread_id_x() % spacing != 0 || (is_packed && s->lane >= teams_in_block()))
    return false;
  mark_start(s->lane, memory_of_block(__gpu_block_id_x()));
  return true;
}

API int omp_get_team_num(void) { return (int)team_number(); }
API int omp_get_num_teams(void) { return (int)state()->launch.teams; }
API int omp_get_max_teams(void) { return (int)state()->launch.teams; }
API int omp_get_thread_limit(void) { return (int)state()->launch.thread_limit; }
API int omp_get_teams_thread_limit(void) { return (int)state()->launch.thread_limit; }
API int omp_get_device_num(void) { return state()->launch.device; }
API int omp_get_default_device(void) { return state()->launch.device; }
API int omp_get_num_devices(void) { return state()->launch.devices; }
API int omp_get_initial_device(void) { return state()->launch.devices; }
API int omp_is_initial_device(void) { return 0; }
