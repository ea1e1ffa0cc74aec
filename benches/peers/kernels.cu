// The workloads in CUDA C, as one would write them for nvcc: 32-bit indices and no bounds checks.
// Each kernel has the name and the arguments of its Rust twin, so that the same code launches both.

#include "suite/all.h"

constexpr int BLOCK = 256;

__device__ int global_x() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ int global_y() { return blockIdx.y * blockDim.y + threadIdx.y; }

KERNEL empty() {}

KERNEL saxpy(float a, IN(float, x), OUT(float, y)) {
    int i = global_x();
    if (i < int(y_len))
        y[i] = a * x[i] + y[i];
}

KERNEL reduce(IN(float, x), OUT(float, partial)) {
    __shared__ float s[BLOCK];
    int t = threadIdx.x, i = global_x();
    s[t] = i < int(x_len) ? x[i] : 0.0f;
    __syncthreads();
    for (int stride = BLOCK / 2; stride > 0; stride >>= 1) {
        if (t < stride)
            s[t] += s[t + stride];
        __syncthreads();
    }
    if (t == 0)
        partial[blockIdx.x] = s[0];
}

KERNEL matmul(size_t size, IN(float, a), IN(float, b), OUT(float, c)) {
    __shared__ float ta[16][16], tb[16][16];
    int n = size, tx = threadIdx.x, ty = threadIdx.y, col = global_x(), row = global_y();
    float sum = 0.0f;
    for (int base = 0; base < n; base += 16) {
        ta[ty][tx] = a[row * n + base + tx];
        tb[ty][tx] = b[(base + ty) * n + col];
        __syncthreads();
        for (int k = 0; k < 16; k++)
            sum += ta[ty][k] * tb[k][tx];
        __syncthreads();
    }
    c[row * n + col] = sum;
}

KERNEL transpose(size_t size, IN(float, in), OUT(float, out)) {
    __shared__ float tile[32][33];
    int n = size, tx = threadIdx.x, ty = threadIdx.y, x0 = blockIdx.x * 32, y0 = blockIdx.y * 32;
    for (int j = 0; j < 32; j += 8)
        tile[ty + j][tx] = in[(y0 + ty + j) * n + x0 + tx];
    __syncthreads();
    for (int j = 0; j < 32; j += 8)
        out[(x0 + ty + j) * n + y0 + tx] = tile[tx][ty + j];
}

KERNEL stencil(size_t size, IN(float, in), OUT(float, out)) {
    int n = size, x = global_x(), y = global_y();
    if (x > 0 && x < n - 1 && y > 0 && y < n - 1) {
        int i = y * n + x;
        out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
    }
}

KERNEL histogram(IN(unsigned char, data), OUT(unsigned, bins)) {
    __shared__ unsigned s[BLOCK];
    int t = threadIdx.x, step = gridDim.x * blockDim.x;
    s[t] = 0;
    __syncthreads();
    for (int i = global_x(); i < int(data_len); i += step)
        atomicAdd(&s[data[i]], 1u);
    __syncthreads();
    atomicAdd(&bins[t], s[t]);
}

KERNEL mandelbrot(size_t size, unsigned max_count, OUT(unsigned, out)) {
    int n = size, x = global_x(), y = global_y();
    float step = 3.0f / n, cr = -2.0f + x * step, ci = -1.5f + y * step, zr = 0.0f, zi = 0.0f;
    unsigned count = 0;
    while (count < max_count && zr * zr + zi * zi <= 4.0f) {
        float next = zr * zr - zi * zi + cr;
        zi = 2.0f * zr * zi + ci;
        zr = next;
        count++;
    }
    out[y * n + x] = count;
}

KERNEL nbody(float softening_squared, IN(float4, body), OUT(float4, acceleration)) {
    __shared__ float4 tile[BLOCK];
    int t = threadIdx.x, i = global_x();
    float4 me = body[i];
    float ax = 0.0f, ay = 0.0f, az = 0.0f;
    for (int base = 0; base < int(body_len); base += BLOCK) {
        tile[t] = body[base + t];
        __syncthreads();
        for (int j = 0; j < BLOCK; j++) {
            float4 other = tile[j];
            float dx = other.x - me.x, dy = other.y - me.y, dz = other.z - me.z;
            float inverse = 1.0f / sqrtf(dx * dx + dy * dy + dz * dz + softening_squared);
            float pull = other.w * inverse * inverse * inverse;
            ax += dx * pull;
            ay += dy * pull;
            az += dz * pull;
        }
        __syncthreads();
    }
    acceleration[i] = make_float4(ax, ay, az, 0.0f);
}

__device__ float normal_cdf(float d) {
    float k = 1.0f / (1.0f + 0.2316419f * fabsf(d));
    float series = k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f +
                   k * (-1.821255978f + k * 1.330274429f))));
    float tail = 0.39894228f * expf(-0.5f * d * d) * series;
    return d > 0.0f ? 1.0f - tail : tail;
}

KERNEL black_scholes(float rate, float volatility, IN(float, spot), IN(float, strike),
                     IN(float, years), OUT(float, call), OUT(float, put)) {
    int i = global_x();
    if (i < int(call_len)) {
        float s = spot[i], k = strike[i], t = years[i], spread = volatility * sqrtf(t);
        float d1 = (logf(s / k) + (rate + 0.5f * volatility * volatility) * t) / spread;
        float n1 = normal_cdf(d1), n2 = normal_cdf(d1 - spread), present = k * expf(-rate * t);
        call[i] = s * n1 - present * n2;
        put[i] = present * (1.0f - n2) - s * (1.0f - n1);
    }
}

KERNEL scan(IN(unsigned, in), OUT(unsigned, out)) {
    __shared__ unsigned s[BLOCK];
    int t = threadIdx.x, i = global_x();
    s[t] = in[i];
    __syncthreads();
    for (int offset = 1; offset < BLOCK; offset <<= 1) {
        unsigned left = t >= offset ? s[t - offset] : 0;
        __syncthreads();
        s[t] += left;
        __syncthreads();
    }
    out[i] = s[t];
}

KERNEL spmv(IN(unsigned, row_starts), IN(unsigned, columns), IN(float, values), IN(float, x),
            OUT(float, y)) {
    int row = global_x();
    if (row < int(y_len)) {
        float sum = 0.0f;
        for (int k = row_starts[row], end = row_starts[row + 1]; k < end; k++)
            sum += values[k] * x[columns[k]];
        y[row] = sum;
    }
}

template <bool IS_MAX> __device__ float across_block(float *s, float own) {
    int t = threadIdx.x;
    s[t] = own;
    __syncthreads();
    for (int stride = BLOCK / 2; stride > 0; stride >>= 1) {
        if (t < stride)
            s[t] = IS_MAX ? fmaxf(s[t], s[t + stride]) : s[t] + s[t + stride];
        __syncthreads();
    }
    float result = s[0];
    __syncthreads();
    return result;
}

KERNEL softmax(size_t size, IN(float, in), OUT(float, out)) {
    __shared__ float s[BLOCK];
    int width = size, t = threadIdx.x;
    in += blockIdx.x * width;
    out += blockIdx.x * width;
    float peak = -INFINITY, sum = 0.0f;
    for (int i = t; i < width; i += BLOCK)
        peak = fmaxf(peak, in[i]);
    peak = across_block<true>(s, peak);
    for (int i = t; i < width; i += BLOCK) {
        float weight = expf(in[i] - peak);
        out[i] = weight;
        sum += weight;
    }
    float scale = 1.0f / across_block<false>(s, sum);
    for (int i = t; i < width; i += BLOCK)
        out[i] *= scale;
}

KERNEL convolution(size_t size, IN(float, weights), IN(float, in), OUT(float, out)) {
    int n = size, x = global_x(), y = global_y();
    if (x < n && y < n) {
        float sum = 0.0f;
        for (int dy = 0; dy < 5; dy++) {
            int row = min(max(y + dy - 2, 0), n - 1);
            for (int dx = 0; dx < 5; dx++)
                sum += weights[dy * 5 + dx] * in[row * n + min(max(x + dx - 2, 0), n - 1)];
        }
        out[y * n + x] = sum;
    }
}

KERNEL bitonic(size_t run, size_t distance, OUT(unsigned, keys)) {
    int i = global_x(), partner = i ^ int(distance);
    if (partner > i) {
        unsigned a = keys[i], b = keys[partner];
        bool up = (i & int(run)) == 0;
        keys[i] = up ? min(a, b) : max(a, b);
        keys[partner] = up ? max(a, b) : min(a, b);
    }
}

KERNEL hash(unsigned rounds, IN(unsigned, keys), OUT(unsigned, digests)) {
    int i = global_x();
    if (i < int(digests_len)) {
        unsigned state = keys[i];
        for (unsigned round = 0; round < rounds; round++) {
            state = (state ^ (state >> 15)) * 2246822519u;
            state = (state << 13 | state >> 19) + round;
        }
        digests[i] = state;
    }
}

struct Sphere {
    float x, y, z, radius, albedo;
};

KERNEL raycast(size_t size, IN(Sphere, spheres), OUT(float, image)) {
    int n = size, x = global_x(), y = global_y(), hit = -1;
    if (x >= n || y >= n)
        return;
    float step = 1.0f / n, rx = x * step - 0.5f, ry = y * step - 0.5f;
    float rz = 1.0f / sqrtf(rx * rx + ry * ry + 1.0f), nearest = INFINITY, brightness = 0.0f;
    rx *= rz;
    ry *= rz;
    for (int i = 0; i < int(spheres_len); i++) {
        Sphere s = spheres[i];
        float along = s.x * rx + s.y * ry + s.z * rz;
        float outside = s.x * s.x + s.y * s.y + s.z * s.z - s.radius * s.radius;
        float discriminant = along * along - outside;
        if (discriminant > 0.0f) {
            float distance = along - sqrtf(discriminant);
            if (distance > 0.0f && distance < nearest) {
                nearest = distance;
                hit = i;
            }
        }
    }
    if (hit >= 0) {
        Sphere s = spheres[hit];
        float lit = (rx * nearest - s.x) * 0.48f + (ry * nearest - s.y) * 0.6f -
                    (rz * nearest - s.z) * 0.64f;
        brightness = s.albedo * fmaxf(lit / s.radius, 0.0f) + 0.1f;
    }
    image[y * n + x] = brightness;
}

KERNEL matmul_naive(size_t size, IN(float, a), IN(float, b), OUT(float, c)) {
    int n = size, col = global_x(), row = global_y();
    if (col < n && row < n) {
        float sum = 0.0f;
        for (int k = 0; k < n; k++)
            sum += a[row * n + k] * b[k * n + col];
        c[row * n + col] = sum;
    }
}

__device__ unsigned char tone(uchar4 p, unsigned r, unsigned g, unsigned b) {
    return min((r * p.x + g * p.y + b * p.z) >> 8, 255u);
}

KERNEL sepia(size_t size, IN(uchar4, in), OUT(uchar4, out)) {
    int n = size, x = global_x(), y = global_y();
    if (x < n && y < n) {
        uchar4 p = in[y * n + x];
        out[y * n + x] =
            make_uchar4(tone(p, 101, 197, 48), tone(p, 89, 176, 43), tone(p, 70, 137, 34), p.w);
    }
}
