//! The end of a library, or of the program.
#![allow(unsafe_code)]

use offload::unmanaged;

use crate::failure::or_else;
use crate::target::{self, Target};
use crate::{libomp, libraries};

pub(crate) fn unload(id: usize) {
    let has_runtime = finish_regions();
    libraries::unregister(id);
    if has_runtime {
        on_each_device(|target| target.unload(id));
    }
}

/// A driver sets up its own handlers for `exit` as it comes to need them, and the latest run first. So this is called
/// whenever one has done something new, for what must happen while it still works.
pub(crate) fn come_before_driver(target: &Target) {
    extern "C" fn handler() {
        if finish_regions() {
            on_each_device(Target::run_destructors);
        }
    }
    if !target.device.is_host() {
        // SAFETY: this library is never unloaded.
        unsafe { libc::atexit(handler) };
    }
}

/// Waits for `nowait` regions. Says whether there is a runtime, which a forked child lacks.
fn finish_regions() -> bool {
    let has_runtime = unmanaged::check_thread().is_ok();
    if has_runtime && libomp::is_initial_task() {
        libomp::wait_for_children();
    }
    has_runtime
}

fn on_each_device(work: impl Fn(&Target) -> anyhow::Result<()>) {
    or_else("unloading device code", (), || target::started().iter().try_for_each(work));
}
