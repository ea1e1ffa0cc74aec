/* What flang leaves to Fortran's library, and a device can have. */

#pragma once

#include "heap.h"
#include "state.h"

/* `mod` and `modulo`, for a real of so many bytes. They are also given a file and a line. */
#define REMAINDERS(T, f, bytes)                                                                                        \
  API T _FortranAModReal##bytes(T x, T y, const char *, int) { return __builtin_fmod##f(x, y); }                       \
  API T _FortranAModuloReal##bytes(T x, T y, const char *, int) {                                                      \
    T rest = __builtin_fmod##f(x, y);                                                                                  \
    return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;                                                       \
  }
REMAINDERS(float, f, 4)
REMAINDERS(double, , 8)

/* An array or a scalar, as `CFI_cdesc_t` in flang's <ISO_Fortran_binding.h>. */
typedef struct {
  char *start;
  size_t element_bytes;
  int32_t version;
  uint8_t rank, type, attribute, extra;
  struct {
    int64_t first, extent, stride;
  } dimensions[];
} Descriptor;

enum { DERIVED_TYPE = 42 };

static inline int64_t elements_of(const Descriptor *array) {
  int64_t count = 1;
  for (int at = 0; at < array->rank; at++)
    count *= array->dimensions[at].extent;
  return count;
}

/* A scalar stands for each element. */
static inline char *element_of(const Descriptor *array, int64_t index) {
  char *element = array->start;
  for (int at = 0; at < array->rank; at++) {
    element += index % array->dimensions[at].extent * array->dimensions[at].stride;
    index /= array->dimensions[at].extent;
  }
  return element;
}

/* The address of its last byte in memory, or of its first. */
static inline uintptr_t end_of(const Descriptor *array, bool is_last) {
  uintptr_t end = (uintptr_t)array->start + (is_last ? array->element_bytes - 1 : 0);
  for (int at = 0; at < array->rank; at++) {
    int64_t span = (array->dimensions[at].extent - 1) * array->dimensions[at].stride;
    end += (span > 0) == is_last ? (uintptr_t)span : 0;
  }
  return end;
}

static inline void copy_bytes(char *to, const char *from, size_t bytes) {
  while (bytes--)
    *to++ = *from++;
}

/* An assignment of arrays that flang cannot tell apart, or any below -O1. */
API void _FortranAAssign(const Descriptor *to, const Descriptor *from, const char *, int) {
  int64_t count = elements_of(to);
  size_t bytes = to->element_bytes;
  if (to->type == DERIVED_TYPE || from->element_bytes != bytes)
    fail("assigned a derived type, or strings of two lengths, as a whole; assign its numbers or its elements");
  if (!to->start || (from->rank && elements_of(from) != count))
    fail("assigned to an array that is not allocated, or has another size");
  if (count <= 0)
    return;
  bool are_apart = end_of(to, true) < end_of(from, false) || end_of(from, true) < end_of(to, false);
  char *spare = are_apart ? NULL : or_fail(malloc((size_t)count * bytes));
  for (int64_t at = 0; at < count; at++)
    copy_bytes(spare ? spare + (size_t)at * bytes : element_of(to, at), element_of(from, at), bytes);
  for (int64_t at = 0; spare && at < count; at++)
    copy_bytes(element_of(to, at), spare + (size_t)at * bytes, bytes);
  free(spare);
}
