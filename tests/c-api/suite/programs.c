// Programs, their symbols and their variables.

#include "suite.h"

static ol_program_handle_t load(void) {
    ol_program_handle_t loaded;
    OK(olCreateProgram(device, image, IMAGE_SIZE, &loaded));
    return loaded;
}

// Runs a program's `weigh`.
static uint32_t weigh(ol_program_handle_t in) {
    uint32_t *sum = pinned(1);
    ol_symbol_handle_t kernel = symbol(in, NAME("weigh"), OL_SYMBOL_KIND_KERNEL);
    OK(olLaunchKernel(NULL, device, kernel, &sum, sizeof sum, GRID(1, 1)));
    uint32_t found = *sum;
    OK(olMemFree(sum));
    return found;
}

TEST(the_bytes_of_a_program_are_copied_and_need_no_alignment) {
    unsigned char *room = malloc(1 + IMAGE_SIZE), *bytes = memcpy(room + 1, image, IMAGE_SIZE);
    ol_program_handle_t loaded;
    bool is_valid = false;
    OK(olIsValidBinary(device, bytes, IMAGE_SIZE, &is_valid));
    CHECK(is_valid);
    OK(olCreateProgram(device, bytes, IMAGE_SIZE, &loaded));
    memset(bytes, 0xff, IMAGE_SIZE);
    free(room);
    EQUAL(weigh(loaded), 10);
    OK(olDestroyProgram(loaded));
}

static void check_refused(const unsigned char *bytes, size_t size) {
    // A memory checker sees any read past an exact copy.
    void *exact = memcpy(malloc(size + !size), bytes, size);
    bool is_valid = true;
    OK(olIsValidBinary(device, exact, size, &is_valid));
    CHECK(!is_valid);
    FAILS(INVALID_BINARY, olCreateProgram(device, exact, size, &(ol_program_handle_t){0}));
    free(exact);
}

TEST(a_damaged_image_is_refused) {
    const size_t cuts[] = {0, 1, 4, 31, 100, IMAGE_SIZE / 2, IMAGE_SIZE - 1};
    EACH (i, LEN(cuts)) check_refused(image, cuts[i]);
    check_refused((const unsigned char *)"not a program at all", 20);
    check_refused((const unsigned char *)"\177ELF\2\1\1 and then nothing that fits", 34);

    // The magic number, the first entry's size, and then some of every entry's code.
    unsigned char *damaged = malloc(IMAGE_SIZE);
    const size_t places[] = {0, 14};
    EACH (i, LEN(places)) {
        memcpy(damaged, image, IMAGE_SIZE);
        damaged[places[i]] ^= 0x40;
        check_refused(damaged, IMAGE_SIZE);
    }
    memcpy(damaged, image, IMAGE_SIZE);
    for (uint64_t at = 0, size; at < IMAGE_SIZE; at += size) {
        memcpy(&size, image + at + 8, sizeof size);
        damaged[at + size - 100] ^= 1;
    }
    check_refused(damaged, IMAGE_SIZE);
    free(damaged);
}

TEST(code_for_another_kind_of_device_is_refused) {
    static const unsigned char ptx[] = ".version 7.0\n.target sm_70\n.address_size 64\n"
                                       ".visible .entry nothing()\n{\nret;\n}\n";
    ol_device_handle_t unfit = backend_of(device) == OL_PLATFORM_BACKEND_CUDA ? host : device;
    bool is_valid;
    OK(olIsValidBinary(device, ptx, sizeof ptx, &is_valid));
    EQUAL(is_valid, device != unfit);
    FAILS(INVALID_BINARY, olCreateProgram(unfit, ptx, sizeof ptx, &(ol_program_handle_t){0}));
}

TEST(a_name_always_gives_the_same_symbol) {
    char name[] = NAME("count");
    ol_symbol_handle_t count = KERNEL("count"), weights = VARIABLE("WEIGHTS");
    CHECK(symbol(program, name, OL_SYMBOL_KIND_KERNEL) == count && VARIABLE("WEIGHTS") == weights);
    CHECK(count != weights && count != KERNEL("nothing"));
    ol_program_handle_t other = load();
    CHECK(symbol(other, name, OL_SYMBOL_KIND_KERNEL) != count);
    OK(olDestroyProgram(other));
}

TEST(a_symbol_knows_its_kind) {
    ol_symbol_handle_t kernel = KERNEL("weigh");
    ol_symbol_kind_t kind;
    size_t size;
    OK(olGetSymbolInfo(kernel, OL_SYMBOL_INFO_KIND, sizeof kind, &kind));
    EQUAL(kind, OL_SYMBOL_KIND_KERNEL);
    OK(olGetSymbolInfo(VARIABLE("WEIGHTS"), OL_SYMBOL_INFO_KIND, sizeof kind, &kind));
    EQUAL(kind, OL_SYMBOL_KIND_GLOBAL_VARIABLE);
    for (ol_symbol_info_t key = OL_SYMBOL_INFO_KIND + 1; key < OL_SYMBOL_INFO_LAST; key++) {
        FAILS(SYMBOL_KIND, olGetSymbolInfo(kernel, key, sizeof size, &size));
        FAILS(SYMBOL_KIND, olGetSymbolInfoSize(kernel, key, &size));
    }
}

TEST(a_wrong_name_or_kind_is_an_error_that_says_so) {
    const ol_symbol_kind_t kernel = OL_SYMBOL_KIND_KERNEL,
                           variable = OL_SYMBOL_KIND_GLOBAL_VARIABLE;
    ol_symbol_handle_t found;
    FAILS_SAYING(NOT_FOUND, "absent", olGetSymbol(program, "absent", kernel, &found));
    FAILS_SAYING(NOT_FOUND, "absent", olGetSymbol(program, "absent", variable, &found));
    FAILS(NOT_FOUND, olGetSymbol(program, "", kernel, &found));
    FAILS(NOT_FOUND, olGetSymbol(program, "\xff\xfe", kernel, &found));
    FAILS(NOT_FOUND, olGetSymbol(program, "stdout", variable, &found));
    // Also once the name has been found as what it is.
    CHECK(VARIABLE("WEIGHTS") && KERNEL("weigh"));
    FAILS_SAYING(NOT_FOUND, "is a variable", olGetSymbol(program, NAME("WEIGHTS"), kernel, &found));
    FAILS_SAYING(NOT_FOUND, "is a kernel", olGetSymbol(program, NAME("weigh"), variable, &found));
    FAILS(INVALID_ENUMERATION, olGetSymbol(program, NAME("weigh"), OL_SYMBOL_KIND_LAST, &found));
}

TEST(each_program_has_variables_of_its_own_that_the_host_reads_and_writes) {
    ol_program_handle_t first = load(), second = load();
    ol_symbol_handle_t weights = symbol(first, NAME("WEIGHTS"), OL_SYMBOL_KIND_GLOBAL_VARIABLE);
    uint32_t *address, hundred = 100, thousand = 1000;
    size_t size;
    OK(olGetSymbolInfo(weights, OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS, sizeof address, &address));
    OK(olGetSymbolInfo(weights, OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE, sizeof size, &size));
    EQUAL(size, 4 * sizeof *address);
    EACH (i, 4) EQUAL(read_word(address + i), i + 1);

    OK(olMemcpy(queue, address + 1, device, &hundred, host, sizeof hundred));
    OK(olMemFill(queue, address + 2, sizeof thousand, &thousand, 2 * sizeof thousand));
    OK(olSyncQueue(queue));
    EQUAL(weigh(first), 2101);
    EQUAL(read_word(address), 2);
    EQUAL(weigh(second), 10);
    FAILS(INVALID_ARGUMENT, olMemFree(address));
    OK(olDestroyProgram(first));
    EQUAL(weigh(second), 11);
    OK(olDestroyProgram(second));
}

TEST(a_destroyed_program_lasts_until_its_launches_are_done) {
    uint32_t *counter = pinned(1);
    ol_program_handle_t doomed = load();
    ol_symbol_handle_t count = symbol(doomed, NAME("count"), OL_SYMBOL_KIND_KERNEL);
    EACH (i, 50) OK(olLaunchKernel(queue, device, count, &counter, sizeof counter, GRID(10, 32)));
    OK(olDestroyProgram(doomed));
    OK(olSyncQueue(queue));
    EQUAL(*counter, 16000);
    OK(olMemFree(counter));
}

TEST(null_programs_and_names_are_errors) {
    ol_program_handle_t loaded;
    ol_symbol_handle_t found;
    bool is_valid;
    FAILS(INVALID_NULL_HANDLE, olCreateProgram(NULL, image, IMAGE_SIZE, &loaded));
    FAILS(INVALID_NULL_POINTER, olCreateProgram(device, NULL, IMAGE_SIZE, &loaded));
    FAILS(INVALID_NULL_POINTER, olCreateProgram(device, image, IMAGE_SIZE, NULL));
    FAILS(INVALID_NULL_HANDLE, olIsValidBinary(NULL, image, IMAGE_SIZE, &is_valid));
    FAILS(INVALID_NULL_POINTER, olIsValidBinary(device, NULL, IMAGE_SIZE, &is_valid));
    FAILS(INVALID_NULL_POINTER, olIsValidBinary(device, image, IMAGE_SIZE, NULL));
    FAILS(INVALID_NULL_HANDLE, olDestroyProgram(NULL));
    FAILS(INVALID_NULL_HANDLE, olGetSymbol(NULL, NAME("count"), OL_SYMBOL_KIND_KERNEL, &found));
    FAILS(INVALID_NULL_POINTER, olGetSymbol(program, NULL, OL_SYMBOL_KIND_KERNEL, &found));
    FAILS(INVALID_NULL_POINTER, olGetSymbol(program, NAME("count"), OL_SYMBOL_KIND_KERNEL, NULL));
}
