//! Commands that use a stream as the real ones do, and whose effects loom can see.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::Arc;

use crate::stream::{Running, Stream};

pub(crate) enum Command {
    /// Calls the body once for each of so many blocks.
    Blocks(u64, Box<dyn Fn(u64) + Send + Sync>),
    Call(Option<Box<dyn FnOnce() + Send>>),
    Follow(Arc<Stream>, u64),
}

impl Command {
    /// # Safety
    ///
    /// It must be the command's running.
    pub(crate) unsafe fn run(&mut self, _: &[MaybeUninit<u8>], running: Running<'_>) -> bool {
        match self {
            Self::Blocks(count, body) => {
                // SAFETY: the caller's promise.
                unsafe { running.share(*count, &|blocks: Range<u64>| blocks.for_each(&*body)) };
                true
            }
            Self::Call(function) => {
                function.take().map(|function| running.call(function)).is_none()
            }
            Self::Follow(other, submission) => running.follow(other, *submission),
        }
    }
}
