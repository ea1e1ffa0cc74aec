// Many threads in the library at once.

#include "suite.h"

enum { THREADS = 8, TURNS = 100 };

static uint32_t *counters;

static void take_turns(size_t thread) {
    ol_symbol_handle_t take_turn = KERNEL("take_turn");
    EACH (i, TURNS) {
        struct turn turn = {counters + thread, i};
        OK(olLaunchKernel(queue, device, take_turn, &turn, sizeof turn, GRID(1, 1)));
        if (i % 25 == thread) OK(olSyncQueue(queue));
    }
}

TEST_ONCE(launches_on_one_queue_keep_the_order_of_each_thread) {
    counters = pinned(THREADS);
    on_threads(THREADS, take_turns);
    OK(olSyncQueue(queue));
    EACH (thread, THREADS) EQUAL(counters[thread], TURNS);
    OK(olMemFree(counters));
}

static void do_whole_jobs(size_t thread) {
    EACH (i, 10) {
        ol_queue_handle_t own = i % 2 ? new_queue(device) : NULL;
        uint32_t value = thread, *memory = words(OL_ALLOC_TYPE_DEVICE, 1 + thread);
        struct step step = {memory, memory, i, 1};
        OK(olMemcpy(own, memory, device, &value, host, sizeof value));
        OK(LAUNCH(own, "triple_and_add", step, GRID(1, 1)));
        if (own) {
            ol_event_handle_t event = new_event(own);
            OK(olDestroyQueue(own));
            OK(olSyncEvent(event));
            OK(olDestroyEvent(event));
        }
        EQUAL(read_word(memory), 3 * thread + i);
        OK(olMemFree(memory));
    }
}

TEST_ONCE(threads_make_use_and_destroy_their_own_objects) { on_threads(THREADS, do_whole_jobs); }

static void fail_or_not(size_t thread) {
    uint32_t culprit = thread % 2;
    EACH (i, 20) {
        if (culprit == 0) FAILS(UNKNOWN, LAUNCH(NULL, "fail_in", culprit, GRID(1, 1)));
        if (culprit == 1) OK(LAUNCH(NULL, "fail_in", culprit, GRID(1, 1)));
    }
}

TEST_ONCE(a_failure_with_no_queue_goes_to_the_thread_that_launched_it) {
    on_threads(THREADS, fail_or_not);
}

static ol_program_handle_t fresh;
static ol_symbol_handle_t symbols[THREADS];
static atomic_int frees;

static void look_up_and_free(size_t thread) {
    symbols[thread] = symbol(fresh, NAME("count"), OL_SYMBOL_KIND_KERNEL);
    frees += olMemFree(counters) == OL_SUCCESS;
}

TEST_ONCE(threads_that_race_find_one_symbol_and_free_once) {
    counters = pinned(1);
    OK(olCreateProgram(device, image, IMAGE_SIZE, &fresh));
    on_threads(THREADS, look_up_and_free);
    EACH (thread, THREADS) CHECK(symbols[thread] == symbols[0]);
    EQUAL(frees, 1);
    OK(olDestroyProgram(fresh));
}
