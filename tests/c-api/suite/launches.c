// Launches: their arguments, their shapes, shared memory and failures.

#include "suite.h"

TEST(arguments_are_taken_with_and_without_tail_padding) {
    const size_t unpadded = offsetof(struct store, value) + sizeof(uint16_t);
    const size_t sizes[] = {unpadded, sizeof(struct store)};
    uint32_t *to = pinned(1);
    EACH (i, LEN(sizes)) {
        // The copy is not aligned, and a memory checker sees any read past its end.
        struct store store = {to, 60000 + i};
        char *room = malloc(1 + sizes[i]), *exact = memcpy(room + 1, &store, sizes[i]);
        OK(olLaunchKernel(NULL, device, KERNEL("store_short"), exact, sizes[i], GRID(1, 1)));
        EQUAL(*to, 60000 + i);
        free(room);
    }
    struct store twice[2] = {{to, 1}, {to, 1}};
    const size_t wrong[] = {0, unpadded - 1, sizeof *twice + 1};
    EACH (i, LEN(wrong)) {
        FAILS(INVALID_SIZE,
              olLaunchKernel(NULL, device, KERNEL("store_short"), twice, wrong[i], GRID(1, 1)));
    }
    OK(olMemFree(to));
}

TEST(arguments_are_laid_out_as_a_c_struct) {
    struct {
        uint8_t byte;
        uint64_t wide;
        uint16_t half;
        struct {
            uint32_t words[3];
        } triple;
        double real;
        uint64_t *seen;
    } arguments = {200, UINT64_MAX - 1, 40000, {{4, 5, 6}}, 1e15, (uint64_t *)pinned(14)};
    const uint64_t expected[] = {200, UINT64_MAX - 1, 40000, 4, 5, 6, 1000000000000000};
    OK(LAUNCH(NULL, "echo", arguments, GRID(1, 1)));
    EACH (i, LEN(expected)) EQUAL(arguments.seen[i], expected[i]);
    OK(olMemFree(arguments.seen));
}

TEST(arguments_and_sizes_are_copied_at_the_call) {
    uint32_t *to = pinned(20);
    struct store store;
    ol_kernel_launch_size_args_t sizes = *GRID(1, 1);
    struct gate gate;
    hold(queue, &gate);
    EACH (i, 20) {
        store = (struct store){to + i, i + 1};
        OK(LAUNCH(queue, "store_short", store, &sizes));
    }
    memset(&store, 0, sizeof store);
    memset(&sizes, 0, sizeof sizes);
    gate.is_open = true;
    OK(olSyncQueue(queue));
    EACH (i, 20) EQUAL(to[i], i + 1);
    OK(olMemFree(to));
}

TEST(a_grid_has_up_to_three_dimensions) {
    const ol_kernel_launch_size_args_t shapes[] = {
        {1, {3, 1, 1}, {33, 1, 1}, 0},
        {2, {2, 5, 1}, {16, 3, 1}, 0},
        {3, {2, 3, 4}, {5, 2, 3}, 0},
    };
    EACH (i, LEN(shapes)) {
        ol_dimensions_t grid = shapes[i].NumGroups, block = shapes[i].GroupSize;
        size_t width = grid.x * block.x, height = grid.y * block.y, depth = grid.z * block.z;
        uint32_t *places = pinned(width * height * depth + 1), *next = places;
        OK(LAUNCH(NULL, "write_places", places, &shapes[i]));
        EACH (z, depth)
            EACH (y, height)
                EACH (x, width) EQUAL(*next++, 10000 * z + 100 * y + x);
        EQUAL(*next, 0);
        OK(olMemFree(places));
    }
}

TEST(the_sizes_of_unused_dimensions_can_be_left_out) {
    uint32_t *counter = pinned(1);
    ol_kernel_launch_size_args_t sizes = {.Dimensions = 1, .NumGroups.x = 3, .GroupSize.x = 5};
    OK(LAUNCH(NULL, "count", counter, &sizes));
    EQUAL(*counter, 15);
    OK(olMemFree(counter));
}

TEST(a_grid_of_no_blocks_runs_nothing) {
    uint32_t *counter = pinned(1);
    OK(LAUNCH(NULL, "count", counter, GRID(0, 32)));
    EQUAL(*counter, 0);
    OK(olMemFree(counter));
}

static uint32_t *counting_to_256(void) {
    uint32_t *values = pinned(256);
    EACH (i, 256) values[i] = i;
    return values;
}

static void check_reversed_by_64(uint32_t *values) {
    EACH (i, 256) EQUAL(values[i], i ^ 63);
    OK(olMemFree(values));
}

TEST(a_block_has_static_shared_memory) {
    uint32_t *values = counting_to_256();
    OK(LAUNCH(NULL, "reverse", values, GRID(4, 64)));
    check_reversed_by_64(values);
}

TEST(a_block_has_as_much_dynamic_shared_memory_as_the_device_reports) {
    uint64_t most;
    OK(olGetDeviceInfo(device, OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE, sizeof most, &most));
    CHECK(most >= 48 << 10);
    const size_t bytes[] = {256, most};
    struct {
        uint32_t *values;
        uint32_t words;
    } arguments;
    ol_kernel_launch_size_args_t sizes = *GRID(4, 64);
    EACH (i, LEN(bytes)) {
        arguments.values = counting_to_256();
        arguments.words = bytes[i] / sizeof(uint32_t);
        sizes.DynSharedMemory = bytes[i];
        OK(LAUNCH(NULL, "reverse_dynamic", arguments, &sizes));
        check_reversed_by_64(arguments.values);
    }
    const size_t too_many[] = {most + 1, ((size_t)1 << 32) + 256, SIZE_MAX};
    EACH (i, LEN(too_many)) {
        sizes.DynSharedMemory = too_many[i];
        FAILS(INVALID_SIZE, LAUNCH(NULL, "reverse_dynamic", arguments, &sizes));
    }
}

TEST(a_kernel_that_fails_is_an_error_from_the_next_wait_and_later_work_runs) {
    uint32_t culprit = 70, *counter = pinned(1);
    OK(LAUNCH(queue, "fail_in", culprit, GRID(2, 64)));
    OK(LAUNCH(queue, "count", counter, GRID(1, 5)));
    const char *details = FAILS(UNKNOWN, olSyncQueue(queue))->Details;
    CONTAINS(details, "fail_in");
    if (*KERNEL_PREFIX) CONTAINS(details, "this is the culprit");
    OK(olSyncQueue(queue));
    EQUAL(*counter, 5);

    OK(LAUNCH(queue, "fail_in", culprit, GRID(2, 64)));
    ol_event_handle_t event = new_event(queue);
    FAILS_SAYING(UNKNOWN, "fail_in", olSyncEvent(event));
    FAILS_SAYING(UNKNOWN, "fail_in", LAUNCH(NULL, "fail_in", culprit, GRID(2, 64)));
    OK(LAUNCH(NULL, "fail_in", culprit, GRID(1, 64)));
    OK(olDestroyEvent(event));
    OK(olMemFree(counter));
}

TEST(a_bad_launch_is_an_error) {
    ol_symbol_handle_t nothing = KERNEL("nothing");
    const ol_kernel_launch_size_args_t *one = GRID(1, 1);
    OK(olLaunchKernel(queue, device, nothing, NULL, 0, one));
    FAILS(INVALID_NULL_HANDLE, olLaunchKernel(queue, NULL, nothing, NULL, 0, one));
    FAILS(INVALID_NULL_HANDLE, olLaunchKernel(queue, device, NULL, NULL, 0, one));
    FAILS(INVALID_NULL_POINTER, olLaunchKernel(queue, device, nothing, NULL, 0, NULL));
    FAILS(INVALID_ARGUMENT, olLaunchKernel(queue, device, KERNEL("count"), NULL, 8, one));
    FAILS(SYMBOL_KIND, olLaunchKernel(queue, device, VARIABLE("WEIGHTS"), NULL, 0, one));
    const ol_kernel_launch_size_args_t shapes[] = {
        {1, {1, 1, 1}, {0, 1, 1}, 0},
        {2, {1, 1, 1}, {64, 64, 1}, 0},
        {3, {1, 1, 1}, {1u << 31, 2, 1u << 31}, 0},
        {3, {UINT32_MAX, UINT32_MAX, UINT32_MAX}, {1, 1, 1}, 0},
    };
    EACH (i, LEN(shapes))
        FAILS(INVALID_SIZE, olLaunchKernel(queue, device, nothing, NULL, 0, &shapes[i]));
}

TEST(a_queue_and_a_kernel_must_be_of_the_launchs_device) {
    if (!stranger) return;
    ol_queue_handle_t other = new_queue(stranger);
    ol_symbol_handle_t nothing = KERNEL("nothing");
    FAILS(INVALID_DEVICE, olLaunchKernel(other, device, nothing, NULL, 0, GRID(1, 1)));
    FAILS(INVALID_DEVICE, olLaunchKernel(queue, stranger, nothing, NULL, 0, GRID(1, 1)));
    FAILS(INVALID_DEVICE, olLaunchKernel(other, stranger, nothing, NULL, 0, GRID(1, 1)));
    FAILS(INVALID_DEVICE, olLaunchKernel(NULL, stranger, nothing, NULL, 0, GRID(1, 1)));
    FAILS(INVALID_DEVICE, olCalculateOptimalOccupancy(stranger, nothing, 0, &(size_t){0}));
    OK(olDestroyQueue(other));
}

TEST(the_suggested_block_can_be_launched) {
    ol_symbol_handle_t count = KERNEL("count");
    uint32_t *counter = pinned(1);
    size_t threads = 0;
    EACH (shared_bytes, 2) {
        OK(olCalculateOptimalOccupancy(device, count, 16 * shared_bytes, &threads));
        CHECK(threads >= 32);
        *counter = 0;
        OK(LAUNCH(NULL, "count", counter, GRID(1, threads)));
        EQUAL(*counter, threads);
    }
    FAILS(INVALID_NULL_HANDLE, olCalculateOptimalOccupancy(NULL, count, 0, &threads));
    FAILS(INVALID_NULL_HANDLE, olCalculateOptimalOccupancy(device, NULL, 0, &threads));
    FAILS(INVALID_NULL_POINTER, olCalculateOptimalOccupancy(device, count, 0, NULL));
    FAILS(SYMBOL_KIND, olCalculateOptimalOccupancy(device, VARIABLE("WEIGHTS"), 0, &threads));
    FAILS(INVALID_SIZE, olCalculateOptimalOccupancy(device, count, (size_t)1 << 32, &threads));
    OK(olMemFree(counter));
}
