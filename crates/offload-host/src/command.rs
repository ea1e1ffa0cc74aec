//! The work that a stream holds, and how each kind is run.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use offload_core::HostFunction;
use offload_core::abi::{HostKernel, HostShape, MAX_ALIGN, PanicRecord};

use crate::stream::Stream;

/// The bytes of a copy or a fill that are worth handing to another thread.
const PIECE_BYTES: usize = 256 << 10;

pub(crate) enum Command {
    Launch {
        kernel: HostKernel,
        shape: HostShape,
        tag: u64,
    },
    Copy {
        to: Shared<*mut u8>,
        from: Shared<*const u8>,
        bytes: usize,
    },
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
    /// Runs the command as submission `number` of `stream`. Says whether it is complete, or else
    /// has stalled the stream.
    ///
    /// # Safety
    ///
    /// The caller must be the stream's driver, and the promises made to the
    /// [`Queue`](offload_core::Queue) method that submitted the command must still hold.
    pub(crate) unsafe fn run(
        &mut self,
        arguments: &[MaybeUninit<u8>],
        stream: &Stream,
        number: u64,
    ) -> bool {
        // SAFETY: there is one driver, no count passes 2^63, and nothing below unwinds.
        let share =
            |count, body: &(dyn Fn(Range<u64>) + Sync)| unsafe { stream.share(count, body) };
        let share_bytes = |bytes: usize, unit: usize, body: &(dyn Fn(usize, usize) + Sync)| {
            let piece_bytes = PIECE_BYTES.next_multiple_of(unit);
            let offset = |piece: u64| (piece as usize * piece_bytes).min(bytes);
            if bytes > 0 {
                share(bytes.div_ceil(piece_bytes) as u64, &|pieces| {
                    body(offset(pieces.start), offset(pieces.end) - offset(pieces.start));
                });
            }
        };
        match self {
            Self::Launch { kernel, shape, tag } => {
                let panic = OnceLock::new();
                share(shape.grid.iter().map(|&blocks| u64::from(blocks)).product(), &|blocks| {
                    if panic.get().is_none() {
                        // SAFETY: the submitter vouched for the kernel, the shape and the
                        // arguments, and the board hands out each block once.
                        unsafe { run_blocks(kernel, shape, arguments, blocks, &panic) };
                    }
                });
                if let Some(record) = panic.get() {
                    let state = PanicRecord::READY;
                    stream.report(PanicRecord {
                        state,
                        submission: number,
                        kernel: *tag,
                        ..*record
                    });
                }
            }
            Self::Copy { to, from, bytes } => share_bytes(*bytes, 1, &|at, len| {
                // SAFETY: the piece is inside both ranges, which do not overlap.
                unsafe { to.get().add(at).copy_from_nonoverlapping(from.get().add(at), len) };
            }),
            Self::Fill { to, bytes } => share_bytes(*bytes, arguments.len(), &|at, len| {
                // SAFETY: the piece is inside the range and holds whole patterns, whose bytes the
                // submitter initialised.
                unsafe { fill(to.get().add(at), arguments.assume_init_ref(), len) };
            }),
            Self::Call(function) => return stream.call(function),
            Self::Stamp(time) => _ = time.get_or_init(Instant::now),
            Self::Follow { other, submission } => return stream.follow(other, *submission),
        }
        true
    }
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

thread_local! {
    /// It grows to the largest need of any kernel that the thread has run.
    static SCRATCH: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
}

/// # Safety
///
/// The launch must be valid, and `blocks` must be part of its grid that no other call runs.
unsafe fn run_blocks(
    kernel: &HostKernel,
    shape: &HostShape,
    arguments: &[MaybeUninit<u8>],
    blocks: Range<u64>,
    panic: &OnceLock<PanicRecord>,
) {
    // A thread that waits from a thread-local's destructor may have lost its scratch already.
    let mut scratch = SCRATCH.try_with(Cell::take).unwrap_or_default();
    let bytes = kernel.scratch_bytes as usize + shape.dynamic_shared_bytes as usize + MAX_ALIGN;
    if scratch.len() < bytes {
        scratch = vec![0; bytes];
    }
    let aligned = scratch.as_mut_ptr().map_addr(|at| at.next_multiple_of(MAX_ALIGN));
    let mut record = PanicRecord::default();
    let arguments = arguments.as_ptr().cast();
    // SAFETY: `aligned` has enough initialised bytes after it, which are this call's alone.
    if unsafe { (kernel.run)(arguments, shape, aligned, &mut record, blocks.start, blocks.end) }
        != 0
    {
        panic.get_or_init(|| record);
    }
    let _ = SCRATCH.try_with(|cell| cell.set(scratch));
}
