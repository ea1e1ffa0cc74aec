/* Memory that the host and the device share. */

#pragma omp requires unified_shared_memory

#include "check.h"

int counter = 1;
#pragma omp declare target to(counter)

typedef struct Node {
  int value;
  struct Node *next;
} Node;

int main(void) {
  Node last = {2, NULL}, first = {1, &last}, *head = &first;
  int sum = 0, near[2] = {5, 0};
  counter = 10;
#pragma omp target map(sum)
  for (Node *node = head; node; node = node->next)
    sum += node->value++, counter++;
  CHECK(sum == 3 && last.value == 3 && counter == 12);
#pragma omp target map(close, to : near)
  near[1] = near[0];
  CHECK(near[1] == 0);
  return finish();
}
