//! Commands that use a stream as the real ones do, and whose effects loom can see.

use std::mem::MaybeUninit;
use std::sync::Arc;

use crate::stream::Stream;

pub(crate) enum Command {
    /// Calls the body once for each of so many blocks.
    Blocks(u64, Box<dyn Fn(u64) + Send + Sync>),
    Call(Option<Box<dyn FnOnce() + Send>>),
    Follow(Arc<Stream>, u64),
}

impl Command {
    /// # Safety
    ///
    /// The caller must be the stream's driver.
    pub(crate) unsafe fn run(&mut self, _: &[MaybeUninit<u8>], stream: &Stream, _: u64) -> bool {
        match self {
            Self::Blocks(count, body) => {
                // SAFETY: the caller's promise.
                unsafe { stream.share(*count, &|blocks| blocks.for_each(&*body)) };
                true
            }
            Self::Call(function) => stream.call(function),
            Self::Follow(other, submission) => stream.follow(other, *submission),
        }
    }
}
