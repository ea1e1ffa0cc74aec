//! Kernels, and their launches.

use std::ffi::{CStr, c_char, c_int, c_uint};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Condvar, Mutex};

use offload_core::abi::{PanicRecord, PanicSink};
use offload_core::image::{KernelInfo, ParamKind};
use offload_foreign::Parameters;

use super::devices::{MAX_BLOCK, MAX_GRID, shared_bytes};
use super::memory::Kind;
use super::schedule::{Operation, Uses};
use super::state::{State, find, is_cuda, lock};
use super::twins::{self, TwinKernel, word_at};
use super::{
    Handle, INVALID_VALUE, NOT_FOUND, OUT_OF_RESOURCES, Outcome, give, require, violation,
};

/// How many launches have had [`PanicSink::OWN_MEMORY`].
pub(super) static TOLD_OF_OWN_MEMORY: AtomicUsize = AtomicUsize::new(0);

const PLAIN_SHARED_BYTES: usize = 48 << 10;
const MAX_DYNAMIC_SHARED_SIZE: c_int = 8;

/// Whether the launches that a test has stalled are still running.
static IS_STALLED: Mutex<bool> = Mutex::new(false);
static RESUMED: Condvar = Condvar::new();

pub(super) fn set_stalled(is_stalled: bool) {
    *IS_STALLED.lock().expect("no panic") = is_stalled;
    lock().stalls_next_launch = is_stalled;
    RESUMED.notify_all();
}

fn run_until_resumed() {
    drop(RESUMED.wait_while(IS_STALLED.lock().expect("no panic"), |is_stalled| *is_stalled));
}

pub(super) struct Function {
    pub(super) module: Handle,
    layout: Parameters,
    twin: Option<Arc<TwinKernel>>,
    info: Option<&'static KernelInfo>,
    max_dynamic_shared_bytes: usize,
}

impl Function {
    fn max_threads(&self) -> u32 {
        self.info.and_then(|info| info.block).map_or(1024, |block| block.iter().product())
    }

    fn shared_bytes(&self) -> usize {
        self.info.map_or(0, |info| info.shared_bytes)
    }
}

/// A launch, with its arguments copied to where the module says that they go.
#[derive(Clone)]
pub(super) struct Call {
    pub(super) function: Handle,
    shape: [[u32; 3]; 2],
    dynamic_shared_bytes: u32,
    packed: Vec<u8>,
}

impl State {
    fn own_function(&self, handle: Handle) -> Outcome<&Function> {
        let function = find(&self.functions, "function", handle);
        self.check_owner("function", self.modules[&function.module].device);
        self.current().map(|_| function)
    }
}

impl Call {
    pub(super) unsafe fn new(
        state: &State,
        function: Handle,
        shape @ [grid, block]: [[u32; 3]; 2],
        dynamic_shared_bytes: u32,
        (params, extra): (*const *const u8, *const usize),
    ) -> Outcome<Self> {
        let kernel = state.own_function(function)?;
        let fits =
            |sizes: [u32; 3], most: [u32; 3]| (0..3).all(|at| (1..=most[at]).contains(&sizes[at]));
        require(fits(grid, MAX_GRID) && fits(block, MAX_BLOCK), INVALID_VALUE)?;
        require(block.iter().product::<u32>() <= kernel.max_threads(), INVALID_VALUE)?;
        require(dynamic_shared_bytes as usize <= kernel.max_dynamic_shared_bytes, INVALID_VALUE)?;
        if !is_cuda() && (0..3).any(|at| grid[at].checked_mul(block[at]).is_none()) {
            violation!("{grid:?} blocks of {block:?} would be cut to 32 bits");
        }

        let mut packed = vec![0; kernel.layout.last().map_or(0, |last| last.end)];
        match (params.is_null(), extra.is_null()) {
            (false, true) => {
                for (index, place) in kernel.layout.iter().enumerate() {
                    packed.as_mut_ptr().add(place.start).copy_from(*params.add(index), place.len());
                }
            }
            (true, false) => {
                let (buffer, size) = buffer_of(extra)?;
                // CUDA refuses even tail padding, and HIP reads what the kernel takes regardless.
                require(!is_cuda() || size <= packed.len(), OUT_OF_RESOURCES)?;
                if size < packed.len() {
                    violation!("the kernel takes {} bytes, and is given {size}", packed.len());
                }
                packed.as_mut_ptr().copy_from(buffer, packed.len());
            }
            (true, true) => require(packed.is_empty(), INVALID_VALUE)?,
            (false, false) => return Err(INVALID_VALUE),
        }
        Ok(Self { function, shape, dynamic_shared_bytes, packed })
    }

    pub(super) fn operation(self, state: &State) -> Outcome<Operation> {
        let Self { function, shape, dynamic_shared_bytes, packed } = self;
        let function = state.own_function(function)?;
        let twin = function.twin.clone().unwrap_or_else(|| violation!("the kernel has no twin"));
        let module = &state.modules[&function.module];
        module.twin.iter().for_each(|twin| state.check_stack(module.device, twin));
        let mut uses: Uses = vec![module.clone()];
        let (mut arguments, mut sink) = (packed, None);
        if let Some(info) = function.info {
            let (own, last) = twins::rearrange(info, &function.layout, &arguments);
            for slice in info.params.iter().filter(|param| param.kind != ParamKind::Value) {
                let bytes = word_at(&own, slice.offset + 8) * slice.ty.size;
                if bytes > 0 {
                    uses.push(state.reachable(word_at(&own, slice.offset), bytes));
                }
            }
            let record = state.reachable(last.record as usize, size_of::<PanicRecord>());
            if last.dynamic_shared_bytes & PanicSink::OWN_MEMORY != 0 {
                let is_own = |&offset: &usize| {
                    let block = state.block(word_at(&own, offset), 1);
                    (block.kind, block.device) == (Kind::Device, module.device)
                };
                if info.updated_buffers.is_empty() || !info.updated_buffers.iter().all(is_own) {
                    violation!("the kernel is wrongly told that its buffers are the device's own");
                }
                TOLD_OF_OWN_MEMORY.fetch_add(1, SeqCst);
            }
            if last.dynamic_shared_bytes & !PanicSink::OWN_MEMORY > dynamic_shared_bytes.into() {
                violation!("the kernel is told of more shared memory than it has");
            }
            if !twin.is_ptx() {
                // With no atomics, no thread can claim the record.
                (arguments, sink) = (own, Some(last).filter(|_| !record.drops_atomics()));
            }
            uses.push(record);
        }
        // SAFETY: the slices are in allocations that the operation keeps. The caller vouches for
        // any other pointer.
        let run =
            move || unsafe { twins::run(&twin, shape, dynamic_shared_bytes, &arguments, sink) };
        Ok(Operation::Work(Box::new(run), uses))
    }
}

/// Reads a launch's `extra` options: pairs of a key and a value, and then an end.
unsafe fn buffer_of(mut extra: *const usize) -> Outcome<(*const u8, usize)> {
    let (end, mut buffer, mut size) = (if is_cuda() { 0 } else { 3 }, None, None);
    while *extra != end {
        match *extra {
            1 => buffer = Some(*extra.add(1) as *const u8),
            2 => size = Some(*(*extra.add(1) as *const usize)),
            _ => return Err(INVALID_VALUE),
        }
        extra = extra.add(2);
    }
    buffer.zip(size).ok_or(INVALID_VALUE)
}

pub(super) unsafe fn get(to: *mut Handle, module: Handle, name: *const c_char) -> Outcome {
    let (mut state, name) = (lock(), CStr::from_ptr(name).to_string_lossy());
    let (found, _) = (state.own_module(module), state.current()?);
    let layout = found.kernels.get(&*name).ok_or(NOT_FOUND)?.clone().unwrap_or_default();
    let twin = found.twin.as_ref().map(|twin| twin.kernel(&name).into());
    let info = found.twin.as_ref().and_then(|twin| twin.info(&name));
    let mut function = Function { module, layout, twin, info, max_dynamic_shared_bytes: 0 };
    let most = if is_cuda() { PLAIN_SHARED_BYTES } else { shared_bytes() };
    function.max_dynamic_shared_bytes = most - function.shared_bytes();
    let handle = state.new_handle();
    state.functions.insert(handle, function);
    give(to, handle)
}

pub(super) unsafe fn attribute(to: *mut u32, attribute: c_int, function: Handle) -> Outcome {
    let state = lock();
    let function = state.own_function(function)?;
    match attribute {
        0 => give(to, function.max_threads()),
        1 => give(to, function.shared_bytes() as u32),
        // Bytes of constant and of local memory.
        2 | 3 => give(to, 0),
        // Registers.
        4 => give(to, 32),
        _ => violation!("attribute {attribute} is not modelled"),
    }
}

pub(super) unsafe fn set_attribute(handle: Handle, attribute: c_int, value: c_int) -> Outcome {
    let (mut state, bytes) = (lock(), usize::try_from(value).map_err(|_| INVALID_VALUE)?);
    let fits = state.own_function(handle)?.shared_bytes() + bytes <= shared_bytes();
    require(attribute == MAX_DYNAMIC_SHARED_SIZE && fits, INVALID_VALUE)?;
    state.functions.entry(handle).and_modify(|function| function.max_dynamic_shared_bytes = bytes);
    Ok(())
}

pub(super) unsafe fn parameter(
    function: Handle,
    index: usize,
    offset: *mut usize,
    size: *mut usize,
) -> Outcome {
    let place = lock().own_function(function)?.layout.get(index).ok_or(INVALID_VALUE)?.clone();
    give(offset, place.start).and(give(size, place.len()))
}

pub(super) unsafe fn occupancy(
    to: *mut u32,
    function: Handle,
    threads: u32,
    bytes: usize,
) -> Outcome {
    let state = lock();
    let function = state.own_function(function)?;
    require(threads > 0, INVALID_VALUE)?;
    let fits = threads <= function.max_threads() && bytes <= function.max_dynamic_shared_bytes;
    let by_memory = shared_bytes() / (function.shared_bytes() + bytes).max(1);
    give(to, if fits { (1536 / threads).min(32).min(by_memory as u32) } else { 0 })
}

#[allow(clippy::too_many_arguments, reason = "they are the driver's")]
pub(super) unsafe fn launch(
    function: Handle,
    grid_x: c_uint,
    grid_y: c_uint,
    grid_z: c_uint,
    block_x: c_uint,
    block_y: c_uint,
    block_z: c_uint,
    shared_bytes: c_uint,
    stream: Handle,
    params: *const *const u8,
    extra: *const usize,
) -> Outcome {
    let (mut state, shape) = (lock(), [[grid_x, grid_y, grid_z], [block_x, block_y, block_z]]);
    let call = Call::new(&state, function, shape, shared_bytes, (params, extra))?;
    let operation = call.operation(&state)?;
    if std::mem::take(&mut state.stalls_next_launch) {
        state.enqueue(stream, Operation::Work(Box::new(run_until_resumed), Vec::new()))?;
    }
    state.enqueue(stream, operation).map(drop)
}
