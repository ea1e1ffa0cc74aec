//! A graph's nodes, in CUDA's terms.

use offload_core::Result;
use offload_gpu::{Driver, KernelCall, Node, call};
use offload_sys::{
    Context, CudaCopyNode, CudaCopySide, CudaKernelNode, CudaSetNode, Graph, GraphNode, cuda,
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
    let (mut new, count) = (GraphNode::default(), previous.len());
    let previous = previous.first().map_or(std::ptr::null(), |_| previous.as_ptr());
    // SAFETY: the caller's promise. The driver copies what the pointers lead to.
    unsafe {
        match node {
            Node::Kernel(launch) => {
                call!(driver, api.add_kernel(&mut new, graph, previous, count, &kernel(launch)))
            }
            Node::Copy { to, from, bytes } => {
                let [to, from] = [to, from].map(|device| CudaCopySide {
                    memory_type: cuda::MEMORY_TYPE_UNIFIED,
                    device,
                    ..Default::default()
                });
                let copy = CudaCopyNode { from, to, width_bytes: bytes, height: 1, depth: 1 };
                call!(driver, api.add_copy(&mut new, graph, previous, count, &copy, context))
            }
            Node::Zero { to, bytes: width } => {
                let set =
                    CudaSetNode { to, pitch: width, value: 0, element_bytes: 1, width, height: 1 };
                call!(driver, api.add_set(&mut new, graph, previous, count, &set, context))
            }
        }
    }?;
    Ok(new)
}
