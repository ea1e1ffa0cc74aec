/* What the test programs share. Each prints the checks that fail, and then "done". */

#pragma once

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

static int failures;

#define CHECK(condition)                                                                                               \
  ((condition) ? (void)0 : (void)(failures++, fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition)))

/* Whether something holds for each `i` below `count`. */
#define CHECK_EACH(count, condition)                                                                                   \
  do {                                                                                                                 \
    int holds = 1;                                                                                                     \
    for (int i = 0; i < (count); i++)                                                                                  \
      holds &= (condition);                                                                                            \
    if (!holds)                                                                                                        \
      failures++, fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition);                                      \
  } while (0)

static inline int finish(void) {
  int on_host = 1;
#pragma omp target map(from : on_host)
  on_host = omp_is_initial_device();
  CHECK(!on_host);
  puts("done");
  return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
