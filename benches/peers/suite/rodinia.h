KERNEL kmeans(ulong size, IN(float, points), IN(float, centres), OUT(unsigned, nearest)) {
    INDEX i = GLOBAL_X;
    if (i < (int)nearest_len) {
        int features = size, count = (int)centres_len / features, best = 0;
        float least = INFINITY;
        for (int index = 0; index < count; index++) {
            float distance = 0.0f;
            for (int f = 0; f < features; f++) {
                float gap = points[i * features + f] - centres[index * features + f];
                distance += gap * gap;
            }
            if (distance < least) {
                best = index;
                least = distance;
            }
        }
        nearest[i] = best;
    }
}

KERNEL srad(int n, float speckle, IN(float, image), OUT(float, coefficients)) {
    int x = GLOBAL_X, y = GLOBAL_Y;
    if (x < n && y < n) {
        float own = image[y * n + x];
        float north = image[max(y - 1, 0) * n + x] - own, south = image[min(y + 1, n - 1) * n + x] - own;
        float west = image[y * n + max(x - 1, 0)] - own, east = image[y * n + min(x + 1, n - 1)] - own;
        float gradient = (north * north + south * south + west * west + east * east) / (own * own);
        float laplacian = (north + south + west + east) / own, scale = 1.0f + 0.25f * laplacian;
        float variation = (0.5f * gradient - 0.0625f * laplacian * laplacian) / (scale * scale);
        float excess = (variation - speckle) / (speckle * (1.0f + speckle));
        coefficients[y * n + x] = fminf(fmaxf(1.0f / (1.0f + excess), 0.0f), 1.0f);
    }
}

KERNEL pathfinder(int rows, int columns, IN(int, wall), OUT(int, costs)) {
    SHARED int above[256];
    INDEX t = THREAD_X, x = GLOBAL_X;
    int left = max((int)t - 1, 0), right = min((int)t + 1, 255), cost = wall[x];
    for (int row = 1; row < rows; row++) {
        above[t] = cost;
        SYNC();
        cost = min(min(above[left], cost), above[right]) + wall[row * columns + x];
        SYNC();
    }
    costs[x] = cost;
}

KERNEL cell_list(int side, IN(unsigned, starts), IN(float4, particles), OUT(float4, forces)) {
    INDEX i = GLOBAL_X;
    if (i >= (int)particles_len)
        return;
    float4 own = particles[i];
    int x = own.x, y = own.y, z = own.z;
    float fx = 0.0f, fy = 0.0f, fz = 0.0f;
    for (int cz = max(z - 1, 0); cz <= min(z + 1, side - 1); cz++)
        for (int cy = max(y - 1, 0); cy <= min(y + 1, side - 1); cy++)
            for (int cx = max(x - 1, 0); cx <= min(x + 1, side - 1); cx++) {
                int cell = (cz * side + cy) * side + cx;
                for (int j = starts[cell], end = starts[cell + 1]; j < end; j++) {
                    float4 other = particles[j];
                    float dx = own.x - other.x, dy = own.y - other.y, dz = own.z - other.z;
                    float squared = dx * dx + dy * dy + dz * dz;
                    if (squared < 1.0f) {
                        float push = other.w * (1.0f - squared) * (1.0f - squared);
                        fx += push * dx;
                        fy += push * dy;
                        fz += push * dz;
                    }
                }
            }
    forces[i] = make_float4(fx, fy, fz, 0.0f);
}

KERNEL bfs(unsigned level, IN(unsigned, starts), IN(unsigned, edges), IN(unsigned, levels),
           OUT(unsigned, next)) {
    INDEX node = GLOBAL_X;
    if (node < (int)next_len) {
        unsigned own = levels[node];
        if (own > level)
            for (int edge = starts[node], end = starts[node + 1]; edge < end; edge++)
                if (levels[edges[edge]] == level) {
                    own = level + 1;
                    break;
                }
        next[node] = own;
    }
}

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

KERNEL lu(IN(float, matrices), OUT(float, factors)) {
    SHARED float tile[32][33];
    INDEX t = THREAD_X;
    int start = BLOCK_X * 1024;
    for (int row = 0; row < 32; row++)
        tile[row][t] = matrices[start + row * 32 + t];
    SYNC();
    for (int k = 0; k < 31; k++) {
        if (t > k) {
            float factor = tile[t][k] / tile[k][k];
            tile[t][k] = factor;
            for (int j = k + 1; j < 32; j++)
                tile[t][j] -= factor * tile[k][j];
        }
        SYNC();
    }
    for (int row = 0; row < 32; row++)
        factors[start + row * 32 + t] = tile[row][t];
}

KERNEL lbm(int n, float omega, IN(uchar, walls), IN(float, before), OUT(float, after)) {
    const int dx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, dy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
    const int opposite[9] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
    const float shares[9] = {16.0f, 4.0f, 4.0f, 4.0f, 4.0f, 1.0f, 1.0f, 1.0f, 1.0f};
    INDEX cell = GLOBAL_X;
    if (cell >= n * n)
        return;
    int x = (int)cell % n, y = (int)cell / n;
    float f[9], density = 0.0f, ux = 0.0f, uy = 0.0f;
    for (int d = 0; d < 9; d++) {
        int row = (y - dy[d] + n) % n, column = (x - dx[d] + n) % n;
        f[d] = before[(d * n + row) * n + column];
        density += f[d];
        ux += dx[d] * f[d];
        uy += dy[d] * f[d];
    }
    ux /= density;
    uy /= density;
    bool is_wall = walls[cell] != 0;
    float rest = 1.0f - 1.5f * (ux * ux + uy * uy);
    for (int d = 0; d < 9; d++) {
        float along = dx[d] * ux + dy[d] * uy;
        float balance = shares[d] / 36.0f * density * (rest + along * (3.0f + 4.5f * along));
        after[d * n * n + cell] = is_wall ? f[opposite[d]] : f[d] + omega * (balance - f[d]);
    }
}
