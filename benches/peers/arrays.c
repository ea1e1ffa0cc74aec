// Workloads over vectors and matrices.

#include "workloads.h"
#include <math.h>

Launch spmv(int n) {
    // 1 to 32 entries in a row, scattered over a band of 4096 columns.
    size_t bytes = n * sizeof(float);
    uint32_t *starts = zeros((n + 1) * sizeof *starts);
    for (int row = 0; row < n; row++) starts[row + 1] = starts[row] + 1 + (hash(row, 0) >> 27);
    uint32_t entries = starts[n], *columns = zeros(entries * sizeof *columns);
    for (int row = 0; row < n; row++)
        for (uint32_t k = starts[row]; k < starts[row + 1]; k++)
            columns[k] = (row + (hash(k, 1) >> 20)) % n;
    float *values = floats(entries, 2, 0, 1), *x = floats(n, 3, 0, 1), *y = zeros(bytes);
    cl_mem result = upload(y, bytes);
    Launch l = prepare("spmv", n / BLOCK, 1, BLOCK, 1);
    ARG(l, cl_int, n);
    ARG(l, cl_mem, upload(starts, (n + 1) * sizeof *starts));
    ARG(l, cl_mem, upload(columns, entries * sizeof *columns));
    ARG(l, cl_mem, upload(values, entries * sizeof *values));
    ARG(l, cl_mem, upload(x, bytes));
    ARG(l, cl_mem, result);
    run(&l);
    download(result, y, bytes);
    for (int row = 0; row < n; row++) {
        double want = 0;
        for (uint32_t k = starts[row]; k < starts[row + 1]; k++) want += values[k] * x[columns[k]];
        expect(row, y[row], want, 1e-5 * want);
    }
    return l;
}

Launch softmax(int rows) {
    const int width = 1000;
    size_t bytes = rows * width * sizeof(float);
    float *in = floats(rows * width, 0, -4, 8), *out = zeros(bytes);
    cl_mem result = upload(out, bytes);
    Launch l = prepare("softmax", rows, 1, BLOCK, 1);
    ARG(l, cl_int, width);
    ARG(l, cl_mem, upload(in, bytes));
    ARG(l, cl_mem, result);
    run(&l);
    download(result, out, bytes);
    for (int start = 0; start < rows * width; start += width) {
        double sum = 0;
        for (int i = start; i < start + width; i++) sum += exp(in[i]);
        for (int i = start; i < start + width; i++) {
            double want = exp(in[i]) / sum;
            expect(i, out[i], want, 1e-5 * want);
        }
    }
    return l;
}

Launch bitonic(int n) {
    const int run_length = 64, distance = 8;
    uint32_t *keys = words(n);
    cl_mem result = upload(keys, n * sizeof *keys);
    Launch l = prepare("bitonic", n / BLOCK, 1, BLOCK, 1);
    ARG(l, cl_int, run_length);
    ARG(l, cl_int, distance);
    ARG(l, cl_mem, result);
    run(&l);
    download(result, keys, n * sizeof *keys);
    for (int i = 0; i < n; i++) {
        uint32_t own = hash(i, 0), other = hash(i ^ distance, 0);
        int takes_least = !(i & run_length) == !(i & distance);
        expect(i, keys[i], takes_least == (own < other) ? own : other, 0);
    }
    return l;
}

Launch hash_rounds(int n) {
    const uint32_t rounds = 64;
    size_t bytes = n * sizeof(uint32_t);
    uint32_t *keys = words(n), *digests = zeros(bytes);
    cl_mem result = upload(digests, bytes);
    Launch l = prepare("hash", n / BLOCK, 1, BLOCK, 1);
    ARG(l, cl_int, n);
    ARG(l, cl_uint, rounds);
    ARG(l, cl_mem, upload(keys, bytes));
    ARG(l, cl_mem, result);
    run(&l);
    download(result, digests, bytes);
    for (int i = 0; i < n; i++) {
        uint32_t state = keys[i];
        for (uint32_t r = 0; r < rounds; r++) {
            state = (state ^ (state >> 15)) * 2246822519u;
            state = (state << 13 | state >> 19) + r;
        }
        expect(i, digests[i], state, 0);
    }
    return l;
}
