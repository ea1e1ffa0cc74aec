// The launches, and the classic GPU workloads.

#include "workloads.h"
#include <math.h>

Launch empty(int batch) {
    Launch l = prepare("empty", 1, 1, 1, 1);
    l.batch = batch;
    run(&l);
    return l;
}

Launch saxpy(int n) {
    size_t bytes = n * sizeof(float);
    float *x = floats(n, 0, 0, 1), *y = floats(n, 1, 0, 1);
    cl_mem result = upload(y, bytes);
    Launch l = prepare("saxpy", n / BLOCK, 1, BLOCK, 1);
    ARG(l, cl_int, n);
    ARG(l, cl_float, 2.0f);
    ARG(l, cl_mem, upload(x, bytes));
    ARG(l, cl_mem, result);
    run(&l);
    download(result, y, bytes);
    for (int i = 0; i < n; i++) expect(i, y[i], 2.0f * x[i] + unit(i, 1), 0);
    return l;
}

Launch reduce(int n) {
    int blocks = n / BLOCK;
    float *x = floats(n, 0, 0, 1), *partial = zeros(blocks * sizeof(float));
    cl_mem result = upload(partial, blocks * sizeof(float));
    Launch l = prepare("reduce", blocks, 1, BLOCK, 1);
    ARG(l, cl_int, n);
    ARG(l, cl_mem, upload(x, n * sizeof(float)));
    ARG(l, cl_mem, result);
    run(&l);
    download(result, partial, blocks * sizeof(float));
    for (int b = 0; b < blocks; b++) {
        double sum = 0;
        for (int t = 0; t < BLOCK; t++) sum += x[b * BLOCK + t];
        expect(b, partial[b], sum, 0);
    }
    return l;
}

static Launch product(const char *kernel, int n) {
    size_t bytes = n * n * sizeof(float);
    float *a = floats(n * n, 0, 0, 1), *b = floats(n * n, 1, 0, 1), *c = zeros(bytes);
    cl_mem result = upload(c, bytes);
    Launch l = prepare(kernel, n / 16, n / 16, 16, 16);
    ARG(l, cl_int, n);
    ARG(l, cl_mem, upload(a, bytes));
    ARG(l, cl_mem, upload(b, bytes));
    ARG(l, cl_mem, result);
    run(&l);
    download(result, c, bytes);
    double *want = zeros(n * n * sizeof(double));
    for (int row = 0; row < n; row++)
        for (int k = 0; k < n; k++)
            for (int col = 0; col < n; col++)
                want[row * n + col] += (double)a[row * n + k] * b[k * n + col];
    for (int i = 0; i < n * n; i++) expect(i, c[i], want[i], 2e-5 * want[i]);
    return l;
}

Launch matmul(int n) { return product("matmul", n); }

Launch matmul_naive(int n) { return product("matmul_naive", n); }

// Runs a kernel of the form (n, in, out) on an n x n grid and fetches `out`.
static void run_on_grid(Launch *l, int n, float *in, float *out) {
    size_t bytes = n * n * sizeof(float);
    cl_mem result = upload(out, bytes);
    ARG(*l, cl_int, n);
    ARG(*l, cl_mem, upload(in, bytes));
    ARG(*l, cl_mem, result);
    run(l);
    download(result, out, bytes);
}

Launch transpose(int n) {
    float *in = floats(n * n, 0, 0, 1), *out = zeros(n * n * sizeof(float));
    Launch l = prepare("transpose", n / 32, n / 32, 32, 8);
    run_on_grid(&l, n, in, out);
    for (int y = 0; y < n; y++)
        for (int x = 0; x < n; x++) expect(y * n + x, out[y * n + x], unit(x * n + y, 0), 0);
    return l;
}

Launch stencil(int n) {
    float *in = floats(n * n, 0, 0, 1), *out = zeros(n * n * sizeof(float));
    Launch l = prepare("stencil", n / 32, n / 8, 32, 8);
    run_on_grid(&l, n, in, out);
    for (int y = 0; y < n; y++)
        for (int x = 0; x < n; x++) {
            int i = y * n + x;
            float want = 0;
            if (x > 0 && x < n - 1 && y > 0 && y < n - 1)
                want = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
            expect(i, out[i], want, 1e-6);
        }
    return l;
}

Launch histogram(int n) {
    uint8_t *data = zeros(n);
    uint32_t bins[256] = {0}, want[256] = {0};
    for (int i = 0; i < n; i++) {
        data[i] = (uint8_t)(hash(i, 0) >> 24);
        want[data[i]]++;
    }
    cl_mem result = upload(bins, sizeof bins);
    Launch l = prepare("histogram", 256, 1, BLOCK, 1);
    ARG(l, cl_int, n);
    ARG(l, cl_mem, upload(data, n));
    ARG(l, cl_mem, result);
    run(&l);
    download(result, bins, sizeof bins);
    for (int i = 0; i < 256; i++) expect(i, bins[i], want[i], 0);
    return l;
}

static int escape_count(float cr, float ci, int max_iter) {
    float zr = 0, zi = 0;
    int iter = 0;
    for (; iter < max_iter && zr * zr + zi * zi <= 4.0f; iter++) {
        float next = zr * zr - zi * zi + cr;
        zi = 2.0f * zr * zi + ci;
        zr = next;
    }
    return iter;
}

Launch mandelbrot(int n) {
    const int max_iter = 256;
    int32_t *out = zeros(n * n * sizeof *out);
    cl_mem result = upload(out, n * n * sizeof *out);
    Launch l = prepare("mandelbrot", n / 16, n / 16, 16, 16);
    ARG(l, cl_int, n);
    ARG(l, cl_int, max_iter);
    ARG(l, cl_mem, result);
    run(&l);
    download(result, out, n * n * sizeof *out);
    // OpenCL C may fuse a multiply and an add, and orbits near the set's edge
    // are chaotic, so 0.2% of the pixels may differ from the unfused reference.
    int spare = n * n / 500;
    float step = 3.0f / n;
    for (int i = 0; i < n * n; i++) {
        int want = escape_count(-2.0f + (i % n) * step, -1.5f + (i / n) * step, max_iter);
        if (out[i] != want && out[i] >= 1 && out[i] <= max_iter && spare-- > 0) continue;
        expect(i, out[i], want, 0);
    }
    return l;
}

Launch nbody(int n) {
    const float eps2 = 0.01f;
    size_t bytes = 4 * n * sizeof(float);
    float *body = floats(4 * n, 0, 0, 1), *acc = zeros(bytes);
    cl_mem result = upload(acc, bytes);
    Launch l = prepare("nbody", n / BLOCK, 1, BLOCK, 1);
    ARG(l, cl_int, n);
    ARG(l, cl_float, eps2);
    ARG(l, cl_mem, upload(body, bytes));
    ARG(l, cl_mem, result);
    run(&l);
    download(result, acc, bytes);
    for (int i = 0; i < n; i++) {
        const float *me = &body[4 * i];
        double ax = 0, ay = 0, az = 0, magnitude = 0;
        for (const float *other = body; other < body + 4 * n; other += 4) {
            double dx = other[0] - me[0], dy = other[1] - me[1], dz = other[2] - me[2];
            double r2 = dx * dx + dy * dy + dz * dz + eps2, f = other[3] / (r2 * sqrt(r2));
            ax += dx * f;
            ay += dy * f;
            az += dz * f;
            magnitude += (fabs(dx) + fabs(dy) + fabs(dz)) * f;
        }
        // The terms cancel, so the tolerance follows their size, not the sum's.
        double want[4] = {ax, ay, az, 0};
        for (int c = 0; c < 4; c++) expect(4 * i + c, acc[4 * i + c], want[c], 2e-5 * magnitude);
    }
    return l;
}

static double normal_cdf(double d) { return 0.5 * erfc(-d / sqrt(2.0)); }

Launch black_scholes(int n) {
    const double rate = 0.02, vol = 0.3;
    size_t bytes = n * sizeof(float);
    float *spot = floats(n, 0, 10, 40), *strike = floats(n, 1, 10, 40);
    float *years = floats(n, 2, 0.5f, 4), *call = zeros(bytes), *put = zeros(bytes);
    cl_mem calls = upload(call, bytes), puts = upload(put, bytes);
    Launch l = prepare("black_scholes", n / BLOCK, 1, BLOCK, 1);
    ARG(l, cl_int, n);
    ARG(l, cl_float, (float)rate);
    ARG(l, cl_float, (float)vol);
    ARG(l, cl_mem, upload(spot, bytes));
    ARG(l, cl_mem, upload(strike, bytes));
    ARG(l, cl_mem, upload(years, bytes));
    ARG(l, cl_mem, calls);
    ARG(l, cl_mem, puts);
    run(&l);
    download(calls, call, bytes);
    download(puts, put, bytes);
    for (int i = 0; i < n; i++) {
        double s = spot[i], k = strike[i], t = years[i];
        double spread = vol * sqrt(t), present = k * exp(-rate * t);
        double d1 = (log(s / k) + (rate + 0.5 * vol * vol) * t) / spread;
        double want = s * normal_cdf(d1) - present * normal_cdf(d1 - spread);
        expect(i, call[i], want, 1e-4);
        expect(i, put[i], want - s + present, 1e-4); // put-call parity
    }
    return l;
}

Launch scan(int n) {
    size_t bytes = n * sizeof(uint32_t);
    uint32_t *in = zeros(bytes), *out = zeros(bytes), sum = 0;
    for (int i = 0; i < n; i++) in[i] = (hash(i, 0) >> 24) + 1;
    cl_mem result = upload(out, bytes);
    Launch l = prepare("scan", n / BLOCK, 1, BLOCK, 1);
    ARG(l, cl_mem, upload(in, bytes));
    ARG(l, cl_mem, result);
    run(&l);
    download(result, out, bytes);
    for (int i = 0; i < n; i++) {
        sum = i % BLOCK ? sum + in[i] : in[i];
        expect(i, out[i], sum, 0);
    }
    return l;
}
