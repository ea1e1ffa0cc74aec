// A `const` variable may be read. A copy or a fill onto it is an error, where it would be a crash.

#include <OffloadAPI.h>
#include <assert.h>
#include <stdio.h>
#include <string.h>

static bool take(ol_device_handle_t device, void *first) {
    *(ol_device_handle_t *)first = device;
    return false;
}

static bool is_refused(ol_result_t error) {
    return error && error->Code == OL_ERRC_INVALID_ARGUMENT && strstr(error->Details, "`const`");
}

int main(void) {
    static char image[1 << 20];
    size_t size = fread(image, 1, sizeof image, fopen("image", "rb"));
    ol_device_handle_t host;
    ol_program_handle_t program;
    ol_symbol_handle_t symbol;
    int *primes, word = 0;
    assert(!olInit() && !olIterateDevices(take, &host));
    assert(!olCreateProgram(host, image, size, &program));
    assert(!olGetSymbol(program, "PRIMES", OL_SYMBOL_KIND_GLOBAL_VARIABLE, &symbol));
    assert(!olGetSymbolInfo(symbol, OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS, sizeof primes, &primes));

    assert(is_refused(olMemcpy(NULL, primes + 1, host, &word, host, sizeof word)));
    assert(is_refused(olMemFill(NULL, primes, sizeof word, &word, sizeof word)));
    assert(!olMemcpy(NULL, &word, host, primes + 1, host, sizeof word) && word == 3);
    assert(!olShutDown());
}
