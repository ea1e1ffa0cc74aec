/* Makes the mistake that its argument names. A comment marks each line that a report must give. */

#include <assert.h>
#include <omp.h>
#include <stdio.h>
#include <string.h>

enum { N = 100 };

int main(int count, char **arguments) {
  const char *name = count > 1 ? arguments[1] : "";
  int values[N] = {0}, *pointer = values, sum = 0, scratch[2] = {0}, length = -count;
  if (!strcmp(name, "absent")) {
#pragma omp target update to(present : values) /* absent */
  } else if (!strcmp(name, "longer")) {
#pragma omp target data map(pointer[ : 10])
#pragma omp target map(pointer[ : 20]) /* longer */
    pointer[0]++;
  } else if (!strcmp(name, "negative")) {
#pragma omp target enter data map(to : pointer[ : length]) /* negative */
  } else if (!strcmp(name, "null")) {
    pointer = NULL;
#pragma omp target enter data map(to : pointer[ : N]) /* null */
  } else if (!strcmp(name, "device")) {
#pragma omp target device(99) /* device */
    sum++;
  } else if (!strcmp(name, "assertion")) {
#pragma omp target teams distribute map(values) num_teams(2)
    for (int row = 0; row < 4; row++) {
      values[row] = row;
#pragma omp parallel for
      for (int i = 0; i < N; i++)
        assert(i != 0 || row != 1); /* assertion */
    }
  } else if (!strcmp(name, "reduction")) {
#pragma omp target teams distribute parallel for map(sum)
    for (int i = 0; i < N; i++)
      sum += values[i]; /* reduction */
  } else if (!strcmp(name, "private")) {
#pragma omp target teams
    {
      int twice;
#pragma omp distribute parallel for
      for (int i = 0; i < N; i++) {
        twice = 2 * i; /* private */
        values[i] = twice + scratch[i % 2];
      }
    }
  } else if (!strcmp(name, "unmapped")) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < N; i++)
      pointer[i] = i; /* unmapped */
  } else if (!strcmp(name, "overrun")) {
#pragma omp target teams distribute parallel for map(pointer[ : N - 1])
    for (int i = 0; i < N; i++)
      pointer[i] = i; /* overrun */
  } else if (!strcmp(name, "halo")) {
#pragma omp target teams distribute parallel for map(pointer[1 : N - 1]) reduction(+ : sum)
    for (int i = 1; i < N; i++)
      sum += pointer[i - 1]; /* halo */
  } else if (!strcmp(name, "function")) {
    int (*volatile of_host)(const char *) = puts;
#pragma omp target map(sum)
    sum = of_host(NULL); /* function */
  }
  puts("went on");
}
