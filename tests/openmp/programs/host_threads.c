/* Regions that the host starts at the same time, and on every device. */

#include "check.h"

enum { N = 1000 };

static void dependences_order_regions(void) {
  int a[N], b[N];
#pragma omp target enter data map(alloc : a, b) nowait depend(out : a, b)
#pragma omp target teams distribute parallel for nowait depend(inout : a)
  for (int i = 0; i < N; i++)
    a[i] = i;
#pragma omp target teams distribute parallel for nowait depend(in : a) depend(inout : b)
  for (int i = 0; i < N; i++)
    b[i] = a[N - 1 - i];
#pragma omp target exit data map(from : b) map(release : a) nowait depend(inout : a, b)
#pragma omp taskwait
  CHECK_EACH(N, b[i] == N - 1 - i);
}

/* All map one table, so each may find that another has just mapped it or is about to drop it. */
static void threads_share_a_mapping(void) {
  int table[N], wrong = 0;
  for (int i = 0; i < N; i++)
    table[i] = i;
#pragma omp parallel for num_threads(4) reduction(+ : wrong)
  for (int turn = 0; turn < 40; turn++) {
    long sum = 0;
#pragma omp target teams distribute parallel for map(to : table) reduction(+ : sum)
    for (int i = 0; i < N; i++)
      sum += table[i] + turn;
    wrong += sum != N * (N - 1) / 2 + N * turn;
  }
  CHECK(wrong == 0 && !omp_target_is_present(table, omp_get_default_device()));
}

/* A value goes from each device to the next. The last number is the host's own. */
static void each_device_has_its_own_data(void) {
  int devices = omp_get_num_devices(), sum = 0, *before = &sum, before_device = devices;
  CHECK(devices > 0 && omp_get_initial_device() == devices && omp_get_device_num() == devices);
  for (int device = 0; device <= devices; device++) {
    int *own = omp_target_alloc(sizeof sum, device);
    CHECK(omp_target_memcpy(own, before, sizeof sum, 0, 0, device, before_device) == 0);
#pragma omp target device(device) is_device_ptr(own)
    *own += omp_get_device_num() == device && omp_is_initial_device() == (device == devices);
    if (device > 0)
      omp_target_free(before, before_device);
    before = own, before_device = device;
  }
  CHECK(*before == devices + 1);
}

int main(void) {
  dependences_order_regions();
  threads_share_a_mapping();
  each_device_has_its_own_data();
  int status = finish();
  // The program's end waits for these.
  for (int i = 0; i < 100; i++) {
#pragma omp target nowait
    {
    }
  }
  return status;
}
