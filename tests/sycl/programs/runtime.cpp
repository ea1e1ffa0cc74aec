// Memory, queues and events.
#include "check.hpp"

static void unified_memory(queue &q) {
  const size_t n = 1003;
  int *device = aligned_alloc_device<int>(4096, n, q), *host = malloc_host<int>(n, q), *shared = malloc_shared<int>(n, q);
  CHECK(reinterpret_cast<uintptr_t>(device) % 4096 == 0);
  std::vector<int> plain(n);
  std::iota(plain.begin(), plain.end(), 0);
  CHECK(get_pointer_type(device + 1, q.get_context()) == usm::alloc::device);
  CHECK(get_pointer_type(host, q.get_context()) == usm::alloc::host);
  CHECK(get_pointer_type(shared, q.get_context()) == usm::alloc::shared);
  CHECK(get_pointer_type(plain.data(), q.get_context()) == usm::alloc::unknown);
  CHECK(get_pointer_device(device, q.get_context()) == q.get_device());
  std::vector<event> ready{q.copy(plain.data(), device, n), q.fill(host, 5, n), q.prefetch(shared, n),
                           q.mem_advise(shared, n, 0)};
  q.parallel_for(range(n), ready, [=](id<1> i) { shared[i] = device[i] + host[i]; }).wait();
  CHECK(shared[0] == 5 && shared[n - 1] == n + 4);

  q.ext_oneapi_fill2d(device, 10, -1, 2, 3).wait();
  q.ext_oneapi_copy2d(device + 1, 10, plain.data(), 2, 2, 4).wait();
  CHECK(plain[0] == -1 && plain[1] == 2 && plain[4] == -1 && plain[5] == 22 && plain[6] == 31);
  CHECK(malloc_device<char>(size_t(1) << 60, q) == nullptr);
  free(device, q), free(host, q), free(shared, q);
}

static void buffers(queue &q) {
  std::vector<int> data(6 * 8 * 128), corner(2 * 3 * 4);
  std::iota(data.begin(), data.end(), 0);
  {
    buffer whole(data.data(), range(6, 8, 128));
    buffer<int, 3> other(range(4, 4, 8));
    q.submit([&](handler &h) {
      accessor all(whole, h);
      h.parallel_for(whole.get_range(), [=](id<3> i) { all[i] *= 2; });
    });
    q.submit([&](handler &h) { h.fill(accessor(other, h, write_only), 9); });
    q.submit([&](handler &h) {
      h.copy(accessor(whole, h, range(2, 3, 4), id(1, 2, 3), read_only),
             accessor(other, h, range(2, 3, 4), id(1, 0, 2), write_only));
    });
    q.submit([&](handler &h) { h.copy(accessor(other, h, range(2, 3, 4), id(1, 0, 3), read_only), corner.data()); }).wait();
    CHECK(corner[0] == 2 * (1024 + 256 + 4) && corner[3] == 9 && corner[22] == 2 * (2048 + 512 + 6));
    host_accessor{whole}[0][0][1] = 50;
    q.submit([&](handler &h) { h.copy(corner.data(), accessor(whole, h, range(2, 3, 4), id(4, 1, 1), write_only)); });
  }
  CHECK(data[1] == 50 && data[2] == 4 && data[5 * 1024 + 3 * 128 + 3] == corner[22]);
  {
    buffer line(data.data(), range(2048));
    buffer part(line, id(1024), range(10));
    q.submit([&](handler &h) {
      accessor some(part, h);
      h.parallel_for(10, [=](id<1> i) { some[i] = -1; });
    });
  }
  CHECK(data[1023] == 2046 && data[1024] == -1 && data[1034] == 2068);
}

static void ordering(queue &q) {
  queue in_order(q.get_context(), q.get_device(), {property::queue::in_order(), property::queue::enable_profiling()});
  unsigned *word = zeroed<unsigned>(1, q), expected = 0;
  event last;
  for (unsigned turn = 0; turn < 60; turn++) {
    auto step = [=] { *word = *word * 3 + turn; };
    last = (turn % 2 ? q : in_order).submit([&](handler &h) {
      h.depends_on(last);
      turn % 3 ? h.single_task(step) : h.host_task(step);
    });
    expected = expected * 3 + turn;
  }
  in_order.ext_oneapi_submit_barrier({last}).wait();
  CHECK(*word == expected && last.get_info<info::event::command_execution_status>() == info::event_command_status::complete);

  using namespace info::event_profiling;
  event timed = in_order.single_task([=] { *word = 1; });
  auto submitted = timed.get_profiling_info<command_submit>(), start = timed.get_profiling_info<command_start>();
  auto end = timed.get_profiling_info<command_end>();
  CHECK(submitted <= start && start <= end && end - start < 10'000'000'000);
  CHECK(refusal([&] { last.get_profiling_info<command_end>(); }) == errc::invalid);
}

static void temporary_queue(queue &q) {
  int *words = zeroed<int>(2, q);
  using Flag = atomic_ref<int, memory_order::seq_cst, memory_scope::device>;
  if (q.get_device().get_platform().get_info<info::platform::name>() != "Offload host:0") return;
  queue(q.get_context(), q.get_device()).single_task([=] {
    while (!Flag(words[0]).load()) {}
    Flag(words[1]).store(1);
  });
  Flag(words[0]).store(1);
  while (!Flag(words[1]).load()) {}
}

static void descriptions(queue &q) {
  device own = q.get_device();
  CHECK(own.get_platform().get_info<info::platform::name>().find("Offload") != std::string::npos);
  CHECK(own.get_info<info::device::max_compute_units>() > 0 && own.get_info<info::device::local_mem_size>() >= 16384);
  CHECK(own.get_info<info::device::image2d_max_width>() == 0 && own.get_info<info::device::partition_properties>().empty());
  CHECK(own.has(aspect::usm_shared_allocations) && own.has(aspect::atomic64) && !own.has(aspect::ext_intel_legacy_image));
  CHECK(!own.get_info<info::device::aspects>().empty());
  CHECK(refusal([&] { q.parallel_for(nd_range<1>(100, 7), [](nd_item<1>) {}); }) == errc::nd_range);
  CHECK(refusal([&] { q.parallel_for(nd_range<1>(1 << 20, 1 << 20), [](nd_item<1>) {}); }) == errc::nd_range);
}

int main() {
  queue q;
  unified_memory(q), buffers(q), ordering(q), temporary_queue(q), descriptions(q);
  std::puts("done");
}
