//! Calling checked code, and being called by it.
#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::mem::MaybeUninit;
use std::ptr::{self, NonNull};

use offload_core::abi::checked::{Hooks, Kernel, Resume, Thread};
use offload_core::abi::{HostShape, MAX_ALIGN, PanicRecord};

use crate::detect::monitor::Monitor;
use crate::run::paused::Paused;

/// What a thread may spend in loops before the others get a turn.
const FUEL: i32 = 1024;

thread_local! {
    /// The [`Monitor`], while checked code runs on this thread.
    static MONITOR: Cell<*mut ()> = const { Cell::new(ptr::null_mut()) };
}

pub(crate) fn hooks(lanes: u32) -> Hooks {
    unsafe extern "C" fn access(site: u32, address: u64, bytes: u64, base: u64) -> u32 {
        // SAFETY: only `Machine::resume` runs checked code, and it lends the monitor meanwhile.
        !unsafe { &mut *(MONITOR.get() as *mut Monitor<'_>) }.access(site, address, bytes, base)
            as u32
    }
    unsafe extern "C" fn event(site: u32) -> u32 {
        // SAFETY: as above.
        !unsafe { &mut *(MONITOR.get() as *mut Monitor<'_>) }.event(site) as u32
    }
    Hooks { access, event, lanes }
}

/// Zeroed memory that is aligned to [`MAX_ALIGN`], and that checked code may write.
pub(crate) struct Scratch {
    start: *mut u8,
    bytes: usize,
    _owner: Vec<u8>,
}

// SAFETY: it owns what it points to.
unsafe impl Send for Scratch {}

impl Scratch {
    /// `None` if memory has run out. The allocator's own zeros take none until they are used.
    pub(crate) fn new(bytes: usize) -> Option<Self> {
        let layout = Layout::array::<u8>(bytes.checked_add(MAX_ALIGN)?).ok()?;
        // SAFETY: the size is not 0. The global allocator gives that many initialised bytes, with
        // a vector's layout.
        let mut owner = unsafe {
            let memory = NonNull::new(alloc::alloc_zeroed(layout))?;
            Vec::from_raw_parts(memory.as_ptr(), layout.size(), layout.size())
        };
        let start = owner.as_mut_ptr().map_addr(|at| at.next_multiple_of(MAX_ALIGN));
        Some(Self { start, bytes, _owner: owner })
    }

    pub(crate) fn copy_of(bytes: &[MaybeUninit<u8>]) -> Option<Self> {
        let copy = Self::new(bytes.len())?;
        // SAFETY: the copy is new, and has room.
        unsafe { copy.start.copy_from_nonoverlapping(bytes.as_ptr().cast(), bytes.len()) };
        Some(copy)
    }

    pub(crate) fn address(&self) -> u64 {
        self.start.expose_provenance() as u64
    }

    /// # Safety
    ///
    /// There must be an initialised word at `offset`.
    pub(crate) unsafe fn word(&self, offset: usize) -> u64 {
        // SAFETY: the caller's promise.
        unsafe { self.start.add(offset).cast::<u64>().read_unaligned() }
    }
}

/// The index along each axis of the item with this number, `x` fastest.
pub(crate) fn index_of(number: u64, shape: [u32; 3]) -> [u32; 3] {
    let [x, y, _] = shape.map(u64::from);
    [number % x, number / x % y, number / x / y].map(|index| index as u32)
}

/// A kernel with its arguments, and the memory of one block.
pub(crate) struct Machine<'a> {
    code: Resume,
    thread: Thread,
    indices: Box<[[u32; 3]]>,
    frames: Scratch,
    frame_bytes: usize,
    panic: PanicRecord,
    _borrowed: [&'a Scratch; 2],
}

impl<'a> Machine<'a> {
    /// `None` if there is no memory for the threads' frames.
    ///
    /// # Safety
    ///
    /// `kernel` must describe `code`, which stays loaded and has its [`hooks`]. The shape and the
    /// arguments must be valid for it, and `shared` must hold all its shared memory.
    pub(crate) unsafe fn new(
        code: Resume,
        kernel: &Kernel,
        shape: HostShape,
        arguments: &'a Scratch,
        shared: &'a Scratch,
    ) -> Option<Self> {
        let HostShape { grid, block, dynamic_shared_bytes } = shape;
        let (threads, frame_bytes) = (block.iter().product::<u32>(), kernel.frame_bytes as usize);
        let thread = Thread {
            arguments: arguments.start,
            shared: shared.start,
            frame: ptr::null_mut(),
            panic: ptr::null_mut(),
            index: [0; 3],
            block_index: [0; 3],
            block,
            grid,
            dynamic_shared_bytes,
            lane: 0,
            state: Thread::NEW,
            fuel: 0,
            operands: [0; 3],
            result: 0,
        };
        Some(Self {
            code,
            thread,
            indices: (0..threads).map(|rank| index_of(rank.into(), block)).collect(),
            frames: Scratch::new(threads as usize * frame_bytes)?,
            frame_bytes,
            panic: PanicRecord::default(),
            _borrowed: [arguments, shared],
        })
    }

    pub(crate) fn threads(&self) -> usize {
        self.indices.len()
    }

    pub(crate) fn start_block(&mut self, number: u64) {
        self.thread.block_index = index_of(number, self.thread.grid);
    }

    pub(crate) fn frames(&self) -> &[u8] {
        // SAFETY: the bytes started as zeros, and no checked code runs while they are borrowed.
        unsafe { std::slice::from_raw_parts(self.frames.start, self.frames.bytes) }
    }

    /// The record of the thread that ran last, if it panicked.
    pub(crate) fn panic(&self) -> PanicRecord {
        let Thread { index: thread, block_index: block, .. } = self.thread;
        PanicRecord { block, thread, ..self.panic }
    }

    /// Runs a thread from where this machine left it, until it pauses or ends.
    pub(crate) fn resume(
        &mut self,
        rank: usize,
        lane: usize,
        paused: &mut Paused,
        monitor: &mut Monitor<'_>,
    ) {
        let thread = &mut self.thread;
        (thread.index, thread.lane) = (self.indices[rank], lane as u32);
        (thread.state, thread.result, thread.fuel) = (paused.state, paused.result, FUEL);
        (thread.operands, thread.panic) = ([0, 0, 0], &raw mut self.panic);
        thread.frame = self.frames.start.wrapping_add(rank * self.frame_bytes);

        monitor.order.thread = monitor.order.first + rank as u64;
        let memory = &mut monitor.memory;
        memory.frame.start = thread.frame as u64;
        memory.frame.end = memory.frame.start + self.frame_bytes as u64;
        memory.stack_top = &raw const rank as u64;
        MONITOR.set(&raw mut *monitor as *mut ());
        // SAFETY: the promises made to `new`. The state is one that the code gave for this frame.
        let state = unsafe { (self.code)(thread) };
        *paused = Paused { state, is_ready: false, operands: thread.operands, result: 0 };
    }
}
