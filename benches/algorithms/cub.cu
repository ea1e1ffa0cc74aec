// The cases of cases.rs in CUB, for cub.rs to load.
//
// Each takes the same arguments. As in CUB, a null `temporary` only asks for its size.

#include <cub/cub.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cstdint>

namespace {

struct Arguments {
    void *temporary;
    size_t temporary_bytes;
    // Inputs, which a sort also leaves its result in, and as much memory again.
    void *x, *y, *out, *spare;
    int len;
    cudaStream_t stream;
};

struct Product {
    const float *x, *y;
    __host__ __device__ float operator()(int at) const { return x[at] * y[at]; }
};

struct IsPositive {
    __device__ bool operator()(float value) const { return value > 0.0f; }
};

struct ByFirstDescending {
    __device__ bool operator()(uint2 one, uint2 other) const { return other.x < one.x; }
};

template <class T> T *as(void *address) { return static_cast<T *>(address); }

// An even number of passes leaves the keys where they were, which cub.rs checks.
template <class Key> int sort(Arguments *a) {
    cub::DoubleBuffer<Key> keys(as<Key>(a->x), as<Key>(a->out));
    return cub::DeviceRadixSort::SortKeys(a->temporary, a->temporary_bytes, keys, a->len, 0, 8 * sizeof(Key), a->stream);
}

} // namespace

#define TWIN(name) extern "C" __attribute__((visibility("default"))) int twin_##name(void *arguments)
#define ARGUMENTS auto *a = as<Arguments>(arguments)

TWIN(dot) {
    ARGUMENTS;
    auto products = thrust::make_transform_iterator(thrust::make_counting_iterator(0), Product{as<float>(a->x), as<float>(a->y)});
    return cub::DeviceReduce::Sum(a->temporary, a->temporary_bytes, products, as<float>(a->out), a->len, a->stream);
}

TWIN(max) {
    ARGUMENTS;
    return cub::DeviceReduce::Max(a->temporary, a->temporary_bytes, as<float>(a->x), as<float>(a->out), a->len, a->stream);
}

TWIN(filter) {
    ARGUMENTS;
    return cub::DeviceSelect::If(a->temporary, a->temporary_bytes, as<float>(a->x), as<float>(a->out), as<int>(a->spare), a->len,
                                 IsPositive{}, a->stream);
}

TWIN(scan) {
    ARGUMENTS;
    return cub::DeviceScan::InclusiveSum(a->temporary, a->temporary_bytes, as<uint32_t>(a->x), as<uint32_t>(a->out), a->len,
                                         a->stream);
}

TWIN(histogram) {
    ARGUMENTS;
    return cub::DeviceHistogram::HistogramEven(a->temporary, a->temporary_bytes, as<float>(a->x), as<unsigned>(a->out), 257, 0.0f,
                                               1.0f, a->len, a->stream);
}

TWIN(sort_u32) { return sort<uint32_t>(as<Arguments>(arguments)); }
TWIN(sort_f32) { return sort<float>(as<Arguments>(arguments)); }
TWIN(sort_u64) { return sort<uint64_t>(as<Arguments>(arguments)); }

TWIN(sort_pairs) {
    ARGUMENTS;
    cub::DoubleBuffer<uint32_t> keys(as<uint32_t>(a->x), as<uint32_t>(a->out)), values(as<uint32_t>(a->y), as<uint32_t>(a->spare));
    return cub::DeviceRadixSort::SortPairs(a->temporary, a->temporary_bytes, keys, values, a->len, 0, 32, a->stream);
}

TWIN(sort_by) {
    ARGUMENTS;
    return cub::DeviceMergeSort::StableSortKeys(a->temporary, a->temporary_bytes, as<uint2>(a->x), a->len, ByFirstDescending{},
                                                a->stream);
}
