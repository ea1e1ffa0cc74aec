/* Allocation, from one variable of the program. A piece has a power of two of units, and is kept for that size once
 * it is freed. No thread waits for another. */

#pragma once

#include "state.h"

/* What comes before each allocation, and is also the unit. A piece is known by its first unit's number, plus one. */
typedef struct {
  _Alignas(16) uint32_t next_free;
  uint32_t piece, size_class, bytes;
} Header;

enum { SIZE_CLASSES = 32, UNITS = HEAP_BYTES / sizeof(Header) };

static Header heap[UNITS];
static uint32_t units_taken;

/* The first free piece of each size. The high half counts changes, so no swap succeeds on a stale one. */
static uint64_t first_free[SIZE_CLASSES];

static inline bool replace_first(uint32_t size_class, uint64_t *seen, uint32_t piece) {
  uint64_t next = ((*seen >> 32) + 1) << 32 | piece;
  return __atomic_compare_exchange_n(&first_free[size_class], seen, next, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
}

/* Gives 0 if there is no room. Each loop starts from a guess, since one that starts with a load looks like a wait. */
static inline uint32_t take_piece(uint32_t size_class) {
  uint64_t first = 0;
  __atomic_compare_exchange_n(&first_free[size_class], &first, 0, false, __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE);
  for (uint32_t piece; (piece = (uint32_t)first) != 0;)
    if (replace_first(size_class, &first, __atomic_load_n(&heap[piece - 1].next_free, __ATOMIC_RELAXED)))
      return piece;
  uint32_t units = 1u << size_class;
  for (uint32_t taken = 0; units <= UNITS - taken;)
    if (__atomic_compare_exchange_n(&units_taken, &taken, taken + units, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
      return taken + 1;
  return 0;
}

API void *aligned_alloc(size_t align, size_t bytes) {
  align = most(align, sizeof(Header));
  if (bytes >= HEAP_BYTES || align >= HEAP_BYTES)
    return NULL;
  uint64_t units = divide_up(most(bytes, 1) + align, sizeof(Header));
  uint32_t size_class = 64 - (uint32_t)__builtin_clzll(units - 1), piece = take_piece(size_class);
  if (piece == 0)
    return NULL;
  char *start = (char *)&heap[piece];
  start += -(uintptr_t)start & (align - 1);
  Header *header = (Header *)start - 1;
  header->piece = piece;
  header->size_class = size_class;
  header->bytes = (uint32_t)bytes;
  return start;
}

API void free(void *start) {
  if (!start)
    return;
  if ((uintptr_t)start - (uintptr_t)heap >= HEAP_BYTES)
    fail("freed memory that no target region of this program had allocated");
  const Header *header = (Header *)start - 1;
  uint32_t piece = header->piece, size_class = header->size_class;
  uint64_t first = 0;
  do
    __atomic_store_n(&heap[piece - 1].next_free, (uint32_t)first, __ATOMIC_RELAXED);
  while (!replace_first(size_class, &first, piece));
}

static inline void *zeroed(size_t align, size_t count, size_t size) {
  size_t bytes;
  void *start = __builtin_mul_overflow(count, size, &bytes) ? NULL : aligned_alloc(align, bytes);
  return start ? __builtin_memset(start, 0, bytes) : NULL;
}

static inline void *moved(size_t align, void *old, size_t bytes) {
  void *start = aligned_alloc(align, bytes);
  if (start && old) {
    __builtin_memcpy(start, old, least(bytes, ((Header *)old)[-1].bytes));
    free(old);
  }
  return start;
}

static inline void *or_fail(void *start) {
  if (!start)
    fail("ran out of heap; link the program with a larger OFFLOAD_HEAP_MIB");
  return start;
}

API void *malloc(size_t bytes) { return aligned_alloc(1, bytes); }
API void *calloc(size_t count, size_t size) { return zeroed(1, count, size); }
API void *realloc(void *old, size_t bytes) { return moved(1, old, bytes); }

/* The front end has made variables of those that have a fixed size. */
API void *__kmpc_alloc_shared(size_t bytes) { return or_fail(malloc(bytes)); }
API void __kmpc_free_shared(void *start, size_t) { free(start); }

/* A function's arrays of variable length are a list, with the latest at `top`. Each has the link before it. */
API void *__offload_omp_push(void **top, size_t bytes) {
  void **link = or_fail(malloc(least(bytes, HEAP_BYTES) + sizeof(Header)));
  *link = *top;
  *top = link;
  return (Header *)link + 1;
}

API void __offload_omp_pop(void **top, void *until) {
  while (*top != until) {
    void **link = *top;
    *top = *link;
    free(link);
  }
}

/* C++'s `new` and `delete`, for one object and for an array. */
API void *_Znwm(size_t bytes) { return or_fail(malloc(bytes)); }
API void *_Znam(size_t bytes) { return or_fail(malloc(bytes)); }
API void *_ZnwmSt11align_val_t(size_t bytes, size_t align) { return or_fail(aligned_alloc(align, bytes)); }
API void *_ZnamSt11align_val_t(size_t bytes, size_t align) { return or_fail(aligned_alloc(align, bytes)); }
API void _ZdlPv(void *start) { free(start); }
API void _ZdaPv(void *start) { free(start); }
API void _ZdlPvm(void *start, size_t) { free(start); }
API void _ZdaPvm(void *start, size_t) { free(start); }
API void _ZdlPvSt11align_val_t(void *start, size_t) { free(start); }
API void _ZdaPvSt11align_val_t(void *start, size_t) { free(start); }
API void _ZdlPvmSt11align_val_t(void *start, size_t, size_t) { free(start); }
API void _ZdaPvmSt11align_val_t(void *start, size_t, size_t) { free(start); }

/* Every allocator is this heap. One that a program makes is its alignment, above the numbers of the usual ones. */
enum { ALIGNMENT_TRAIT = 2, ALIGNMENT_SHIFT = 16, DEFAULT_ALLOCATOR = 1 };

typedef struct {
  int32_t key;
  uintptr_t value;
} Trait;

API uintptr_t omp_init_allocator(uintptr_t, int count, const Trait *traits) {
  uintptr_t align = 1;
  for (int at = 0; at < count; at++)
    align = traits[at].key == ALIGNMENT_TRAIT ? traits[at].value : align;
  return align << ALIGNMENT_SHIFT;
}

static inline size_t alignment(size_t asked, uintptr_t allocator) { return most(asked, allocator >> ALIGNMENT_SHIFT); }

API void *omp_aligned_alloc(size_t align, size_t bytes, uintptr_t allocator) {
  return bytes ? aligned_alloc(alignment(align, allocator), bytes) : NULL;
}

API void *omp_aligned_calloc(size_t align, size_t count, size_t size, uintptr_t allocator) {
  return count && size ? zeroed(alignment(align, allocator), count, size) : NULL;
}

API void *omp_realloc(void *old, size_t bytes, uintptr_t allocator, uintptr_t) {
  return bytes ? moved(alignment(1, allocator), old, bytes) : (free(old), NULL);
}

API void *omp_alloc(size_t bytes, uintptr_t allocator) { return omp_aligned_alloc(1, bytes, allocator); }
API void *omp_calloc(size_t count, size_t size, uintptr_t by) { return omp_aligned_calloc(1, count, size, by); }
API void omp_free(void *start, uintptr_t) { free(start); }
API void omp_destroy_allocator(uintptr_t) {}
API uintptr_t omp_get_default_allocator(void) { return DEFAULT_ALLOCATOR; }

API void *__kmpc_aligned_alloc(int32_t, size_t align, size_t bytes, void *allocator) {
  return or_fail(aligned_alloc(alignment(align, (uintptr_t)allocator), bytes));
}

API void *__kmpc_alloc(int32_t, size_t bytes, void *allocator) { return __kmpc_aligned_alloc(0, 1, bytes, allocator); }
API void __kmpc_free(int32_t, void *start, void *) { free(start); }
API void __kmpc_destroy_allocator(int32_t, void *) {}

API void *__kmpc_init_allocator(int32_t, void *, int32_t count, const Trait *traits) {
  return (void *)omp_init_allocator(0, count, traits);
}
