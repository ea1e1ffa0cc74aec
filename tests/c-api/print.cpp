// A C++17 program that is written for LLVM's headers.

#include <OffloadAPI.h>
#include <OffloadPrint.hpp>
#include <llvm/Support/raw_ostream.h>

template <typename T> static T ask(ol_device_handle_t device, ol_device_info_t key) {
    T value{};
    if (ol_result_t error = olGetDeviceInfo(device, key, sizeof value, &value))
        llvm::errs() << error;
    return value;
}

int main() {
    ol_device_handle_t device = nullptr;
    auto take_first = [](ol_device_handle_t found, void *data) {
        *static_cast<ol_device_handle_t *>(data) = found;
        return false;
    };
    if (olInit() || olIterateDevices(take_first, &device)) return 1;

    auto platform = ask<ol_platform_handle_t>(device, OL_DEVICE_INFO_PLATFORM);
    ol_platform_backend_t backend;
    if (olGetPlatformInfo(platform, OL_PLATFORM_INFO_BACKEND, sizeof backend, &backend)) return 1;
    void *memory;
    ol_result_t error = olMemAlloc(device, OL_ALLOC_TYPE_DEVICE, 0, &memory);

    llvm::outs() << ask<ol_device_type_t>(device, OL_DEVICE_INFO_TYPE) << "\n"
                 << backend << "\n"
                 << error->Code << "\n"
                 << error << "\n"
                 << ask<ol_dimensions_t>(device, OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE_PER_DIMENSION)
                 << "\n"
                 << ol_kernel_launch_size_args_t{1, {2, 3, 4}, {5, 6, 7}, 8} << "\n";
    return olShutDown() != OL_SUCCESS;
}
