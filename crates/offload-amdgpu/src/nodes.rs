//! A graph's nodes, in HIP's terms.

use offload_core::Result;
use offload_gpu::{Driver, KernelCall, Node, call};
use offload_sys::{Graph, GraphNode, HipKernelNode, HipSetNode, hip};

pub(crate) fn kernel(call: &KernelCall) -> HipKernelNode {
    let KernelCall { kernel, grid, block, dynamic_shared_bytes, params, extra, .. } = *call;
    HipKernelNode { block, extra, kernel, grid, params, dynamic_shared_bytes }
}

/// # Safety
///
/// The handles must be live, and the node valid on the current device.
pub(crate) unsafe fn add(
    driver: &Driver,
    api: &hip::Nodes,
    graph: Graph,
    previous: &[GraphNode],
    node: Node<'_>,
) -> Result<GraphNode> {
    let (mut new, count) = (GraphNode::default(), previous.len());
    let previous = previous.first().map_or(std::ptr::null(), |_| previous.as_ptr());
    // SAFETY: the caller's promise. The runtime copies what the pointers lead to.
    unsafe {
        match node {
            Node::Kernel(launch) => {
                call!(driver, api.add_kernel(&mut new, graph, previous, count, &kernel(launch)))
            }
            Node::Copy { to, from, bytes } => {
                let kind = hip::COPY_DEFAULT;
                call!(driver, api.add_copy(&mut new, graph, previous, count, to, from, bytes, kind))
            }
            Node::Zero { to, bytes: width } => {
                let set =
                    HipSetNode { to, element_bytes: 1, height: 1, pitch: width, value: 0, width };
                call!(driver, api.add_set(&mut new, graph, previous, count, &set))
            }
        }
    }?;
    Ok(new)
}
