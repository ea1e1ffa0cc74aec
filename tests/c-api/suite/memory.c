// Allocations, and memory that the program registers.

#include "suite.h"

TEST(any_pointer_into_an_allocation_describes_it) {
    enum { SIZE = 1001 };
    for (ol_alloc_type_t type = 0; type < OL_ALLOC_TYPE_LAST; type++) {
        void *memory;
        OK(olMemAlloc(device, type, SIZE, &memory));
        EQUAL((uintptr_t)memory % 256, 0);
        const size_t offsets[] = {0, 1, 500, SIZE - 1};
        size_t size;
        EACH (i, LEN(offsets)) {
            const char *inside = (char *)memory + offsets[i];
            ol_device_handle_t owner;
            ol_alloc_type_t found;
            void *base;
            OK(olGetMemInfo(inside, OL_MEM_INFO_DEVICE, sizeof owner, &owner));
            OK(olGetMemInfo(inside, OL_MEM_INFO_BASE, sizeof base, &base));
            OK(olGetMemInfo(inside, OL_MEM_INFO_SIZE, sizeof size, &size));
            OK(olGetMemInfo(inside, OL_MEM_INFO_TYPE, sizeof found, &found));
            CHECK(owner == device && base == memory && size == SIZE && found == type);
            OK(olGetMemInfoSize(inside, OL_MEM_INFO_BASE, &size));
        }
        FAILS(NOT_FOUND, olGetMemInfo((char *)memory + SIZE, OL_MEM_INFO_SIZE, sizeof size, &size));
        FAILS(NOT_FOUND, olGetMemInfoSize((char *)memory - 1, OL_MEM_INFO_SIZE, &size));
        FAILS(NOT_FOUND, olGetMemInfoSize(&size, OL_MEM_INFO_SIZE, &size));
        OK(olMemFree(memory));
        FAILS(NOT_FOUND, olGetMemInfo(memory, OL_MEM_INFO_SIZE, sizeof size, &size));
    }
}

TEST(allocations_of_several_devices_do_not_overlap) {
    void *memory[60];
    EACH (i, LEN(memory)) OK(olMemAlloc(i % 2 ? host : device, i % 3, 1 + 37 * i, &memory[i]));
    EACH (i, LEN(memory)) {
        void *base;
        OK(olGetMemInfo((char *)memory[i] + 37 * i, OL_MEM_INFO_BASE, sizeof base, &base));
        CHECK(base == memory[i]);
    }
    EACH (i, LEN(memory)) OK(olMemFree(memory[i * 7 % LEN(memory)]));
}

TEST(the_host_and_a_kernel_share_host_and_managed_memory) {
    uint32_t *from = words(OL_ALLOC_TYPE_HOST, 100), *to = words(OL_ALLOC_TYPE_MANAGED, 100);
    EACH (i, 100) from[i] = i;
    struct step step = {from, to, 5, 100};
    OK(LAUNCH(queue, "triple_and_add", step, GRID(2, 64)));
    OK(olSyncQueue(queue));
    EACH (i, 100) EQUAL(to[i], 3 * i + 5);
    OK(olMemFree(from));
    OK(olMemFree(to));
}

TEST(a_bad_allocation_is_an_error) {
    void *memory;
    FAILS(INVALID_NULL_HANDLE, olMemAlloc(NULL, OL_ALLOC_TYPE_DEVICE, 4, &memory));
    FAILS(INVALID_NULL_POINTER, olMemAlloc(device, OL_ALLOC_TYPE_DEVICE, 4, NULL));
    FAILS(INVALID_SIZE, olMemAlloc(device, OL_ALLOC_TYPE_DEVICE, 0, &memory));
    FAILS(INVALID_ENUMERATION, olMemAlloc(device, OL_ALLOC_TYPE_LAST, 4, &memory));
    FAILS(INVALID_ENUMERATION, olMemAlloc(device, (ol_alloc_type_t)-1, 4, &memory));
    for (ol_alloc_type_t type = 0; type < OL_ALLOC_TYPE_LAST; type++) {
        FAILS(OUT_OF_RESOURCES, olMemAlloc(device, type, (size_t)1 << 60, &memory));
        FAILS(OUT_OF_RESOURCES, olMemAlloc(device, type, SIZE_MAX, &memory));
    }
}

TEST(a_bad_free_is_an_error) {
    uint32_t local, *memory = words(OL_ALLOC_TYPE_DEVICE, 4);
    FAILS(INVALID_NULL_POINTER, olMemFree(NULL));
    FAILS(INVALID_ARGUMENT, olMemFree(&local));
    FAILS(INVALID_ARGUMENT, olMemFree(memory + 1));
    OK(olMemFree(memory));
    FAILS(INVALID_ARGUMENT, olMemFree(memory));
}

TEST(memory_that_is_freed_early_lasts_until_its_work_is_done) {
    enum { COUNT = 1 << 14 };
    uint32_t *scratch = words(OL_ALLOC_TYPE_DEVICE, COUNT), *result = pinned(COUNT), seven = 7;
    struct step step = {scratch, result, 0, COUNT};
    OK(olMemFill(queue, scratch, sizeof seven, &seven, COUNT * sizeof seven));
    OK(LAUNCH(queue, "triple_and_add", step, GRID(COUNT / 64, 64)));
    OK(olMemFree(scratch));
    uint32_t *next = words(OL_ALLOC_TYPE_DEVICE, COUNT);
    OK(olSyncQueue(queue));
    EACH (i, COUNT) EQUAL(result[i], 21);
    EQUAL(read_word(next), 0);
    OK(olMemFree(next));
    OK(olMemFree(result));
}

TEST(registered_memory_is_copied_and_used_by_kernels) {
    enum { COUNT = 2048, SIZE = COUNT * sizeof(uint32_t) };
    uint32_t *own = aligned_alloc(4096, SIZE), *on_device = words(OL_ALLOC_TYPE_DEVICE, COUNT);
    EACH (i, COUNT) own[i] = i;
    void *registered = NULL;
    OK(olMemRegister(device, own, SIZE, 0, &registered));
    struct step step = {on_device, registered, 1, COUNT};
    OK(olMemcpy(queue, on_device, device, registered, host, SIZE));
    OK(LAUNCH(queue, "triple_and_add", step, GRID(COUNT / 64, 64)));
    OK(olSyncQueue(queue));
    OK(olMemUnregister(device, own));
    EACH (i, COUNT) EQUAL(own[i], 3 * i + 1);
    OK(olMemFree(on_device));
    free(own);
}

TEST(registrations_are_counted_and_may_not_straddle) {
    static _Alignas(4096) char own[3 * 4096];
    void *whole, *part;
    OK(olMemRegister(device, own, 8192, 0, &whole));
    OK(olMemRegister(device, own, 8192, 0, &part));
    CHECK(part == whole);
    OK(olMemRegister(device, own + 100, 50, 0, &part));
    CHECK(part == (char *)whole + 100);
    FAILS(INVALID_ARGUMENT, olMemRegister(device, own + 4096, 8192, 0, &part));
    OK(olMemUnregister(device, own + 100));
    OK(olMemUnregister(device, own));
    OK(olMemUnregister(device, own));
    FAILS(INVALID_ARGUMENT, olMemUnregister(device, own));
}

TEST(a_bad_registration_is_an_error) {
    char own[64];
    void *registered;
    FAILS(INVALID_NULL_HANDLE, olMemRegister(NULL, own, sizeof own, 0, &registered));
    FAILS(INVALID_NULL_POINTER, olMemRegister(device, NULL, sizeof own, 0, &registered));
    FAILS(INVALID_NULL_POINTER, olMemRegister(device, own, sizeof own, 0, NULL));
    FAILS(INVALID_SIZE, olMemRegister(device, own, 0, 0, &registered));
    FAILS(INVALID_SIZE, olMemRegister(device, own, SIZE_MAX, 0, &registered));
    FAILS(INVALID_NULL_HANDLE, olMemUnregister(NULL, own));
    FAILS(INVALID_NULL_POINTER, olMemUnregister(device, NULL));
}
