KERNEL md(int ranks, float cutoff, IN(unsigned, neighbours), IN(float4, atoms), OUT(float4, forces)) {
    INDEX i = GLOBAL_X;
    int count = atoms_len;
    if (i < count) {
        float4 own = atoms[i];
        float fx = 0.0f, fy = 0.0f, fz = 0.0f;
        for (int rank = 0; rank < ranks; rank++) {
            float4 other = atoms[neighbours[rank * count + i]];
            float dx = own.x - other.x, dy = own.y - other.y, dz = own.z - other.z;
            float squared = dx * dx + dy * dy + dz * dz + 0.5f;
            if (squared < cutoff) {
                float inverse = 1.0f / squared, cubed = inverse * inverse * inverse;
                float size = inverse * cubed * (1.5f * cubed - 2.0f);
                fx += dx * size;
                fy += dy * size;
                fz += dz * size;
            }
        }
        forces[i] = make_float4(fx, fy, fz, 0.0f);
    }
}

FUNCTION unsigned turn(unsigned word, int bits) { return word >> bits | word << (32 - bits); }

KERNEL sha256(ulong size, IN(unsigned, constants), IN(unsigned, words), OUT(unsigned, digests)) {
    INDEX i = GLOBAL_X;
    if (i * 8 >= (int)digests_len)
        return;
    unsigned state[8];
    for (int k = 0; k < 8; k++)
        state[k] = constants[k];
    for (int block = 0, blocks = size; block < blocks; block++) {
        unsigned w[64];
        for (int t = 0; t < 16; t++)
            w[t] = words[(i * blocks + block) * 16 + t];
#pragma unroll
        for (int t = 16; t < 64; t++) {
            unsigned s0 = turn(w[t - 15], 7) ^ turn(w[t - 15], 18) ^ (w[t - 15] >> 3);
            unsigned s1 = turn(w[t - 2], 17) ^ turn(w[t - 2], 19) ^ (w[t - 2] >> 10);
            w[t] = w[t - 16] + s0 + w[t - 7] + s1;
        }
        unsigned a = state[0], b = state[1], c = state[2], d = state[3];
        unsigned e = state[4], f = state[5], g = state[6], h = state[7];
#pragma unroll
        for (int t = 0; t < 64; t++) {
            unsigned s1 = turn(e, 6) ^ turn(e, 11) ^ turn(e, 25), s0 = turn(a, 2) ^ turn(a, 13) ^ turn(a, 22);
            unsigned t1 = h + s1 + ((e & f) ^ (~e & g)) + constants[t] + w[t];
            unsigned t2 = s0 + ((a & b) ^ (a & c) ^ (b & c));
            h = g, g = f, f = e, e = d + t1, d = c, c = b, b = a, a = t1 + t2;
        }
        state[0] += a, state[1] += b, state[2] += c, state[3] += d;
        state[4] += e, state[5] += f, state[6] += g, state[7] += h;
    }
    for (int k = 0; k < 8; k++)
        digests[i * 8 + k] = state[k];
}

KERNEL monte_carlo(int steps, double drift, double volatility, OUT(double, means)) {
    INDEX i = GLOBAL_X;
    if (i < (int)means_len) {
        unsigned state = i * 2654435761u;
        double price = 100.0, sum = 0.0;
        for (int step = 0; step < steps; step++) {
            state = state * 1664525u + 1013904223u;
            double radius = sqrt(-2.0 * log((state + 0.5) * (1.0 / 4294967296.0)));
            state = state * 1664525u + 1013904223u;
            double normal = radius * cos(6.283185307179586 * ((state + 0.5) * (1.0 / 4294967296.0)));
            price *= exp(drift + volatility * normal);
            sum += price;
        }
        means[i] = sum / steps;
    }
}

KERNEL fft(IN(float2, in), OUT(float2, out)) {
    SHARED float2 points[512];
    INDEX t = THREAD_X, start = BLOCK_X * 512;
    float2 a = in[start + t], b = in[start + t + 256];
    for (int span = 1; span < 512; span <<= 1) {
        int k = t & (span - 1);
        float angle = -3.14159265f * k / span, sine = sinf(angle), cosine = cosf(angle);
        float re = b.x * cosine - b.y * sine, im = b.x * sine + b.y * cosine;
        points[2 * t - k] = make_float2(a.x + re, a.y + im);
        points[2 * t - k + span] = make_float2(a.x - re, a.y - im);
        SYNC();
        a = points[t];
        b = points[t + 256];
        SYNC();
    }
    out[start + t] = a;
    out[start + t + 256] = b;
}

KERNEL radix_sort(unsigned first_bit, IN(unsigned, in), OUT(unsigned, out)) {
    SHARED unsigned tile[512], counts[128];
    INDEX t = THREAD_X, start = GLOBAL_X * 4;
    unsigned keys[4];
    for (int k = 0; k < 4; k++)
        keys[k] = in[start + k];
    for (unsigned bit = first_bit; bit < first_bit + 4; bit++) {
        unsigned own = 0;
        for (int k = 0; k < 4; k++)
            own += (keys[k] >> bit) & 1;
        unsigned sum = own;
        counts[t] = sum;
        SYNC();
        for (int offset = 1; offset < 128; offset <<= 1) {
            if (t >= offset)
                sum += counts[t - offset];
            SYNC();
            counts[t] = sum;
            SYNC();
        }
        unsigned zeros = 512 - counts[127], ones_before = sum - own;
        for (int k = 0; k < 4; k++) {
            unsigned digit = (keys[k] >> bit) & 1;
            unsigned rank = digit == 1 ? zeros + ones_before : 4 * t + k - ones_before;
            tile[rank] = keys[k];
            ones_before += digit;
        }
        SYNC();
        for (int k = 0; k < 4; k++)
            keys[k] = tile[4 * t + k];
    }
    for (int k = 0; k < 4; k++)
        out[start + k] = keys[k];
}

KERNEL binomial(int steps, double rate, double volatility, IN(double, spots), IN(double, years), OUT(double, calls)) {
    SHARED double values[2][513];
    INDEX t = THREAD_X, option = BLOCK_X;
    double spot = spots[option], dt = years[option] / steps, jump = volatility * sqrt(dt), growth = exp(rate * dt);
    double chance = (growth - exp(-jump)) / (exp(jump) - exp(-jump));
    double up = chance / growth, down = (1.0 - chance) / growth;
    for (INDEX node = t; node <= steps; node += 128)
        values[steps & 1][node] = fmax(spot * exp(jump * (2.0 * node - steps)) - 100.0, 0.0);
    for (int level = steps - 1; level >= 0; level--) {
        SYNC();
        int now = level & 1, later = (level + 1) & 1;
        for (INDEX node = t; node <= level; node += 128)
            values[now][node] = up * values[later][node + 1] + down * values[later][node];
    }
    if (t == 0)
        calls[option] = values[0][0];
}

KERNEL merge_path(IN(unsigned, a), IN(unsigned, b), OUT(unsigned, merged)) {
    int m = a_len, n = b_len, start = GLOBAL_X * 8;
    if (start >= m + n)
        return;
    int low = max(start - n, 0), high = min(start, m);
    while (low < high) {
        int middle = (low + high) >> 1;
        if (a[middle] <= b[start - 1 - middle])
            low = middle + 1;
        else
            high = middle;
    }
    int i = low, j = start - low;
    for (int at = start, end = min(start + 8, m + n); at < end; at++)
        if (j >= n || (i < m && a[i] <= b[j]))
            merged[at] = a[i++];
        else
            merged[at] = b[j++];
}
