// A client of the adapter that needs no SYCL: it calls the tables by the numbers of their slots.
// usage: client SCENARIO MODULE...
#include <dlfcn.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef void *Handle;
typedef uint32_t (*Slot)();
typedef struct { size_t x, y, z; } Triple;

static Slot Adapter[32], Platform[32], Device[32], Context[32], Queue[32], Program[32], Kernel[32], Enqueue[32], Event[32],
    USM[32], Mem[32], Sampler[32];
static Handle adapter, device, context, queue;

enum { UNSUPPORTED_VERSION = 43, UNSUPPORTED_FEATURE = 44, ADAPTER_SPECIFIC = 66, BAD_WORK_GROUP = 15 };
#define SIZE(n) ((size_t)(n))
#define NO_EVENTS 0u, NULL, NULL
#define CHECK(holds) ((holds) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #holds), exit(2)))

static const char *last_error(void) {
  const char *message = "";
  int32_t number;
  Adapter[3](adapter, &message, &number);
  return message;
}

static void succeeds(uint32_t result, int line) {
  if (result != 0) fprintf(stderr, "line %d: error %u: %s\n", line, result, last_error()), exit(1);
}
#define OK(call) succeeds(call, __LINE__)

static void start(void) {
  // The launcher has put the path in quotes.
  char *path = strdup(getenv("UR_ADAPTERS_FORCE_LOAD") + 1), name[64];
  path[strlen(path) - 1] = 0;
  void *library = dlopen(path, RTLD_NOW);
  CHECK(library);
#define GET(table) ((Slot)dlsym(library, "urGet" #table "ProcAddrTable"))
#define FILL(table) if (GET(table)(12u, table) == UNSUPPORTED_VERSION) exit(1)
  FILL(Adapter); FILL(Platform); FILL(Device); FILL(Context); FILL(Queue); FILL(Program);
  FILL(Kernel); FILL(Enqueue); FILL(Event); FILL(USM); FILL(Mem); FILL(Sampler);
  CHECK(GET(Adapter)(13u, Adapter) == UNSUPPORTED_VERSION);

  Handle platform;
  uint32_t count;
  OK(Adapter[0](1u, &adapter, &count));
  CHECK(count == 1 && **(Slot **)adapter == Adapter[0]);
  OK(Platform[0](adapter, 1u, &platform, &count));
  if (count == 0) exit(1);
  OK(Platform[1](platform, 1u, sizeof name, name, NULL));
  CHECK(strstr(name, "Offload") && Platform[1](platform, 1u, SIZE(2), name, NULL) != 0);
  OK(Device[0](platform, 2u, 1u, &device, &count));
  OK(Context[0](1u, &device, NULL, &context));
  struct { void *head[2]; uint32_t flags; } profiling = {.flags = 2};
  OK(Queue[1](context, device, &profiling, &queue));
}

static Handle read_module(const char *path) {
  static char code[1 << 20];
  FILE *file = fopen(path, "rb");
  Handle program;
  OK(Program[0](context, code, fread(code, 1, sizeof code, file), NULL, &program));
  return program;
}

static Handle built(uint32_t result, Handle program) {
  static char log[1 << 16];
  if (result == 0) return program;
  OK(Program[10](program, device, 2u, sizeof log, log, NULL));
  fprintf(stderr, "error %u, with the log: %s\n", result, log), exit(1);
}

static Handle build(Handle program) { return built(Program[2](context, program, ""), program); }

static Handle kernel_of(Handle program, const char *name, int *out) {
  Handle kernel;
  OK(Kernel[0](program, name, &kernel));
  OK(Kernel[11](kernel, 0u, NULL, out));
  return kernel;
}

static int *shared_ints(size_t count) {
  int *start;
  OK(USM[2](context, device, NULL, NULL, count * sizeof(int), &start));
  return memset(start, 0, count * sizeof(int));
}

static uint32_t launch(Handle kernel, size_t offset, size_t size, const size_t *group) {
  uint32_t result = Enqueue[0](queue, kernel, 1u, &offset, &size, group, 0u, NULL, NO_EVENTS);
  return result ? result : Queue[6](queue);
}

/* Gives the last of a prime number of results. */
static int count(Handle program, size_t offset) {
  int *out = shared_ints(1010), step = 3;
  Handle kernel = kernel_of(program, "count", out);
  CHECK(launch(kernel, offset, 1009, NULL) == ADAPTER_SPECIFIC && strstr(last_error(), "argument 1"));
  CHECK(Kernel[9](kernel, 1u, SIZE(8), NULL, &offset) == ADAPTER_SPECIFIC);
  OK(Kernel[9](kernel, 1u, sizeof step, NULL, &step));
  CHECK(launch(kernel, offset, 1009, &(size_t){2}) == BAD_WORK_GROUP);
  OK(launch(kernel, offset, 1009, NULL));
  CHECK(out[1009] == 0);
  return out[1008];
}

static void memory(void) {
  int plain[24], *on_device, *aligned, *shared = shared_ints(24), seven = 7;
  for (int at = 0; at < 24; at++) plain[at] = at;
  struct { void *head[2]; uint32_t hints, align; } page = {.align = 4096};
  OK(USM[0](context, &page, NULL, SIZE(10), &aligned));
  CHECK((uintptr_t)aligned % 4096 == 0);
  CHECK(USM[3](context, (char *)aligned + 8) == ADAPTER_SPECIFIC);
  OK(USM[3](context, aligned));
  CHECK(USM[3](context, aligned) == ADAPTER_SPECIFIC && USM[3](context, shared + 1) == ADAPTER_SPECIFIC);
  OK(USM[1](context, device, NULL, NULL, sizeof plain, &on_device));
  CHECK(Enqueue[16](queue, 1, on_device + 1, plain, sizeof plain, NO_EVENTS) == ADAPTER_SPECIFIC);

  Handle filled, buffer, other;
  uint64_t times[4];
  OK(Enqueue[16](queue, 0, on_device, plain, sizeof plain, NO_EVENTS));
  OK(Enqueue[15](queue, on_device + 4, sizeof seven, &seven, SIZE(8), 0u, NULL, &filled));
  OK(Queue[1](context, device, NULL, &other));
  OK(Enqueue[16](other, 1, shared, on_device, sizeof plain, 1u, &filled, NULL));
  CHECK(shared[3] == 3 && shared[5] == 7 && shared[6] == 6);
  for (uint32_t at = 0; at < 4; at++) OK(Event[1](filled, at, sizeof *times, times + at, NULL));
  CHECK(times[0] <= times[1] && times[1] <= times[2] && times[2] <= times[3]);
  OK(Event[4](filled));

  struct { void *head[2], *host; } contents = {.host = plain};
  int corner[4], *mapped;
  OK(Mem[1](context, 8u, sizeof plain, &contents, &buffer));
  OK(Enqueue[13](queue, buffer, 1, 2u, SIZE(4 * 18), SIZE(4), NO_EVENTS, &mapped));
  *mapped += 100;
  OK(Enqueue[14](queue, buffer, mapped, NO_EVENTS));
  Triple from = {8, 1, 0}, to = {0}, box = {8, 1, 2};
  OK(Enqueue[5](queue, buffer, 1, from, to, box, SIZE(16), SIZE(48), SIZE(0), SIZE(0), corner, NO_EVENTS));
  CHECK(corner[0] == 6 && corner[1] == 7 && corner[2] == 118 && corner[3] == 19);
  box.z = 3;
  CHECK(Enqueue[5](queue, buffer, 1, from, to, box, SIZE(16), SIZE(48), SIZE(0), SIZE(0), corner, NO_EVENTS) == ADAPTER_SPECIFIC);
  OK(Mem[3](buffer));
  CHECK(Sampler[0](context, NULL, &buffer) == UNSUPPORTED_FEATURE && Queue[6](NULL) != 0);
}

int main(int argc, char **argv) {
  const char *scenario = argv[1];
  if (!strcmp(getenv("OFFLOAD_DEVICE"), "checked")) signal(SIGCHLD, SIG_IGN); // As a daemon would.
  start();
  if (!strcmp(scenario, "memory")) {
    memory(), puts("done");
  } else if (!strcmp(scenario, "count")) {
    Handle program = build(read_module(argv[2]));
    printf("%d\n", count(program, 0));
    if (argc > 3) printf("%d\n", count(program, atoi(argv[3])));
  } else if (!strcmp(scenario, "link")) {
    Handle parts[2] = {read_module(argv[2]), read_module(argv[3])}, linked;
    uint32_t result = Program[4](context, 2u, parts, "", &linked);
    printf("%d\n", count(built(result, linked), 0));
  } else if (!strcmp(scenario, "constants")) {
    Handle program = read_module(argv[2]);
    struct { uint32_t id; size_t size; const void *value; } values[] = {{1, 1, "\1"}, {2, 4, &(int){-5}}};
    OK(Program[11](program, 2u, values));
    int *out = shared_ints(4);
    OK(launch(kernel_of(build(program), "constants", out), 0, 1, NULL));
    printf("%d %d\n", out[0], out[2]);
  } else {
    OK(launch(kernel_of(build(read_module(argv[2])), scenario, shared_ints(1)), 0, 64, NULL));
  }
}
