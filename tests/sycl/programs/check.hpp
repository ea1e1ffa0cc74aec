// What the SYCL programs share. Each prints "done" if all its checks hold.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <sycl/sycl.hpp>
#include <vector>

using namespace sycl;

#define CHECK(...) ((__VA_ARGS__) ? (void)0 : (std::fprintf(stderr, "line %d: %s\n", __LINE__, #__VA_ARGS__), std::exit(2)))

template <class T> T *zeroed(size_t count, queue &q) {
  T *start = malloc_shared<T>(count, q);
  q.memset(start, 0, count * sizeof(T)).wait();
  return start;
}

/// The code of the exception that `work` throws.
template <class Work> std::error_code refusal(Work work) {
  try {
    work();
  } catch (const exception &error) {
    return error.code();
  }
  return {};
}
