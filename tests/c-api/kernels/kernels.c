// The suite's kernels. `src/lib.rs` has their twins in Rust, and says what each does.

#include <gpuintrin.h>
#include <stdint.h>

static uint32_t global_id(int dimension) {
    return __gpu_block_id(dimension) * __gpu_num_threads(dimension) + __gpu_thread_id(dimension);
}

static uint32_t global_size(int dimension) {
    return __gpu_num_blocks(dimension) * __gpu_num_threads(dimension);
}

__gpu_kernel void nothing(void) {}

__gpu_kernel void triple_and_add(const uint32_t *from, uint32_t *to, uint32_t add, uint32_t len) {
    uint32_t i = global_id(0);
    if (i < len) to[i] = 3 * from[i] + add;
}

__gpu_kernel void store_short(uint32_t *to, uint16_t value) { *to = value; }

struct triple {
    uint32_t words[3];
};

__gpu_kernel void echo(uint8_t byte, uint64_t wide, uint16_t half, struct triple triple,
                       double real, uint64_t *seen) {
    seen[0] = byte;
    seen[1] = wide;
    seen[2] = half;
    for (int i = 0; i < 3; i++) seen[3 + i] = triple.words[i];
    seen[6] = (uint64_t)real;
}

__gpu_kernel void write_places(uint32_t *places) {
    uint32_t x = global_id(0), y = global_id(1), z = global_id(2);
    places[(z * global_size(1) + y) * global_size(0) + x] = 10000 * z + 100 * y + x;
}

static void reverse_through(__gpu_local uint32_t *tile, uint32_t *values) {
    uint32_t t = __gpu_thread_id(0);
    tile[t] = values[global_id(0)];
    __gpu_sync_threads();
    values[global_id(0)] = tile[__gpu_num_threads(0) - 1 - t];
}

__attribute__((loader_uninitialized)) static __gpu_local uint32_t fixed_tile[64];
extern __gpu_local uint32_t dynamic_tile[];

__gpu_kernel void reverse(uint32_t *values) { reverse_through(fixed_tile, values); }

__gpu_kernel void reverse_dynamic(uint32_t *values, uint32_t words) {
    reverse_through(dynamic_tile + words - __gpu_num_threads(0), values);
}

__gpu_kernel void count(uint32_t *counter) { __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED); }

__gpu_kernel void take_turn(uint32_t *counter, uint32_t turn) {
    if (*counter == turn) *counter = turn + 1;
}

__attribute__((visibility("protected"))) uint32_t WEIGHTS[4] = {1, 2, 3};

// The twin in Rust has the last weight from the start.
__attribute__((constructor)) static void set_last_weight(void) { WEIGHTS[3] += 4; }

__gpu_kernel void weigh(uint32_t *sum) {
    *sum = WEIGHTS[0] + WEIGHTS[1] + WEIGHTS[2] + WEIGHTS[3];
    WEIGHTS[0]++;
}

__gpu_kernel void fail_in(uint32_t culprit) {
    if (global_id(0) == culprit) __builtin_trap();
}
