// suite [--skip PART]... [PART]...
//
// Runs the tests whose names have one of the parts, or all of them, on the device that
// `OFFLOAD_DEVICE` names. If `SUITE_OUTCOMES` is set, it then lists what each function returned.

#include "suite.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

// A test that takes longer has hung.
enum { PATIENCE_SECONDS = 100 };

extern char **environ;

static struct test {
    const char *name;
    void (*body)(void);
    enum role role;
} tests[256];
static size_t test_count;
static char *own_path;

void enrol(const char *name, void (*body)(void), enum role role) {
    CHECK(test_count < LEN(tests));
    tests[test_count++] = (struct test){name, body, role};
}

char *run_child(const char *name, const char *trace, int expected_status) {
    FILE *output = tmpfile();
    CHECK(output);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(output), STDERR_FILENO);
    char *arguments[] = {own_path, "--child", (char *)name, (char *)trace, NULL};
    pid_t child;
    int status;
    EQUAL(posix_spawnp(&child, own_path, &actions, NULL, arguments, environ), 0);
    EQUAL(waitpid(child, &status, 0), child);
    posix_spawn_file_actions_destroy(&actions);

    size_t size = (size_t)lseek(fileno(output), 0, SEEK_END);
    char *printed = calloc(size + 1, 1);
    EQUAL(pread(fileno(output), printed, size, 0), size);
    fclose(output);
    if (!WIFEXITED(status) || WEXITSTATUS(status) != expected_status)
        fail(PLACE(name), "has the wait status %#x, and printed:\n%s", status, printed);
    return printed;
}

static void run(const struct test *test) {
    current_test = test->name;
    alarm(PATIENCE_SECONDS);
    test->body();
}

static int be_child(const char *name, const char *trace) {
    setenv("OFFLOAD_TRACE", trace, 1);
    EACH (i, test_count) {
        if (strcmp(tests[i].name, name) == 0) {
            run(&tests[i]);
            return 0;
        }
    }
    fail(PLACE(name), "is no child");
}

static bool is_selected(const char *name, char **arguments) {
    bool has_parts = false, is_named = false;
    for (; *arguments; arguments++) {
        if (strcmp(*arguments, "--skip") == 0 && arguments[1]) {
            if (strstr(name, *++arguments)) return false;
        } else {
            has_parts = true;
            is_named |= strstr(name, *arguments) != NULL;
        }
    }
    return is_named || !has_parts;
}

static size_t run_pass(char **arguments) {
    size_t passed = 0;
    start();
    EACH (i, test_count) {
        const struct test *test = &tests[i];
        bool is_due =
            test->role == IN_BOTH_PASSES || (test->role == IN_ONE_PASS && !with_locations);
        if (is_due && is_selected(test->name, arguments)) {
            printf("test %s%s\n", test->name, with_locations ? ", with code locations" : "");
            fflush(stdout);
            run(test);
            OK(olSyncQueue(queue));
            passed++;
        }
    }
    stop();
    return passed;
}

int main(int count, char **arguments) {
    own_path = arguments[0];
    if (getenv("SUITE_OUTCOMES")) atexit(print_outcomes);
    if (count == 4 && strcmp(arguments[1], "--child") == 0)
        return be_child(arguments[2], arguments[3]);

    size_t passed = run_pass(arguments + 1);
    with_locations = true;
    passed += run_pass(arguments + 1);
    CHECK(passed > 0);
    printf("%zu passed\n", passed);
}
