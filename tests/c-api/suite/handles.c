// Handles that are not live: destroyed, of another type, or never given out.

#include "suite.h"

static void do_nothing(void *data) { (void)data; }

static size_t size;
static void *pointer;

static void check_not_a_platform(ol_platform_handle_t bad) {
    FAILS(INVALID_PLATFORM, olGetPlatformInfo(bad, OL_PLATFORM_INFO_BACKEND, sizeof size, &size));
    FAILS(INVALID_PLATFORM, olGetPlatformInfoSize(bad, OL_PLATFORM_INFO_BACKEND, &size));
}

static void check_not_a_device(ol_device_handle_t bad) {
    FAILS(INVALID_DEVICE, olGetDeviceInfo(bad, OL_DEVICE_INFO_TYPE, sizeof size, &size));
    FAILS(INVALID_DEVICE, olGetDeviceInfoSize(bad, OL_DEVICE_INFO_TYPE, &size));
    FAILS(INVALID_DEVICE, olMemAlloc(bad, OL_ALLOC_TYPE_DEVICE, 4, &pointer));
    FAILS(INVALID_DEVICE, olMemRegister(bad, &size, sizeof size, 0, &pointer));
    FAILS(INVALID_DEVICE, olMemUnregister(bad, &size));
    FAILS(INVALID_DEVICE, olMemcpy(NULL, &size, bad, &pointer, host, 4));
    FAILS(INVALID_DEVICE, olMemcpy(NULL, &size, host, &pointer, bad, 4));
    FAILS(INVALID_DEVICE, olCreateQueue(bad, &(ol_queue_handle_t){0}));
    FAILS(INVALID_DEVICE, olCreateProgram(bad, image, IMAGE_SIZE, &(ol_program_handle_t){0}));
    FAILS(INVALID_DEVICE, olIsValidBinary(bad, image, IMAGE_SIZE, &(bool){0}));
    FAILS(INVALID_DEVICE, olCalculateOptimalOccupancy(bad, KERNEL("nothing"), 0, &size));
    FAILS(INVALID_DEVICE, olLaunchKernel(queue, bad, KERNEL("nothing"), NULL, 0, GRID(1, 1)));
}

static void check_not_a_queue(ol_queue_handle_t bad) {
    uint32_t *memory = words(OL_ALLOC_TYPE_DEVICE, 1);
    ol_event_handle_t event = new_event(queue);
    FAILS(INVALID_QUEUE, olSyncQueue(bad));
    FAILS(INVALID_QUEUE, olDestroyQueue(bad));
    FAILS(INVALID_QUEUE, olGetQueueInfo(bad, OL_QUEUE_INFO_EMPTY, sizeof size, &size));
    FAILS(INVALID_QUEUE, olGetQueueInfoSize(bad, OL_QUEUE_INFO_EMPTY, &size));
    FAILS(INVALID_QUEUE, olLaunchHostFunction(bad, do_nothing, NULL));
    FAILS(INVALID_QUEUE, olCreateEvent(bad, &(ol_event_handle_t){0}));
    FAILS(INVALID_QUEUE, olWaitEvents(bad, &event, 1));
    FAILS(INVALID_QUEUE, olMemcpy(bad, memory, device, &size, host, 4));
    FAILS(INVALID_QUEUE, olMemFill(bad, memory, 4, &size, 4));
    FAILS(INVALID_QUEUE, olLaunchKernel(bad, device, KERNEL("nothing"), NULL, 0, GRID(1, 1)));
    OK(olDestroyEvent(event));
    OK(olMemFree(memory));
}

static void check_not_an_event(ol_event_handle_t bad) {
    FAILS(INVALID_EVENT, olSyncEvent(bad));
    FAILS(INVALID_EVENT, olDestroyEvent(bad));
    FAILS(INVALID_EVENT, olGetEventInfo(bad, OL_EVENT_INFO_QUEUE, sizeof size, &size));
    FAILS(INVALID_EVENT, olGetEventInfoSize(bad, OL_EVENT_INFO_QUEUE, &size));
    FAILS(INVALID_EVENT, olWaitEvents(queue, &bad, 1));
}

static void check_not_a_program(ol_program_handle_t bad) {
    FAILS(INVALID_ARGUMENT, olDestroyProgram(bad));
    FAILS(INVALID_ARGUMENT,
          olGetSymbol(bad, NAME("nothing"), OL_SYMBOL_KIND_KERNEL, &(ol_symbol_handle_t){0}));
}

static void check_not_a_symbol(ol_symbol_handle_t bad) {
    FAILS(INVALID_ARGUMENT, olGetSymbolInfo(bad, OL_SYMBOL_INFO_KIND, sizeof size, &size));
    FAILS(INVALID_ARGUMENT, olGetSymbolInfoSize(bad, OL_SYMBOL_INFO_KIND, &size));
    FAILS(INVALID_ARGUMENT, olCalculateOptimalOccupancy(device, bad, 0, &size));
    FAILS(INVALID_ARGUMENT, olLaunchKernel(queue, device, bad, NULL, 0, GRID(1, 1)));
}

TEST(a_handle_of_another_type_is_refused) {
    ol_event_handle_t event = new_event(queue);
    void *all[] = {platform_of(device), device, queue, event, program, KERNEL("nothing"), &size};
    EACH (i, LEN(all)) {
        if (i != 0) check_not_a_platform(all[i]);
        if (i != 1) check_not_a_device(all[i]);
        if (i != 2) check_not_a_queue(all[i]);
        if (i != 3) check_not_an_event(all[i]);
        if (i != 4) check_not_a_program(all[i]);
        if (i != 5) check_not_a_symbol(all[i]);
    }
    OK(olDestroyEvent(event));
}

struct objects {
    ol_queue_handle_t queue;
    ol_event_handle_t event;
    ol_program_handle_t program;
    ol_symbol_handle_t kernel;
};

static struct objects make_and_use(void) {
    struct objects made = {.queue = new_queue(device)};
    OK(olCreateProgram(device, image, IMAGE_SIZE, &made.program));
    made.kernel = symbol(made.program, NAME("nothing"), OL_SYMBOL_KIND_KERNEL);
    OK(olLaunchKernel(made.queue, device, made.kernel, NULL, 0, GRID(1, 1)));
    made.event = new_event(made.queue);
    return made;
}

static void destroy(struct objects objects) {
    OK(olDestroyEvent(objects.event));
    OK(olDestroyQueue(objects.queue));
    OK(olDestroyProgram(objects.program));
}

static void check_dead(struct objects objects) {
    check_not_a_queue(objects.queue);
    check_not_an_event(objects.event);
    check_not_a_program(objects.program);
    check_not_a_symbol(objects.kernel);
}

TEST(a_destroyed_handle_is_refused_even_once_others_are_made) {
    struct objects old = make_and_use();
    destroy(old);
    check_dead(old);
    struct objects new = make_and_use();
    check_dead(old);
    destroy(new);
}

TEST(a_handle_from_before_a_restart_is_refused) {
    struct objects old = make_and_use();
    stop();
    start();
    struct objects new = make_and_use();
    check_dead(old);
    destroy(new);
}
