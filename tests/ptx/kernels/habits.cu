// What CUDA code does in practice, beyond what PTX promises or through NVIDIA's libraries.

#ifdef __CUDACC__
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda/atomic>
#include <cuda_bf16.h>
namespace cg = cooperative_groups;
#endif

#include "cases.h"

#define TOTAL(first, end, term) ({ u64 all = 0; for (u32 u = first; u < end; u++) all += term; all; })

// The last warp of a reduction goes on with no barrier.
KERNEL(int_warp_in_step,
       __shared__ volatile u32 sums[THREADS];
       sums[t] = a;
       __syncthreads();
       if (t < 64) sums[t] += sums[t + 64];
       __syncthreads();
       if (t < 32) {
           sums[t] += sums[t + 32], sums[t] += sums[t + 16], sums[t] += sums[t + 8];
           sums[t] += sums[t + 4], sums[t] += sums[t + 2], sums[t] += sums[t + 1];
       }
       __syncthreads();
       return sums[0])
EXPECT(int_warp_in_step, 0, return u32(TOTAL(0, THREADS, A(u))))

// The same in loops, each of which reads one place on every turn and does not wait.
#define WARP_LOOP(name, expected, ...)                                        \
    KERNEL(name, __shared__ volatile u32 all[THREADS];                        \
           all[t] = a;                                                        \
           __syncthreads();                                                   \
           auto fold = [](volatile u32 *at, u32 t, u32 first) {               \
               _Pragma("unroll 1") for (u32 far = first; far; far /= 2) { __VA_ARGS__; } \
           };                                                                 \
           if (t < 32) fold(all, t, blockDim.x / (THREADS / 32));             \
           __syncthreads();                                                   \
           return all[0])                                                     \
    EXPECT(name, 0, u32 all = 0; for (u32 u = 0; u < 64; u++) all = expected; return all)
WARP_LOOP(int_warp_sums_in_a_loop, all + u32(A(u)), at[t] += at[t + far])
WARP_LOOP(int_warp_compares_in_a_loop, all < u32(A(u)) ? u32(A(u)) : all,
          if (t < far && at[t] < at[t + far]) at[t] = at[t + far])

// Lanes that take turns at a lock must not be held in step.
KERNEL(int_lock,
       __shared__ int lock; __shared__ volatile u32 sum;
       if (t == 0) lock = 0, sum = 0;
       __syncthreads();
       while (atomicCAS(&lock, 0, 1)) {}
       __threadfence_block();
       sum += a;
       __threadfence_block();
       atomicExch(&lock, 0);
       __syncthreads();
       return sum)
EXPECT(int_lock, 0, return u32(TOTAL(0, THREADS, A(u))))

// Nor must those that wait for a lane of their own warp, though a variable stands between the flag and the loop's end.
KERNEL(int_waits_through_a_variable,
       __shared__ volatile u32 turn;
       if (t == 0) turn = 0;
       __syncthreads();
       bool is_done = t >= 32;
       while (!is_done) if (turn == t) turn = t + 1, is_done = true;
       __syncthreads();
       return turn)
EXPECT(int_waits_through_a_variable, 0, return 32)

// Both updates start with a plain load.
KERNEL(int_first_guesses,
       __shared__ __nv_bfloat16 count; __shared__ float sum;
       if (t == 0) count = 0.f, sum = 0;
       __syncthreads();
       atomicAdd(&count, __nv_bfloat16(1.f));
       int found = __float_as_int(sum), guess;
       do {
           guess = found;
           found = atomicCAS((int *)&sum, guess, __float_as_int(__int_as_float(guess) + a % 9));
       } while (found != guess);
       __syncthreads();
       return u32(float(count)) + 1000 * u32(sum))
EXPECT(int_first_guesses, 0, return THREADS + 1000 * TOTAL(0, THREADS, A(u) % 9))

KERNEL(int_tiles_of_two_warps, auto tile = cg::tiled_partition<64>(cg::this_thread_block());
       return cg::reduce(tile, u32(a), cg::plus<u32>()))
EXPECT(int_tiles_of_two_warps, 0, return u32(TOTAL(t / 64 * 64, t / 64 * 64 + 64, A(u))))

// Thread 0 waits for a later warp. `wait` reads a clock.
#define HAND_OVER(name, ...)                                                  \
    KERNEL(name, __shared__ int flag; __shared__ u64 data;                    \
           cuda::atomic_ref<int, cuda::thread_scope_block> is_ready(flag);    \
           if (t == 0) flag = 0;                                              \
           __syncthreads();                                                   \
           if (t == 99) data = a, is_ready.store(1, cuda::memory_order_release); \
           if (t != 0) return 0ull;                                           \
           __VA_ARGS__;                                                       \
           return data)                                                       \
    EXPECT(name, 0, return t ? 0 : A(99))
HAND_OVER(int_spins, while (!is_ready.load(cuda::memory_order_acquire)) {})
HAND_OVER(int_waits, is_ready.wait(0, cuda::memory_order_acquire))
