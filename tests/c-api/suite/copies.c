// Copies and fills.

#include "suite.h"

enum { COUNT = 1000, SIZE = COUNT * sizeof(uint32_t) };

// With no queue, nothing waits but the copies themselves.
static void copy_there_and_back(ol_queue_handle_t on, ol_alloc_type_t type) {
    uint32_t from[COUNT], back[COUNT] = {0};
    uint32_t *first = words(type, COUNT), *second = words(type, COUNT);
    EACH (i, COUNT) from[i] = i + 1;
    OK(olMemcpy(on, first, device, from, host, SIZE));
    OK(olMemcpy(on, second + 10, device, first + 20, device, 30 * sizeof *first));
    OK(olMemcpy(on, back, host, second, device, SIZE));
    if (on) OK(olSyncQueue(on));
    EACH (i, COUNT) EQUAL(back[i], i >= 10 && i < 40 ? i + 11 : 0);
    OK(olMemFree(first));
    OK(olMemFree(second));
}

TEST(copies_on_a_queue_keep_their_order) {
    EACH (type, OL_ALLOC_TYPE_LAST) copy_there_and_back(queue, type);
}

TEST(a_copy_with_no_queue_is_complete_on_return) {
    EACH (type, OL_ALLOC_TYPE_LAST) copy_there_and_back(NULL, type);
    char text[6] = "";
    OK(olMemcpy(NULL, text, host, "hello", host, sizeof text));
    CHECK(strcmp(text, "hello") == 0);
}

TEST(memory_is_copied_between_devices) {
    ol_device_handle_t others[] = {host, sibling, stranger};
    EACH (i, LEN(others)) {
        if (!others[i]) continue;
        void *there;
        uint32_t *here = words(OL_ALLOC_TYPE_DEVICE, 2), value = 77;
        OK(olMemAlloc(others[i], OL_ALLOC_TYPE_DEVICE, sizeof value, &there));
        OK(olMemcpy(NULL, here, device, &value, host, sizeof value));
        OK(olMemcpy(NULL, there, others[i], here, device, sizeof value));
        OK(olMemcpy(queue, here + 1, device, there, others[i], sizeof value));
        OK(olSyncQueue(queue));
        EQUAL(read_word(here + 1), 77);
        OK(olMemFree(there));
        OK(olMemFree(here));
    }
}

TEST(a_bad_copy_is_an_error) {
    uint32_t own[8] = {0}, *memory = words(OL_ALLOC_TYPE_DEVICE, 4);
    OK(olMemcpy(queue, memory, device, own, host, 0));
    FAILS(INVALID_NULL_HANDLE, olMemcpy(queue, memory, NULL, own, host, 4));
    FAILS(INVALID_NULL_HANDLE, olMemcpy(queue, memory, device, own, NULL, 4));
    FAILS(INVALID_NULL_POINTER, olMemcpy(queue, NULL, device, own, host, 4));
    FAILS(INVALID_NULL_POINTER, olMemcpy(queue, memory, device, NULL, host, 4));
    FAILS(INVALID_ARGUMENT, olMemcpy(queue, memory + 1, device, memory, device, 8));
    if (device != host) FAILS(INVALID_ARGUMENT, olMemcpy(queue, own, host, own + 4, host, 4));
    if (sibling) FAILS(INVALID_DEVICE, olMemcpy(NULL, own, host, memory, sibling, 4));
    FAILS(INVALID_SIZE, olMemcpy(queue, memory, device, own, host, 17));
    FAILS(INVALID_SIZE, olMemcpy(NULL, own, host, memory + 3, device, 5));
    FAILS(INVALID_SIZE, olMemcpy(NULL, own, host, memory + 3, device, SIZE_MAX));
    OK(olMemFree(memory));
}

TEST(a_fill_repeats_a_pattern_of_any_size_at_any_offset) {
    const size_t sizes[] = {1, 2, 3, 4, 8, 16, 17, 129};
    unsigned char pattern[129], back[SIZE];
    EACH (type, OL_ALLOC_TYPE_LAST)
        EACH (i, LEN(sizes))
            EACH (offset, 2) {
                ol_queue_handle_t on = (i + offset) % 2 ? queue : NULL;
                unsigned char *memory = (unsigned char *)words(type, COUNT);
                size_t size = sizes[i], filled = 21 * size;
                EACH (j, size) pattern[j] = j + 1;
                OK(olMemFill(on, memory + offset, size, pattern, filled));
                OK(olMemcpy(on, back, host, memory, device, SIZE));
                if (on) OK(olSyncQueue(on));
                EACH (j, SIZE) EQUAL(back[j], j - offset < filled ? (j - offset) % size + 1 : 0);
                OK(olMemFree(memory));
            }
}

TEST(a_pattern_is_copied_at_the_call) {
    uint32_t *memory = pinned(30), pattern[3] = {1, 2, 3};
    struct gate gate;
    hold(queue, &gate);
    OK(olMemFill(queue, memory, sizeof pattern, pattern, 30 * sizeof *memory));
    memset(pattern, 0, sizeof pattern);
    gate.is_open = true;
    OK(olSyncQueue(queue));
    EACH (i, 30) EQUAL(memory[i], i % 3 + 1);
    OK(olMemFree(memory));
}

TEST(a_bad_fill_is_an_error) {
    uint32_t pattern = 1, *memory = words(OL_ALLOC_TYPE_DEVICE, 4);
    OK(olMemFill(queue, memory, 4, &pattern, 0));
    FAILS(INVALID_NULL_POINTER, olMemFill(queue, NULL, 4, &pattern, 16));
    FAILS(INVALID_NULL_POINTER, olMemFill(queue, memory, 4, NULL, 16));
    FAILS(INVALID_SIZE, olMemFill(queue, memory, 4, &pattern, 15));
    FAILS(INVALID_SIZE, olMemFill(queue, memory, 0, &pattern, 16));
    FAILS(INVALID_SIZE, olMemFill(queue, memory + 1, 4, &pattern, 16));
    FAILS(INVALID_ARGUMENT, olMemFill(NULL, &(uint32_t){0}, 4, &pattern, 4));
    if (sibling) {
        ol_queue_handle_t other = new_queue(sibling);
        FAILS(INVALID_DEVICE, olMemFill(other, memory, 4, &pattern, 16));
        OK(olDestroyQueue(other));
    }
    OK(olSyncQueue(queue));
    EACH (i, 4) EQUAL(read_word(memory + i), 0);
    OK(olMemFree(memory));
}
