/* Heat spreads from one edge of a plate until it settles. The argument is the plate's side.
 *
 *     offload-cc -O2 heat.c -o heat -lm && ./heat
 */

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Gives the largest change. */
static float relax(const float *from, float *to, int side) {
  float change = 0;
#pragma omp target teams distribute parallel for collapse(2) reduction(max : change)
  for (int y = 1; y < side - 1; y++)
    for (int x = 1; x < side - 1; x++) {
      int at = y * side + x;
      to[at] = (from[at - 1] + from[at + 1] + from[at - side] + from[at + side]) / 4;
      change = fmaxf(change, fabsf(to[at] - from[at]));
    }
  return change;
}

int main(int count, char **arguments) {
  int side = count > 1 ? atoi(arguments[1]) : 512, steps = 0;
  if (side < 3 || side > 16384) {
    fputs("the side must be from 3 to 16384\n", stderr);
    return EXIT_FAILURE;
  }
  size_t cells = (size_t)side * (size_t)side;
  float *plate = calloc(cells, sizeof *plate), *next = calloc(cells, sizeof *next);
  if (!plate || !next)
    return EXIT_FAILURE;
  for (int x = 0; x < side; x++)
    plate[x] = next[x] = 100;

#pragma omp target data map(plate[ : cells]) map(to : next[ : cells])
  for (float change = INFINITY; change > 0.05f; steps += 2) {
    relax(plate, next, side);
    change = relax(next, plate, side);
  }
  printf("after %d steps it is %.2f degrees beside the hot edge\n", steps, (double)plate[side + side / 2]);
  free(plate);
  free(next);
}
