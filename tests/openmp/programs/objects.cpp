// C++ in target regions.

#include "check.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <vector>

struct Settings {
  int value;
  Settings(int start) : value(start + !omp_is_initial_device()) {}
  ~Settings() {
    if (!omp_is_initial_device())
      printf("destroyed with %d\n", value);
  }
};

#pragma omp begin declare target
Settings settings(10);
#pragma omp end declare target

template <class T> class Array {
  T *items;
  int length;

public:
  explicit Array(int count) : items(new T[count]()), length(count) {
#pragma omp target enter data map(to : this[ : 1], items[ : length])
  }
  ~Array() {
#pragma omp target exit data map(delete : items[ : length], this[ : 1])
    delete[] items;
  }
  template <class F> void fill(F each) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < length; i++)
      items[i] = each(i);
  }
  T sum() const {
    T all = 0;
#pragma omp target teams distribute parallel for reduction(+ : all)
    for (int i = 0; i < length; i++)
      all += items[i];
    return all;
  }
};

struct View {
  int *items;
  void set(int value) {
#pragma omp target data map(items[ : 2])
#pragma omp target
    items[1] = value;
  }
};

struct Shape {
  virtual ~Shape() = default;
  virtual int area() const = 0;
};
struct Square : Shape {
  int side;
  explicit Square(int length) : side(length) {}
  int area() const override { return side * side; }
};

struct Best {
  float value;
  int index;
};
#pragma omp declare reduction(best:Best : omp_out = omp_in.value > omp_out.value ? omp_in : omp_out)                   \
    initializer(omp_priv = Best{-1, -1})

using Complex = std::complex<double>;

static Complex sum_of_functions(Complex z) {
  return std::sin(z) + 2.0 * std::cos(z) + 3.0 * std::tan(z) + 5.0 * std::sinh(z) + 7.0 * std::cosh(z) + std::tanh(z);
}

int main() {
  int value = 0, scale = 3, area = 0;
#pragma omp target map(from : value)
  value = settings.value++;
  CHECK(value == 11 && settings.value == 10);

  Array<long> numbers(100);
#pragma omp target data map(to : scale)
  numbers.fill([&](int i) { return i * scale; });
  CHECK(numbers.sum() == 4950 * 3);

  int pair[2] = {0, 0};
  View view{pair};
  view.set(4);
  CHECK(pair[1] == 4 && view.items == pair);

  Best best{-1, -1};
#pragma omp target teams distribute parallel for reduction(best : best)
  for (int i = 0; i < 1000; i++)
    if (float own = 500 - std::abs(static_cast<float>(i) - 321.25f); own > best.value)
      best = {own, i};
  CHECK(best.index == 321);

  for (Complex z : {Complex(0.5, -1.25), Complex(-3, 2), Complex(30, 1)}) {
    Complex found;
#pragma omp target map(from : found)
    found = sum_of_functions(z);
    CHECK(std::abs(found / sum_of_functions(z) - 1.0) < 1e-14);
  }

  std::vector<std::complex<double>> roots(64);
  std::complex<double> *root = roots.data(), total = 0;
#pragma omp target teams distribute parallel for map(from : root[ : 64]) reduction(+ : total)
  for (int i = 0; i < 64; i++) {
    root[i] = std::exp(std::complex<double>(0, i * M_PI / 32));
    total += std::sqrt(root[i] * std::conj(root[i])) / std::abs(root[i]);
  }
  CHECK(std::abs(total - 64.0) < 1e-12 && std::abs(roots[16] - std::complex<double>(0, 1)) < 1e-15);

#pragma omp target map(from : area)
  {
    std::array<int, 3> sides{2, 5, 4};
    Shape *shape = new Square(*std::max_element(sides.begin(), sides.end()));
    area = shape->area();
    delete shape;
  }
  CHECK(area == 25);
  return finish();
}
