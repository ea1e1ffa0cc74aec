//! Showing kernels' lines to a debugger before `main` starts.
//!
//! Until it has seen them, it moves a breakpoint in a kernel to the next line that the program itself has, and stops there.
#![allow(unsafe_code)]

use std::fs;

use offload_core::image::Image;

use crate::device::choose;

fn is_traced() -> bool {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    status.lines().filter_map(|line| line.strip_prefix("TracerPid:")).any(|id| id.trim() != "0")
}

/// Loads a spare copy of each image's code for this device, if a debugger runs the process.
///
/// # Safety
///
/// Offload's compiler must have made the images.
pub unsafe fn show_to_debugger(images: impl Iterator<Item = &'static [u8]>) {
    let mut images = images.peekable();
    if images.peek().is_none() || !is_traced() {
        return;
    }
    for image in images.filter_map(|bytes| Image::parse(bytes).ok()) {
        if let Ok(code) = choose(&image) {
            // SAFETY: the caller vouches for it, and such code has no constructors.
            unsafe { offload_host::__private::show_to_debugger(code) };
        }
    }
}
