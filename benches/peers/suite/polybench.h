KERNEL gemm(ulong size, IN(float, a), IN(float, b), OUT(float, c)) {
    SHARED float tile_a[16][64], tile_b[16][64];
    INDEX t = THREAD_X, tx = t % 16, ty = t / 16;
    int n = size, row0 = BLOCK_Y * 64, column0 = BLOCK_X * 64;
    float sums[4][4] = {{0}};
    for (int k0 = 0; k0 < n; k0 += 16) {
        for (int part = 0; part < 4; part++) {
            INDEX at = t + part * 256;
            tile_a[at % 16][at / 16] = a[(row0 + at / 16) * n + k0 + at % 16];
            tile_b[at / 64][at % 64] = b[(k0 + at / 64) * n + column0 + at % 64];
        }
        SYNC();
        for (int k = 0; k < 16; k++)
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++)
                    sums[i][j] += tile_a[k][ty * 4 + i] * tile_b[k][tx * 4 + j];
        SYNC();
    }
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            c[(row0 + ty * 4 + i) * n + column0 + tx * 4 + j] = sums[i][j];
}

KERNEL gesummv(int n, float alpha, float beta, IN(float, a), IN(float, b), IN(float, x),
               OUT(float, y)) {
    INDEX i = GLOBAL_X;
    if (i < n) {
        float first = 0.0f, second = 0.0f;
        for (int j = 0; j < n; j++) {
            first += a[i * n + j] * x[j];
            second += b[i * n + j] * x[j];
        }
        y[i] = alpha * first + beta * second;
    }
}

KERNEL bicg(int rows, int columns, IN(float, a), IN(float, r), OUT(float, s)) {
    INDEX j = GLOBAL_X;
    if (j < columns) {
        float sum = 0.0f;
        for (int i = 0; i < rows; i++)
            sum += r[i] * a[i * columns + j];
        s[j] = sum;
    }
}

KERNEL syrk(int n, int m, float alpha, IN(float, a), OUT(float, c)) {
    INDEX j = GLOBAL_X, i = GLOBAL_Y;
    if (i < n && j < n) {
        float sum = 0.0f;
        for (int k = 0; k < m; k++)
            sum += a[i * m + k] * a[j * m + k];
        c[i * n + j] = alpha * sum;
    }
}

KERNEL heat(ulong size, IN(double, in), OUT(double, out)) {
    int n = size;
    INDEX x = GLOBAL_X, y = GLOBAL_Y;
    if (x == 0 || y == 0 || x >= n - 1 || y >= n - 1)
        return;
    for (int z = 1; z <= n - 2; z++) {
        INDEX at = (z * n + y) * n + x;
        double in_plane = in[at - 1] + in[at + 1] + in[at - n] + in[at + n];
        out[at] = 0.25 * in[at] + 0.125 * (in_plane + in[at - n * n] + in[at + n * n]);
    }
}

KERNEL median(int n, IN(float, in), OUT(float, out)) {
    int x = GLOBAL_X, y = GLOBAL_Y, count = 0;
    if (x >= n || y >= n)
        return;
    float window[9];
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            window[count++] = in[min(max(y + dy, 0), n - 1) * n + min(max(x + dx, 0), n - 1)];
    for (int i = 0; i < 5; i++)
        for (int j = i + 1; j < 9; j++) {
            float least = fminf(window[i], window[j]);
            window[j] = fmaxf(window[i], window[j]);
            window[i] = least;
        }
    out[y * n + x] = window[4];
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
