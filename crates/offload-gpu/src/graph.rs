//! The drivers' graphs, built node by node as one chain.
#![allow(unsafe_code)]

use std::any::Any;
use std::sync::Arc;

use offload_core::{Error, ErrorKind, Graph, Kernel, Launch, Result, Step, Submission};
use offload_sys::{self as sys, DevicePointer, Graphs};

use crate::params::Params;
use crate::program::GpuKernel;
use crate::session::Session;
use crate::{Driver, Node, call};

/// What a panic in a replay leaves as its submission. The number of a replay is not known when its
/// kernels' parameters are fixed.
pub(crate) const REPLAYED: Submission = Submission::NONE;

pub(crate) struct GpuGraph {
    /// It is kept because its nodes name the steps of `ready`.
    template: sys::Graph,
    ready: sys::GraphExec,
    nodes: Vec<sys::GraphNode>,
    /// The address of the queue's panic record.
    record: u64,
    api: Graphs,
    session: Arc<Session>,
}

impl GpuGraph {
    /// # Safety
    ///
    /// The steps must be valid, and their kernels and memory must outlive the graph.
    pub(crate) unsafe fn new(
        session: &Arc<Session>,
        api: &Graphs,
        record: u64,
        steps: &[Step<'_>],
    ) -> Result<Self> {
        session.enter(|driver| {
            let (template, ready, nodes) = Default::default();
            let (api, session) = (api.clone(), session.clone());
            let mut this = Self { template, ready, nodes, record, api, session };
            let mut params = Params::default();
            // SAFETY: the pointers are valid for writes, and the caller vouches for the steps.
            unsafe {
                call!(driver, this.api.create(&mut this.template, 0))?;
                for step in steps {
                    let node = this.add(driver, &mut params, step)?;
                    this.nodes.push(node);
                }
                call!(driver, this.api.instantiate(&mut this.ready, this.template, 0))?;
            }
            Ok(this)
        })
    }

    /// # Safety
    ///
    /// As for [`new`](Self::new).
    unsafe fn add(
        &self,
        driver: &Driver,
        params: &mut Params,
        step: &Step<'_>,
    ) -> Result<sys::GraphNode> {
        let previous = &self.nodes[self.nodes.len().saturating_sub(1)..];
        // SAFETY: the graph and its last node are live, and the caller vouches for the step.
        let add = |node: Node<'_>| unsafe {
            driver.vendor.add_node(driver, self.template, previous, node)
        };
        match *step {
            Step::Launch(kernel, ref launch) => {
                // SAFETY: the step is valid for this device.
                let launch = (unsafe { GpuKernel::of(kernel) }, launch);
                params.with(driver, launch, (self.record, REPLAYED), |call| add(Node::Kernel(call)))
            }
            Step::Copy { to, from, bytes } => {
                add(Node::Copy { to: DevicePointer(to.0), from: DevicePointer(from.0), bytes })
            }
            Step::Zero { to, bytes } => add(Node::Zero { to: DevicePointer(to.0), bytes }),
            _ => Err(Error::new(ErrorKind::Unsupported, "this backend cannot record that step")),
        }
    }

    /// # Safety
    ///
    /// The promises of [`Queue::replay`](offload_core::Queue::replay) must hold.
    pub(crate) unsafe fn replay(graph: &dyn Graph, driver: &Driver, on: sys::Stream) -> Result<()> {
        let graph: &Self = (graph as &dyn Any).downcast_ref().expect("a GPU graph");
        // SAFETY: the caller's promise.
        unsafe { call!(driver, graph.api.launch(graph.ready, on)) }
    }
}

// SAFETY: each node follows the one before. An update leaves alone the replays already submitted.
unsafe impl Graph for GpuGraph {
    unsafe fn update(&self, index: usize, kernel: &dyn Kernel, launch: &Launch<'_>) -> Result<()> {
        // SAFETY: it is the kernel that was recorded.
        let (launch, node) = ((unsafe { GpuKernel::of(kernel) }, launch), self.nodes[index]);
        self.session.enter(|driver| {
            // SAFETY: the node is this graph's, and the caller vouches for the launch.
            Params::default().with(driver, launch, (self.record, REPLAYED), |call| unsafe {
                driver.vendor.update_node(driver, self.ready, node, call)
            })
        })
    }
}

impl Drop for GpuGraph {
    fn drop(&mut self) {
        let Self { template, ready, api, session, .. } = &*self;
        if !ready.0.is_null() {
            // SAFETY: its replays are complete, and it is not used again.
            _ = session.destroy(|driver| unsafe { call!(driver, api.destroy_instance(*ready)) });
        }
        if !template.0.is_null() {
            // SAFETY: it is not used again.
            _ = session.destroy(|driver| unsafe { call!(driver, api.destroy(*template)) });
        }
    }
}
