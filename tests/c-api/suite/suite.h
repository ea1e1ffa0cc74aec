// What every test has: checks, a device with a queue and a program, and ways to hold up a queue.
#pragma once

// For POSIX's threads and processes, which strict C11 hides. Each file includes this first.
#define _DEFAULT_SOURCE

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "calls.h"

#define LEN(array) (sizeof(array) / sizeof(array)[0])
#define EACH(i, count) for (size_t i = 0; i < (size_t)(count); i++)

// Tests: main.c

enum role { IN_BOTH_PASSES, IN_ONE_PASS, AS_A_CHILD };
void enrol(const char *name, void (*body)(void), enum role role);
#define ENROL(name, role)                                                                     \
    static void name(void);                                                                   \
    __attribute__((constructor)) static void enrol_##name(void) { enrol(#name, name, role); } \
    static void name(void)

// A test runs between `start` and `stop`, once with the functions and once with their twins.
#define TEST(name) ENROL(name, IN_BOTH_PASSES)
// A test that has no use for a second pass.
#define TEST_ONCE(name) ENROL(name, IN_ONE_PASS)
// The body of a process of its own, in which nothing has been started.
#define CHILD(name) ENROL(name, AS_A_CHILD)

// Runs a child with this `OFFLOAD_TRACE`. Gives its standard error, which the caller frees.
char *run_child(const char *name, const char *trace, int expected_status);

// Checks: checks.c. The first that fails ends the process.

extern const char *current_test;
struct place {
    const char *file;
    int line;
    const char *source;
};
#define PLACE(source) ((struct place){__FILE__, __LINE__, source})

_Noreturn void fail(struct place place, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void check_equal(struct place place, uint64_t found, uint64_t expected);
void check_contains(struct place place, const char *text, const char *part);
ol_result_t check_result(struct place place, ol_result_t result, ol_errc_t expected);
// Prints `outcome FUNCTION CODE` for each that has occurred.
void print_outcomes(void);

#define CHECK(condition) ((condition) ? (void)0 : fail(PLACE(#condition), "is false"))
#define EQUAL(found, expected) check_equal(PLACE(#found), (uint64_t)(found), (uint64_t)(expected))
#define CONTAINS(text, part) check_contains(PLACE(#text), text, part)
#define OK(call) ((void)check_result(PLACE(#call), call, OL_ERRC_SUCCESS))
// Gives the error.
#define FAILS(code, call) check_result(PLACE(#call), call, OL_ERRC_##code)
#define FAILS_SAYING(code, part, call) \
    check_contains(PLACE(#call), check_result(PLACE(#call), call, OL_ERRC_##code)->Details, part)

// The fixture: fixture.c

// The device under test, which `OFFLOAD_DEVICE` names, and the host.
extern ol_device_handle_t device, host;
// Another device of the same platform, and one of any platform. Either may be null.
extern ol_device_handle_t sibling, stranger;
extern ol_queue_handle_t queue;
extern ol_program_handle_t program;

extern const unsigned char image[], image_end[];
#define IMAGE_SIZE ((size_t)(image_end - image))

void start(void);
void stop(void);

ol_platform_handle_t platform_of(ol_device_handle_t of);
ol_platform_backend_t backend_of(ol_device_handle_t of);

// Rust kernels are named by their paths.
#define NAME(name) KERNEL_PREFIX name
ol_symbol_handle_t symbol(ol_program_handle_t in, const char *name, ol_symbol_kind_t kind);
#define KERNEL(name) symbol(program, NAME(name), OL_SYMBOL_KIND_KERNEL)
#define VARIABLE(name) symbol(program, NAME(name), OL_SYMBOL_KIND_GLOBAL_VARIABLE)

#define GRID(blocks, threads) \
    (&(ol_kernel_launch_size_args_t){1, {blocks, 1, 1}, {threads, 1, 1}, 0})
#define LAUNCH(on, name, arguments, grid) \
    olLaunchKernel(on, device, KERNEL(name), &(arguments), sizeof(arguments), grid)

// The arguments of `triple_and_add`, `store_short` and `take_turn`.
struct step {
    const uint32_t *from;
    uint32_t *to;
    uint32_t add, len;
};
struct store {
    uint32_t *to;
    uint16_t value;
};
struct turn {
    uint32_t *counter;
    uint32_t turn;
};

// Zeroed words, which the caller frees with `olMemFree`.
uint32_t *words(ol_alloc_type_t type, size_t count);
// The same in pinned memory, which the host and the device can both use at any time.
uint32_t *pinned(size_t count);
uint32_t read_word(const uint32_t *on_device);

ol_queue_handle_t new_queue(ol_device_handle_t on);
ol_event_handle_t new_event(ol_queue_handle_t on);
bool is_empty(ol_queue_handle_t which);
bool is_complete(ol_event_handle_t event);

// A host function that blocks until `is_open` is set.
struct gate {
    atomic_bool is_reached, is_open;
};
void hold(ol_queue_handle_t on, struct gate *gate);
// Gives work that should be held back the time to run.
void linger(void);
// Waits for a condition with no call that could itself run the work.
#define AWAIT(condition) \
    while (!(condition)) nap()
void nap(void);

size_t resident_bytes(void);

// Runs `body` on that many threads at once, with each one's number.
void on_threads(size_t count, void (*body)(size_t));
