//! A graph's nodes, and copies of rows, in CUDA's terms.

use offload_core::{Address, Result, Rows};
use offload_gpu::{Driver, KernelCall, Node, Set, call};
use offload_sys::{
    Context, CudaCopyNode, CudaCopySide, CudaKernelNode, CudaSetNode, DevicePointer, Graph,
    GraphNode, cuda,
};

pub(crate) fn kernel(call: &KernelCall) -> CudaKernelNode {
    let KernelCall { kernel, grid, block, dynamic_shared_bytes, params, extra, .. } = *call;
    CudaKernelNode {
        kernel,
        grid,
        block,
        dynamic_shared_bytes,
        params,
        extra,
        ..Default::default()
    }
}

pub(crate) fn copy(rows: &Rows) -> CudaCopyNode {
    let pitched = |at: Address, pitch| CudaCopySide {
        pitch,
        height: rows.count,
        ..side(DevicePointer(at.0))
    };
    let (to, from) = (pitched(rows.to, rows.to_pitch), pitched(rows.from, rows.from_pitch));
    CudaCopyNode { from, to, width_bytes: rows.bytes, height: rows.count, depth: 1 }
}

fn side(device: DevicePointer) -> CudaCopySide {
    CudaCopySide { memory_type: cuda::MEMORY_TYPE_UNIFIED, device, ..Default::default() }
}

/// # Safety
///
/// The handles must be live, and the node valid in `context`.
pub(crate) unsafe fn add(
    driver: &Driver,
    api: &cuda::Nodes,
    graph: Graph,
    previous: &[GraphNode],
    node: Node<'_>,
    context: Context,
) -> Result<GraphNode> {
    let (mut new, (after, count)) = (GraphNode::default(), list(previous));
    // SAFETY: the caller's promise. The driver copies what the pointers lead to.
    unsafe {
        match node {
            Node::Kernel(launch) => {
                call!(driver, api.add_kernel(&mut new, graph, after, count, &kernel(launch)))
            }
            Node::Copy { to, from, bytes } => {
                let copy = CudaCopyNode {
                    from: side(from),
                    to: side(to),
                    width_bytes: bytes,
                    height: 1,
                    depth: 1,
                };
                call!(driver, api.add_copy(&mut new, graph, after, count, &copy, context))
            }
            Node::Zero { to, bytes } => {
                return add_set(driver, api, graph, previous, Set::zeros(to, bytes), context);
            }
        }
    }?;
    Ok(new)
}

/// # Safety
///
/// As for [`add`].
pub(crate) unsafe fn add_set(
    driver: &Driver,
    api: &cuda::Nodes,
    graph: Graph,
    previous: &[GraphNode],
    Set { to, value, element_bytes, count: width, .. }: Set,
    context: Context,
) -> Result<GraphNode> {
    let (mut new, (after, count)) = (GraphNode::default(), list(previous));
    let set = CudaSetNode {
        to,
        pitch: width * element_bytes as usize,
        value,
        element_bytes,
        width,
        height: 1,
    };
    // SAFETY: the caller's promise. The driver copies what the pointers lead to.
    unsafe { call!(driver, api.add_set(&mut new, graph, after, count, &set, context)) }
        .map(|()| new)
}

fn list(nodes: &[GraphNode]) -> (*const GraphNode, usize) {
    (nodes.first().map_or(std::ptr::null(), |_| nodes.as_ptr()), nodes.len())
}
