/* OpenMP loops as people write them, for `cargo xtask openmp-peers`. Prints `name median_ns checksum` for each. */

#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LARGE = 1 << 22, SMALL = 1 << 16, SIDE = 1024, MATRIX = 384, BODIES = 2048, BINS = 64 };

/* All are on the device throughout. Each loop reads `x`, `y`, `u` or `keys`, and writes `z` or `v`, or gives a value. */
static float *x, *y, *z;
static double *u, *v;
static int *keys;

static double empty(int n) {
#pragma omp target
  {
  }
  return n;
}

static double one_int(int n) {
#pragma omp target map(tofrom : n)
  n++;
  return n;
}

static double saxpy(int n) {
  float a = 2, *in = x, *more = y, *out = z;
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    out[i] = a * in[i] + more[i];
  return 0;
}

static double dot(int n) {
  double sum = 0, *in = u;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++)
    sum += in[i] * in[i];
  return sum;
}

static double stencil(int n) {
  float *in = x, *out = z;
#pragma omp target teams distribute parallel for collapse(2)
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      out[i * n + j] = 0.25f * (in[(i - 1) * n + j] + in[(i + 1) * n + j] + in[i * n + j - 1] + in[i * n + j + 1]);
  return 0;
}

static double jacobi(int n) {
  double error = 0, *in = u, *out = v;
#pragma omp target teams distribute parallel for collapse(2) reduction(max : error)
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++) {
      out[i * n + j] = 0.25 * (in[(i - 1) * n + j] + in[(i + 1) * n + j] + in[i * n + j - 1] + in[i * n + j + 1]);
      error = fmax(error, fabs(out[i * n + j] - in[i * n + j]));
    }
  return error;
}

static double heat_3d(int n) {
  double *in = u, *out = v;
#pragma omp target teams distribute parallel for collapse(3)
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      for (int k = 1; k < n - 1; k++) {
        int at = (i * n + j) * n + k;
        out[at] = 0.4 * in[at] + 0.1 * (in[at - 1] + in[at + 1] + in[at - n] + in[at + n] + in[at - n * n] + in[at + n * n]);
      }
  return 0;
}

static double matmul(int n) {
  float *a = x, *b = y, *c = z;
#pragma omp target teams distribute parallel for collapse(2)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
  return 0;
}

static double matvec(int n) {
  double *a = u, *out = v;
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int j = 0; j < n; j++)
      sum += a[i * n + j] * a[j];
    out[i] = sum;
  }
  return 0;
}

static double matvec_nested(int n) {
  double *a = u, *out = v;
#pragma omp target teams distribute
  for (int i = 0; i < n; i++) {
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int j = 0; j < n; j++)
      sum += a[i * n + j] * a[j];
    out[i] = sum;
  }
  return 0;
}

static double rows(int n) {
  float *in = x, *out = z;
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      out[i * n + j] = 2 * in[i * n + j] + 1;
  return 0;
}

static double transpose(int n) {
  float *in = x, *out = z;
#pragma omp target teams distribute parallel for collapse(2)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      out[j * n + i] = in[i * n + j];
  return 0;
}

static double pi(int n) {
  double sum = 0, step = 1.0 / n;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++) {
    double at = (i + 0.5) * step;
    sum += 4 / (1 + at * at);
  }
  return sum * step;
}

static double options(int n) {
  float *price = x, *time = y, *call = z;
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) {
    float s = 10 + 20 * price[i], t = 0.25f + time[i], root = 0.3f * sqrtf(t);
    float d = (logf(s / 20) + 0.065f * t) / root;
    call[i] = s * 0.5f * erfcf(-d * 0.70710678f) - 20 * expf(-0.02f * t) * 0.5f * erfcf((root - d) * 0.70710678f);
  }
  return 0;
}

static double waves(int n) {
  double *in = u, *out = v;
#pragma omp target teams loop
  for (int i = 0; i < n; i++)
    out[i] = exp(-in[i]) * sin(10 * in[i]) + pow(in[i], 1.5);
  return 0;
}

static double mandelbrot(int n) {
  float *out = z;
#pragma omp target teams distribute parallel for collapse(2)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float cr = 3.0f * (float)j / (float)n - 2, ci = 2.0f * (float)i / (float)n - 1, zr = 0, zi = 0;
      int turns = 0;
      while (turns < 100 && zr * zr + zi * zi < 4) {
        float next = zr * zr - zi * zi + cr;
        zi = 2 * zr * zi + ci;
        zr = next;
        turns++;
      }
      out[i * n + j] = (float)turns;
    }
  return 0;
}

static double nbody(int n) {
  float *px = x, *py = y, *force = z;
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int j = 0; j < n; j++) {
      if (j == i)
        continue;
      float dx = px[j] - px[i], dy = py[j] - py[i], square = dx * dx + dy * dy + 0.01f;
      sum += fabsf(dx) / (square * sqrtf(square));
    }
    force[i] = sum;
  }
  return 0;
}

static double classify(int n) {
  float *in = x, *out = z;
  int clipped = 0;
#pragma omp target teams distribute parallel for reduction(+ : clipped)
  for (int i = 0; i < n; i++) {
    if (in[i] > 0.8f) {
      out[i] = 1;
      clipped++;
    } else if (in[i] > 0.3f) {
      out[i] = sqrtf(in[i]);
    } else {
      out[i] = in[i] * in[i];
    }
  }
  return clipped;
}

static double gather(int n) {
  float *in = x, *out = z;
  int *index = keys;
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    out[i] = in[index[i] % SMALL];
  return 0;
}

static double histogram(int n) {
  int counts[BINS] = {0}, *in = keys;
#pragma omp target teams distribute parallel for reduction(+ : counts)
  for (int i = 0; i < n; i++)
    counts[in[i] % BINS]++;
  return counts[7];
}

static double teams_only(int n) {
  float *in = x, *out = z;
#pragma omp target teams distribute
  for (int i = 0; i < n; i++)
    out[i] = in[i] * in[i] + 1;
  return 0;
}

static double one_team(int n) {
  float *in = x, *out = z;
#pragma omp target parallel for
  for (int i = 0; i < n; i++)
    out[i] = in[i] * in[i] + 1;
  return 0;
}

static double serial(int n) {
  float *in = x, *out = z;
#pragma omp target simd
  for (int i = 0; i < n; i++)
    out[i] = in[i] * in[i] + 1;
  return 0;
}

static const struct {
  const char *name;
  double (*run)(int);
  int n;
} LOOPS[] = {
    {"region_empty", empty, 0},     {"region_one_int", one_int, 0},
    {"saxpy", saxpy, LARGE},        {"saxpy_small", saxpy, SMALL},
    {"dot", dot, LARGE},            {"dot_small", dot, SMALL},
    {"stencil", stencil, SIDE},     {"jacobi", jacobi, SIDE},
    {"heat_3d", heat_3d, 100},      {"matmul", matmul, MATRIX},
    {"matvec", matvec, SIDE},       {"matvec_nested", matvec_nested, SIDE},
    {"rows", rows, SIDE},           {"transpose", transpose, 1000},
    {"pi", pi, LARGE},              {"options", options, SMALL},
    {"waves", waves, SMALL},        {"mandelbrot", mandelbrot, 512},
    {"nbody", nbody, BODIES},       {"classify", classify, LARGE},
    {"gather", gather, LARGE},      {"histogram", histogram, LARGE},
    {"teams_only", teams_only, SMALL}, {"one_team", one_team, SMALL},
    {"serial", serial, SMALL},
};

static int ascending(const void *left, const void *right) {
  double a = *(const double *)left, b = *(const double *)right;
  return (a > b) - (a < b);
}

static void measure(const char *name, double (*run)(int), int n) {
  enum { MOST_SAMPLES = 2000 };
  static double samples[MOST_SAMPLES];
  memset(z, 0, LARGE * sizeof *z);
  memset(v, 0, LARGE * sizeof *v);
#pragma omp target update to(z[ : LARGE], v[ : LARGE])
  double checksum = run(n);
#pragma omp target update from(z[ : LARGE], v[ : LARGE])
  for (int i = 0; i < LARGE; i++)
    checksum += z[i] + v[i];

  int count = 0, batch = n == 0 ? 1000 : 1;
  for (double end = omp_get_wtime() + 0.3; count < 3 || (count < MOST_SAMPLES && omp_get_wtime() < end);) {
    double start = omp_get_wtime();
    for (int turn = 0; turn < batch; turn++)
      run(n);
    samples[count++] = (omp_get_wtime() - start) / batch;
  }
  qsort(samples, (size_t)count, sizeof *samples, ascending);
  printf("%s %.0f %.9g\n", name, samples[count / 2] * 1e9, checksum);
}

int main(int count, char **names) {
  x = malloc(LARGE * sizeof *x), y = malloc(LARGE * sizeof *y), z = malloc(LARGE * sizeof *z);
  u = malloc(LARGE * sizeof *u), v = malloc(LARGE * sizeof *v), keys = malloc(LARGE * sizeof *keys);
  if (!x || !y || !z || !u || !v || !keys)
    return EXIT_FAILURE;
  for (int i = 0; i < LARGE; i++) {
    keys[i] = rand();
    x[i] = (float)(rand() % 1000) / 1000, y[i] = (float)(rand() % 1000) / 1000, u[i] = (rand() % 1000) / 1000.0;
  }
#pragma omp target data map(to : x[ : LARGE], y[ : LARGE], u[ : LARGE], keys[ : LARGE]) map(alloc : z[ : LARGE], v[ : LARGE])
  for (size_t at = 0; at < sizeof LOOPS / sizeof *LOOPS; at++) {
    int is_wanted = count == 1;
    for (int name = 1; name < count; name++)
      is_wanted |= strcmp(names[name], LOOPS[at].name) == 0;
    if (is_wanted)
      measure(LOOPS[at].name, LOOPS[at].run, LOOPS[at].n);
  }
  return EXIT_SUCCESS;
}
