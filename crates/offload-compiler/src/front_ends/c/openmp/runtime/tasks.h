/* Tasks. The thread that meets one runs it at once, which satisfies every dependence. */

#pragma once

#include "state.h"

typedef struct Task Task;
typedef int32_t (*Entry)(int32_t thread, Task *task);

/* The compiler's layout. Its private variables follow. */
struct Task {
  void *shareds;
  Entry unused;
  /* Where an untied task goes on from. */
  int32_t part;
  Entry destructors;
};

enum { TIED = 1, FINAL = 2, HAS_DESTRUCTORS = 8 };

API void __offload_omp_task_new(Task *task, void *shareds) {
  task->shareds = shareds;
  task->part = 0;
}

/* An untied task returns at each point where it could move, with another `part`. */
static inline void finish_task(Task *task, Entry entry, int32_t flags, int32_t done) {
  while (!(flags & TIED) && task->part != done) {
    done = task->part;
    entry(0, task);
  }
  if (flags & HAS_DESTRUCTORS)
    task->destructors(0, task);
}

API void __offload_omp_task_run(Task *task, Entry entry, int32_t flags) {
  Region *own = &state()->region;
  bool was_final = own->is_final, was_in_task = own->is_in_task;
  own->is_final |= (flags & FINAL) != 0;
  own->is_in_task = true;
  entry(0, task);
  finish_task(task, entry, flags, 0);
  own->is_final = was_final;
  own->is_in_task = was_in_task;
}

/* Ends a task that the compiler has called itself, for its `if` clause. */
API void __offload_omp_task_finish(Task *task, Entry entry, int32_t flags) { finish_task(task, entry, flags, 0); }

enum { BY_GRAIN = 1, BY_COUNT = 2 };

/* Runs each part of a loop in `copy`, which is as large as `task`. The bounds are members of `task`. */
API void __offload_omp_task_loop(Task *task, Entry entry, int32_t flags, Task *copy, uint64_t bytes, uint64_t *lower,
                                 uint64_t *upper, int32_t division, uint64_t amount,
                                 void (*duplicate)(Task *to, Task *from, int32_t is_last)) {
  uint64_t next = *lower, trips = *upper - *lower + 1;
  uint64_t parts = division == BY_GRAIN ? trips / most(amount, 1) : division == BY_COUNT ? amount : 1;
  parts = least(most(parts, 1), trips);
  for (uint64_t part = 0; part < parts; part++) {
    __builtin_memcpy(copy, task, bytes);
    *(uint64_t *)((char *)copy + ((char *)lower - (char *)task)) = next;
    next += trips / parts + (part < trips % parts);
    *(uint64_t *)((char *)copy + ((char *)upper - (char *)task)) = next - 1;
    if (duplicate)
      duplicate(copy, task, part == parts - 1);
    __offload_omp_task_run(copy, entry, flags);
  }
  if (flags & HAS_DESTRUCTORS)
    task->destructors(0, task);
}

API void __kmpc_omp_task_begin_if0(void *, int32_t, Task *) {}
API int32_t __kmpc_omp_taskwait(void *, int32_t) { return 0; }
API int32_t __kmpc_omp_taskyield(void *, int32_t, int32_t) { return 0; }
API void __kmpc_omp_wait_deps(void *, int32_t, int32_t, void *, int32_t, void *) {}
API void __kmpc_omp_taskwait_deps_51(void *, int32_t, int32_t, void *, int32_t, void *, int32_t) {}
API int32_t __kmpc_omp_reg_task_with_affinity(void *, int32_t, Task *, int32_t, void *) { return 0; }
API void __kmpc_taskgroup(void *, int32_t) {}
API void __kmpc_end_taskgroup(void *, int32_t) {}

/* A thread's tasks run one after another, so they can all add to the original. */
API void *__kmpc_taskred_init(int32_t, int32_t, void *) { return NULL; }
API void *__kmpc_taskred_modifier_init(void *, int32_t, int32_t, int32_t, void *) { return NULL; }
API void __kmpc_task_reduction_modifier_fini(void *, int32_t, int32_t) {}
API void *__kmpc_task_reduction_get_th_data(int32_t, void *, void *original) { return original; }

API int omp_in_final(void) { return state()->region.is_final; }
API int omp_in_explicit_task(void) { return state()->region.is_in_task; }
API int omp_get_max_task_priority(void) { return 0; }
