/* The part of <string.h> that kernels have a use for. */

#ifndef __OFFLOAD_STRING_H
#define __OFFLOAD_STRING_H

#include <__offload.h>
#include <stddef.h>

__OFFLOAD_BEGIN

void *memcpy(void *__to, const void *__from, size_t __count);
void *memmove(void *__to, const void *__from, size_t __count);
void *memset(void *__to, int __byte, size_t __count);
int memcmp(const void *__left, const void *__right, size_t __count);

__OFFLOAD_INLINE void *memchr(const void *__bytes, int __wanted, size_t __count) {
  for (unsigned char *__at = (unsigned char *)__bytes; __count--; __at++)
    if (*__at == (unsigned char)__wanted)
      return __at;
  return NULL;
}

__OFFLOAD_INLINE size_t strlen(const char *__text) {
  size_t __count = 0;
  while (__text[__count])
    __count++;
  return __count;
}

__OFFLOAD_INLINE int strncmp(const char *__left, const char *__right, size_t __count) {
  for (; __count--; __left++, __right++)
    if (*__left != *__right || !*__left)
      return (unsigned char)*__left - (unsigned char)*__right;
  return 0;
}

__OFFLOAD_INLINE int strcmp(const char *__left, const char *__right) {
  return strncmp(__left, __right, ~(size_t)0);
}

__OFFLOAD_INLINE char *strcpy(char *__to, const char *__from) {
  return (char *)memcpy(__to, __from, strlen(__from) + 1);
}

__OFFLOAD_END

#ifdef __cplusplus
namespace std {
using ::memchr, ::memcmp, ::memcpy, ::memmove, ::memset, ::size_t;
using ::strcmp, ::strcpy, ::strlen, ::strncmp;
}
#endif

#endif
