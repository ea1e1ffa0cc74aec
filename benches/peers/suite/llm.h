KERNEL rms_norm(int width, IN(float, weights), IN(float, in), OUT(float, out)) {
    SHARED float sums[256];
    INDEX t = THREAD_X, start = BLOCK_X * width;
    float sum = 0.0f;
    for (INDEX i = t; i < width; i += 256)
        sum += in[start + i] * in[start + i];
    sums[t] = sum;
    for (int stride = 128; stride > 0; stride >>= 1) {
        SYNC();
        if (t < stride)
            sums[t] += sums[t + stride];
    }
    SYNC();
    float scale = 1.0f / sqrtf(sums[0] / width + 1e-5f);
    for (INDEX i = t; i < width; i += 256)
        out[start + i] = in[start + i] * scale * weights[i];
}

KERNEL gelu(float power, IN(float, in), OUT(float, out)) {
    for (INDEX i = GLOBAL_X; i < (int)out_len; i += GRID_THREADS_X) {
        float x = in[i];
        out[i] = 0.5f * x * (1.0f + tanhf(0.7978846f * (x + 0.044715f * powf(x, power))));
    }
}

KERNEL q4_matvec(int width, IN(uchar4, packed), IN(float, scales), IN(float4, x), OUT(float, y)) {
    SHARED float sums[128];
    INDEX t = THREAD_X, row = BLOCK_X * 4 + t / 32, part = t % 32;
    unsigned words = width / 8;
    float sum = 0.0f;
    for (INDEX word = part; word < words; word += 32) {
        unsigned at = row * words + word;
        float4 low = x[2 * word], high = x[2 * word + 1];
        uchar4 bytes = packed[at];
        float dot = ((bytes.x & 15) - 8) * low.x + ((bytes.x >> 4) - 8) * high.x;
        dot = dot + ((bytes.y & 15) - 8) * low.y + ((bytes.y >> 4) - 8) * high.y;
        dot = dot + ((bytes.z & 15) - 8) * low.z + ((bytes.z >> 4) - 8) * high.z;
        dot = dot + ((bytes.w & 15) - 8) * low.w + ((bytes.w >> 4) - 8) * high.w;
        sum += scales[at / 4] * dot;
    }
    sums[t] = sum;
    SYNC();
    if (part == 0) {
        float total = 0.0f;
        for (int k = 0; k < 32; k++)
            total += sums[t + k];
        y[row] = total;
    }
}

KERNEL attention(ulong size, IN(float, q), IN(float, k), IN(float, v), OUT(float, out)) {
    int tokens = size, head = BLOCK_Y * tokens;
    INDEX token = GLOBAL_X;
    if (token >= tokens)
        return;
    float query[32], sums[32], peak = -1e30f, total = 0.0f;
    for (int d = 0; d < 32; d++) {
        query[d] = q[(head + token) * 32 + d] * 0.1767767f;
        sums[d] = 0.0f;
    }
    for (int earlier = 0; earlier <= token; earlier++) {
        int start = (head + earlier) * 32;
        float score = 0.0f;
        for (int d = 0; d < 32; d++)
            score += query[d] * k[start + d];
        float higher = fmaxf(peak, score), fade = expf(peak - higher), weight = expf(score - higher);
        peak = higher;
        total = total * fade + weight;
        for (int d = 0; d < 32; d++)
            sums[d] = sums[d] * fade + weight * v[start + d];
    }
    for (int d = 0; d < 32; d++)
        out[(head + token) * 32 + d] = sums[d] / total;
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

KERNEL q8_linear(ulong size, IN(signed char, w), IN(float, w_scales), IN(signed char, x), IN(float, x_scales),
                 OUT(float, y)) {
    INDEX row = GLOBAL_X, token = GLOBAL_Y;
    int width = size, rows = (int)w_len / width, tokens = (int)x_len / width, groups = width / 32;
    if (row < rows && token < tokens) {
        float sum = 0.0f;
        for (int group = 0; group < groups; group++) {
            int dot = 0;
            for (int k = 0; k < 32; k++)
                dot += w[row * width + group * 32 + k] * x[token * width + group * 32 + k];
            sum += dot * w_scales[row * groups + group] * x_scales[token * groups + group];
        }
        y[token * rows + row] = sum;
    }
}

KERNEL selective_scan(int tokens, int channels, IN(float, a), IN(float, bc), IN(float, deltas), IN(float, x),
                      OUT(float, y)) {
    INDEX channel = GLOBAL_X;
    if (channel >= channels)
        return;
    float states[16] = {0.0f};
    for (int token = 0; token < tokens; token++) {
        INDEX at = token * channels + channel;
        float input = x[at], delta = logf(1.0f + expf(deltas[at])), sum = 0.0f;
        for (int s = 0; s < 16; s++) {
            float decay = expf(delta * a[channel * 16 + s]), b = bc[token * 32 + s], c = bc[token * 32 + 16 + s];
            states[s] = decay * states[s] + delta * input * b;
            sum += states[s] * c;
        }
        y[at] = sum;
    }
}
