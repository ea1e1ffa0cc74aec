//! The work that a stream holds, and how each kind is run.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use offload_core::abi::{HostKernel, HostShape};
use offload_core::{HostFunction, Rows};

use crate::failure::{Failed, Failure};
use crate::memory::pointer;
use crate::stream::{Running, Stream};
use crate::{float, scratch};

/// The bytes of a copy or a fill that are worth handing to another thread.
const PIECE_BYTES: usize = 256 << 10;

/// A whole launch that another backend runs. It neither blocks nor unwinds.
pub(crate) type Job = Box<dyn FnOnce() -> Result<(), Failure> + Send>;

pub(crate) enum Command {
    Launch(Launch),
    Job {
        job: Option<Job>,
        tag: u64,
    },
    Copy {
        to: Shared<*mut u8>,
        from: Shared<*const u8>,
        bytes: usize,
    },
    CopyRows(Rows),
    /// The pattern is the command's arguments.
    Fill {
        to: Shared<*mut u8>,
        bytes: usize,
    },
    Call(Option<HostFunction>),
    Stamp(Arc<OnceLock<Instant>>),
    Follow {
        other: Arc<Stream>,
        submission: u64,
    },
}

pub(crate) struct Launch {
    pub(crate) kernel: HostKernel,
    pub(crate) is_foreign: bool,
    pub(crate) shape: HostShape,
    pub(crate) tag: u64,
}

/// A pointer to memory that the submitter has handed over until its command is complete.
#[derive(Clone, Copy)]
pub(crate) struct Shared<P>(pub(crate) P);

// SAFETY: only `Command::run` uses the pointer, and each thread takes a different part.
unsafe impl<P> Send for Shared<P> {}
// SAFETY: as above.
unsafe impl<P> Sync for Shared<P> {}

impl<P: Copy> Shared<P> {
    /// A closure that calls this captures the wrapper, not the bare pointer.
    fn get(&self) -> P {
        self.0
    }
}

impl Command {
    /// Says whether the command is complete, or else has stalled the stream.
    ///
    /// # Safety
    ///
    /// It must be the command's running, and the promises made to the [`Queue`](offload_core::Queue)
    /// method that submitted it must still hold.
    #[inline]
    pub(crate) unsafe fn run(
        &mut self,
        arguments: &[MaybeUninit<u8>],
        running: Running<'_>,
    ) -> bool {
        let share_bytes = |bytes: usize, unit: usize, body: &(dyn Fn(usize, usize) + Sync)| {
            let piece_bytes = PIECE_BYTES.next_multiple_of(unit);
            let offset = |piece: u64| (piece as usize * piece_bytes).min(bytes);
            if bytes > 0 {
                let run = |pieces: Range<u64>| {
                    body(offset(pieces.start), offset(pieces.end) - offset(pieces.start));
                };
                // SAFETY: the count is below 2^63, and neither copying nor filling unwinds.
                unsafe { running.share(bytes.div_ceil(piece_bytes) as u64, &run) };
            }
        };
        match self {
            // SAFETY: the caller's promise.
            Self::Launch(launch) => unsafe { launch.run(arguments, running) },
            Self::Job { job, tag } => {
                if let Some(Err(failure)) = job.take().map(|job| job()) {
                    report(running, *tag, failure);
                }
            }
            Self::Copy { to, from, bytes } => share_bytes(*bytes, 1, &|at, len| {
                // SAFETY: the piece is inside both ranges, which do not overlap.
                unsafe { to.get().add(at).copy_from_nonoverlapping(from.get().add(at), len) };
            }),
            Self::CopyRows(rows) => share_bytes(rows.count * rows.bytes, rows.bytes, &|at, len| {
                for (to, from) in (at / rows.bytes..(at + len) / rows.bytes).map(|it| rows.row(it))
                {
                    // SAFETY: the row is inside both sides, which do not overlap.
                    unsafe { pointer(to).copy_from_nonoverlapping(pointer(from), rows.bytes) };
                }
            }),
            Self::Fill { to, bytes } => share_bytes(*bytes, arguments.len(), &|at, len| {
                // SAFETY: the piece is inside the range and holds whole patterns, whose bytes the
                // submitter initialised.
                unsafe { fill(to.get().add(at), arguments.assume_init_ref(), len) };
            }),
            Self::Call(function) => {
                if let Some(function) = function.take() {
                    running.call(|| float::isolate_foreign(function));
                    return false;
                }
            }
            Self::Stamp(time) => _ = time.get_or_init(Instant::now),
            Self::Follow { other, submission } => return running.follow(other, *submission),
        }
        true
    }
}

impl Launch {
    /// # Safety
    ///
    /// As for [`Command::run`].
    #[inline]
    unsafe fn run(&self, arguments: &[MaybeUninit<u8>], running: Running<'_>) {
        let has_failed = AtomicBool::new(false);
        let run_blocks = |blocks| {
            if has_failed.load(Relaxed) {
                return;
            }
            // SAFETY: the submitter vouched for the kernel, the shape and the arguments, and the
            // shared loop hands out each block once.
            let run =
                || unsafe { scratch::run_blocks(&self.kernel, &self.shape, arguments, blocks) };
            let outcome = if self.is_foreign { float::isolate_foreign(run) } else { run() };
            if let Err(failure) = outcome
                && !has_failed.swap(true, Relaxed)
            {
                report(running, self.tag, failure);
            }
        };
        let count = self.shape.grid.iter().map(|&blocks| u64::from(blocks)).product();
        // SAFETY: a valid grid has fewer than 2^63 blocks, and a kernel does not unwind.
        unsafe { running.share(count, &run_blocks) };
    }
}

#[cold]
fn report(running: Running<'_>, tag: u64, failure: Failure) {
    running.stream.failed.offer(Failed { submission: running.number, tag, failure });
}

/// # Safety
///
/// `to` must be valid for writes of `len` bytes, which is a multiple of the pattern's and not 0.
unsafe fn fill(to: *mut u8, pattern: &[u8], len: usize) {
    /// What has been written is copied onwards, in runs that stay in the first-level cache.
    const RUN_BYTES: usize = 8 << 10;
    // SAFETY: every write is below `len`, and each copy reads bytes that lie before those it writes.
    unsafe {
        if pattern.iter().all(|&byte| byte == pattern[0]) {
            return to.write_bytes(pattern[0], len);
        }
        to.copy_from_nonoverlapping(pattern.as_ptr(), pattern.len());
        let (mut done, longest) = (pattern.len(), RUN_BYTES.next_multiple_of(pattern.len()));
        while done < len {
            let run = done.min(longest).min(len - done);
            to.add(done).copy_from_nonoverlapping(to, run);
            done += run;
        }
    }
}
