//! Has the checked device show its code to a debugger as a debug build starts.
#![allow(unsafe_code)]

use offload_kernel::__private::Instances;

extern "C" fn show_kernels() {
    // SAFETY: `offload-build` made each image that is registered.
    unsafe { offload_checked::show_to_debugger(Instances::images()) }
}

/// Crates register their images with an earlier priority.
#[used]
#[unsafe(link_section = ".init_array")]
static AT_START: extern "C" fn() = show_kernels;
