// Workloads over square images.

#include "workloads.h"
#include <math.h>

static int clamp(int at, int n) { return at < 0 ? 0 : at < n ? at : n - 1; }

Launch convolution(int n) {
    size_t bytes = n * n * sizeof(float);
    float *in = floats(n * n, 0, 0, 1), *weights = floats(25, 1, 0, 1), *out = zeros(bytes);
    cl_mem result = upload(out, bytes);
    Launch l = prepare("convolution", n / 16, n / 16, 16, 16);
    ARG(l, cl_int, n);
    ARG(l, cl_mem, upload(weights, 25 * sizeof *weights));
    ARG(l, cl_mem, upload(in, bytes));
    ARG(l, cl_mem, result);
    run(&l);
    download(result, out, bytes);
    for (int i = 0; i < n * n; i++) {
        double want = 0;
        for (int tap = 0; tap < 25; tap++) {
            int row = clamp(i / n + tap / 5 - 2, n), col = clamp(i % n + tap % 5 - 2, n);
            want += weights[tap] * in[row * n + col];
        }
        expect(i, out[i], want, 1e-5 * want);
    }
    return l;
}

typedef struct {
    float x, y, z, radius, albedo;
} Sphere;

enum { SPHERES = 64 };

// The brightness seen from the origin along (x, y, 1).
static double shade(const Sphere *spheres, double x, double y) {
    double z = 1 / sqrt(x * x + y * y + 1), nearest = INFINITY, brightness = 0;
    x *= z;
    y *= z;
    for (const Sphere *s = spheres; s < spheres + SPHERES; s++) {
        double cx = s->x, cy = s->y, cz = s->z, radius = s->radius;
        double along = cx * x + cy * y + cz * z;
        double discriminant = along * along - (cx * cx + cy * cy + cz * cz) + radius * radius;
        if (discriminant <= 0) continue;
        double t = along - sqrt(discriminant);
        if (t <= 0 || t >= nearest) continue;
        double lit = (x * t - cx) * 0.48 + (y * t - cy) * 0.6 - (z * t - cz) * 0.64;
        nearest = t;
        brightness = s->albedo * fmax(lit / radius, 0) + 0.1;
    }
    return brightness;
}

Launch raycast(int n) {
    Sphere spheres[SPHERES];
    for (int i = 0; i < SPHERES; i++)
        spheres[i] = (Sphere){6 * unit(5 * i, 0) - 3, 6 * unit(5 * i + 1, 0) - 3,
                              4 * unit(5 * i + 2, 0) + 5, 0.25f * unit(5 * i + 3, 0) + 0.25f,
                              unit(5 * i + 4, 0)};
    size_t bytes = n * n * sizeof(float);
    float *image = floats(n * n, 0, -1, 0);
    cl_mem result = upload(image, bytes);
    Launch l = prepare("raycast", n / 16, n / 16, 16, 16);
    ARG(l, cl_int, n);
    ARG(l, cl_int, SPHERES);
    ARG(l, cl_mem, upload(spheres, sizeof spheres));
    ARG(l, cl_mem, result);
    run(&l);
    download(result, image, bytes);
    // Rounding decides what a grazing ray hits, so 0.1% of the pixels may differ.
    int spare = n * n / 1000;
    for (int i = 0; i < n * n; i++) {
        double want = shade(spheres, (double)(i % n) / n - 0.5, (double)(i / n) / n - 0.5);
        if (fabs(image[i] - want) > 1e-3 && image[i] >= 0 && spare-- > 0) continue;
        expect(i, image[i], want, 1e-3);
    }
    return l;
}

Launch sepia(int n) {
    static const uint32_t tones[4][4] = {
        {101, 197, 48, 0}, {89, 176, 43, 0}, {70, 137, 34, 0}, {0, 0, 0, 256}};
    int bytes = 4 * n * n;
    uint8_t *in = (uint8_t *)words(n * n), *out = zeros(bytes);
    cl_mem result = upload(out, bytes);
    Launch l = prepare("sepia", (n + 9) / 10, (n + 9) / 10, 10, 10);
    ARG(l, cl_int, n);
    ARG(l, cl_mem, upload(in, bytes));
    ARG(l, cl_mem, result);
    run(&l);
    download(result, out, bytes);
    for (int i = 0; i < bytes; i++) {
        uint32_t sum = 0;
        for (int channel = 0; channel < 4; channel++)
            sum += tones[i % 4][channel] * in[i / 4 * 4 + channel];
        expect(i, out[i], fmin(sum / 256, 255), 0);
    }
    return l;
}
