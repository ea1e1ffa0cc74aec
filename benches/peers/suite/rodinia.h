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
