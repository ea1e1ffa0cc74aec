/* Schedules and reductions. */

#include "check.h"

#include <math.h>

enum { N = 1003 };

#define PRAGMA(text) _Pragma(#text)

/* Each turn runs once, and the last gives its value, for lengths around a block's. */
#define EACH_TURN_ONCE(T, directive)                                                                                   \
  for (int size = 0; size < 4; size++) {                                                                               \
    int turns[N] = {0}, last = -1;                                                                                     \
    T n = (T[]){1, 31, 129, N}[size];                                                                                  \
    PRAGMA(omp target directive map(turns, last) lastprivate(last))                                                    \
    for (T i = 0; i < n; i++)                                                                                          \
      turns[i]++, last = (int)i;                                                                                       \
    CHECK_EACH(N, turns[i] == (i < (int)n));                                                                           \
    CHECK(last == (int)n - 1);                                                                                         \
  }

static void every_schedule(void) {
  EACH_TURN_ONCE(int, teams distribute parallel for)
  EACH_TURN_ONCE(size_t, teams distribute parallel for simd num_teams(3) num_threads(5))
  EACH_TURN_ONCE(unsigned, teams distribute parallel for dist_schedule(static, 50) schedule(static, 3))
  EACH_TURN_ONCE(long, teams distribute parallel for dist_schedule(static) schedule(static))
  EACH_TURN_ONCE(int, teams distribute parallel for schedule(dynamic, 7))
  EACH_TURN_ONCE(int, parallel for schedule(guided))
  EACH_TURN_ONCE(int, parallel for schedule(runtime))
  EACH_TURN_ONCE(int, teams distribute)
  EACH_TURN_ONCE(int, teams distribute simd num_teams(37))
  EACH_TURN_ONCE(unsigned, teams distribute dist_schedule(static, 9))
}

static void a_stated_schedule_is_kept(void) {
  int team[N], thread[N], teams = 0, threads = 0;
#pragma omp target teams distribute parallel for num_teams(3) num_threads(4) dist_schedule(static, 16)                 \
    schedule(static, 2) map(from : team, thread, teams, threads)
  for (int i = 0; i < N; i++) {
    team[i] = omp_get_team_num(), thread[i] = omp_get_thread_num();
    if (i == 0)
      teams = omp_get_num_teams(), threads = omp_get_num_threads();
  }
  CHECK(teams == 3 && threads == 4);
  CHECK_EACH(N, team[i] == i / 16 % 3 && thread[i] == i % 16 / 2 % 4);
}

static void collapsed_and_backward(void) {
  int cells[20][30] = {{0}};
#pragma omp target teams distribute parallel for collapse(2) map(cells)
  for (int y = 19; y > 0; y -= 2)
    for (int x = 1; x <= 29; x += 3)
      cells[y][x] += 100 * y + x;
  CHECK_EACH(600, cells[i / 30][i % 30] == (i / 30 % 2 == 1 && i % 30 % 3 == 1 ? i / 30 * 100 + i % 30 : 0));
}

static void ordered_turns(void) {
  int order[N], next = 0, sums[N] = {0};
#pragma omp target parallel map(order, next, sums)
  {
#pragma omp for ordered schedule(dynamic)
    for (int i = 0; i < N; i++) {
#pragma omp ordered
      order[next++] = i;
    }
#pragma omp for ordered(1)
    for (int i = 1; i < N; i++) {
#pragma omp ordered depend(sink : i - 1)
      sums[i] = sums[i - 1] + 1;
#pragma omp ordered depend(source)
    }
  }
  CHECK_EACH(N, order[i] == i && sums[i] == i);
}

static void mixed_reductions(void) {
  double sum = 0.5;
  float lowest = 1e9f;
  short bits = 0;
  char all = 1;
  long product = 3;
#pragma omp target teams distribute parallel for num_teams(300) reduction(+ : sum) reduction(min : lowest)             \
    reduction(| : bits) reduction(&& : all) reduction(* : product)
  for (int i = 0; i < N; i++) {
    sum += i;
    lowest = fminf(lowest, fabsf((float)i - 500.25f));
    bits |= (short)(1 << i % 9);
    all = all && i < N;
    product *= i % 200 ? 1 : 2;
  }
  CHECK(sum == 0.5 + N * (N - 1) / 2 && lowest == 0.25f && bits == 511 && all == 1 && product == 3 << 6);
}

static void an_array_is_reduced(void) {
  int counts[300] = {0};
#pragma omp target teams distribute parallel for reduction(+ : counts)
  for (int i = 0; i < 3000; i++)
    counts[i * 7 % 300]++;
  CHECK_EACH(300, counts[i] == 10);
}

static void reductions_at_each_level(void) {
  long total = 0, of_teams = 0, rows[40];
#pragma omp target teams distribute reduction(+ : total) map(from : rows) thread_limit(70)
  for (int row = 0; row < 40; row++) {
    long sum = row;
    if (row % 4 != 3) {
#pragma omp parallel for reduction(+ : sum)
      for (int i = 0; i < N; i++)
        sum += omp_get_num_threads() > 0;
    }
    total += rows[row] = sum;
  }
  CHECK_EACH(40, rows[i] == i + (i % 4 != 3) * N);
  CHECK(total == 780 + 30 * N);
#pragma omp target teams distribute reduction(+ : of_teams)
  for (int i = 0; i < N; i++)
    of_teams += i;
  CHECK(of_teams == N * (N - 1) / 2);
}

static void a_scan(void) {
  int sums[N], sum = 0;
#pragma omp target map(from : sums) map(sum)
#pragma omp parallel for reduction(inscan, + : sum)
  for (int i = 0; i < N; i++) {
    sum += i;
#pragma omp scan inclusive(sum)
    sums[i] = sum;
  }
  CHECK_EACH(N, sums[i] == i * (i + 1) / 2);
}

int main(void) {
  every_schedule();
  a_stated_schedule_is_kept();
  collapsed_and_backward();
  ordered_turns();
  mixed_reductions();
  an_array_is_reduced();
  reductions_at_each_level();
  a_scan();
  return finish();
}
