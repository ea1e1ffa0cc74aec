/* What Offload's headers share. */

#ifndef __OFFLOAD_H
#define __OFFLOAD_H

#ifndef __OFFLOAD__
#error "this header is for kernels that Offload compiles"
#endif

#ifdef __cplusplus
#define __OFFLOAD_BEGIN extern "C" {
#define __OFFLOAD_END }
typedef bool __offload_bool;
#else
#define __OFFLOAD_BEGIN
#define __OFFLOAD_END
typedef _Bool __offload_bool;
#endif

/* With no lines of its own, such a function is reported at the line that calls it. */
#define __OFFLOAD_INLINE static __inline__ __attribute__((nodebug))

#endif
