//! Graphs. Of the nodes that are free to run, the one that was added last goes first.

use std::ffi::{c_int, c_uint};

use super::devices::device_of;
use super::kernels::Call;
use super::memory::{self, HIP_COPY_DEFAULT};
use super::state::{State, find, lock};
use super::{Handle, INVALID_VALUE, Outcome, give, require, violation};

const CUDA_DEVICE_MEMORY: c_int = 2;
const CUDA_UNIFIED_MEMORY: c_int = 4;

#[derive(Clone)]
pub(super) struct Graph {
    pub(super) device: usize,
    /// What an executable graph was made from.
    template: Option<Handle>,
    nodes: Vec<Node>,
}

#[derive(Clone)]
struct Node {
    handle: Handle,
    after: Vec<Handle>,
    task: Task,
}

#[derive(Clone)]
enum Task {
    Kernel(Call),
    Copy { to: usize, from: usize, bytes: usize },
    Set { to: usize, value: u32, width: usize, count: usize },
}

/// `CUDA_KERNEL_NODE_PARAMS_v2`.
#[repr(C)]
pub(super) struct CudaKernel {
    func: Handle,
    grid_and_block: [[c_uint; 3]; 2],
    shared_mem_bytes: c_uint,
    kernel_params: *const *const u8,
    extra: *const usize,
    kern: Handle,
    ctx: Handle,
}

/// `hipKernelNodeParams`.
#[repr(C)]
pub(super) struct HipKernel {
    block_dim: [c_uint; 3],
    extra: *const usize,
    func: Handle,
    grid_dim: [c_uint; 3],
    kernel_params: *const *const u8,
    shared_mem_bytes: c_uint,
}

/// `CUDA_MEMCPY3D`: the source, the destination and the extent.
#[repr(C)]
pub(super) struct CudaCopy([CudaSide; 2], [usize; 3]);

#[repr(C)]
struct CudaSide {
    position_and_lod: [usize; 4],
    memory_type: c_int,
    host: usize,
    device: usize,
    array: Handle,
    reserved: usize,
    pitch_and_height: [usize; 2],
}

/// `CUDA_MEMSET_NODE_PARAMS`.
#[repr(C)]
pub(super) struct CudaSet {
    dst: usize,
    pitch: usize,
    value: c_uint,
    element_size: c_uint,
    width: usize,
    height: usize,
}

/// `hipMemsetParams`.
#[repr(C)]
pub(super) struct HipSet {
    dst: usize,
    element_size: c_uint,
    height: usize,
    pitch: usize,
    value: c_uint,
    width: usize,
}

/// The arguments that every call which adds a node starts with.
pub(super) type Place = (*mut Handle, Handle, *const Handle, usize);

impl State {
    fn own_graph(&mut self, handle: Handle, is_executable: bool) -> &mut Graph {
        let graph = find(&self.graphs, "graph", handle);
        self.check_owner("graph", graph.device);
        if graph.template.is_some() != is_executable {
            violation!("a graph and an executable graph are mixed up");
        }
        self.graphs.get_mut(&handle).expect("it was there just now")
    }
}

pub(super) unsafe fn create(to: *mut Handle, flags: c_uint) -> Outcome {
    let mut state = lock();
    let (device, handle) = (state.current()?, state.new_handle());
    require(flags == 0, INVALID_VALUE)?;
    state.graphs.insert(handle, Graph { device, template: None, nodes: Vec::new() });
    give(to, handle)
}

pub(super) unsafe fn instantiate(to: *mut Handle, template: Handle, flags: u64) -> Outcome {
    let mut state = lock();
    let graph = Graph { template: Some(template), ..state.own_graph(template, false).clone() };
    let (_, handle) = (state.current()?, state.new_handle());
    require(flags == 0, INVALID_VALUE)?;
    state.graphs.insert(handle, graph);
    give(to, handle)
}

pub(super) unsafe fn destroy<const IS_EXECUTABLE: bool>(graph: Handle) -> Outcome {
    let mut state = lock();
    state.own_graph(graph, IS_EXECUTABLE);
    state.graphs.remove(&graph);
    state.current().map(drop)
}

unsafe fn add((to, graph, after, count): Place, task: Task) -> Outcome {
    let (mut state, after) = (lock(), Vec::from_iter((0..count).map(|at| *after.add(at))));
    let (_, handle) = (state.current()?, state.new_handle());
    let nodes = &mut state.own_graph(graph, false).nodes;
    if !after.iter().all(|&wanted| nodes.iter().rev().any(|node| node.handle == wanted)) {
        violation!("a dependency is not a node of the graph");
    }
    nodes.push(Node { handle, after, task });
    give(to, handle)
}

impl CudaKernel {
    pub(super) unsafe fn call(&self) -> Outcome<Call> {
        let arguments = (self.kernel_params, self.extra);
        Call::new(&lock(), self.func, self.grid_and_block, self.shared_mem_bytes, arguments)
    }
}

impl HipKernel {
    pub(super) unsafe fn call(&self) -> Outcome<Call> {
        let (shape, arguments) =
            ([self.grid_dim, self.block_dim], (self.kernel_params, self.extra));
        Call::new(&lock(), self.func, shape, self.shared_mem_bytes, arguments)
    }
}

pub(super) unsafe fn add_kernel(place: Place, call: Outcome<Call>) -> Outcome {
    add(place, Task::Kernel(call?))
}

pub(super) unsafe fn add_cuda_copy(place: Place, copy: &CudaCopy, context: Handle) -> Outcome {
    let (owner, CudaCopy([from, to], [bytes, 1, 1])) = (device_of(context), copy) else {
        violation!("only a copy of one row is modelled");
    };
    lock().check_owner("context", owner);
    add(place, Task::Copy { to: to.address()?, from: from.address()?, bytes: *bytes })
}

impl CudaSide {
    fn address(&self) -> Outcome<usize> {
        let has_address = matches!(self.memory_type, CUDA_DEVICE_MEMORY | CUDA_UNIFIED_MEMORY);
        let is_plain = self.position_and_lod == [0; 4] && self.reserved == 0;
        require(has_address && is_plain, INVALID_VALUE).map(|()| self.device)
    }
}

impl CudaCopy {
    pub(super) unsafe fn enqueue(&self, stream: Handle) -> Outcome {
        let Self([from, to], [bytes, rows, 1]) = self else {
            violation!("only a copy of one plane is modelled")
        };
        let side = |side: &CudaSide| {
            let [pitch, height] = side.pitch_and_height;
            require(height == 0 || height >= *rows, INVALID_VALUE)
                .and(side.address())
                .map(|at| (at, pitch))
        };
        memory::copy_rows([side(to)?, side(from)?], [*bytes, *rows], stream)
    }
}

pub(super) unsafe fn add_hip_copy(
    place: Place,
    [to, from, bytes]: [usize; 3],
    kind: c_int,
) -> Outcome {
    require(kind == HIP_COPY_DEFAULT, INVALID_VALUE)?;
    add(place, Task::Copy { to, from, bytes })
}

pub(super) unsafe fn add_cuda_set(place: Place, set: &CudaSet, context: Handle) -> Outcome {
    let (owner, &CudaSet { dst, pitch, value, element_size, width, height }) =
        (device_of(context), set);
    lock().check_owner("context", owner);
    add_hip_set(place, &HipSet { dst, element_size, height, pitch, value, width })
}

pub(super) unsafe fn add_hip_set(place: Place, set: &HipSet) -> Outcome {
    require(set.height == 1 && set.width > 0, INVALID_VALUE)?;
    let width = set.element_size as usize;
    add(place, Task::Set { to: set.dst, value: set.value, width, count: set.width })
}

/// The node must still be in the graph that the executable one was made from.
pub(super) unsafe fn update(graph: Handle, node: Handle, call: Outcome<Call>) -> Outcome {
    let (call, mut state) = (call?, lock());
    let template = state.own_graph(graph, true).template.unwrap_or_default();
    state.own_graph(template, false);
    let nodes = &mut state.own_graph(graph, true).nodes;
    match nodes.iter_mut().find(|any| any.handle == node).map(|node| &mut node.task) {
        Some(Task::Kernel(old)) => *old = call,
        _ => violation!("{node:#x} is not a kernel node of the graph"),
    }
    Ok(())
}

pub(super) unsafe fn launch(graph: Handle, stream: Handle) -> Outcome {
    let mut state = lock();
    let mut left = state.own_graph(graph, true).nodes.clone();
    state.current()?;
    // The nodes are in the order of their handles.
    let is_left = |left: &[Node], handle: &Handle| {
        left.binary_search_by_key(handle, |node| node.handle).is_ok()
    };
    while let Some(next) =
        left.iter().rposition(|node| !node.after.iter().any(|handle| is_left(&left, handle)))
    {
        let operation = match left.remove(next).task {
            Task::Kernel(call) => call.operation(&state)?,
            Task::Copy { to, from, bytes } => memory::copying(&state, to, from, bytes),
            Task::Set { to, value, width, count } => {
                memory::setting(&state, to, value, width, count)?
            }
        };
        state.enqueue(stream, operation)?;
    }
    Ok(())
}
