/* The part of <stdlib.h> that needs no operating system. */

#ifndef __OFFLOAD_STDLIB_H
#define __OFFLOAD_STDLIB_H

#include <__offload.h>
#include <stddef.h>

__OFFLOAD_BEGIN

/* Ends the thread, and comes back to the host as an error. */
__attribute__((noreturn)) void abort(void);

__OFFLOAD_INLINE int abs(int __x) { return __x < 0 ? -__x : __x; }
__OFFLOAD_INLINE long labs(long __x) { return __x < 0 ? -__x : __x; }
__OFFLOAD_INLINE long long llabs(long long __x) { return __x < 0 ? -__x : __x; }

__OFFLOAD_END

#ifdef __cplusplus
__OFFLOAD_INLINE long abs(long __x) { return labs(__x); }
__OFFLOAD_INLINE long long abs(long long __x) { return llabs(__x); }
__OFFLOAD_INLINE float abs(float __x) { return __builtin_fabsf(__x); }
__OFFLOAD_INLINE double abs(double __x) { return __builtin_fabs(__x); }

namespace std {
using ::abort, ::abs, ::labs, ::llabs, ::size_t;
}
#endif

#endif
