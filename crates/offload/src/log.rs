//! Showing what kernels print.
#![allow(unsafe_code)]

use std::sync::Arc;

use offload_core::image::{KernelTable, Log as Layout};
use offload_core::{Address, Queue, Submission};

use crate::Result;

/// A program's log on a device.
#[derive(Clone)]
pub(crate) struct Log {
    pub(crate) address: Address,
    pub(crate) bytes: usize,
    pub(crate) table: Arc<KernelTable>,
}

impl Log {
    /// Submits work that prints the log and empties it.
    ///
    /// # Safety
    ///
    /// The queue must be of the log's device, and the result must be recorded as a write of it.
    #[cold]
    pub(crate) unsafe fn drain(&self, queue: &dyn Queue) -> Result<Submission> {
        let (mut words, table) = (vec![0u64; self.bytes / 8], self.table.clone());
        // SAFETY: the words move into a function that comes after the copy. If that cannot be
        // submitted they are leaked, since the copy may still run.
        let submitted = unsafe {
            queue.download(words.as_mut_ptr().cast(), self.address, self.bytes).and_then(|_| {
                let words = std::mem::ManuallyDrop::new(words);
                queue.call(Box::new(move || {
                    let text = Layout::read(&table, &std::mem::ManuallyDrop::into_inner(words));
                    // Like any output, it is lost if nothing reads it.
                    let _ = std::panic::catch_unwind(|| print!("{text}"));
                }))?;
                queue.fill(self.address, &[0], 8 * Layout::HEADER)
            })
        };
        // Work before a failure will not be recorded.
        submitted.inspect_err(|_| _ = queue.wait(queue.submitted()))
    }
}
