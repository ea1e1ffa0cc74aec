//! Calls a kernel with the memory that each thread keeps for that.
#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::mem::{self, MaybeUninit};
use std::ops::Range;

use offload_core::abi::{HostKernel, HostShape, MAX_ALIGN, PanicRecord};
use offload_core::{Error, ErrorKind};

use crate::failure::Failure;

thread_local! {
    static SCRATCH: Cell<Option<Box<Scratch>>> = const { Cell::new(None) };
}

#[derive(Default)]
struct Scratch {
    /// It grows to the largest need of any kernel that the thread has run.
    bytes: Vec<u8>,
    record: PanicRecord,
}

/// # Safety
///
/// The launch must be valid, and `blocks` must be part of its grid that no other call runs.
#[inline]
pub(crate) unsafe fn run_blocks(
    kernel: &HostKernel,
    shape: &HostShape,
    arguments: &[MaybeUninit<u8>],
    blocks: Range<u64>,
) -> Result<(), Failure> {
    // A thread that waits from a thread-local's destructor may have lost its scratch already.
    let mut scratch = SCRATCH.try_with(Cell::take).ok().flatten().unwrap_or_default();
    let bytes = kernel.scratch_bytes as usize + shape.dynamic_shared_bytes as usize + MAX_ALIGN;
    if scratch.bytes.len() < bytes {
        scratch.grow(bytes)?;
    }
    let aligned = scratch.bytes.as_mut_ptr().map_addr(|at| at.next_multiple_of(MAX_ALIGN));
    let (arguments, record) = (arguments.as_ptr().cast(), &mut scratch.record);
    // SAFETY: `aligned` has enough initialised bytes after it, which are this call's alone.
    let outcome = match unsafe {
        (kernel.run)(arguments, shape, aligned, record, blocks.start, blocks.end)
    } {
        0 => Ok(()),
        _ => Err(Failure::Panic(Box::new(mem::take(record)))),
    };
    let _ = SCRATCH.try_with(|cell| cell.set(Some(scratch)));
    outcome
}

impl Scratch {
    /// The allocator's own zeros take no memory until they are used.
    #[cold]
    fn grow(&mut self, bytes: usize) -> Result<(), Failure> {
        self.bytes = Vec::new();
        // SAFETY: there is always room for alignment, so the size is not 0.
        let start = Layout::array::<u8>(bytes).map(|layout| unsafe { alloc::alloc_zeroed(layout) });
        let start = start.ok().filter(|start| !start.is_null()).ok_or_else(|| {
            let message = format!(
                "a kernel needs {bytes} bytes on each thread for its shared and private variables, \
                 and the host is out of memory"
            );
            Failure::Error(Error::new(ErrorKind::OutOfMemory, message))
        })?;
        // SAFETY: the global allocator gave that many initialised bytes, with a vector's layout.
        self.bytes = unsafe { Vec::from_raw_parts(start, bytes, bytes) };
        Ok(())
    }
}
