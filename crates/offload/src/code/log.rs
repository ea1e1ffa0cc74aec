//! Showing what kernels print.
#![allow(unsafe_code)]

use std::sync::Arc;
use std::{ptr, slice};

use offload_core::image::{KernelInfo, KernelTable, Log as Layout};
use offload_core::{Address, Queue, Result, Submission};

use crate::device::context::Context;

/// A program's log on a device.
#[derive(Clone)]
pub(crate) struct Log {
    address: Address,
    bytes: usize,
    table: Arc<KernelTable>,
    /// Whether the host can read it where it is.
    is_on_host: bool,
}

impl Log {
    /// That of a kernel's program, if the kernel prints. `find` gives a symbol's address and size.
    pub(crate) fn of(
        context: &Context,
        table: &Arc<KernelTable>,
        kernel: &KernelInfo,
        find: impl FnOnce(&str) -> Result<(Address, usize)>,
    ) -> Result<Option<Self>> {
        let mut used = kernel.globals.iter().filter_map(|&index| table.globals.get(index));
        let Some(log) = used.find(|global| global.name == Layout::NAME) else { return Ok(None) };
        let ((address, bytes), is_on_host) =
            (find(&log.symbol)?, context.info.features.host_memory);
        Ok(Some(Self { address, bytes, table: table.clone(), is_on_host }))
    }

    /// Submits work that prints the log and empties it.
    ///
    /// # Safety
    ///
    /// The queue must be of the log's device, and the result must be recorded as a write of it.
    #[cold]
    pub(crate) unsafe fn drain(&self, queue: &dyn Queue) -> Result<Submission> {
        let Self { address, bytes, table, is_on_host } = self.clone();
        let print = move |words: &[u64]| {
            let text = Layout::read(&table, words);
            // Like any output, it is lost if nothing reads it.
            let _ = std::panic::catch_unwind(|| print!("{text}"));
        };
        let submitted = if is_on_host {
            queue.call(Box::new(move || {
                let start = ptr::with_exposed_provenance_mut::<u64>(address.0 as usize);
                // SAFETY: the log is made of words, and the function is its only user meanwhile.
                let words = unsafe { slice::from_raw_parts_mut(start, bytes / 8) };
                print(words);
                words.iter_mut().take(Layout::HEADER).for_each(|word| *word = 0);
            }))
        } else {
            // SAFETY: the caller's promise.
            unsafe { queue.drain_log(address, bytes, Box::new(print)) }
        };
        // The launch before a failure will not be recorded.
        submitted.inspect_err(|_| _ = queue.wait(queue.submitted()))
    }
}
