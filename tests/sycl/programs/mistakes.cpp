// Makes the mistake that its argument names, and prints the exception.
#include "check.hpp"
#include <cassert>
#include <string>

static void make(const std::string &mistake, queue &q) {
  int *out = zeroed<int>(64, q);
  if (mistake == "race") {
    q.submit([&](handler &h) {
      local_accessor<int> tile(64, h);
      h.parallel_for(nd_range<1>(64, 64), [=](nd_item<1> it) {
        tile[it.get_local_id(0)] = 1;
        out[it.get_local_id(0)] = tile[63 - it.get_local_id(0)];
      });
    });
  } else if (mistake == "overrun") {
    buffer<int> data(64);
    q.submit([&](handler &h) {
      accessor all(data, h, write_only);
      h.parallel_for(64, [=](id<1> i) { all[i + 1] = 1; });
    }).wait();
  } else if (mistake == "assert") {
    q.parallel_for(64, [=](id<1> i) { assert(out[i] + i[0] != 40); });
  }
  q.wait_and_throw();
}

int main(int, char **argv) {
  queue q;
  try {
    make(argv[1], q);
  } catch (const exception &error) {
    std::puts(error.what());
  }
  int *out = zeroed<int>(1, q);
  q.single_task([=] { *out = 1; }).wait();
  CHECK(*out == 1);
}
