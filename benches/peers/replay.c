// Repeats a launch of the suite, from the file that the Rust benchmark left in BENCH_CASES.
//
// The file starts with a Head. Each argument follows, then the output's first contents, and then what
// Offload made of those. Each of these is a count of elements, which is 0 for a value, a count of bytes,
// and the bytes.

#include "workloads.h"
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    uint64_t grid_x, grid_y, block_x, block_y, arguments;
    uint64_t float_bytes; // 0 if the output is of integers
    double relative_tolerance, absolute_tolerance;
} Head;

typedef struct {
    uint64_t elements, bytes;
    void *data;
} Part;

static void read_exactly(FILE *file, void *to, size_t bytes) {
    if (fread(to, 1, bytes, file) != bytes) die("cannot read all of", "the case");
}

static Part read_part(FILE *file) {
    uint64_t counts[2];
    read_exactly(file, counts, sizeof counts);
    Part part = {counts[0], counts[1], zeros(counts[1])};
    read_exactly(file, part.data, part.bytes);
    return part;
}

static double number(const Head *head, const void *data, size_t index) {
    if (head->float_bytes == sizeof(double)) return ((const double *)data)[index];
    if (head->float_bytes == sizeof(float)) return ((const float *)data)[index];
    return ((const uint8_t *)data)[index];
}

Launch replay(const char *name) {
    char path[4096];
    const char *folder = getenv("BENCH_CASES");
    snprintf(path, sizeof path, "%s/%s", folder ? folder : ".", name);
    FILE *file = fopen(path, "rb");
    if (!file) die("is no classic workload, and there is no file", path);
    Head head;
    read_exactly(file, &head, sizeof head);

    Launch l = prepare(name, head.grid_x, head.grid_y, head.block_x, head.block_y);
    cl_mem buffer = NULL;
    for (uint64_t i = 0; i <= head.arguments; i++) {
        Part part = read_part(file);
        if (part.elements == 0) {
            CL(clSetKernelArg(l.kernel, l.arg_count++, part.bytes, part.data));
            continue;
        }
        buffer = upload(part.data, part.bytes);
        ARG(l, cl_mem, buffer);
        ARG(l, cl_ulong, part.elements);
    }
    Part want = read_part(file);
    fclose(file);

    run(&l);
    void *got = zeros(want.bytes);
    download(buffer, got, want.bytes);
    for (size_t i = 0; i < want.bytes / (head.float_bytes ? head.float_bytes : 1); i++) {
        double wanted = number(&head, want.data, i);
        double tolerance = head.relative_tolerance * fabs(wanted) + head.absolute_tolerance;
        expect(i, number(&head, got, i), wanted, tolerance);
    }
    return l;
}
