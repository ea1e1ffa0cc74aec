// Prints the median nanoseconds of a submission with its wait, for three kinds of command.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <sycl/sycl.hpp>
#include <vector>

template <class Work> static void measure(const char *name, Work work) {
  std::vector<double> times;
  for (int turn = 0; turn < 5000; turn++) {
    auto start = std::chrono::steady_clock::now();
    work();
    times.push_back(std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count());
  }
  std::sort(times.begin(), times.end());
  std::printf("%s %.0f\n", name, times[times.size() / 2]);
}

int main() {
  sycl::queue queue(sycl::property::queue::in_order{});
  int *words = sycl::malloc_device<int>(1024, queue);
  sycl::buffer<int> buffer(1024);
  measure("single_task", [&] { queue.single_task([=] { *words = 1; }).wait(); });
  measure("parallel_for", [&] { queue.parallel_for(1024, [=](sycl::id<1> i) { words[i] = 1; }).wait(); });
  measure("accessor", [&] {
    queue.submit([&](sycl::handler &handler) {
      sycl::accessor all(buffer, handler, sycl::write_only);
      handler.parallel_for(1024, [=](sycl::id<1> i) { all[i] = 1; });
    }).wait();
  });
  sycl::free(words, queue);
}
