//! A graph's nodes, in HIP's terms.

use offload_core::Result;
use offload_gpu::{Driver, KernelCall, Node, Set, call};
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
    let (mut new, (after, count)) = (GraphNode::default(), list(previous));
    // SAFETY: the caller's promise. The runtime copies what the pointers lead to.
    unsafe {
        match node {
            Node::Kernel(launch) => {
                call!(driver, api.add_kernel(&mut new, graph, after, count, &kernel(launch)))
            }
            Node::Copy { to, from, bytes } => {
                let kind = hip::COPY_DEFAULT;
                call!(driver, api.add_copy(&mut new, graph, after, count, to, from, bytes, kind))
            }
            Node::Zero { to, bytes } => {
                return add_set(driver, api, graph, previous, Set::zeros(to, bytes));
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
    api: &hip::Nodes,
    graph: Graph,
    previous: &[GraphNode],
    Set { to, value, element_bytes, count: width, .. }: Set,
) -> Result<GraphNode> {
    let (mut new, (after, count)) = (GraphNode::default(), list(previous));
    let set = HipSetNode {
        to,
        pitch: width * element_bytes as usize,
        value,
        element_bytes,
        width,
        height: 1,
    };
    // SAFETY: the caller's promise. The driver copies what the pointers lead to.
    unsafe { call!(driver, api.add_set(&mut new, graph, after, count, &set)) }.map(|()| new)
}

fn list(nodes: &[GraphNode]) -> (*const GraphNode, usize) {
    (nodes.first().map_or(std::ptr::null(), |_| nodes.as_ptr()), nodes.len())
}
