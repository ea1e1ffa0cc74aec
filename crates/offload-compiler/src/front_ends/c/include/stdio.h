/* <stdio.h> for kernels. What they print reaches the host's standard output when their launch ends. */

#ifndef __OFFLOAD_STDIO_H
#define __OFFLOAD_STDIO_H

#include <__offload.h>
#include <stddef.h>

__OFFLOAD_BEGIN

/* The format must be a constant. Each gives the number of arguments that it printed. */
int printf(const char *__format, ...) __attribute__((format(printf, 1, 2)));
int puts(const char *__text);
int putchar(int __byte);

__OFFLOAD_END

#ifdef __cplusplus
namespace std {
using ::printf, ::putchar, ::puts, ::size_t;
}
#endif

#endif
