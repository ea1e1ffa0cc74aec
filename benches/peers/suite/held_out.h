typedef struct {
    float conserved[5], pressure, wave_speed;
} Gas;

FUNCTION Gas gas_in(GLOBAL const float *state, int n, int cell) {
    Gas gas;
    for (int v = 0; v < 5; v++)
        gas.conserved[v] = state[v * n + cell];
    float density = gas.conserved[0], mx = gas.conserved[1], my = gas.conserved[2], mz = gas.conserved[3];
    float speed_squared = (mx * mx + my * my + mz * mz) / (density * density);
    gas.pressure = 0.4f * (gas.conserved[4] - 0.5f * density * speed_squared);
    gas.wave_speed = sqrtf(speed_squared) + sqrtf(1.4f * gas.pressure / density);
    return gas;
}

FUNCTION void gas_flux(const Gas *gas, float nx, float ny, float nz, float *flux) {
    float density = gas->conserved[0], mx = gas->conserved[1], my = gas->conserved[2], mz = gas->conserved[3];
    float p = gas->pressure, u = (mx * nx + my * ny + mz * nz) / density;
    flux[0] = density * u;
    flux[1] = mx * u + p * nx;
    flux[2] = my * u + p * ny;
    flux[3] = mz * u + p * nz;
    flux[4] = (gas->conserved[4] + p) * u;
}

KERNEL cfd(int n, IN(int, neighbours), IN(float, normals), IN(float, state), OUT(float, fluxes)) {
    INDEX i = GLOBAL_X;
    if (i >= n)
        return;
    Gas own = gas_in(state, n, i);
    float sums[5] = {0.0f};
    for (int face = 0; face < 4; face++) {
        int neighbour = neighbours[face * n + i];
        float nx = normals[face * n + i], ny = normals[(4 + face) * n + i], nz = normals[(8 + face) * n + i];
        if (neighbour >= 0) {
            Gas other = gas_in(state, n, neighbour);
            float area = sqrtf(nx * nx + ny * ny + nz * nz), inner[5], outer[5];
            float viscosity = 0.1f * area * (own.wave_speed + other.wave_speed);
            gas_flux(&own, nx, ny, nz, inner);
            gas_flux(&other, nx, ny, nz, outer);
            for (int v = 0; v < 5; v++)
                sums[v] += 0.5f * (inner[v] + outer[v]) + viscosity * (other.conserved[v] - own.conserved[v]);
        } else {
            sums[1] += nx * own.pressure;
            sums[2] += ny * own.pressure;
            sums[3] += nz * own.pressure;
        }
    }
    for (int v = 0; v < 5; v++)
        fluxes[v * n + i] = sums[v];
}

KERNEL btree(int root, int height, IN(int, keys), IN(int, links), IN(int, queries), OUT(int, records)) {
    SHARED int child[1];
    INDEX t = THREAD_X;
    int query = BLOCK_X, key = queries[query], node = root;
    for (int level = 0; level < height; level++) {
        INDEX at = node * 257 + t;
        if (keys[at] <= key && key < keys[at + 1])
            child[0] = links[node * 256 + t];
        SYNC();
        node = child[0];
        SYNC();
    }
    if (keys[node * 257 + t] == key)
        records[query] = links[node * 256 + t];
}

KERNEL leukocyte(int n, IN(int2, offsets), IN(float2, directions), IN(float, gradient_x), IN(float, gradient_y),
                 OUT(float, scores)) {
    INDEX x = GLOBAL_X, y = GLOBAL_Y;
    if (x >= n || y >= n)
        return;
    float best = 0.0f;
    for (int circle = 0; circle < 7; circle++) {
        float mean = 0.0f, squares = 0.0f;
        for (int point = 0; point < 150; point++) {
            int2 offset = offsets[circle * 150 + point];
            float2 direction = directions[point];
            INDEX at = (y + 16 + offset.y) * (n + 32) + x + 16 + offset.x;
            float radial = gradient_x[at] * direction.x + gradient_y[at] * direction.y, delta = radial - mean;
            mean += delta / (point + 1);
            squares += delta * (radial - mean);
        }
        best = fmaxf(best, mean * mean / (squares / 149.0f));
    }
    scores[y * n + x] = best;
}

KERNEL fdtd(int rows, int columns, IN(float, ex), IN(float, ey), OUT(float, hz)) {
    INDEX j = GLOBAL_X, i = GLOBAL_Y;
    if (i < rows - 1 && j < columns - 1) {
        INDEX at = i * columns + j;
        float across = ex[at + 1] - ex[at], down = ey[at + columns] - ey[at];
        hz[at] -= 0.7f * (across + down);
    }
}

KERNEL gram_schmidt(ulong height, ulong width, ulong done, IN(double, q), OUT(double, a)) {
    int rows = height, columns = width, k = done;
    INDEX j = GLOBAL_X;
    if (j > k && j < columns) {
        double r = 0.0;
        for (int i = 0; i < rows; i++)
            r += q[i] * a[i * columns + j];
        for (int i = 0; i < rows; i++)
            a[i * columns + j] -= q[i] * r;
        a[rows * columns + j] = r;
    }
}

KERNEL floyd_warshall(int n, int pivot, OUT(int, paths)) {
    SHARED int to_pivot[32][32], from_pivot[32][32];
    int bx = BLOCK_X, by = BLOCK_Y;
    if (bx == pivot || by == pivot)
        return;
    INDEX tx = THREAD_X, ty = THREAD_Y, j = bx * 32 + tx, i = by * 32 + ty;
    to_pivot[ty][tx] = paths[i * n + pivot * 32 + tx];
    from_pivot[ty][tx] = paths[(pivot * 32 + ty) * n + j];
    SYNC();
    int shortest = paths[i * n + j];
    for (int k = 0; k < 32; k++)
        shortest = min(shortest, to_pivot[ty][k] + from_pivot[k][tx]);
    paths[i * n + j] = shortest;
}

KERNEL s3d(IN(int, species), IN(double, arrhenius), IN(double, fits), IN(double, temperatures),
           IN(double, concentrations), OUT(double, rates)) {
    INDEX cell = GLOBAL_X;
    int n = temperatures_len, reactions = (int)species_len / 4;
    if (cell >= n)
        return;
    double t = temperatures[cell], log_t = log(t), inverse_t = 1.0 / t, gibbs[22];
    for (int s = 0; s < 22; s++) {
        GLOBAL const double *fit = fits + s * 5;
        gibbs[s] = exp(fit[0] + fit[1] * inverse_t + fit[2] * log_t + (fit[3] + fit[4] * t) * t);
    }
    for (int reaction = 0; reaction < reactions; reaction++) {
        int a = species[reaction * 4], b = species[reaction * 4 + 1];
        int c = species[reaction * 4 + 2], d = species[reaction * 4 + 3];
        GLOBAL const double *law = arrhenius + reaction * 3;
        double forward = exp(law[0] + law[1] * log_t - law[2] * inverse_t);
        double ratio = gibbs[a] * gibbs[b] / (gibbs[c] * gibbs[d]);
        double net = concentrations[a * n + cell] * concentrations[b * n + cell] -
                     ratio * concentrations[c * n + cell] * concentrations[d * n + cell];
        rates[reaction * n + cell] = forward * net;
    }
}

KERNEL qt_cluster(int n, float diameter, IN(float, distances), OUT(int, sizes)) {
    SHARED float reaches[1024], least[64];
    SHARED int nearest[64];
    INDEX t = THREAD_X;
    int seed = BLOCK_X, latest = seed, size = 0;
    for (INDEX point = t; point < n; point += 64)
        reaches[point] = 0.0f;
    while (latest >= 0) {
        size++;
        float best = diameter;
        int best_point = -1;
        for (INDEX point = t; point < n; point += 64) {
            float apart = distances[latest * n + point], so_far = reaches[point];
            float reach = point == latest ? INFINITY : fmaxf(so_far, apart);
            reaches[point] = reach;
            if (reach < best) {
                best = reach;
                best_point = point;
            }
        }
        least[t] = best;
        nearest[t] = best_point;
        SYNC();
        for (int stride = 32; stride > 0; stride >>= 1) {
            if (t < stride && least[t + stride] < least[t]) {
                least[t] = least[t + stride];
                nearest[t] = nearest[t + stride];
            }
            SYNC();
        }
        latest = nearest[0];
        SYNC();
    }
    if (t == 0)
        sizes[seed] = size;
}

#define MD5_STEP(a, b, mixed, word, sine, shift) (a += (mixed) + word + sine, a = b + (a << shift | a >> (32 - shift)))
#define MD5_STEPS(mix, s0, s1, s2, s3, w0, w1, w2, w3, k0, k1, k2, k3)                                                 \
    (MD5_STEP(a, b, mix(b, c, d), w0, k0, s0), MD5_STEP(d, a, mix(a, b, c), w1, k1, s1),                               \
     MD5_STEP(c, d, mix(d, a, b), w2, k2, s2), MD5_STEP(b, c, mix(c, d, a), w3, k3, s3))
#define MD5_F(b, c, d) ((b & c) | (~b & d))
#define MD5_G(b, c, d) ((b & d) | (c & ~d))
#define MD5_H(b, c, d) (b ^ c ^ d)
#define MD5_I(b, c, d) (c ^ (b | ~d))

FUNCTION unsigned md5_word(unsigned low, unsigned high) {
    unsigned a = 0x67452301, b = 0xefcdab89, c = 0x98badcfe, d = 0x10325476;
    MD5_STEPS(MD5_F, 7, 12, 17, 22, low, high, 0, 0, 0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee);
    MD5_STEPS(MD5_F, 7, 12, 17, 22, 0, 0, 0, 0, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501);
    MD5_STEPS(MD5_F, 7, 12, 17, 22, 0, 0, 0, 0, 0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be);
    MD5_STEPS(MD5_F, 7, 12, 17, 22, 0, 0, 56, 0, 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821);
    MD5_STEPS(MD5_G, 5, 9, 14, 20, high, 0, 0, low, 0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa);
    MD5_STEPS(MD5_G, 5, 9, 14, 20, 0, 0, 0, 0, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8);
    MD5_STEPS(MD5_G, 5, 9, 14, 20, 0, 56, 0, 0, 0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed);
    MD5_STEPS(MD5_G, 5, 9, 14, 20, 0, 0, 0, 0, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a);
    MD5_STEPS(MD5_H, 4, 11, 16, 23, 0, 0, 0, 56, 0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c);
    MD5_STEPS(MD5_H, 4, 11, 16, 23, high, 0, 0, 0, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70);
    MD5_STEPS(MD5_H, 4, 11, 16, 23, 0, low, 0, 0, 0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05);
    MD5_STEPS(MD5_H, 4, 11, 16, 23, 0, 0, 0, 0, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665);
    MD5_STEPS(MD5_I, 6, 10, 15, 21, low, 0, 56, 0, 0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039);
    MD5_STEPS(MD5_I, 6, 10, 15, 21, 0, 0, 0, high, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1);
    MD5_STEPS(MD5_I, 6, 10, 15, 21, 0, 0, 0, 0, 0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1);
    MD5_STEPS(MD5_I, 6, 10, 15, 21, 0, 0, 0, 0, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391);
    return a + 0x67452301;
}

KERNEL md5_search(unsigned base, unsigned mask, unsigned target, OUT(unsigned, found)) {
    INDEX i = GLOBAL_X;
    if (i >= (int)found_len)
        return;
    unsigned key[2] = {0, 0x80000000}, rest = i;
    for (int place = 1; place < 7; place++) {
        key[place / 4] |= (rest % base) << (place % 4 * 8);
        rest /= base;
    }
    for (unsigned digit = 0; digit < base; digit++)
        if ((md5_word(key[0] | digit, key[1]) & mask) == target)
            found[i] = i * base + digit;
}

KERNEL swiglu(int width, IN(unsigned short, gate), IN(unsigned short, up), IN(float, x), OUT(float, y)) {
    SHARED float gates[4][32], ups[4][32];
    INDEX t = THREAD_X, ty = THREAD_Y, row = GLOBAL_Y;
    bool is_row = row < (int)y_len;
    float g = 0.0f, u = 0.0f;
    if (is_row)
        for (INDEX i = t; i < width; i += 32) {
            g += __uint_as_float((unsigned)gate[row * width + i] << 16) * x[i];
            u += __uint_as_float((unsigned)up[row * width + i] << 16) * x[i];
        }
    gates[ty][t] = g;
    ups[ty][t] = u;
    for (int stride = 16; stride > 0; stride >>= 1) {
        SYNC();
        if (t < stride) {
            gates[ty][t] = g += gates[ty][t + stride];
            ups[ty][t] = u += ups[ty][t + stride];
        }
    }
    if (is_row && t == 0)
        y[row] = g / (1.0f + expf(-g)) * u;
}

// Combines the `value` of each of 128 threads as a tree, and leaves the result in it.
#define COMBINE(value, operation)                                                                                      \
    scratch[t] = value;                                                                                                \
    SYNC();                                                                                                            \
    for (int stride = 64; stride > 0; stride >>= 1) {                                                                  \
        if (t < stride)                                                                                                \
            scratch[t] = operation(scratch[t], scratch[t + stride]);                                                   \
        SYNC();                                                                                                        \
    }                                                                                                                  \
    value = scratch[0];                                                                                                \
    SYNC()
#define PLUS(a, b) (a + b)

FUNCTION int cache_start(GLOBAL const int *pages, int head, int token) {
    return ((pages[token / 16] * 4 + head / 4) * 16 + token % 16) * 128;
}

KERNEL paged_attention(int max_pages, IN(int, lengths), IN(int, pages), IN(float, q), IN(float, k), IN(float, v),
                       OUT(float, out)) {
    SHARED float query[128], scores[1024], scratch[128];
    int head = BLOCK_X, sequence = BLOCK_Y, tokens = lengths[sequence];
    INDEX t = THREAD_X, own = (sequence * 16 + head) * 128 + t;
    GLOBAL const int *own_pages = pages + sequence * max_pages;
    query[t] = q[own] * 0.08838835f;
    SYNC();
    float peak = -INFINITY, total = 0.0f, sum = 0.0f;
    for (INDEX token = t; token < tokens; token += 128) {
        int start = cache_start(own_pages, head, token);
        float score = 0.0f;
        for (int d = 0; d < 128; d++)
            score += query[d] * k[start + d];
        scores[token] = score;
        peak = fmaxf(peak, score);
    }
    COMBINE(peak, fmaxf);
    for (INDEX token = t; token < tokens; token += 128) {
        float weight = expf(scores[token] - peak);
        scores[token] = weight;
        total += weight;
    }
    COMBINE(total, PLUS);
    for (int token = 0; token < tokens; token++)
        sum += scores[token] * v[cache_start(own_pages, head, token) + t];
    out[own] = sum / total;
}

KERNEL mx_quantise(IN(float, in), OUT(uchar, out)) {
    INDEX group = GLOBAL_X;
    if (group < (int)in_len / 32) {
        float peak = 0.0f;
        for (int k = 0; k < 32; k++)
            peak = fmaxf(peak, fabsf(in[group * 32 + k]));
        unsigned exponent = max(__float_as_uint(peak) >> 23, 6u);
        float scale = __uint_as_float((260 - exponent) << 23);
        out[group * 33] = exponent;
        for (int k = 0; k < 32; k++)
            out[group * 33 + 1 + k] = (int)fminf(fmaxf(roundf(in[group * 32 + k] * scale), -127.0f), 127.0f);
    }
}
