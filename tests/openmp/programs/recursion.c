/* Recursion, which OpenCL's devices lack. */

#include "check.h"

static int fibonacci(int n) {
  int a = 0, b = 0;
  if (n < 2)
    return n;
#pragma omp task shared(a)
  a = fibonacci(n - 1);
#pragma omp task shared(b)
  b = fibonacci(n - 2);
#pragma omp taskwait
  return a + b;
}

/* It has a region and a reduction of its own, and asks which thread it is on. */
static int leaves(int depth) {
  int sum = 0;
  if (depth == 0)
    return 1 + omp_get_ancestor_thread_num(1);
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < 2; i++)
    sum += leaves(depth - 1);
  return sum;
}

int main(void) {
  int found[4];
#pragma omp target parallel num_threads(4) map(from : found)
  found[omp_get_thread_num()] = fibonacci(10) + leaves(3);
  CHECK_EACH(4, found[i] == 55 + 8 * (1 + i));
  return finish();
}
