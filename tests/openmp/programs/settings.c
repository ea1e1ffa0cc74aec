/* Prints what a region finds, between two lines of the host's. */

#include <omp.h>
#include <stdio.h>

int main(void) {
  printf("%d devices\n", omp_get_num_devices());
#pragma omp target teams
#pragma omp parallel
  if (omp_get_team_num() == 0 && omp_get_thread_num() == 0)
    printf("%s %d: %d teams of %d, %.2f%c", omp_is_initial_device() ? "host" : "device", omp_get_device_num(),
           omp_get_num_teams(), omp_get_num_threads(), 1.5, '\n');
  puts("done");
}
