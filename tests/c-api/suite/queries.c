// What all six pairs of `Info` and `InfoSize` functions have in common.

#include "suite.h"

// The size of a key whose value is a string.
enum { TEXT = 0 };
enum { ROOM = 512, UNTOUCHED = 0xa5 };

static void check_untouched(const unsigned char *value, size_t from) {
    EACH (i, ROOM - from) EQUAL(value[from + i], UNTOUCHED);
}

// Checks each key against `sizes`, and then each kind of bad argument. `null` is the code for a
// null object. A value is written one byte in, since nothing says that it is aligned.
#define CHECK_QUERIES(Object, object, key_t, last, sizes, null)                                \
    do {                                                                                       \
        unsigned char room[1 + ROOM], *value = room + 1;                                       \
        size_t size;                                                                           \
        EQUAL(LEN(sizes), last);                                                               \
        for (key_t key = 0; key < last; key++) {                                               \
            memset(value, UNTOUCHED, ROOM);                                                    \
            OK(olGet##Object##InfoSize(object, key, &size));                                   \
            CHECK(size > 0 && size <= ROOM);                                                   \
            FAILS(INVALID_SIZE, olGet##Object##Info(object, key, 0, value));                   \
            FAILS(INVALID_SIZE, olGet##Object##Info(object, key, size - 1, value));            \
            check_untouched(value, 0);                                                         \
            OK(olGet##Object##Info(object, key, size, value));                                 \
            OK(olGet##Object##Info(object, key, ROOM, value));                                 \
            check_untouched(value, size);                                                      \
            EQUAL(size, sizes[key] == TEXT ? strlen((char *)value) + 1 : sizes[key]);          \
        }                                                                                      \
        key_t bad_keys[] = {last, (key_t)0x7fffffff, (key_t) - 1};                             \
        EACH (i, LEN(bad_keys)) {                                                              \
            FAILS(INVALID_ENUMERATION, olGet##Object##Info(object, bad_keys[i], ROOM, value)); \
            FAILS(INVALID_ENUMERATION, olGet##Object##InfoSize(object, bad_keys[i], &size));   \
        }                                                                                      \
        FAILS(INVALID_NULL_POINTER, olGet##Object##Info(object, 0, ROOM, NULL));               \
        FAILS(INVALID_NULL_POINTER, olGet##Object##InfoSize(object, 0, NULL));                 \
        FAILS(null, olGet##Object##Info(NULL, 0, ROOM, value));                                \
        FAILS(null, olGet##Object##InfoSize(NULL, 0, &size));                                  \
    } while (0)

#define POINTER sizeof(void *)

TEST(platform_queries_check_their_arguments) {
    const size_t sizes[] = {TEXT, TEXT, TEXT, sizeof(ol_platform_backend_t)};
    ol_platform_handle_t platform = platform_of(device);
    CHECK_QUERIES(Platform, platform, ol_platform_info_t, OL_PLATFORM_INFO_LAST, sizes,
                  INVALID_NULL_HANDLE);
}

// The library's `OL_DEVICE_INFO_LAST`, which is above that of LLVM 22's header.
#define DEVICE_KEYS 33

TEST(device_queries_check_their_arguments) {
    size_t sizes[DEVICE_KEYS];
    EACH (key, LEN(sizes))
        sizes[key] = key <= OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF ? sizeof(uint32_t) : sizeof(bool);
    for (int key = OL_DEVICE_INFO_NAME; key <= OL_DEVICE_INFO_DRIVER_VERSION; key++)
        sizes[key] = TEXT;
    sizes[OL_DEVICE_INFO_PLATFORM] = POINTER;
    sizes[OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE_PER_DIMENSION] = sizeof(ol_dimensions_t);
    sizes[OL_DEVICE_INFO_MAX_WORK_SIZE_PER_DIMENSION] = sizeof(ol_dimensions_t);
    sizes[OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE] = sizeof(uint64_t);
    sizes[OL_DEVICE_INFO_GLOBAL_MEM_SIZE] = sizeof(uint64_t);
    sizes[OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE] = sizeof(uint64_t);
    CHECK_QUERIES(Device, device, ol_device_info_t, DEVICE_KEYS, sizes, INVALID_NULL_HANDLE);
}

TEST(memory_queries_check_their_arguments) {
    const size_t sizes[] = {POINTER, POINTER, sizeof(size_t), sizeof(ol_alloc_type_t)};
    uint32_t *memory = words(OL_ALLOC_TYPE_DEVICE, 4);
    CHECK_QUERIES(Mem, memory, ol_mem_info_t, OL_MEM_INFO_LAST, sizes, INVALID_NULL_POINTER);
    OK(olMemFree(memory));
}

TEST(queue_queries_check_their_arguments) {
    const size_t sizes[] = {POINTER, sizeof(bool)};
    CHECK_QUERIES(Queue, queue, ol_queue_info_t, OL_QUEUE_INFO_LAST, sizes, INVALID_NULL_HANDLE);
}

TEST(event_queries_check_their_arguments) {
    const size_t sizes[] = {POINTER, sizeof(bool)};
    ol_event_handle_t event = new_event(queue);
    CHECK_QUERIES(Event, event, ol_event_info_t, OL_EVENT_INFO_LAST, sizes, INVALID_NULL_HANDLE);
    OK(olDestroyEvent(event));
}

TEST(symbol_queries_check_their_arguments) {
    const size_t sizes[] = {sizeof(ol_symbol_kind_t), POINTER, sizeof(size_t)};
    ol_symbol_handle_t weights = VARIABLE("WEIGHTS");
    CHECK_QUERIES(Symbol, weights, ol_symbol_info_t, OL_SYMBOL_INFO_LAST, sizes,
                  INVALID_NULL_HANDLE);
}
