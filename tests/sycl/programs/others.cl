// Kernels whose results the tests know.

typedef struct { char sign; double scale; int table[3]; } Settings;

constant int primes[4] = {2, 3, 5, 7};

kernel void arguments(char small, local int *first, global int *out, Settings settings, local int *second, float4 vector) {
  size_t own = get_local_id(0), last = get_local_size(0) - 1;
  first[own] = settings.table[own % 3] * settings.sign;
  second[own] = primes[own % 4] * settings.scale;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = first[last - own] + second[last - own] + small + vector.w;
}

kernel void count(global int *out, int step) { out[get_global_id(0) - get_global_offset(0)] = get_global_id(0) * step; }

kernel void divide(global int *out) { out[0] = 100 / out[0]; }

kernel void race(global int *out) { out[0] = get_global_id(0); }

kernel void print(global int *zero) {
  int n = *zero;
  printf("%d %s %.1v2hlf %v2hhx\n", n, "text", (float2)(n, 0.5f), (uchar2)(255, n));
}
