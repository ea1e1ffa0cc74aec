// Runs `saxpy` from the image that the command line names.

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include <OffloadAPI.h>

enum { COUNT = 1000, BLOCK = 256 };

// Success is null. An error is never freed.
static void check(ol_result_t error) {
    if (error) {
        fprintf(stderr, "%s\n", error->Details);
        exit(1);
    }
}

// The first device is a GPU if there is one, or the one that `OFFLOAD_DEVICE` names.
static bool take_first(ol_device_handle_t device, void *chosen) {
    *(ol_device_handle_t *)chosen = device;
    return false;
}

static ol_program_handle_t load(ol_device_handle_t device, const char *path) {
    FILE *file = fopen(path, "rb");
    long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    void *bytes = size > 0 ? malloc(size) : NULL;
    if (!bytes || fseek(file, 0, SEEK_SET) != 0 || fread(bytes, size, 1, file) != 1) {
        fprintf(stderr, "cannot read an image from %s\n", path);
        exit(1);
    }
    fclose(file);
    ol_program_handle_t program;
    check(olCreateProgram(device, bytes, size, &program));
    free(bytes);
    return program;
}

int main(int argc, char **argv) {
    ol_device_handle_t device = NULL;
    ol_queue_handle_t queue;
    ol_symbol_handle_t saxpy;
    check(olInit());
    check(olIterateDevices(take_first, &device));
    check(olCreateQueue(device, &queue));
    ol_program_handle_t program = load(device, argc > 1 ? argv[1] : "saxpy.image");
    check(olGetSymbol(program, "saxpy", OL_SYMBOL_KIND_KERNEL, &saxpy));

    // Both the host and the device can use managed memory.
    void *memory;
    check(olMemAlloc(device, OL_ALLOC_TYPE_MANAGED, 2 * COUNT * sizeof(float), &memory));
    float *x = memory, *y = x + COUNT;
    for (int i = 0; i < COUNT; i++) x[i] = i, y[i] = 2;

    // A kernel's parameters are passed as one struct.
    struct {
        float a;
        const float *x;
        float *y;
        unsigned n;
    } arguments = {3, x, y, COUNT};
    ol_kernel_launch_size_args_t grid = {
        .Dimensions = 1,
        .NumGroups = {(COUNT + BLOCK - 1) / BLOCK, 1, 1},
        .GroupSize = {BLOCK, 1, 1},
    };
    check(olLaunchKernel(queue, device, saxpy, &arguments, sizeof arguments, &grid));
    check(olSyncQueue(queue));
    printf("y = %g, %g, ..., %g\n", y[0], y[1], y[COUNT - 1]);

    check(olMemFree(memory));
    check(olDestroyProgram(program));
    check(olDestroyQueue(queue));
    check(olShutDown());
}
