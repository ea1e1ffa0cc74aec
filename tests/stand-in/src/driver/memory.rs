//! Allocations, copies and fills. All memory is the host's, so that twins can run on it.

use std::alloc::{self, Layout};
use std::ffi::{c_int, c_uint};
use std::ops::Range;
use std::ptr;
use std::sync::{Arc, Mutex, Weak};

use super::devices::{MEMORY_BYTES, has_host_atomics};
use super::schedule::{self, Operation, Uses};
use super::state::{State, blocks, is_cuda, lock, settings};
use super::{Handle, INVALID_VALUE, OUT_OF_MEMORY, Outcome, give, require, twins, violation};

const ALIGN: usize = 256;
/// What new memory holds, as far as [`SCRIBBLED_BYTES`].
const SCRIBBLE: u8 = 0xa5;
const SCRIBBLED_BYTES: usize = 64 << 20;
/// CUDA stages a smaller upload from pageable memory without waiting for the stream.
const STAGED_BYTES: usize = 64 << 10;
const HIP_NON_COHERENT: c_uint = 0x8000_0000;
const ALREADY_REGISTERED: c_int = 712;
/// The host, as a place to prefetch to.
const HOST: c_int = -1;
pub(super) const HIP_COPY_DEFAULT: c_int = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Device,
    Managed,
    Pinned,
    /// Pinned memory that an AMD device caches as it does its own.
    NonCoherent,
    /// The caller's own memory, which it has pinned.
    Registered,
    /// A module's variable.
    Variable,
}

pub(super) struct Block {
    pub(super) range: Range<usize>,
    pub(super) device: usize,
    pub(super) kind: Kind,
}

impl Block {
    pub(super) fn new(range: Range<usize>, device: usize, kind: Kind) -> Arc<Self> {
        twins::set_used(range.start, range.len());
        Arc::new(Self { range, device, kind })
    }

    pub(super) fn is_variable(&self) -> bool {
        self.kind == Kind::Variable
    }

    fn is_pinned(&self) -> bool {
        matches!(self.kind, Kind::Pinned | Kind::NonCoherent | Kind::Registered)
    }

    /// Whether an atomic operation of its device does nothing here.
    pub(super) fn drops_atomics(&self) -> bool {
        matches!(self.kind, Kind::Pinned | Kind::Registered | Kind::Managed)
            && !has_host_atomics(self.device)
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        twins::set_used(self.range.start, 0);
        if !matches!(self.kind, Kind::Variable | Kind::Registered) {
            // SAFETY: `allocate` made it with this layout.
            unsafe { alloc::dealloc(self.range.start as *mut u8, layout(self.range.len())) };
        }
    }
}

fn layout(bytes: usize) -> Layout {
    Layout::from_size_align(bytes, ALIGN).expect("no more than the device has")
}

impl State {
    fn holder(&self, address: usize, bytes: usize) -> Option<&Arc<Block>> {
        let (_, block) = self.memory.range(..=address).next_back()?;
        (address.checked_add(bytes)? <= block.range.end).then_some(block)
    }

    /// The allocation of any device that holds a range.
    pub(super) fn block(&self, address: usize, bytes: usize) -> Arc<Block> {
        let outside = || violation!("the {bytes} bytes at {address:#x} are in no live allocation");
        self.holder(address, bytes).cloned().unwrap_or_else(outside)
    }

    /// The allocation that holds a range, which the current device must be able to address.
    pub(super) fn reachable(&self, address: usize, bytes: usize) -> Arc<Block> {
        let block = self.block(address, bytes);
        let is_peer = self.devices[self.current_even_if_lost()].peers.contains(&block.device);
        if matches!(block.kind, Kind::Device | Kind::Variable) && !is_peer {
            self.check_owner("memory", block.device);
        }
        block
    }

    fn free_bytes(&self, device: usize) -> usize {
        let own = self.memory.values().filter(|block| block.device == device);
        own.fold(MEMORY_BYTES, |free, block| free.saturating_sub(block.range.len()))
    }
}

/// Memory of the caller's that the driver may use at any time until this is dropped.
pub(super) struct Borrowed {
    range: Range<usize>,
    /// What it held at the start, unless the driver's own work may change that.
    copy: Option<Vec<u8>>,
}

impl Borrowed {
    pub(super) unsafe fn new(start: usize, bytes: usize) -> Self {
        let mut copy = Vec::<u8>::with_capacity(bytes);
        // The memory may be uninitialised, so only the C library looks at it.
        libc::memcpy(copy.as_mut_ptr().cast(), start as _, bytes);
        Self { range: start..start + bytes, copy: Some(copy) }
    }

    pub(super) unsafe fn check(&self) {
        let (start, bytes) = (self.range.start, self.range.len());
        let differs = |copy: &Vec<u8>| libc::memcmp(copy.as_ptr().cast(), start as _, bytes) != 0;
        if self.copy.as_ref().is_some_and(differs) {
            violation!("the host's {bytes} bytes at {start:#x} were changed or freed too early");
        }
    }
}

unsafe fn allocate(to: *mut usize, bytes: usize, kind: Kind) -> Outcome {
    let mut state = lock();
    let device = state.current()?;
    if bytes == 0 {
        return if is_cuda() { Err(INVALID_VALUE) } else { give(to, 0) };
    }
    require(bytes <= state.free_bytes(device), OUT_OF_MEMORY)?;
    let start = alloc::alloc(layout(bytes));
    require(!start.is_null(), OUT_OF_MEMORY)?;
    start.write_bytes(SCRIBBLE, bytes.min(SCRIBBLED_BYTES));
    let range = start as usize..start as usize + bytes;
    state.memory.insert(range.start, Block::new(range, device, kind));
    give(to, start as usize)
}

pub(super) unsafe fn allocate_device(to: *mut usize, bytes: usize) -> Outcome {
    allocate(to, bytes, Kind::Device)
}

pub(super) unsafe fn allocate_managed(to: *mut usize, bytes: usize, flags: c_uint) -> Outcome {
    require(matches!(flags, 1 | 2), INVALID_VALUE)?;
    allocate(to, bytes, Kind::Managed)
}

pub(super) unsafe fn allocate_pinned(to: *mut usize, bytes: usize, flags: c_uint) -> Outcome {
    let known = if is_cuda() { 0x7 } else { 0xe000_0007 };
    require(flags & !known == 0, INVALID_VALUE)?;
    allocate(
        to,
        bytes,
        if flags & HIP_NON_COHERENT == 0 { Kind::Pinned } else { Kind::NonCoherent },
    )
}

fn free(address: usize, kinds: &[Kind]) -> Outcome {
    let mut state = lock();
    let block = state.memory.remove(&address).filter(|block| kinds.contains(&block.kind));
    let block = block.unwrap_or_else(|| violation!("{address:#x} is not live {kinds:?} memory"));
    state.check_owner("memory", block.device);
    state.current()?;
    if Arc::strong_count(&block) > 1 {
        violation!("queued work still uses the memory at {address:#x}");
    }
    if blocks() || !is_cuda() {
        drop(schedule::reach_all(state, block.device));
    }
    Ok(())
}

pub(super) unsafe fn free_device(address: usize) -> Outcome {
    free(address, &[Kind::Device, Kind::Managed])
}

pub(super) unsafe fn free_pinned(address: usize) -> Outcome {
    free(address, &[Kind::Pinned, Kind::NonCoherent])
}

pub(super) unsafe fn register(address: usize, bytes: usize, flags: c_uint) -> Outcome {
    let mut state = lock();
    let (device, range) = (state.current()?, address..address + bytes);
    require(bytes > 0 && flags & !0xf == 0, INVALID_VALUE)?;
    let last = state.memory.range(..range.end).next_back();
    require(last.is_none_or(|(_, block)| block.range.end <= address), ALREADY_REGISTERED)?;
    state.memory.insert(address, Block::new(range, device, Kind::Registered));
    Ok(())
}

pub(super) unsafe fn unregister(address: usize) -> Outcome {
    free(address, &[Kind::Registered])
}

pub(super) unsafe fn mapped_address(to: *mut usize, address: usize, flags: c_uint) -> Outcome {
    let state = lock();
    state.current()?;
    require(flags == 0 && state.block(address, 1).is_pinned(), INVALID_VALUE)?;
    give(to, address)
}

pub(super) unsafe fn info(free: *mut usize, total: *mut usize) -> Outcome {
    let state = lock();
    give(free, state.free_bytes(state.current()?)).and(give(total, MEMORY_BYTES))
}

/// A copy between any two allocations. One between devices is staged if they are not peers.
pub(super) fn copying(state: &State, to: usize, from: usize, bytes: usize) -> Operation {
    if to.abs_diff(from) < bytes {
        violation!("the two sides of a copy overlap");
    }
    let uses: Uses = vec![state.block(to, bytes), state.block(from, bytes)];
    // SAFETY: both ranges are in allocations that the operation keeps.
    let copy = move || unsafe { ptr::copy(from as *const u8, to as *mut u8, bytes) };
    Operation::Work(Box::new(copy), uses)
}

pub(super) unsafe fn copy(to: usize, from: usize, bytes: usize, stream: Handle) -> Outcome {
    let mut state = lock();
    let operation = copying(&state, to, from, bytes);
    let end = state.enqueue(stream, operation)?;
    // The calling thread makes a copy within the host itself.
    let is_within_host = [to, from].iter().all(|&side| state.block(side, bytes).is_pinned());
    if is_within_host { schedule::reach(state, end).1 } else { Ok(()) }
}

pub(super) unsafe fn hip_copy(
    to: usize,
    from: usize,
    bytes: usize,
    kind: c_int,
    stream: Handle,
) -> Outcome {
    require(kind == HIP_COPY_DEFAULT, INVALID_VALUE).and_then(|()| copy(to, from, bytes, stream))
}

/// Each side is an address and a pitch.
pub(super) unsafe fn copy_rows(
    sides @ [(to, to_pitch), (from, from_pitch)]: [(usize, usize); 2],
    [bytes, rows]: [usize; 2],
    stream: Handle,
) -> Outcome {
    require(
        sides.iter().all(|(_, pitch)| (bytes..=i32::MAX as usize).contains(pitch)),
        INVALID_VALUE,
    )?;
    (0..rows).try_for_each(|row| copy(to + row * to_pitch, from + row * from_pitch, bytes, stream))
}

pub(super) unsafe fn hip_copy_rows(
    sides: [(usize, usize); 2],
    extent: [usize; 2],
    kind: c_int,
    stream: Handle,
) -> Outcome {
    require(kind == HIP_COPY_DEFAULT, INVALID_VALUE).and_then(|()| copy_rows(sides, extent, stream))
}

pub(super) unsafe fn upload(to: usize, from: usize, bytes: usize, stream: Handle) -> Outcome {
    transfer(to, from, bytes, stream, true)
}

pub(super) unsafe fn download(to: usize, from: usize, bytes: usize, stream: Handle) -> Outcome {
    transfer(to, from, bytes, stream, false)
}

unsafe fn transfer(to: usize, from: usize, bytes: usize, stream: Handle, is_up: bool) -> Outcome {
    /// The pageable memory that queued downloads will write.
    static TARGETS: Mutex<Vec<Weak<Range<usize>>>> = Mutex::new(Vec::new());

    let ((host, device), mut state) = (if is_up { (from, to) } else { (to, from) }, lock());
    let mut uses: Uses = vec![state.reachable(device, bytes)];
    state.downloaded += if is_up { 0 } else { bytes };
    if bytes > 0 && state.holder(host, bytes).is_some() {
        drop((state, uses));
        return copy(to, from, bytes, stream);
    }

    let (mut borrowed, mut targets) =
        (Borrowed::new(host, bytes), TARGETS.lock().expect("no panic"));
    targets.retain(|target| target.strong_count() > 0);
    let overlaps = |target: Arc<Range<usize>>| target.start < host + bytes && host < target.end;
    borrowed.copy.take_if(|_| targets.iter().filter_map(Weak::upgrade).any(overlaps));
    if !is_up {
        let target = Arc::new(host..host + bytes);
        targets.push(Arc::downgrade(&target));
        uses.push(target);
    }
    drop(targets);

    let copy = move || {
        borrowed.check();
        ptr::copy(from as *const u8, to as *mut u8, bytes);
    };
    let end = state.enqueue(stream, Operation::Work(Box::new(copy), uses))?;
    let is_staged = is_cuda() && is_up && bytes <= STAGED_BYTES;
    if blocks() && !is_staged { schedule::reach(state, end).1 } else { Ok(()) }
}

/// `CUmemLocation`.
#[repr(C)]
pub(super) struct Location {
    kind: c_int,
    id: c_int,
}

pub(super) fn cuda_prefetch(
    address: usize,
    bytes: usize,
    to: Location,
    flags: c_uint,
    stream: Handle,
) -> Outcome {
    match (to.kind, flags) {
        (1, 0) if to.id != HOST => prefetch(address, bytes, to.id, stream),
        (2, 0) => prefetch(address, bytes, HOST, stream),
        _ => violation!("a prefetch has a bad location or flags"),
    }
}

/// Nothing moves. A refusal would go unseen, so each mistake is a violation.
pub(super) fn prefetch(address: usize, bytes: usize, to: c_int, stream: Handle) -> Outcome {
    let mut state = lock();
    let (block, device) = (state.block(address, bytes), state.current()?);
    if block.kind != Kind::Managed || bytes == 0 || ![HOST, device as c_int].contains(&to) {
        violation!("{bytes} bytes of {:?} memory are prefetched to device {to}", block.kind);
    }
    let uses: Uses = vec![block];
    state.enqueue(stream, Operation::Work(Box::new(|| {}), uses)).map(drop)
}

/// The setting of `count` elements to the first `width` bytes of `value`.
pub(super) fn setting(
    state: &State,
    to: usize,
    value: u32,
    width: usize,
    count: usize,
) -> Outcome<Operation> {
    require(matches!(width, 1 | 2 | 4) && to.is_multiple_of(width), INVALID_VALUE)?;
    let uses: Uses = vec![state.reachable(to, width * count)];
    let set = move || {
        let bytes = value.to_le_bytes()[..width].repeat(count);
        // SAFETY: the range is in an allocation that the operation keeps.
        unsafe { ptr::copy(bytes.as_ptr(), to as *mut u8, bytes.len()) };
    };
    Ok(Operation::Work(Box::new(set), uses))
}

pub(super) unsafe fn set<T: Into<u32>>(
    to: usize,
    value: T,
    count: usize,
    stream: Handle,
) -> Outcome {
    let mut state = lock();
    let operation = setting(&state, to, value.into(), size_of::<T>(), count)?;
    let end = state.enqueue(stream, operation)?;
    let is_set_by_caller = !is_cuda() && settings().version.0 < 7 && state.block(to, 0).is_pinned();
    if is_set_by_caller { schedule::reach(state, end).1 } else { Ok(()) }
}
