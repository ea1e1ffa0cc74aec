/* Indices, arguments, globals, the string functions, and ways to stop. */

#include <assert.h>
#include <gpuintrin.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static uint32_t global_x(void) {
  return __gpu_block_id_x() * __gpu_num_threads_x() + __gpu_thread_id_x();
}

__gpu_kernel void saxpy(float a, const float *restrict x, float *restrict y, uint32_t n) {
  uint32_t i = global_x();
  if (i < n)
    y[i] = a * x[i] + y[i];
}

/* Its name is one of the C library's. */
__gpu_kernel void write(uint32_t *out) {
  uint32_t block = 0, thread = 0, threads = 1;
  for (int axis = 3; axis >= __GPU_X_DIM; axis--) {
    block = block * __gpu_num_blocks(axis) + __gpu_block_id(axis);
    thread = thread * __gpu_num_threads(axis) + __gpu_thread_id(axis);
    threads *= __gpu_num_threads(axis);
  }
  out[block * threads + thread] = block << 16 | thread;
}

struct Mixed {
  char tag;
  double weight;
  short parts[3];
};
struct Wide {
  _Alignas(64) int value;
};
typedef int Roomy __attribute__((aligned(16)));
typedef float Four __attribute__((vector_size(16)));

static struct Mixed __attribute__((noinline)) doubled(struct Mixed mixed) {
  mixed.weight *= 2;
  return mixed;
}

__gpu_kernel void layout(int8_t a, struct Mixed mixed, bool flag, uint16_t b, Roomy roomy,
                         struct Wide wide, __int128 big, Four four, __gpu_global double *out,
                         uint8_t last) {
  /* Each thread has its own copy of an argument. */
  mixed.parts[__gpu_thread_id_x() % 3] += 100;
  if (__gpu_thread_id_x() != 1)
    return;
  double values[] = {a,    mixed.tag, doubled(mixed).weight, mixed.weight, mixed.parts[0],
                     mixed.parts[1],  flag, b, roomy, wide.value, (int64_t)(big >> 64),
                     four[3], last};
  for (unsigned i = 0; i < sizeof values / sizeof *values; i++)
    out[i] = values[i];
}

uint32_t global[64];
int primes[4] = {2, 3, 5, 7};
__gpu_constant float factor = 1.5f;
static int *const third = &primes[2];
static int calls;

__gpu_kernel void use_globals(void) {
  uint32_t t = __gpu_thread_id_x();
  global[t] = (uint32_t)(factor * primes[t % 4]) + *third;
}

__gpu_kernel void count_calls(int *out) { *out = ++calls; }

__gpu_kernel void strings(const char *in, char *out, uint32_t count) {
  char own[16];
  memset(own, '.', sizeof own);
  memcpy(own, in + __gpu_thread_id_x(), count);
  memmove(own + 1, own, 8);
  own[12] = '0' + strlen(in + __gpu_thread_id_x());
  own[13] = memcmp(own + 1, "bcd", count) == 0 ? 'y' : 'n';
  own[14] = strcmp(in + __gpu_thread_id_x(), "b") < 0 ? '<' : '>';
  memcpy(out + 16 * __gpu_thread_id_x(), own, 16);
}

static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
static int negate(int n) { return -n; }
static int (*const choices[])(int) = {fibonacci, negate};

__gpu_kernel void calls_through_pointers(int *out) {
  int t = __gpu_thread_id_x();
  out[t] = choices[t % 2](t);
}

struct link {
  struct link *next;
  int value;
};
extern struct link tail;
struct link head = {&tail, 1};
static struct link middle = {&head, 3};
struct link tail = {&middle, 2};

__gpu_kernel void walk_ring(int *out) {
  struct link *at = &head;
  for (uint32_t step = 0; step < __gpu_thread_id_x(); step++)
    at = at->next;
  out[__gpu_thread_id_x()] = at->value;
}

static void __attribute__((noinline)) leave_if(bool condition) {
  if (condition)
    __gpu_exit();
}

__gpu_kernel void leave(uint32_t *out) {
  uint32_t t = __gpu_thread_id_x();
  out[t] = 1;
  leave_if(t % 3 == 0);
  __gpu_thread_suspend();
  __gpu_sync_threads();
  out[t] = 2;
}

__gpu_kernel void fail(int how, int divisor, int *out) {
  if (global_x() != 70)
    return;
  assert(how != 0); /* asserts */
  if (how == 1)
    __builtin_trap(); /* traps */
  *out = INT32_MIN / divisor; /* divides */
}
