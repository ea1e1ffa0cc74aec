// The life of an error, and what is traced.

#include "suite.h"

// An error whose details differ with the number.
static ol_result_t look_for(size_t number) {
    char name[32];
    snprintf(name, sizeof name, "absent_%zu", number);
    return (olGetSymbol)(program, name, OL_SYMBOL_KIND_KERNEL, &(ol_symbol_handle_t){0});
}

TEST_ONCE(equal_errors_are_one_entry) {
    ol_result_t first = FAILS(NOT_FOUND, look_for(1));
    CHECK(look_for(1) == first);
    CHECK(look_for(2) != first);
    CHECK(look_for(1) == first);
}

static ol_result_t from_threads[4][50];

static void make_errors(size_t thread) {
    EACH (i, LEN(from_threads[0])) from_threads[thread][i] = look_for(100 + i);
}

TEST_ONCE(an_error_outlives_later_calls_its_thread_and_a_shutdown) {
    on_threads(LEN(from_threads), make_errors);
    stop();
    EACH (i, LEN(from_threads[0])) {
        char name[32];
        snprintf(name, sizeof name, "absent_%zu", 100 + i);
        FAILS_SAYING(NOT_FOUND, name, from_threads[0][i]);
        EACH (thread, LEN(from_threads)) CHECK(from_threads[thread][i] == from_threads[0][i]);
    }
    start();
}

// An error whose details differ with the line, and that costs little to make.
static ol_result_t fail_on_line(uint32_t line) {
    return olSyncQueueWithCodeLoc(NULL, &(ol_code_location_t){"caller", "many.c", line, 1});
}

// Makes different errors until one is not new.
static ol_result_t fill_the_store(uint32_t *line) {
    for (ol_result_t last = NULL;; ++*line) {
        ol_result_t error = fail_on_line(*line);
        if (error == last) return error;
        last = error;
        CHECK(*line < 100000);
    }
}

CHILD(make_a_million_errors) {
    start();
    uint32_t line = 2;
    ol_result_t first = fail_on_line(1), fixed = FAILS(INVALID_NULL_HANDLE, fill_the_store(&line));
    size_t before = resident_bytes();
    EACH (i, 1000000) CHECK(fail_on_line(++line) == fixed);
    CHECK(resident_bytes() < before + (1 << 20));

    FAILS(NOT_FOUND, look_for(1));
    CHECK(look_for(1) == look_for(2));
    CHECK(fail_on_line(1) == first);
    CONTAINS(first->Details, "many.c:1");
    stop();
}

TEST_ONCE(a_million_different_errors_hold_memory_flat) {
    free(run_child("make_a_million_errors", "", 0));
}

CHILD(fail_past_the_cap) {
    start();
    fill_the_store(&(uint32_t){1});
    CHECK(!strstr(FAILS(NOT_FOUND, look_for(77))->Details, "absent_77"));
    stop();
}

TEST_ONCE(details_past_the_cap_are_in_the_trace) {
    char *trace = run_child("fail_past_the_cap", "1", 0);
    CONTAINS(trace, "no kernel `absent_77`");
    free(trace);
}

TEST_ONCE(details_have_the_code_location_of_their_own_call) {
    ol_code_location_t location = {"some_function", "some/file.c", 1234, 56};
    const char *details =
        FAILS(INVALID_NULL_HANDLE, olSyncQueueWithCodeLoc(NULL, &location))->Details;
    CONTAINS(details, "some_function");
    CONTAINS(details, "some/file.c:1234:56");
    CHECK(!strstr(FAILS(INVALID_NULL_HANDLE, olSyncQueue(NULL))->Details, "some/file.c"));
}

TEST_ONCE(a_code_location_can_be_null_empty_or_any_bytes) {
    OK(olSyncQueueWithCodeLoc(queue, NULL));
    FAILS(INVALID_NULL_HANDLE, olSyncQueueWithCodeLoc(NULL, NULL));
    FAILS(INVALID_NULL_HANDLE, olSyncQueueWithCodeLoc(NULL, &(ol_code_location_t){0}));
    FAILS_SAYING(INVALID_NULL_HANDLE, "%s%n{}",
                 olSyncQueueWithCodeLoc(NULL, &(ol_code_location_t){"\xff\xfe", "%s%n{}", 1, 1}));
}

CHILD(make_some_calls) {
    void *memory;
    start();
    OK(olMemAllocWithCodeLoc(device, OL_ALLOC_TYPE_MANAGED, 4321, &memory,
                             &(ol_code_location_t){"some_function", "some/file.c", 1234, 56}));
    OK(olLaunchKernel(queue, device, KERNEL("nothing"), NULL, 0, GRID(765, 1)));
    FAILS(NOT_FOUND, look_for(5));
    stop();
}

// Checks the first line that has `key`.
static void check_line(const char *trace, const char *key, const char *part) {
    CONTAINS(trace, key);
    const char *begin = strstr(trace, key);
    while (begin > trace && begin[-1] != '\n') begin--;
    char *line = strndup(begin, strcspn(begin, "\n"));
    CONTAINS(line, part);
    free(line);
}

TEST_ONCE(the_trace_has_each_call_with_its_arguments_location_and_result) {
    char *trace = run_child("make_some_calls", "1", 0);
    CONTAINS(trace, "olInit(");
    check_line(trace, "olMemAlloc", "OL_ALLOC_TYPE_MANAGED");
    check_line(trace, "olMemAlloc", "4321");
    check_line(trace, "olMemAlloc", "some/file.c:1234:56");
    check_line(trace, "olLaunchKernel(", "765");
    check_line(trace, "OL_ERRC_NOT_FOUND", "absent_5");
    CONTAINS(trace, "olShutDown(");
    free(trace);
}

TEST_ONCE(nothing_is_printed_with_the_trace_off) {
    char *trace = run_child("make_some_calls", "0", 0);
    if (strstr(trace, "olInit") || strstr(trace, "absent_5")) fail(PLACE("trace"), "is %s", trace);
    free(trace);
}
