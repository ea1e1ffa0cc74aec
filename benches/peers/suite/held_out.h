KERNEL hotspot(int n, int steps, IN(float, power), IN(float, before), OUT(float, after)) {
    SHARED float tile[16][16];
    int tx = THREAD_X, ty = THREAD_Y;
    int x = (int)BLOCK_X * (16 - 2 * steps) - steps + tx, y = (int)BLOCK_Y * (16 - 2 * steps) - steps + ty;
    bool is_on_chip = x >= 0 && x < n && y >= 0 && y < n;
    int ring = min(min(tx, 15 - tx), min(ty, 15 - ty));
    int west = x > 0 ? tx - 1 : tx, east = x < n - 1 ? tx + 1 : tx;
    int north = y > 0 ? ty - 1 : ty, south = y < n - 1 ? ty + 1 : ty;
    float own = 0.0f, watts = 0.0f;
    if (is_on_chip) {
        own = before[y * n + x];
        watts = power[y * n + x];
    }
    for (int step = 0; step < steps; step++) {
        tile[ty][tx] = own;
        SYNC();
        if (is_on_chip && ring > step) {
            float across = tile[ty][west] + tile[ty][east] - 2.0f * own;
            float down = tile[north][tx] + tile[south][tx] - 2.0f * own;
            own += 0.5f * (watts + 0.2f * across + 0.25f * down + 0.01f * (80.0f - own));
        }
        SYNC();
    }
    if (is_on_chip && ring >= steps)
        after[y * n + x] = own;
}

KERNEL needleman(int gap, IN(int, similarity), IN(uchar, first), IN(uchar, second), OUT(int, scores)) {
    SHARED int table[33][33], gains[32][32];
    INDEX t = THREAD_X;
    int start = BLOCK_X * 32, residue = second[start + t];
    for (int row = 0; row < 32; row++)
        gains[row][t] = similarity[first[start + row] * 24 + residue];
    if (t == 0)
        table[0][0] = 0;
    table[0][t + 1] = table[t + 1][0] = -gap * ((int)t + 1);
    SYNC();
    for (int diagonal = 0; diagonal < 63; diagonal++) {
        int row = diagonal - (int)t;
        if (row >= 0 && row < 32) {
            int matched = table[row][t] + gains[row][t];
            int skipped = max(table[row][t + 1], table[row + 1][t]) - gap;
            table[row + 1][t + 1] = max(matched, skipped);
        }
        SYNC();
    }
    for (int row = 0; row < 32; row++)
        scores[(start + row) * 32 + t] = table[row + 1][t + 1];
}

KERNEL backprop(unsigned n, IN(float, input), IN(float, weights), OUT(float, partial)) {
    SHARED float nodes[16], products[16][16];
    INDEX tx = THREAD_X, ty = THREAD_Y, group = BLOCK_Y, row = group * 16 + ty;
    if (tx == 0)
        nodes[ty] = row < n ? input[row] : 0.0f;
    SYNC();
    float weight = row < n ? weights[row * 16 + tx] : 0.0f;
    products[ty][tx] = weight * nodes[ty];
    for (int level = 0; level < 4; level++) {
        unsigned stride = 1u << level;
        SYNC();
        if (ty % (2 * stride) == 0)
            products[ty][tx] += products[ty + stride][tx];
    }
    if (ty == 0)
        partial[group * 16 + tx] = products[ty][tx];
}

KERNEL covariance(int n, int m, IN(double, means), IN(double, data), OUT(double, matrix)) {
    INDEX j = GLOBAL_X, i = GLOBAL_Y;
    if (i <= j && j < m) {
        double mean_i = means[i], mean_j = means[j], sum = 0.0;
        for (int k = 0; k < n; k++)
            sum += (data[k * m + i] - mean_i) * (data[k * m + j] - mean_j);
        sum /= n - 1;
        matrix[i * m + j] = sum;
        matrix[j * m + i] = sum;
    }
}

KERNEL adi(int n, double rate, IN(double, u), OUT(double, v)) {
    INDEX x = GLOBAL_X;
    if (x < 1 || x >= n - 1)
        return;
    double p = 0.0, q = 1.0;
    v[x] = 1.0;
    for (int y = 1; y < n - 1; y++) {
        INDEX at = y * n + x;
        double known = rate * (u[at - 1] + u[at + 1]) + (1.0 - 2.0 * rate) * u[at];
        double pivot = 1.0 + 2.0 * rate - rate * p;
        p = rate / pivot;
        q = (known + rate * q) / pivot;
        v[n * n + at] = p;
        v[at] = q;
    }
    double next = 1.0;
    v[(n - 1) * n + x] = next;
    for (int y = n - 2; y >= 1; y--) {
        INDEX at = y * n + x;
        next = v[n * n + at] * next + v[at];
        v[at] = next;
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

KERNEL rope(int heads, int pairs, IN(int, positions), IN(float, frequencies), IN(float, in), OUT(float, out)) {
    INDEX i = GLOBAL_X, head = i / pairs, pair = i % pairs, token = head / heads;
    if (token < (int)positions_len) {
        float angle = positions[token] * frequencies[pair], sine = sinf(angle), cosine = cosf(angle);
        INDEX at = head * 2 * pairs + pair;
        float low = in[at], high = in[at + pairs];
        out[at] = low * cosine - high * sine;
        out[at + pairs] = low * sine + high * cosine;
    }
}

FUNCTION bool beats(float a, int a_token, float b, int b_token) { return a > b || (a == b && a_token < b_token); }

KERNEL top_k(int width, int k, IN(float, logits), OUT(int, picks)) {
    SHARED float values[256];
    SHARED int tokens[256];
    INDEX t = THREAD_X;
    int row = BLOCK_X, last_token = -1;
    float last = INFINITY;
    for (int round = 0; round < k; round++) {
        float best = -INFINITY;
        int best_token = width;
        for (INDEX token = t; token < width; token += 256) {
            float value = logits[row * width + token];
            if (beats(last, last_token, value, token) && beats(value, token, best, best_token)) {
                best = value;
                best_token = token;
            }
        }
        values[t] = best;
        tokens[t] = best_token;
        SYNC();
        for (int stride = 128; stride > 0; stride >>= 1) {
            if (t < stride && beats(values[t + stride], tokens[t + stride], best, best_token)) {
                values[t] = best = values[t + stride];
                tokens[t] = best_token = tokens[t + stride];
            }
            SYNC();
        }
        last = values[0];
        last_token = tokens[0];
        if (t == 0)
            picks[row * k + round] = last_token;
        SYNC();
    }
}
