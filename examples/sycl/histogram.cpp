// Counts the bytes of a text: each work-group in its local memory, and then all of them in one table.
#include <cstdio>
#include <string>
#include <sycl/sycl.hpp>
#include <vector>

template <sycl::memory_scope scope> using Counter = sycl::atomic_ref<unsigned, sycl::memory_order::relaxed, scope>;

int main() {
  constexpr size_t bins = 256, groups = 8, repeats = 1000;
  std::string text;
  for (size_t turn = 0; turn < repeats; turn++) text += "write a kernel once, and run it everywhere. ";
  std::vector<unsigned> counts(bins);

  sycl::queue queue;
  {
    sycl::buffer<char> text_buffer(text.data(), text.size());
    sycl::buffer counts_buffer(counts);
    queue.submit([&](sycl::handler &handler) {
      sycl::accessor bytes(text_buffer, handler, sycl::read_only);
      sycl::accessor totals(counts_buffer, handler);
      sycl::local_accessor<unsigned> own(bins, handler);
      handler.parallel_for(sycl::nd_range<1>(groups * bins, bins), [=](sycl::nd_item<1> item) {
        size_t bin = item.get_local_id(0);
        own[bin] = 0;
        sycl::group_barrier(item.get_group());
        for (size_t at = item.get_global_id(0); at < bytes.size(); at += groups * bins)
          Counter<sycl::memory_scope::work_group>(own[static_cast<unsigned char>(bytes[at])])++;
        sycl::group_barrier(item.get_group()); // Without this, the checked device reports a race.
        Counter<sycl::memory_scope::device>(totals[bin]) += own[bin];
      });
    });
    queue.wait_and_throw();
  }
  std::string platform = queue.get_device().get_platform().get_info<sycl::info::platform::name>();
  std::printf("%s counted %u of the letter e\n", platform.c_str(), counts['e']);
  return counts['e'] == 8 * repeats ? 0 : 1;
}
