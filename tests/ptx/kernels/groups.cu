// CUB, cooperative groups, warps' own operations and atomics, against sequential models.

#ifdef __CUDACC__
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cub/block/block_discontinuity.cuh>
#include <cub/block/block_exchange.cuh>
#include <cub/block/block_histogram.cuh>
#include <cub/block/block_load.cuh>
#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/warp/warp_merge_sort.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
namespace cg = cooperative_groups;
#else
#include <algorithm>
#include <vector>
#endif

#include "cases.h"

#ifdef __CUDACC__
#define USE(...) using Algorithm = __VA_ARGS__; __shared__ typename Algorithm::TempStorage storage[THREADS / 8]
#define BLOCK(...) using Algorithm = __VA_ARGS__; __shared__ typename Algorithm::TempStorage storage; Algorithm block(storage)
#define WARP(lanes, ...) USE(__VA_ARGS__); Algorithm warp(storage[t / lanes])
// A merge reads one key beyond its last, and drops it. The checked device would report that read.
#define CLEAR() for (u32 at = t; at < sizeof storage; at += THREADS) ((char *)&storage)[at] = 0; __syncthreads()
struct Less {
    __device__ bool operator()(u32 x, u32 y) const { return x < y; }
};
struct Differ {
    __device__ bool operator()(u32 x, u32 y) const { return x != y; }
};
#else
// The sum of `term` for the threads from `first` up to `end`.
template <class Term> u64 sum(u32 first, u32 end, Term term) {
    u64 total = 0;
    for (u32 u = first; u < end; u++) total += term(u);
    return total;
}

// The three inputs of each of those threads, in order.
std::vector<u32> sorted(const u64 *in, u32 first, u32 end) {
    std::vector<u32> keys(in + 3 * first, in + 3 * end);
    std::sort(keys.begin(), keys.end());
    return keys;
}
#endif

#define FIRST(lanes) (t / lanes * lanes)
#define END(lanes) (FIRST(lanes) + lanes)
#define MIX(keys) ((keys)[0] + 3ull * (keys)[1] + 5ull * (keys)[2])
#define EXPECTED(name, ...) EXPECT(name, 0, return u64(__VA_ARGS__))

#define REDUCE(name, HOW)                                                                               \
    KERNEL(name, BLOCK(cub::BlockReduce<u64, THREADS, cub::HOW>); u64 all = block.Sum(a, 101); return t ? 0 : all) \
    EXPECTED(name, t ? 0 : sum(0, 101, A))
REDUCE(int_reduce_raking, BLOCK_REDUCE_RAKING)
REDUCE(int_reduce_commuting, BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY)
REDUCE(int_reduce_by_warps, BLOCK_REDUCE_WARP_REDUCTIONS)

#define SCAN(name, HOW)                                                                                          \
    KERNEL(name, BLOCK(cub::BlockScan<u32, THREADS, cub::HOW>); u32 x, all; block.ExclusiveSum(u32(a), x, all); return u64(all) << 32 | x) \
    EXPECTED(name, sum(0, THREADS, A) << 32 | u32(sum(0, t, A)))
SCAN(int_scan_raking, BLOCK_SCAN_RAKING)
SCAN(int_scan_by_warps, BLOCK_SCAN_WARP_SCANS)

KERNEL(int_radix_sort, BLOCK(cub::BlockRadixSort<u32, THREADS, 3>); u32 keys[] = {u32(a), u32(b), u32(c)}; block.Sort(keys); return MIX(keys))
EXPECTED(int_radix_sort, MIX(&sorted(in, 0, THREADS)[3 * t]))
KERNEL(int_merge_sort, BLOCK(cub::BlockMergeSort<u32, THREADS, 3>); CLEAR();
       u32 keys[] = {u32(a), u32(b), u32(c)}; block.Sort(keys, Less()); return MIX(keys))
EXPECTED(int_merge_sort, MIX(&sorted(in, 0, THREADS)[3 * t]))
KERNEL(int_exchange, BLOCK(cub::BlockExchange<u64, THREADS, 3>); u64 items[] = {a, b, c}; block.BlockedToStriped(items); return MIX(items))
EXPECTED(int_exchange, in[t] + 3 * in[THREADS + t] + 5 * in[2 * THREADS + t])
KERNEL(int_load, BLOCK(cub::BlockLoad<u64, THREADS, 3, cub::BLOCK_LOAD_WARP_TRANSPOSE>); u64 items[3];
       block.Load(in + 3 * (i - t), items, 300, 7ull); return MIX(items))
EXPECTED(int_load, t < 100 ? a + 3 * b + 5 * c : 63)
KERNEL(int_heads, BLOCK(cub::BlockDiscontinuity<u32, THREADS>); u32 items[] = {u32(a % 3)}, heads[1]; block.FlagHeads(heads, items, Differ()); return heads[0])
EXPECTED(int_heads, t == 0 || A(t - 1) % 3 != a % 3)
KERNEL(int_histogram, BLOCK(cub::BlockHistogram<u32, THREADS, 1, THREADS, cub::BLOCK_HISTO_ATOMIC>); __shared__ u32 bins[THREADS];
       u32 items[] = {u32(a % THREADS)}; block.Histogram(items, bins); __syncthreads(); return bins[t])
EXPECTED(int_histogram, sum(0, THREADS, [&](u32 u) { return A(u) % THREADS == t; }))

KERNEL(int_warp_reduce, WARP(32, cub::WarpReduce<u32>); u32 all = warp.Sum(u32(a)); return t % 32 ? 0 : all)
EXPECTED(int_warp_reduce, t % 32 ? 0 : u32(sum(t, t + 32, A)))
KERNEL(int_warp_segments, WARP(32, cub::WarpReduce<u64>); u64 all = warp.HeadSegmentedSum(a, t % 32 % 5 == 0); return t % 32 % 5 ? 0 : all)
EXPECTED(int_warp_segments, t % 32 % 5 ? 0 : sum(t, std::min(t + 5, END(32)), A))
KERNEL(int_warp_scan, WARP(8, cub::WarpScan<u64, 8>); u64 x; warp.InclusiveSum(a, x); return x)
EXPECTED(int_warp_scan, sum(FIRST(8), t + 1, A))
KERNEL(int_warp_sort, WARP(16, cub::WarpMergeSort<u32, 3, 16>); CLEAR();
       u32 keys[] = {u32(a), u32(b), u32(c)}; warp.Sort(keys, Less()); return MIX(keys))
EXPECTED(int_warp_sort, MIX(&sorted(in, FIRST(16), END(16))[t % 16 * 3]))

#define TILE(lanes) auto tile = cg::tiled_partition<lanes>(cg::this_thread_block())
KERNEL(int_tile_reduce, TILE(16); return cg::reduce(tile, u32(a), cg::plus<u32>()))
EXPECTED(int_tile_reduce, u32(sum(FIRST(16), END(16), A)))
KERNEL(int_tile_scan, TILE(32); return cg::exclusive_scan(tile, a))
EXPECTED(int_tile_scan, sum(FIRST(32), t, A))
KERNEL(int_tile_shuffles, TILE(4); return tile.shfl(a, b % 4) + 3 * tile.shfl_up(a, 1) + 5 * tile.shfl_down(a, 2) + 7 * tile.shfl_xor(a, 3))
EXPECTED(int_tile_shuffles, A(FIRST(4) + b % 4) + 3 * A(t % 4 ? t - 1 : t) + 5 * A(t % 4 < 2 ? t + 2 : t) + 7 * A(t ^ 3))
KERNEL(int_coalesced, if (a % 3 == 0) return 0ull; auto group = cg::coalesced_threads(); return cg::inclusive_scan(group, a) + group.size())
EXPECTED(int_coalesced, a % 3 == 0 ? 0 : sum(FIRST(32), END(32), [&](u32 u) { return A(u) % 3 ? 1 + (u <= t) * A(u) : 0; }))
KERNEL(int_labels, TILE(32); return cg::reduce(cg::labeled_partition(tile, u32(a % 5)), u32(a), cg::plus<u32>()))
EXPECTED(int_labels, u32(sum(FIRST(32), END(32), [&](u32 u) { return A(u) % 5 == a % 5 ? A(u) : 0; })))
KERNEL(int_group_copy, __shared__ alignas(16) u64 copy[THREADS]; auto block = cg::this_thread_block();
       cg::memcpy_async(block, copy, in + 3 * (i - t), cuda::aligned_size_t<16>(sizeof copy)); cg::wait(block); return copy[t ^ 77])
EXPECTED(int_group_copy, in[t ^ 77])
KERNEL(int_copy_with_zeros, __shared__ u64 copy[THREADS]; __pipeline_memcpy_async(copy + t, in + 3 * i, 8, 3);
       __pipeline_commit(); __pipeline_wait_prior(0); return copy[t])
EXPECTED(int_copy_with_zeros, a << 24 >> 24)

KERNEL(int_votes, return __ballot_sync(~0u, a & 1) + (u64(__all_sync(~0u, t != 40)) << 32) + (u64(__any_sync(~0u, t == 70)) << 33) + (u64(__uni_sync(~0u, t < 112)) << 34))
EXPECTED(int_votes, sum(FIRST(32), END(32), [&](u32 u) { return (A(u) & 1) << u % 32; }) + (u64(t / 32 != 1) << 32) + (u64(t / 32 == 2) << 33) + (u64(t < 96) << 34))
KERNEL(int_matches, int is_one; u64 all = __match_all_sync(~0u, u64(t / 48) << 40, &is_one); return __match_any_sync(~0u, a % 7 << 33) + (all << 32) + is_one)
EXPECTED(int_matches, sum(FIRST(32), END(32), [&](u32 u) { return u64(A(u) % 7 == a % 7) << u % 32; }) + (t / 32 == 1 ? 0 : (~0ull << 32) + 1))
KERNEL(int_least, return t % 32 < 20 ? __reduce_min_sync(0xfffff, s32(a)) : 0)
EXPECTED(int_least, t % 32 < 20 ? ({ s32 x = a; for (u32 u = 0; u < 20; u++) x = std::min(x, s32(A(FIRST(32) + u))); x; }) : 0)
KERNEL(int_barriers, u32 count = __syncthreads_count(a & 1); u32 all = __syncthreads_and(t != 99); return count + 1000 * all + 2000 * !!__syncthreads_or(t == 5))
EXPECTED(int_barriers, sum(0, THREADS, [&](u32 u) { return A(u) & 1; }) + 2000)

// All threads update one shared cell, and then read it.
#define UPDATE(name, T, start, ...) \
    KERNEL(name, __shared__ T cell; if (t == 0) cell = start; __syncthreads(); __VA_ARGS__; __syncthreads(); return u64(s64(cell)))
UPDATE(int_atomic_inc, u32, 3, atomicInc(&cell, 49))
EXPECTED(int_atomic_inc, (3 + THREADS) % 50)
UPDATE(int_atomic_dec, u32, 90, atomicDec(&cell, 49))
EXPECTED(int_atomic_dec, 49 - (THREADS - 1) % 50)
UPDATE(int_atomic_half, __half, 0, atomicAdd(&cell, __half(u32(a % 8))))
EXPECTED(int_atomic_half, sum(0, THREADS, [&](u32 u) { return A(u) % 8; }))
UPDATE(int_atomic_double, double, 0, atomicAdd(&cell, double(u32(a))))
EXPECTED(int_atomic_double, sum(0, THREADS, [&](u32 u) { return u32(A(u)); }))
UPDATE(int_atomic_ref, u64, 0, cuda::atomic_ref<u64, cuda::thread_scope_block>(cell).fetch_add(a, cuda::memory_order_acq_rel))
EXPECTED(int_atomic_ref, sum(0, THREADS, A))
