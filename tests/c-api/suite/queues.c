// Queues, host functions and events.

#include "suite.h"

TEST(a_queue_and_an_event_know_where_they_belong) {
    ol_event_handle_t event = new_event(queue);
    ol_device_handle_t owner;
    ol_queue_handle_t source;
    OK(olGetQueueInfo(queue, OL_QUEUE_INFO_DEVICE, sizeof owner, &owner));
    OK(olGetEventInfo(event, OL_EVENT_INFO_QUEUE, sizeof source, &source));
    CHECK(owner == device && source == queue);
    OK(olSyncEvent(event));
    OK(olSyncEvent(event));
    CHECK(is_complete(event) && is_empty(queue));
    OK(olDestroyEvent(event));
}

static void double_it(void *word) { *(uint32_t *)word *= 2; }
static void set(void *flag) { *(atomic_bool *)flag = true; }
static void check_null(void *data) { CHECK(!data); }

TEST(host_functions_run_in_order_among_kernels) {
    uint32_t *counter = pinned(1);
    EACH (i, 10) {
        OK(LAUNCH(queue, "count", counter, GRID(1, 1)));
        OK(olLaunchHostFunction(queue, double_it, counter));
    }
    OK(olLaunchHostFunction(queue, check_null, NULL));
    OK(olSyncQueue(queue));
    EQUAL(*counter, 2046);
    OK(olMemFree(counter));
}

TEST(a_blocked_host_function_holds_back_later_work_and_calls_still_return) {
    uint32_t *seen = pinned(4), five = 5;
    ol_symbol_handle_t count = KERNEL("count");
    atomic_bool has_run = false;
    struct gate gate;
    hold(queue, &gate);
    EACH (i, 100) OK(olLaunchKernel(queue, device, count, &seen, sizeof seen, GRID(1, 1)));
    OK(olMemFill(queue, seen + 1, sizeof five, &five, sizeof five));
    OK(olMemcpy(queue, seen + 2, device, seen, device, 2 * sizeof *seen));
    OK(olLaunchHostFunction(queue, set, &has_run));
    ol_event_handle_t event = new_event(queue);
    linger();
    CHECK(!is_empty(queue) && !is_complete(event) && !has_run);
    EACH (i, 4) EQUAL(seen[i], 0);

    // Work goes on with nobody waiting for it.
    gate.is_open = true;
    AWAIT(has_run);
    EACH (i, 4) EQUAL(seen[i], i % 2 ? 5 : 100);
    AWAIT(is_complete(event) && is_empty(queue));
    OK(olDestroyEvent(event));
    OK(olMemFree(seen));
}

TEST(a_blocked_queue_holds_up_no_other) {
    uint32_t *counter = pinned(1);
    ol_queue_handle_t other = new_queue(device);
    struct gate gate;
    hold(queue, &gate);
    OK(LAUNCH(other, "count", counter, GRID(1, 3)));
    OK(olSyncQueue(other));
    OK(LAUNCH(NULL, "count", counter, GRID(1, 4)));
    EQUAL(*counter, 7);
    gate.is_open = true;
    OK(olSyncQueue(queue));
    OK(olDestroyQueue(other));
    OK(olMemFree(counter));
}

TEST(an_event_covers_only_the_work_before_it) {
    uint32_t *counter = pinned(1);
    struct gate gate;
    OK(LAUNCH(queue, "count", counter, GRID(2, 3)));
    ol_event_handle_t event = new_event(queue);
    hold(queue, &gate);
    OK(olSyncEvent(event));
    EQUAL(*counter, 6);
    gate.is_open = true;
    OK(olSyncQueue(queue));
    OK(olDestroyEvent(event));
    OK(olMemFree(counter));
}

static void wait_for_a_queue_of(ol_device_handle_t other) {
    uint32_t *counter = pinned(1);
    ol_queue_handle_t held = new_queue(other);
    struct gate gate;
    hold(held, &gate);
    OK(olLaunchHostFunction(held, double_it, counter));
    ol_event_handle_t events[] = {new_event(queue), new_event(held)};
    OK(olWaitEvents(queue, events, LEN(events)));
    EACH (i, LEN(events)) OK(olDestroyEvent(events[i]));
    OK(LAUNCH(queue, "count", counter, GRID(1, 1)));
    linger();
    CHECK(!is_empty(queue));
    EQUAL(*counter, 0);
    *counter = 10;
    gate.is_open = true;
    OK(olSyncQueue(queue));
    EQUAL(*counter, 21);
    OK(olDestroyQueue(held));
    OK(olMemFree(counter));
}

TEST(a_queue_waits_for_the_events_of_others) {
    wait_for_a_queue_of(device);
    if (sibling) wait_for_a_queue_of(sibling);
}

TEST(an_event_of_another_platform_is_refused) {
    if (device == host) return;
    ol_queue_handle_t other = new_queue(host);
    ol_event_handle_t event = new_event(other);
    FAILS(INVALID_DEVICE, olWaitEvents(queue, &event, 1));
    OK(olDestroyEvent(event));
    OK(olDestroyQueue(other));
}

static void call_the_library(void *data) {
    (void)data;
    FAILS(UNSUPPORTED, olSyncQueue(queue));
    FAILS(UNSUPPORTED, olMemAlloc(device, OL_ALLOC_TYPE_DEVICE, 4, &(void *){0}));
    FAILS(UNSUPPORTED, olInit());
    FAILS(UNSUPPORTED, olShutDown());
}

TEST(a_call_from_a_host_function_is_refused) {
    OK(olLaunchHostFunction(queue, call_the_library, NULL));
    OK(olSyncQueue(queue));
}

TEST(a_chain_of_queues_runs_in_order) {
    ol_queue_handle_t queues[10];
    ol_event_handle_t events[LEN(queues)];
    struct turn turn = {words(OL_ALLOC_TYPE_DEVICE, 1), 0};
    EACH (i, LEN(queues)) {
        queues[i] = new_queue(device);
        OK(olWaitEvents(queues[i], events, i));
        turn.turn = i;
        OK(LAUNCH(queues[i], "take_turn", turn, GRID(1, 1)));
        events[i] = new_event(queues[i]);
    }
    OK(olSyncEvent(events[LEN(queues) - 1]));
    EQUAL(read_word(turn.counter), LEN(queues));
    EACH (i, LEN(queues)) {
        OK(olDestroyQueue(queues[i]));
        OK(olDestroyEvent(events[i]));
    }
    OK(olMemFree(turn.counter));
}

TEST(the_work_and_events_of_a_destroyed_queue_remain) {
    uint32_t *counter = pinned(1);
    ol_queue_handle_t doomed = new_queue(device);
    struct gate gate;
    hold(doomed, &gate);
    OK(LAUNCH(doomed, "count", counter, GRID(1, 9)));
    ol_event_handle_t event = new_event(doomed);
    OK(olDestroyQueue(doomed));
    CHECK(!is_complete(event));
    gate.is_open = true;
    OK(olSyncEvent(event));
    EQUAL(*counter, 9);
    OK(olDestroyEvent(event));
    OK(olMemFree(counter));
}

TEST(null_queues_and_events_are_errors) {
    ol_event_handle_t events[] = {new_event(queue), NULL};
    FAILS(INVALID_NULL_HANDLE, olCreateQueue(NULL, &(ol_queue_handle_t){0}));
    FAILS(INVALID_NULL_POINTER, olCreateQueue(device, NULL));
    FAILS(INVALID_NULL_HANDLE, olSyncQueue(NULL));
    FAILS(INVALID_NULL_HANDLE, olDestroyQueue(NULL));
    FAILS(INVALID_NULL_HANDLE, olLaunchHostFunction(NULL, check_null, NULL));
    FAILS(INVALID_NULL_POINTER, olLaunchHostFunction(queue, NULL, NULL));
    FAILS(INVALID_NULL_HANDLE, olCreateEvent(NULL, &(ol_event_handle_t){0}));
    FAILS(INVALID_NULL_POINTER, olCreateEvent(queue, NULL));
    FAILS(INVALID_NULL_HANDLE, olSyncEvent(NULL));
    FAILS(INVALID_NULL_HANDLE, olDestroyEvent(NULL));
    FAILS(INVALID_NULL_HANDLE, olWaitEvents(NULL, events, 1));
    FAILS(INVALID_NULL_POINTER, olWaitEvents(queue, NULL, 1));
    FAILS(INVALID_NULL_HANDLE, olWaitEvents(queue, events, 2));
    OK(olDestroyEvent(events[0]));
}
