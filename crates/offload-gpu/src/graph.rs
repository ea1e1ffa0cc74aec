//! The drivers' graphs, built node by node as one chain.
#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{Ordering::Acquire, fence};

use offload_core::sync::Mutex;
use offload_core::{Error, ErrorKind, Graph, Kernel, Launch, Result, Step, Submission};
use offload_sys::{self as sys, DevicePointer, Graphs};

use crate::fill::{self, Filler};
use crate::params::{OwnedLaunch, Params};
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
    /// The updates that the driver has not been given, because earlier replays were in a backlog.
    /// Each [`Replay`] has a handle to this.
    late: Arc<Mutex<Updates>>,
}

/// By the index of the step.
type Updates = BTreeMap<usize, Arc<OwnedLaunch>>;

/// A replay that has not been issued.
pub(crate) struct Replay {
    graph: *const GpuGraph,
    /// The late updates as they stood when it was submitted.
    updates: Updates,
    late: Arc<Mutex<Updates>>,
}

// SAFETY: a graph is `Sync`.
unsafe impl Send for Replay {}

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
            let (template, ready, nodes, late) = Default::default();
            let (api, session) = (api.clone(), session.clone());
            let mut this = Self { template, ready, nodes, record, api, session, late };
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
            Step::Fill { to, pattern, bytes }
                if let Some(set) = fill::as_set(DevicePointer(to.0), pattern, bytes) =>
            {
                // SAFETY: as above.
                unsafe { driver.vendor.add_set_node(driver, self.template, previous, set) }
            }
            Step::Fill { to, pattern, bytes }
                if let Some(filler) = Filler::of(&self.session, DevicePointer(to.0), pattern) =>
            {
                filler.with(DevicePointer(to.0), pattern, bytes, |call| add(Node::Kernel(call)))
            }
            _ => Err(Error::new(ErrorKind::Unsupported, "this backend cannot record that step")),
        }
    }

    pub(crate) fn replay(&self) -> Replay {
        Replay { graph: self, updates: self.late.lock().clone(), late: self.late.clone() }
    }

    /// # Safety
    ///
    /// As for [`Graph::update`], and the device must be current.
    unsafe fn set(&self, index: usize, launch: (&GpuKernel, &Launch<'_>)) -> Result<()> {
        let driver = self.session.driver();
        // SAFETY: the node is this graph's, and the caller vouches for the launch.
        Params::default().with(driver, launch, (self.record, REPLAYED), |call| unsafe {
            driver.vendor.update_node(driver, self.ready, self.nodes[index], call)
        })
    }
}

impl Replay {
    /// # Safety
    ///
    /// The promises of [`Queue::replay`](offload_core::Queue::replay) must hold.
    pub(crate) unsafe fn issue(self, driver: &Driver, on: sys::Stream) -> Result<()> {
        // SAFETY: the caller's promise. The graph's kernels outlive it.
        unsafe {
            let graph = &*self.graph;
            for (&index, update) in &self.updates {
                update.with(|launch| graph.set(index, launch))?;
                let is_made = |_: &usize, late: &mut _| Arc::ptr_eq(late, update);
                self.late.lock().extract_if(index..=index, is_made).for_each(drop);
            }
            call!(driver, graph.api.launch(graph.ready, on))
        }
    }
}

// SAFETY: each node follows the one before. The driver leaves alone the replays that it has been
// given, and is given no update ahead of an earlier replay.
unsafe impl Graph for GpuGraph {
    unsafe fn update(&self, index: usize, kernel: &dyn Kernel, launch: &Launch<'_>) -> Result<()> {
        // SAFETY: it is the kernel that was recorded.
        let (kernel, mut late) = (unsafe { GpuKernel::of(kernel) }, self.late.lock());
        if Arc::strong_count(&self.late) > 1 || late.contains_key(&index) {
            late.insert(index, Arc::new(OwnedLaunch::new(kernel, launch)));
            return Ok(());
        }
        drop(late);
        // This puts the call after that of the last replay, which another thread may have made.
        fence(Acquire);
        // SAFETY: the caller's promise.
        self.session.enter(|_| unsafe { self.set(index, (kernel, launch)) })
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
