// Templates, classes, and what runs when a program is loaded and unloaded.

#include <cstdint>
#include <gpuintrin.h>
#include <new>

// Each step adds a digit.
std::uint64_t story;
static std::uint64_t *report;

static void tell(int digit) {
  story = story * 10 + digit;
  if (report)
    *report = story;
}

struct Teller {
  int last;
  Teller(int first, int last) : last(last) { tell(first); }
  ~Teller() { tell(last); }
};

[[gnu::constructor(300)]] static void second() { tell(2); }
[[gnu::constructor(200)]] static void first() { tell(1); }
[[gnu::destructor(200)]] static void ninth() { tell(9); }
[[gnu::destructor(300)]] static void eighth() { tell(8); }
Teller outer(3, 7), inner(4, 6);

extern "C" __gpu_kernel void report_to(std::uint64_t *place) {
  report = place;
  tell(5);
}

namespace shapes {

struct Shape {
  virtual ~Shape() = default;
  virtual int area() const = 0;
};

struct Square : Shape {
  int side;
  explicit Square(int side) : side(side) {}
  int area() const override { return side * side; }
};

struct Strip : Shape {
  int area() const override { return -1; }
};

int offset = 1000;

__gpu_kernel void areas(int *out) {
  int t = __gpu_thread_id_x();
  alignas(Square) char room[sizeof(Square)];
  Shape *shape = t % 2 ? static_cast<Shape *>(new (room) Square(t)) : new (room) Strip;
  out[t] = [&](int more) { return shape->area() + more; }(offset);
  shape->~Shape();
}

} // namespace shapes

// With clang's own header, an AMD kernel cannot be a template.
#ifndef __AMDGPU__
template <class T, int N> __gpu_kernel void reverse(T *values) {
  [[clang::loader_uninitialized]] static __gpu_local T staged[N];
  staged[__gpu_thread_id_x()] = values[__gpu_thread_id_x()];
  __gpu_sync_threads();
  values[__gpu_thread_id_x()] = staged[N - 1 - __gpu_thread_id_x()];
}
template __gpu_kernel void reverse<float, 4>(float *);
template __gpu_kernel void reverse<short, 3>(short *);
#endif

struct Empty {};
struct Holder {
  int *out;
};

__gpu_kernel void set(Empty, Holder holder) { *holder.out = 1; }
__gpu_kernel void set(int *out) { *out = 2; }
