// GPU-style kernels for comparing OpenCL CPU runtimes. They are written as one
// would write them for a GPU: one element per work-item, shared (local) memory
// and barriers, and nothing tuned for a CPU.

#include "suite/all.h"

#define BLOCK 256 // work-items per block in the 1-D kernels

kernel void empty(void) {}

kernel void saxpy(int n, float a, global const float *x, global float *y) {
    INDEX i = get_global_id(0);
    if (i < n)
        y[i] = a * x[i] + y[i];
}

// Tree sum in shared memory; writes one partial sum per block.
kernel void reduce(int n, global const float *x, global float *partial) {
    local float s[BLOCK];
    INDEX t = get_local_id(0), i = get_global_id(0);
    s[t] = i < n ? x[i] : 0.0f;
    SYNC();
    for (int stride = BLOCK / 2; stride > 0; stride >>= 1) {
        if (t < stride)
            s[t] += s[t + stride];
        SYNC();
    }
    if (t == 0)
        partial[get_group_id(0)] = s[0];
}

// c = a * b, all n x n and row-major; n is a multiple of 16. Block 16 x 16.
kernel void matmul(int n, global const float *a, global const float *b, global float *c) {
    local float ta[16][16], tb[16][16];
    INDEX tx = get_local_id(0), ty = get_local_id(1);
    INDEX col = get_global_id(0), row = get_global_id(1);
    float sum = 0.0f;
    for (int base = 0; base < n; base += 16) {
        ta[ty][tx] = a[row * n + base + tx];
        tb[ty][tx] = b[(base + ty) * n + col];
        SYNC();
        for (int k = 0; k < 16; k++)
            sum += ta[ty][k] * tb[k][tx];
        SYNC();
    }
    c[row * n + col] = sum;
}

// A 32 x 8 block moves one 32 x 32 tile; n is a multiple of 32. The tile's
// extra column avoids shared-memory bank conflicts on a GPU.
kernel void transpose(int n, global const float *in, global float *out) {
    local float tile[32][33];
    INDEX tx = get_local_id(0), ty = get_local_id(1);
    INDEX x0 = get_group_id(0) * 32, y0 = get_group_id(1) * 32;
    for (int j = 0; j < 32; j += 8)
        tile[ty + j][tx] = in[(y0 + ty + j) * n + x0 + tx];
    SYNC();
    for (int j = 0; j < 32; j += 8)
        out[(x0 + ty + j) * n + y0 + tx] = tile[tx][ty + j];
}

// Five-point average over the interior of an n x n grid; the border of `out`
// is not written.
kernel void stencil(int n, global const float *in, global float *out) {
    INDEX x = get_global_id(0), y = get_global_id(1);
    if (x > 0 && x < n - 1 && y > 0 && y < n - 1) {
        INDEX i = y * n + x;
        out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
    }
}

// Each block counts into its own 256 bins, then adds them to the global ones.
kernel void histogram(int n, global const uchar *data, global uint *bins) {
    local uint s[BLOCK];
    INDEX t = get_local_id(0), step = get_global_size(0);
    s[t] = 0;
    SYNC();
    for (INDEX i = get_global_id(0); i < n; i += step)
        atomic_inc(&s[data[i]]);
    SYNC();
    atomic_add(&bins[t], s[t]);
}

// Escape counts over [-2, 1) x [-1.5, 1.5). The trip count differs per pixel.
kernel void mandelbrot(int n, int max_iter, global int *out) {
    INDEX x = get_global_id(0), y = get_global_id(1);
    float step = 3.0f / n;
    float cr = -2.0f + x * step, ci = -1.5f + y * step;
    float zr = 0.0f, zi = 0.0f;
    int iter = 0;
    while (iter < max_iter && zr * zr + zi * zi <= 4.0f) {
        float next = zr * zr - zi * zi + cr;
        zi = 2.0f * zr * zi + ci;
        zr = next;
        iter++;
    }
    out[y * n + x] = iter;
}

// All-pairs accelerations. A body is (x, y, z, mass); n is a multiple of BLOCK.
kernel void nbody(int n, float eps2, global const float4 *body, global float4 *acc) {
    local float4 tile[BLOCK];
    INDEX t = get_local_id(0), i = get_global_id(0);
    float4 me = body[i];
    float ax = 0.0f, ay = 0.0f, az = 0.0f;
    for (int base = 0; base < n; base += BLOCK) {
        tile[t] = body[base + t];
        SYNC();
        for (int j = 0; j < BLOCK; j++) {
            float4 other = tile[j];
            float dx = other.x - me.x, dy = other.y - me.y, dz = other.z - me.z;
            float inv = 1.0f / sqrt(dx * dx + dy * dy + dz * dz + eps2);
            float f = other.w * inv * inv * inv;
            ax += dx * f;
            ay += dy * f;
            az += dz * f;
        }
        SYNC();
    }
    acc[i] = (float4)(ax, ay, az, 0.0f);
}

// Cumulative normal distribution (Abramowitz and Stegun, formula 26.2.17).
static float normal_cdf(float d) {
    float k = 1.0f / (1.0f + 0.2316419f * fabs(d));
    float poly = k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f +
                 k * (-1.821255978f + k * 1.330274429f))));
    float tail = 0.39894228f * exp(-0.5f * d * d) * poly;
    return d > 0.0f ? 1.0f - tail : tail;
}

// European call and put prices.
kernel void black_scholes(int n, float rate, float vol, global const float *spot,
                          global const float *strike, global const float *years,
                          global float *call, global float *put) {
    INDEX i = get_global_id(0);
    if (i < n) {
        float s = spot[i], k = strike[i], t = years[i];
        float spread = vol * sqrt(t);
        float d1 = (log(s / k) + (rate + 0.5f * vol * vol) * t) / spread;
        float n1 = normal_cdf(d1), n2 = normal_cdf(d1 - spread);
        float present = k * exp(-rate * t);
        call[i] = s * n1 - present * n2;
        put[i] = present * (1.0f - n2) - s * (1.0f - n1);
    }
}

// Hillis-Steele inclusive scan within each block; the grid covers `in` exactly.
kernel void scan(global const uint *in, global uint *out) {
    local uint s[BLOCK];
    INDEX t = get_local_id(0), i = get_global_id(0);
    s[t] = in[i];
    SYNC();
    for (int offset = 1; offset < BLOCK; offset <<= 1) {
        uint left = t >= offset ? s[t - offset] : 0;
        SYNC();
        s[t] += left;
        SYNC();
    }
    out[i] = s[t];
}

// y = A x with a work-item to each row; A is in CSR form.
kernel void spmv(int n, global const uint *row_starts, global const uint *columns,
                 global const float *values, global const float *x, global float *y) {
    INDEX row = get_global_id(0);
    if (row < n) {
        float sum = 0.0f;
        INDEX end = row_starts[row + 1];
        for (INDEX k = row_starts[row]; k < end; k++)
            sum += values[k] * x[columns[k]];
        y[row] = sum;
    }
}

// Combines one value from each work-item as a tree; all of them get the result.
static float across_block(local float *s, float own, bool is_max) {
    INDEX t = get_local_id(0);
    s[t] = own;
    SYNC();
    for (int stride = BLOCK / 2; stride > 0; stride >>= 1) {
        if (t < stride)
            s[t] = is_max ? fmax(s[t], s[t + stride]) : s[t] + s[t + stride];
        SYNC();
    }
    float result = s[0];
    SYNC();
    return result;
}

// The softmax of each row, with a block to each row.
kernel void softmax(int width, global const float *in, global float *out) {
    local float s[BLOCK];
    INDEX t = get_local_id(0), start = get_group_id(0) * width;
    in += start;
    out += start;
    float peak = -INFINITY, sum = 0.0f;
    for (INDEX i = t; i < width; i += BLOCK)
        peak = fmax(peak, in[i]);
    peak = across_block(s, peak, true);
    for (INDEX i = t; i < width; i += BLOCK) {
        float weight = exp(in[i] - peak);
        out[i] = weight;
        sum += weight;
    }
    float scale = 1.0f / across_block(s, sum, false);
    for (INDEX i = t; i < width; i += BLOCK)
        out[i] *= scale;
}

// A 5 x 5 filter over an n x n image, with clamped edges.
kernel void convolution(int n, global const float *weights, global const float *in,
                        global float *out) {
    INDEX x = get_global_id(0), y = get_global_id(1);
    if (x < n && y < n) {
        float sum = 0.0f;
        for (int dy = 0; dy < 5; dy++) {
            INDEX row = min(max(y + dy, (INDEX)2) - 2, (INDEX)n - 1);
            for (int dx = 0; dx < 5; dx++) {
                INDEX col = min(max(x + dx, (INDEX)2) - 2, (INDEX)n - 1);
                sum += weights[dy * 5 + dx] * in[row * n + col];
            }
        }
        out[y * n + x] = sum;
    }
}

// One step of a bitonic sort; the grid covers `keys` exactly.
kernel void bitonic(int run, int gap, global uint *keys) {
    INDEX i = get_global_id(0), partner = i ^ gap;
    if (partner > i) {
        uint a = keys[i], b = keys[partner];
        bool up = (i & run) == 0;
        keys[i] = up ? min(a, b) : max(a, b);
        keys[partner] = up ? max(a, b) : min(a, b);
    }
}

// Mixes each key for many rounds, each of which needs the one before.
kernel void hash(int n, uint rounds, global const uint *keys, global uint *digests) {
    INDEX i = get_global_id(0);
    if (i < n) {
        uint state = keys[i];
        for (uint r = 0; r < rounds; r++) {
            state = (state ^ (state >> 15)) * 2246822519u;
            state = rotate(state, 13u) + r;
        }
        digests[i] = state;
    }
}

typedef struct {
    float x, y, z, radius, albedo;
} Sphere;

// Shades the nearest sphere along each pixel's ray. The eye is at the origin.
kernel void raycast(int n, int count, global const Sphere *spheres, global float *image) {
    INDEX x = get_global_id(0), y = get_global_id(1);
    if (x >= n || y >= n)
        return;
    float step = 1.0f / n, rx = x * step - 0.5f, ry = y * step - 0.5f;
    float rz = 1.0f / sqrt(rx * rx + ry * ry + 1.0f);
    rx *= rz;
    ry *= rz;
    float nearest = INFINITY, brightness = 0.0f;
    int hit = -1;
    for (int i = 0; i < count; i++) {
        Sphere s = spheres[i];
        float along = s.x * rx + s.y * ry + s.z * rz;
        float outside = s.x * s.x + s.y * s.y + s.z * s.z - s.radius * s.radius;
        float discriminant = along * along - outside;
        if (discriminant > 0.0f) {
            float t = along - sqrt(discriminant);
            if (t > 0.0f && t < nearest) {
                nearest = t;
                hit = i;
            }
        }
    }
    if (hit >= 0) {
        Sphere s = spheres[hit];
        float lit = (rx * nearest - s.x) * 0.48f + (ry * nearest - s.y) * 0.6f -
                    (rz * nearest - s.z) * 0.64f;
        brightness = s.albedo * fmax(lit / s.radius, 0.0f) + 0.1f;
    }
    image[y * n + x] = brightness;
}

// c = a * b with no tiles, all n x n and row-major.
kernel void matmul_naive(int n, global const float *a, global const float *b, global float *c) {
    INDEX col = get_global_id(0), row = get_global_id(1);
    if (col < n && row < n) {
        float sum = 0.0f;
        for (int k = 0; k < n; k++)
            sum += a[row * n + k] * b[k * n + col];
        c[row * n + col] = sum;
    }
}

static uchar tone(uchar4 p, uint r, uint g, uint b) {
    return min((r * p.x + g * p.y + b * p.z) >> 8, 255u);
}

// Tones an n x n RGBA8 image in fixed point, and keeps its alpha.
kernel void sepia(int n, global const uchar4 *in, global uchar4 *out) {
    INDEX x = get_global_id(0), y = get_global_id(1);
    if (x < n && y < n) {
        uchar4 p = in[y * n + x];
        out[y * n + x] =
            (uchar4)(tone(p, 101, 197, 48), tone(p, 89, 176, 43), tone(p, 70, 137, 34), p.w);
    }
}
