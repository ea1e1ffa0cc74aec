/* <assert.h> for kernels. A failure ends the thread, and comes back to the host as an error. */

#include <__offload.h>

__OFFLOAD_BEGIN
__attribute__((noreturn)) void __offload_assert_fail(const char *__condition);
__OFFLOAD_END

#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) ((__VA_ARGS__) ? (void)0 : __offload_assert_fail(#__VA_ARGS__))
#endif

#if !defined(__cplusplus) && __STDC_VERSION__ < 202311L
#define static_assert _Static_assert
#endif
