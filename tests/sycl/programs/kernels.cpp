// What kernels can do.
#include "check.hpp"
#include <complex>

constexpr specialization_id<int> factor(1);

static void ranges(queue &q) {
  int *seen = zeroed<int>(3 * 37 * 1031 + 1, q);
  q.parallel_for(range(3, 37, 1031), [=](item<3> it) { seen[it.get_linear_id()] += 1; }).wait();
  q.parallel_for(range(37, 5), [=](item<2>) { atomic_ref<int, memory_order::relaxed, memory_scope::device>(seen[0])++; }).wait();
  CHECK(std::accumulate(seen, seen + 3 * 37 * 1031 + 1, 0) == 3 * 37 * 1031 + 37 * 5 && seen[3 * 37 * 1031] == 0);
  q.submit([&](handler &h) { h.parallel_for(range(2, 3), id(10, 20), [=](id<2> i) { seen[i[0] * 100 + i[1]] = -1; }); }).wait();
  CHECK(seen[1020] == -1 && seen[1122] == -1 && seen[1123] == 1 && seen[1] == 1);
}

static void work_groups(queue &q) {
  int *out = zeroed<int>(3 * 240, q);
  // For Intel's driver, every pointer is to local memory.
  bool tells = q.get_device().get_platform().get_info<info::platform::name>().find("opencl") == std::string::npos;
  q.submit([&](handler &h) {
    local_accessor<char> bytes(121, h);
    local_accessor<double, 2> tile(range(6, 20), h);
    h.parallel_for(nd_range<2>({12, 20}, {6, 20}), [=](nd_item<2> it) {
      int own = it.get_local_linear_id(), *mine = out + 3 * it.get_global_linear_id();
      bytes[own] = own, tile[it.get_local_id()] = own * 0.5;
      group_barrier(it.get_group());
      mine[0] = bytes[119 - own] + tile[5 - it.get_local_id(0)][19 - it.get_local_id(1)] * 2;
      mine[1] = reduce_over_group(it.get_group(), own, plus<>()) + group_broadcast(it.get_group(), own, 7);
      void *somewhere = own % 2 ? &bytes[0] : reinterpret_cast<char *>(mine);
      bool is_local = address_space_cast<access::address_space::local_space, access::decorated::no>(somewhere).get();
      mine[2] = exclusive_scan_over_group(it.get_group(), 2, plus<>()) + is_local;
    });
  }).wait();
  for (int at = 0; at < 240; at++)
    CHECK(out[3 * at] == 2 * (119 - at % 120) && out[3 * at + 1] == 7147 && out[3 * at + 2] == at % 120 * 2 + (at % 2 || !tells));

  q.submit([&](handler &h) {
    h.parallel_for_work_group(range(3), range(8), [=](group<1> g) {
      int tile[8];
      g.parallel_for_work_item([&](h_item<1> it) { tile[it.get_local_id(0)] = it.get_global_id(0); });
      g.parallel_for_work_item([&](h_item<1> it) { out[it.get_global_id(0)] = tile[7 - it.get_local_id(0)]; });
    });
  }).wait();
  CHECK(out[0] == 7 && out[23] == 16);
}

template <int size> static void sub_groups(queue &q) {
  long *out = zeroed<long>(128, q);
  q.parallel_for(nd_range<1>(128, 64), [=](nd_item<1> it) [[sycl::reqd_sub_group_size(size)]] {
    sub_group lanes = it.get_sub_group();
    long own = lanes.get_local_linear_id(), next = shift_group_left(lanes, own << 32);
    out[it.get_global_id(0)] = (own + 1 < size ? next : 0) + 1000 * inclusive_scan_over_group(lanes, 1, plus<>()) +
                               permute_group_by_xor(lanes, own, 1) + 100 * any_of_group(lanes, own == size - 1);
  }).wait();
  for (long at = 0, own = 0; at < 128; own = ++at % size)
    CHECK(out[at] == ((own + 1) % size << 32) + 1000 * own + 1100 + (own ^ 1));
}

/// A ballot is a vector, and a `float3` has padding that nothing writes.
static void ballots(queue &q) {
  float *out = zeroed<float>(64, q);
  q.submit([&](handler &h) {
    local_accessor<float3> points(64, h);
    h.parallel_for(nd_range<1>(64, 64), [=](nd_item<1> it) [[sycl::reqd_sub_group_size(16)]] {
      int own = it.get_local_id(0);
      points[own].x() = ext::oneapi::group_ballot(it.get_sub_group(), own % 4 == 0).count();
      points[own].y() = own, points[own].z() = 1;
      group_barrier(it.get_group());
      out[own] = dot(points[63 - own], float3(1));
    });
  }).wait();
  CHECK(out[0] == 68 && out[63] == 5);
}

static void reductions(queue &q) {
  long *sum = zeroed<long>(1, q);
  float *most = zeroed<float>(2, q);
  q.parallel_for(range(10007), reduction(sum, plus<>()), [=](id<1> i, auto &total) { total += i[0]; }).wait();
  q.parallel_for(nd_range<1>(512, 128), reduction(most, maximum<>()), [=](nd_item<1> it, auto &greatest) {
    greatest.combine(it.get_global_id(0) % 300);
    atomic_ref<float, memory_order::relaxed, memory_scope::device>(most[1]).fetch_min(-float(it.get_local_id(0)));
  }).wait();
  CHECK(*sum == 10007L * 10006 / 2 && most[0] == 299 && most[1] == -127);
  int *ends = zeroed<int>(2, q);
  q.parallel_for(100, [=](id<1> i) {
    atomic_ref<int, memory_order::acq_rel, memory_scope::device>(ends[0]).fetch_min(50 - int(i));
    atomic_ref<unsigned, memory_order::relaxed, memory_scope::device>(*reinterpret_cast<unsigned *>(ends + 1)).fetch_max(50 - i);
  }).wait();
  CHECK(ends[0] == -49 && ends[1] == -1);
}

static void arithmetic(queue &q) {
  double *out = zeroed<double>(8, q);
  out[0] = 0.75;
  q.submit([&](handler &h) {
    h.set_specialization_constant<factor>(6);
    h.single_task([=](kernel_handler constants) {
      double x = out[0];
      float4 v = normalize(float4(x, 1, 0, 0));
      out[1] = sycl::sin(x) + std::exp(x) + sycl::pow(x, 2.5);
      out[2] = dot(v, float4(5)) + (v * 10).convert<int, rounding_mode::rte>().y();
      out[3] = std::abs(std::complex<double>(x, 1) * std::complex<double>(0, 4));
      out[4] = half(x) * half(3) + float(ext::oneapi::bfloat16(float(x) + 0.001f));
      out[5] = constants.get_specialization_constant<factor>();
    });
  }).wait();
  CHECK(std::abs(out[1] - (std::sin(0.75) + std::exp(0.75) + std::pow(0.75, 2.5))) < 1e-12);
  CHECK(std::abs(out[2] - 15) < 1e-5 && std::abs(out[3] - 5) < 1e-12 && out[4] == 3 && out[5] == 6);
}

static void printing(queue &q) {
  q.submit([&](handler &h) {
    stream out(256, 64, h);
    h.single_task([=] { out << "stream " << 12 << endl; });
  }).wait();
  std::fflush(stdout);
  q.single_task([] { ext::oneapi::experimental::printf("printf %d %.1f\n", 3, 0.5); }).wait();
}

int main() {
  queue q;
  ranges(q), work_groups(q), sub_groups<8>(q), sub_groups<32>(q), ballots(q), reductions(q), arithmetic(q), printing(q);
  std::puts("done");
}
