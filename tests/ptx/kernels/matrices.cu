// Matrix products through CUDA's `wmma` API, in each type, shape and layout.
//
// A block of two warps gives D = A * B + C, for an A of 32 by 128 and a B of 128 by 32. Each comes as `int`s by rows,
// and is converted and laid out in shared memory.

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>

using namespace nvcuda::wmma;
using experimental::precision::b1;
using experimental::precision::s4;
using experimental::precision::u4;

constexpr int SIDE = 32, DEPTH = 128, THREADS = 64;

// What holds an element in memory, and how many bits it takes there.
template <class T> struct Stored { using Type = T; static constexpr int BITS = 8 * sizeof(T); };
template <> struct Stored<precision::tf32> { using Type = float; static constexpr int BITS = 32; };
template <> struct Stored<s4> { using Type = unsigned; static constexpr int BITS = 4; };
template <> struct Stored<u4> { using Type = unsigned; static constexpr int BITS = 4; };
template <> struct Stored<b1> { using Type = unsigned; static constexpr int BITS = 1; };

template <class Layout> constexpr bool BY_ROWS = false;
template <> constexpr bool BY_ROWS<row_major> = true;

template <class T, class Layout, int ROWS, int COLUMNS> struct Matrix {
    using Type = typename Stored<T>::Type;
    static constexpr int PACKED = 8 * sizeof(Type) / Stored<T>::BITS, STRIDE = BY_ROWS<Layout> ? COLUMNS : ROWS;
    alignas(32) Type words[ROWS * COLUMNS / PACKED];

    __device__ Type *at(int row, int column) {
        return words + (BY_ROWS<Layout> ? row * STRIDE + column : column * STRIDE + row) / PACKED;
    }

    // Where element `index` of memory is, in a matrix by rows whose rows have `width` elements.
    __device__ static int source(int index, int width) {
        return BY_ROWS<Layout> ? index / STRIDE * width + index % STRIDE : index % STRIDE * width + index / STRIDE;
    }

    __device__ void fill(const int *from, int width) {
#pragma unroll 1
        for (int word = threadIdx.x; word < ROWS * COLUMNS / PACKED; word += THREADS) {
            if constexpr (PACKED == 1) {
                words[word] = Type(from[source(word, width)]);
            } else {
                words[word] = 0;
#pragma unroll 1
                for (int part = 0; part < PACKED; part++) {
                    unsigned bits = from[source(word * PACKED + part, width)] & ((1 << Stored<T>::BITS) - 1);
                    words[word] |= bits << part * Stored<T>::BITS;
                }
            }
        }
    }
};

template <int M, int N, int K, class T, class Sum, class LayoutA, class LayoutB, class LayoutC>
__device__ void multiply(const int *a, const int *b, const int *c, int *d) {
    constexpr int STEP = K > 32 ? K : 32;
    constexpr layout_t LAYOUT = BY_ROWS<LayoutC> ? mem_row_major : mem_col_major;
    __shared__ Matrix<T, LayoutA, SIDE, STEP> left;
    __shared__ Matrix<T, LayoutB, STEP, SIDE> right;
    __shared__ Matrix<Sum, LayoutC, SIDE, SIDE> sums;
    sums.fill(c, SIDE);
#pragma unroll 1
    for (int start = 0; start < DEPTH; start += STEP) {
        left.fill(a + start, DEPTH);
        right.fill(b + start * SIDE, SIDE);
        __syncthreads();
#pragma unroll 1
        for (int tile = threadIdx.x / 32; tile < SIDE * SIDE / (M * N); tile += THREADS / 32) {
            const int row = tile % (SIDE / M) * M, column = tile / (SIDE / M) * N;
            fragment<matrix_a, M, N, K, T, LayoutA> x;
            fragment<matrix_b, M, N, K, T, LayoutB> y;
            fragment<accumulator, M, N, K, Sum> z;
            load_matrix_sync(z, sums.at(row, column), SIDE, LAYOUT);
#pragma unroll 1
            for (int k = 0; k < STEP; k += K) {
                load_matrix_sync(x, left.at(row, k), left.STRIDE);
                load_matrix_sync(y, right.at(k, column), right.STRIDE);
                if constexpr (Stored<T>::BITS == 1) {
                    bmma_sync(z, x, y, z, experimental::bmmaBitOpAND);
                } else {
                    mma_sync(z, x, y, z);
                }
            }
            store_matrix_sync(sums.at(row, column), z, SIDE, LAYOUT);
        }
        __syncthreads();
    }
    for (int at = threadIdx.x; at < SIDE * SIDE; at += THREADS) d[sums.source(at, SIDE)] = int(sums.words[at]);
}

// A name starts with the type that its inputs are drawn for.
#define PRODUCT(name, ...)                                                                \
    extern "C" __global__ void name(const int *a, const int *b, const int *c, int *d) {   \
        multiply<__VA_ARGS__>(a, b, c, d);                                                \
    }

PRODUCT(f16_square, 16, 16, 16, half, float, row_major, col_major, row_major)
PRODUCT(f16_wide, 8, 32, 16, half, float, col_major, row_major, col_major)
PRODUCT(f16_tall, 32, 8, 16, half, half, row_major, row_major, row_major)
PRODUCT(f16_halves, 16, 16, 16, half, half, col_major, col_major, col_major)
PRODUCT(bf16_square, 16, 16, 16, __nv_bfloat16, float, row_major, row_major, row_major)
PRODUCT(bf16_wide, 8, 32, 16, __nv_bfloat16, float, row_major, col_major, row_major)
PRODUCT(bf16_tall, 32, 8, 16, __nv_bfloat16, float, col_major, col_major, col_major)
PRODUCT(tf32_rows, 16, 16, 8, precision::tf32, float, row_major, row_major, row_major)
PRODUCT(tf32_columns, 16, 16, 8, precision::tf32, float, col_major, col_major, col_major)
PRODUCT(f64_rows, 8, 8, 4, double, double, row_major, row_major, row_major)
PRODUCT(f64_columns, 8, 8, 4, double, double, col_major, col_major, col_major)
PRODUCT(s8_square, 16, 16, 16, signed char, int, row_major, col_major, row_major)
PRODUCT(s8_wide, 8, 32, 16, signed char, int, col_major, row_major, col_major)
PRODUCT(u8_tall, 32, 8, 16, unsigned char, int, row_major, row_major, row_major)
PRODUCT(s4_square, 8, 8, 32, s4, int, row_major, col_major, row_major)
PRODUCT(u4_square, 8, 8, 32, u4, int, row_major, col_major, col_major)
PRODUCT(b1_square, 8, 8, 128, b1, int, row_major, col_major, row_major)

// Straight from global memory, with C added to the fragment's own elements, and with no barrier after the store.
extern "C" __global__ void tf32_direct(const int *a, const int *b, const int *c, int *d) {
    __shared__ alignas(32) float tiles[2][16 * 16];
    const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    for (int column = 0; column < SIDE; column += 16) {
        fragment<matrix_a, 16, 16, 8, precision::tf32, row_major> x;
        fragment<matrix_b, 16, 16, 8, precision::tf32, row_major> y;
        fragment<accumulator, 16, 16, 8, float> z;
        fragment<accumulator, 16, 16, 16, int> addend;
        fill_fragment(z, 0);
#pragma unroll 1
        for (int k = 0; k < DEPTH; k += 8) {
            load_matrix_sync(x, (const float *)a + 16 * warp * DEPTH + k, DEPTH);
            load_matrix_sync(y, (const float *)b + k * SIDE + column, SIDE);
            for (float &element : x.x) element = __float_as_int(element);
            for (float &element : y.x) element = __float_as_int(element);
            mma_sync(z, x, y, z);
        }
        load_matrix_sync(addend, c + 16 * warp * SIDE + column, SIDE, mem_row_major);
        for (int at = 0; at < z.num_elements; at++) z.x[at] += addend.x[at];
        store_matrix_sync(tiles[warp], z, 16, mem_row_major);
        for (int at = lane; at < 256; at += 32) d[(16 * warp + at / 16) * SIDE + column + at % 16] = tiles[warp][at];
    }
}
