/* The data environment. */

#include "check.h"

enum { N = 100 };

static int is_present(const void *address) { return omp_target_is_present(address, omp_get_default_device()); }

static int read_on_device(const int *address) {
  int found = -1;
#pragma omp target map(from : found)
  found = *address;
  return found;
}

static void references_are_counted(void) {
  int a[N] = {1};
#pragma omp target enter data map(to : a)
  a[0] = 2;
#pragma omp target enter data map(to : a)
  CHECK(read_on_device(a) == 1);
#pragma omp target enter data map(always, to : a)
  CHECK(read_on_device(a) == 2);
#pragma omp target map(present, tofrom : a)
  a[0] = 3;
#pragma omp target exit data map(from : a)
  CHECK(a[0] == 2 && is_present(a));
#pragma omp target exit data map(always, from : a)
  CHECK(a[0] == 3 && is_present(&a[N - 1]));
#pragma omp target exit data map(release : a)
  CHECK(!is_present(a));

#pragma omp target enter data map(alloc : a)
#pragma omp target enter data map(alloc : a)
#pragma omp target exit data map(delete : a[ : 0])
  CHECK(!is_present(a));
}

static void a_section_keeps_its_indices(void) {
  int *p = calloc(N, sizeof *p);
#pragma omp target data map(p[10 : 20])
  {
    CHECK(!is_present(p) && is_present(p + 10) && !is_present(p + 30));
#pragma omp target
    p[29] = 7;
#pragma omp target update from(p[29 : 1])
    CHECK(p[29] == 7);
  }
  free(p);
}

typedef struct {
  char tag;
  _Alignas(64) double wide;
  int count, *items;
} Bag;

static void members_and_their_pointers(void) {
  int items[N] = {5};
  Bag bag = {'a', 1.5, N, items};
  int is_aligned = 0;
#pragma omp target map(bag.wide, bag.count, bag.items, bag.items[ : N], is_aligned)
  {
    bag.items[1] = bag.items[0] + bag.count;
    bag.wide *= 2;
    is_aligned = (size_t)&bag.wide % 64 == 0;
  }
  CHECK(items[1] == 5 + N && bag.wide == 3 && bag.items == items && is_aligned);

#pragma omp target enter data map(to : bag)
#pragma omp target enter data map(to : bag.items[ : N])
  bag.count = 9;
#pragma omp target update to(bag)
#pragma omp target
  bag.items[2] = bag.count++;
#pragma omp target update from(bag)
  CHECK(bag.items == items && bag.count == 10 && items[2] == 0);
#pragma omp target exit data map(from : bag.items[ : N])
#pragma omp target exit data map(release : bag)
  CHECK(items[2] == 9 && !is_present(&bag) && !is_present(items));
}

static void a_pointer_joins_the_members_after_it(void) {
  int items[2] = {5, 6};
  struct {
    int *items, length;
  } list = {items, 2};
#pragma omp target data map(list.items[ : 2], list.length)
#pragma omp target
  list.items[0] += list.items[1] * list.length;
  CHECK(items[0] == 17 && list.items == items);
}

typedef struct {
  int length;
  int *data;
} Vector;
#pragma omp declare mapper(Vector v) map(v, v.data[ : v.length])

static void a_mapper_follows_each_element(void) {
  static Vector vectors[N];
  for (int i = 0; i < N; i++)
    vectors[i] = (Vector){i + 1, calloc((size_t)i + 1, sizeof(int))};
#pragma omp target teams distribute parallel for map(vectors[ : N])
  for (int i = 0; i < N; i++)
    vectors[i].data[i] = vectors[i].length++;
  CHECK_EACH(N, vectors[i].data[i] == i + 1 && vectors[i].length == i + 2);
  CHECK_EACH(N, !is_present(vectors[i].data));
}

static void an_update_may_have_strides(void) {
  int a[N] = {0}, m[6][8] = {{0}};
#pragma omp target data map(to : a, m)
  {
#pragma omp target
    {
      for (int i = 0; i < N; i++)
        a[i] = 1;
      for (int i = 0; i < 48; i++)
        m[i / 8][i % 8] = 1;
    }
#pragma omp target update from(a[4 : 10 : 3], m[1 : 2 : 2][2 : 3])
  }
  CHECK_EACH(N, a[i] == (i >= 4 && i <= 31 && (i - 4) % 3 == 0));
  CHECK_EACH(48, m[i / 8][i % 8] == ((i / 8 == 1 || i / 8 == 3) && i % 8 >= 2 && i % 8 <= 4));
}

static void strides_of_a_member_and_of_any_length(int length) {
  int a[N] = {0};
  struct {
    long before;
    short items[N];
  } s = {0};
#pragma omp target data map(to : a, s)
  {
#pragma omp target
    for (int i = 0; i < N; i++)
      a[i] = s.items[i] = 1;
#pragma omp target update from(a[1 : length : 2], s.items[3 : 2 : 5])
  }
  CHECK_EACH(N, a[i] == (i % 2 && i < 2 * length) && s.items[i] == (i == 3 || i == 8));
}

static void firstprivate_is_a_copy(void) {
  int a[N] = {1, 2}, sum = 0;
  Bag bag = {'b', 4, 0, NULL};
#pragma omp target firstprivate(a, bag) map(sum)
  {
    sum = a[0] + a[1] + (int)bag.wide;
    a[0] = 0, bag.wide = 0;
  }
  CHECK(sum == 7 && a[0] == 1 && bag.wide == 4);
}

int counter = 41, linked[N];
const int table[3] = {1, 2, 3};
int *global_pointer;
#pragma omp declare target to(counter, table, global_pointer) link(linked)

static void declared_variables(void) {
  int items[2] = {6, 0};
  global_pointer = items;
#pragma omp target map(linked, global_pointer[ : 2]) map(always, to : table)
  {
    linked[3] = ++counter + table[2];
    global_pointer[1] = global_pointer[0];
  }
  CHECK(counter == 41 && linked[3] == 45 && items[1] == 6 && is_present(&counter) && !is_present(linked));
#pragma omp target update from(counter)
  CHECK(counter == 42);
}

static void device_pointers(void) {
  int device = omp_get_default_device(), host = omp_get_initial_device(), a[N], b[N] = {0};
  int *own = omp_target_alloc(sizeof a, device), *p = a;
  for (int i = 0; i < N; i++)
    a[i] = i;
  CHECK(omp_target_memcpy(own, a, sizeof a, 0, 0, device, host) == 0);
#pragma omp target data map(from : a) use_device_ptr(p)
  {
    CHECK(p != a && p == omp_get_mapped_ptr(a, device));
#pragma omp target teams distribute parallel for is_device_ptr(own, p)
    for (int i = 0; i < N; i++)
      p[i] = own[i]++ * 2;
  }
  CHECK_EACH(N, a[i] == 2 * i);

  size_t volume[] = {2, 3}, to[] = {1, 1}, from[] = {4, 5}, lengths[] = {10, 10};
  CHECK(omp_target_memcpy_rect(b, own, sizeof *b, 2, volume, to, from, lengths, lengths, host, device) == 0);
  CHECK_EACH(N, b[i] == (i / 10 >= 1 && i / 10 <= 2 && i % 10 >= 1 && i % 10 <= 3 ? i + 35 : 0));

  CHECK(omp_target_associate_ptr(b, own, sizeof b - 8, 8, device) == 0);
  CHECK(read_on_device(b) == 3);
#pragma omp target exit data map(delete : b[ : 1])
  CHECK(is_present(b) && omp_target_disassociate_ptr(b, device) == 0 && !is_present(b));
  omp_target_free(own, device);
}

int main(void) {
  references_are_counted();
  a_section_keeps_its_indices();
  members_and_their_pointers();
  a_pointer_joins_the_members_after_it();
  a_mapper_follows_each_element();
  an_update_may_have_strides();
  strides_of_a_member_and_of_any_length(7);
  firstprivate_is_a_copy();
  declared_variables();
  device_pointers();
  return finish();
}
