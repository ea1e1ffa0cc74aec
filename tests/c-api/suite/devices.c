// Finding devices, and what they say of themselves.

#include "suite.h"

#include <unistd.h>

#define GET(of, key, value) OK(olGetDeviceInfo(of, OL_DEVICE_INFO_##key, sizeof(value), &(value)))

struct visit {
    size_t count, limit;
    ol_device_handle_t devices[64];
    char uids[64][128];
};

static bool visit(ol_device_handle_t found, void *data) {
    struct visit *seen = data;
    // The callback may call the library.
    GET(found, UID, seen->uids[seen->count]);
    seen->devices[seen->count] = found;
    return ++seen->count < seen->limit;
}

TEST(each_device_is_visited_once_and_keeps_its_handle) {
    struct visit first = {.limit = 64}, second = {.limit = 64};
    OK(olIterateDevices(visit, &first));
    OK(olIterateDevices(visit, &second));
    CHECK(first.count >= 1u + (device != host));
    EQUAL(second.count, first.count);
    EACH (i, first.count) {
        CHECK(second.devices[i] == first.devices[i] && *first.uids[i]);
        EACH (j, i)
            CHECK(first.devices[j] != first.devices[i] && strcmp(first.uids[j], first.uids[i]));
    }
}

TEST(the_callback_can_end_the_visit) {
    struct visit seen = {.limit = 1};
    OK(olIterateDevices(visit, &seen));
    EQUAL(seen.count, 1);
    FAILS(INVALID_NULL_POINTER, olIterateDevices(NULL, NULL));
}

TEST(a_device_describes_itself) {
    ol_device_type_t type;
    GET(device, TYPE, type);
    switch (backend_of(device)) {
    case OL_PLATFORM_BACKEND_CUDA:
    case OL_PLATFORM_BACKEND_AMDGPU:
        EQUAL(type, OL_DEVICE_TYPE_GPU);
        break;
    default:
        EQUAL(type, device == host ? OL_DEVICE_TYPE_HOST : OL_DEVICE_TYPE_CPU);
    }

    char text[256];
    for (ol_device_info_t key = OL_DEVICE_INFO_NAME; key <= OL_DEVICE_INFO_DRIVER_VERSION; key++) {
        OK(olGetDeviceInfo(device, key, sizeof text, text));
        CHECK(*text);
    }
    for (ol_platform_info_t key = OL_PLATFORM_INFO_NAME; key <= OL_PLATFORM_INFO_VERSION; key++) {
        OK(olGetPlatformInfo(platform_of(device), key, sizeof text, text));
        CHECK(*text);
    }

    uint32_t number;
    GET(device, VENDOR_ID, number);
    if (backend_of(device) == OL_PLATFORM_BACKEND_CUDA) EQUAL(number, 0x10de);
    if (backend_of(device) == OL_PLATFORM_BACKEND_AMDGPU) EQUAL(number, 0x1022);
    GET(device, ADDRESS_BITS, number);
    EQUAL(number, 64);
    GET(device, NUM_COMPUTE_UNITS, number);
    CHECK(number > 0);
    GET(device, NATIVE_VECTOR_WIDTH_FLOAT, number);
    CHECK(number > 0);

    ol_device_fp_capability_flags_t flags, needed = OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_NEAREST |
                                                    OL_DEVICE_FP_CAPABILITY_FLAG_INF_NAN;
    GET(device, SINGLE_FP_CONFIG, flags);
    EQUAL(flags & needed, needed);
    GET(device, DOUBLE_FP_CONFIG, flags);
    EQUAL(flags & needed, needed);
}

TEST(the_limits_that_a_device_reports_are_the_ones_it_has) {
    uint32_t threads, all_threads;
    ol_dimensions_t block, grid;
    GET(device, MAX_WORK_GROUP_SIZE, threads);
    GET(device, MAX_WORK_GROUP_SIZE_PER_DIMENSION, block);
    GET(device, MAX_WORK_SIZE, all_threads);
    GET(device, MAX_WORK_SIZE_PER_DIMENSION, grid);
    EQUAL(threads, 1024);
    CHECK(block.x == threads && block.y <= threads && block.z <= threads && block.z >= 64);
    CHECK(all_threads > threads && grid.x > block.x && grid.y > block.y && grid.z > block.z);

    uint32_t *counter = pinned(1);
    OK(LAUNCH(NULL, "count", counter, GRID(1, threads)));
    EQUAL(*counter, threads);
    FAILS(INVALID_SIZE, LAUNCH(NULL, "count", counter, GRID(1, threads + 1)));
    OK(olMemFree(counter));

    uint64_t most, all;
    GET(device, MAX_MEM_ALLOC_SIZE, most);
    GET(device, GLOBAL_MEM_SIZE, all);
    CHECK(most >= 1 << 28 && most <= all);
}

TEST(the_host_has_its_real_properties) {
    ol_device_type_t type;
    uint32_t units, floats;
    uint64_t memory;
    GET(host, TYPE, type);
    GET(host, NUM_COMPUTE_UNITS, units);
    GET(host, NATIVE_VECTOR_WIDTH_FLOAT, floats);
    GET(host, GLOBAL_MEM_SIZE, memory);
    EQUAL(type, OL_DEVICE_TYPE_HOST);
    CHECK(floats >= 4);
    // A control group may allow less than the machine has.
    CHECK(units >= 1 && (units <= sysconf(_SC_NPROCESSORS_ONLN) || getenv("OFFLOAD_HOST_THREADS")));
    CHECK(memory >= 1 << 28 &&
          memory <= (uint64_t)(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)));

#ifdef __x86_64__
    static char processors[1 << 14];
    char name[256];
    FILE *file = fopen("/proc/cpuinfo", "r");
    CHECK(fread(processors, 1, sizeof processors - 1, file) > 0);
    fclose(file);
    GET(host, PRODUCT_NAME, name);
    CONTAINS(processors, name);
#endif
}
