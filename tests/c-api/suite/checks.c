// Checks, and the record of what each function has returned.

#include "suite.h"

#include <inttypes.h>
#include <stdarg.h>

bool with_locations;
const char *current_test = "the fixture";

void fail(struct place place, const char *format, ...) {
    fprintf(stderr, "%s:%d: in %s: %s ", place.file, place.line, current_test, place.source);
    va_list values;
    va_start(values, format);
    vfprintf(stderr, format, values);
    va_end(values);
    fputc('\n', stderr);
    _Exit(1);
}

void check_equal(struct place place, uint64_t found, uint64_t expected) {
    if (found != expected) fail(place, "is %" PRIu64 ", not %" PRIu64, found, expected);
}

void check_contains(struct place place, const char *text, const char *part) {
    if (!strstr(text, part)) fail(place, "does not say \"%s\":\n%s", part, text);
}

ol_result_t check_result(struct place place, ol_result_t result, ol_errc_t expected) {
    if (!result && expected != OL_ERRC_SUCCESS)
        fail(place, "succeeds, and is not code %d", expected);
    if (!result) return result;
    if (!result->Details || !*result->Details)
        fail(place, "is code %d, with no details", result->Code);
    if (result->Code != expected || expected == OL_ERRC_SUCCESS)
        fail(place, "is code %d, not %d: %s", result->Code, expected, result->Details);
    if (with_locations) check_contains(place, result->Details, place.file);
    return result;
}

static struct {
    const char *function;
    // A bit for each code.
    uint32_t codes;
} outcomes[128];
static size_t function_count;

ol_result_t record(const char *function, ol_result_t result) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    CHECK(!result || result->Code < OL_ERRC_LAST);
    pthread_mutex_lock(&lock);
    size_t i = 0;
    while (i < function_count && strcmp(outcomes[i].function, function) != 0) i++;
    CHECK(i < LEN(outcomes));
    if (i == function_count) outcomes[function_count++].function = function;
    outcomes[i].codes |= 1u << (result ? result->Code : OL_ERRC_SUCCESS);
    pthread_mutex_unlock(&lock);
    return result;
}

void print_outcomes(void) {
    EACH (i, function_count)
        EACH (code, OL_ERRC_LAST) {
            if (outcomes[i].codes >> code & 1)
                printf("outcome %s %zu\n", outcomes[i].function, code);
        }
}
