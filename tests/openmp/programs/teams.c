/* What a team's threads do together, and the library that they have. */

#include "check.h"

#include <math.h>
#include <string.h>

enum { THREADS = 24 };

static void a_team_shares_its_variables(void) {
  int reversed[4][THREADS];
#pragma omp target teams num_teams(4) thread_limit(THREADS) map(from : reversed)
  {
    int tile[THREADS], team = omp_get_team_num();
#pragma omp parallel
    {
      int own = omp_get_thread_num();
      tile[own] = 100 * team + own;
#pragma omp barrier
      reversed[team][own] = tile[omp_get_num_threads() - 1 - own];
    }
  }
  CHECK_EACH(4 * THREADS, reversed[i / THREADS][i % THREADS] == i / THREADS * 100 + THREADS - 1 - i % THREADS);
}

static void large_variables_are_shared_too(void) {
  long sums[3];
#pragma omp target teams distribute map(from : sums)
  for (int team = 0; team < 3; team++) {
    int large[40000];
#pragma omp parallel for
    for (int i = 0; i < 40000; i++)
      large[i] = team + 1;
    sums[team] = large[0] + large[39999];
  }
  CHECK_EACH(3, sums[i] == 2 * (i + 1));
}

/* Regions of several sizes, in a loop and under a branch, with barriers in a loop of their own. */
static void regions_differ_in_size(void) {
  int sums[12] = {0}, steps = 0;
#pragma omp target map(sums, steps) thread_limit(THREADS)
  for (int size = 1; size < 12; size++) {
    int values[12];
    steps++;
    if (size % 5 == 0)
      continue;
#pragma omp parallel num_threads(size)
    {
      int own = omp_get_thread_num();
      values[own] = own + 1;
      for (int gap = 1; gap < omp_get_num_threads(); gap *= 2) {
#pragma omp barrier
        int before = own >= gap ? values[own - gap] : 0;
#pragma omp barrier
        values[own] += before;
      }
    }
    int count = 0;
#pragma omp parallel if (size % 2) num_threads(3) reduction(+ : count)
    count++;
    sums[size] = 10 * values[size - 1] + count;
  }
  CHECK_EACH(12, sums[i] == (i % 5 ? 5 * i * (i + 1) + (i % 2 ? 3 : 1) : 0));
  CHECK(steps == 11);
}

static void single_master_and_sections(void) {
  int singles = 0, masked = -1, copied[THREADS] = {0}, sections[3] = {0};
#pragma omp target parallel num_threads(THREADS) map(singles, masked, copied, sections)
  {
    int value = 0;
    double more[20];
#pragma omp single copyprivate(value, more)
    value = 7 + singles++, more[19] = 2;
    copied[omp_get_thread_num()] = value * (int)more[19];
#pragma omp masked filter(5)
    masked = omp_get_thread_num();
#pragma omp sections
    {
      sections[0]++;
#pragma omp section
      sections[1]++;
#pragma omp section
      sections[2]++;
    }
  }
  CHECK(singles == 1 && masked == 5);
  CHECK_EACH(THREADS, copied[i] == 14);
  CHECK_EACH(3, sections[i] == 1);
}

static void a_region_within_another_has_one_thread(void) {
  int seen[4] = {0};
#pragma omp target parallel num_threads(4) map(seen)
  {
    int outer = omp_get_thread_num();
#pragma omp parallel for
    for (int i = 0; i < 3; i++)
      seen[outer] += omp_get_level() == 2 && omp_get_num_threads() == 1 && omp_get_ancestor_thread_num(1) == outer;
  }
  CHECK_EACH(4, seen[i] == 3);
}

static void atomics(void) {
  int count = 0, highest = 0, tickets[500] = {0};
  double sum = 0;
  float product = 1;
  char small = 0;
#pragma omp target teams distribute parallel for map(count, highest, tickets, sum, product, small)
  for (int i = 0; i < 500; i++) {
    int ticket;
#pragma omp atomic capture
    ticket = count++;
    tickets[ticket]++;
#pragma omp atomic
    sum += 0.5;
#pragma omp atomic
    product *= i % 100 ? 1 : 2;
#pragma omp atomic
    small ^= (char)(i == 7);
#pragma omp atomic compare
    highest = highest < i ? i : highest;
  }
  CHECK(count == 500 && highest == 499 && sum == 250 && product == 32 && small == 1);
  CHECK_EACH(500, tickets[i] == 1);
}

static void locks(void) {
  int first = 0, second = 0;
  omp_lock_t lock;
#pragma omp target map(alloc : lock) map(first, second)
  {
    omp_init_lock(&lock);
#pragma omp parallel for
    for (int i = 0; i < 200; i++) {
      omp_set_lock(&lock);
      first++;
      omp_unset_lock(&lock);
    }
  }
#pragma omp target teams distribute parallel for map(second)
  for (int i = 0; i < 200; i++) {
#pragma omp critical
    second += i;
  }
  CHECK(first == 200 && second == 19900);
}

static void a_thread_waits_for_its_neighbour(void) {
  int flag = 0, data = 0, seen = 0;
#pragma omp target parallel num_threads(2) map(flag, data, seen)
  if (omp_get_thread_num() == 1) {
    data = 42;
#pragma omp atomic write release
    flag = 1;
  } else {
    for (int is_set = 0; !is_set;) {
#pragma omp atomic read acquire
      is_set = flag;
    }
    seen = data;
  }
  CHECK(seen == 42);
}

static void tasks(void) {
  int a = 0, b = 0, sum = 0, parts = 0, last = 0;
#pragma omp target parallel map(a, b, sum, parts, last)
#pragma omp single
  {
#pragma omp task depend(out : a)
    a = 1;
#pragma omp task depend(in : a) untied
    {
      b = a;
#pragma omp taskyield
      b++;
    }
#pragma omp task if (0) final(1) depend(inout : a)
    a += 10;
#pragma omp taskwait
    int is_first = 1;
#pragma omp taskloop num_tasks(4) firstprivate(is_first) lastprivate(last) reduction(+ : sum, parts)
    for (int i = 0; i < 50; i++)
      sum += i, parts += is_first, is_first = 0, last = i;
  }
  CHECK(a == 11 && b == 2 && sum == 1225 && parts == 4 && last == 49);
}

static void the_heap(void) {
  int sums[200], length = 5, is_null = 0, *kept = NULL, found = 0;
#pragma omp target teams distribute parallel for map(from : sums)
  for (int i = 0; i < 200; i++) {
    int *list = calloc((size_t)i + 1, sizeof *list), scratch[length];
    list[i] = i;
    list = realloc(list, 1000 * sizeof *list);
    for (int at = 0; at < length; at++)
      scratch[at] = at;
    sums[i] = list[i] + scratch[i % length];
    free(list);
  }
  CHECK_EACH(200, sums[i] == i + i % 5);
#pragma omp target map(from : kept, is_null)
  {
    is_null = malloc((size_t)1 << 40) == NULL;
    kept = malloc(sizeof *kept);
    *kept = 9;
  }
#pragma omp target is_device_ptr(kept) map(found)
  found = *kept, free(kept);
  CHECK(is_null && found == 9);
}

static void rows_of_any_length(int length, int a[2][length], int a1[2][length]) {
#pragma omp target map(a[ : 2][ : length], a1[ : 2][ : length])
  a[1][1] = 1, a1[1][0] = 2;
#pragma omp target teams distribute map(a[ : 2][ : length], a1[ : 2][ : length])
  for (int y = 0; y < 2; y++) {
#pragma omp parallel for
    for (int x = 0; x < length; x++)
      a[y][x] += 10 * a1[y][x];
  }
  CHECK(a[1][0] == 20 && a[1][1] == 1 && a1[1][0] == 2);
}

static void the_library(void) {
  double x = 0.7, results[6];
  char text[8] = "abc";
#pragma omp target map(from : results) map(text)
  {
    results[0] = sin(x) * exp(x) + pow(x, 2.5), results[1] = fabs(-x) + sqrt(x) + floor(3 * x);
    results[2] = (double)lround(10 * x) + abs(-3) + fmax(x, 2), results[3] = (double)(erff((float)x) + logf((float)x));
    results[4] = (double)strlen(text), results[5] = strcmp(text, "abd") < 0;
    memcpy(text + 3, "de", 3);
  }
  CHECK(fabs(results[0] - (sin(x) * exp(x) + pow(x, 2.5))) < 1e-14 && results[1] == x + sqrt(x) + 2);
  CHECK(results[2] == 12 && fabs(results[3] - (erf(x) + log(x))) < 1e-6);
  CHECK(results[4] == 3 && results[5] == 1 && strcmp(text, "abcde") == 0);
}

int main(void) {
  a_team_shares_its_variables();
  large_variables_are_shared_too();
  regions_differ_in_size();
  single_master_and_sections();
  a_region_within_another_has_one_thread();
  atomics();
  locks();
  a_thread_waits_for_its_neighbour();
  tasks();
  the_heap();
  rows_of_any_length(3, (int[2][3]){0}, (int[2][3]){0});
  the_library();
  return finish();
}
