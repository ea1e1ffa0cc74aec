//! Showing what kernels print.
#![allow(unsafe_code)]

use std::sync::Arc;
use std::{ptr, slice};

use offload_core::image::{KernelTable, Log as Layout};
use offload_core::{Address, Queue, Result, Submission};

/// A program's log on a device.
#[derive(Clone)]
pub(crate) struct Log {
    pub(crate) address: Address,
    pub(crate) bytes: usize,
    pub(crate) table: Arc<KernelTable>,
    /// Whether the host can read it where it is.
    pub(crate) is_on_host: bool,
}

impl Log {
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
