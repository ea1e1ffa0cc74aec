//! Work that is checked once and submitted many times.
#![allow(unsafe_code)]

use std::collections::HashSet;
use std::fmt;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use offload_core::{Address, Error, ErrorKind, Result, Step, Submission};
use offload_kernel::Element;
use offload_kernel::signature::{Fields, Signature};

use crate::code::kernel::LoadedKernel;
use crate::grid::{Grid, Shape};
use crate::handles::arguments::{Arguments, Passed, Uses, bytes_of};
use crate::handles::buffer::mapped::check_unmapped;
use crate::handles::buffer::{View, ViewMut};
use crate::handles::kernel::Kernel;
use crate::handles::queue::{Queue, check_lengths};
use crate::memory::allocation::{Allocation, Held, Use};
use crate::ordering::history::Span;
use crate::profile::{self, Activity};
use crate::support::guard::Guarded;
use crate::support::trace::operation;

/// Collects the steps of a [`Graph`], and runs none of them. See [`Queue::record`].
pub struct Recorder {
    /// It has no backend graph yet.
    graph: Graph,
    /// The address of each allocation in `held`, with its span.
    seen: HashSet<(usize, Span)>,
}

/// Launches, copies and fills that are replayed as one submission, in the order of their recording.
///
/// It keeps its queue, kernels and buffers alive. Between replays the buffers can be used like any
/// others, and each use is ordered against the replays.
///
/// ```no_run
/// # use offload::{Device, Grid, In, Out};
/// # fn saxpy() -> offload_kernel::KernelDescriptor<(f32, In<f32>, Out<f32>)> { unreachable!() }
/// # let device = Device::best()?;
/// # let (queue, saxpy) = (device.queue()?, device.kernel(saxpy)?);
/// # let (x, mut y) = (queue.zeroed(1000)?, queue.zeroed(1000)?);
/// let mut recorder = queue.record();
/// let mut node = recorder.launch(&saxpy, Grid::cover(1000), (1.0, &x, &mut y))?;
/// let mut graph = recorder.finish()?;
/// for step in 0..100 {
///     graph.update(&mut node, |(a, _, _)| *a = step as f32)?;
///     graph.replay()?;
/// }
/// # Ok::<(), offload::Error>(())
/// ```
pub struct Graph {
    id: u64,
    steps: Vec<Recorded>,
    /// All that a replay uses. Each is shared.
    held: Vec<Held>,
    backend: Option<Arc<Guarded<Prepared>>>,
    queue: Queue,
}

/// A driver's graph, and what must outlive it.
struct Prepared {
    graph: Box<dyn offload_core::Graph>,
    _held: Vec<Held>,
}

enum Recorded {
    Launch { kernel: Arc<LoadedKernel>, shape: Shape, arguments: Vec<MaybeUninit<u8>> },
    Other(Other),
}

enum Other {
    Copy { to: Address, from: Address, bytes: usize },
    Zero { to: Address, bytes: usize },
    Fill { to: Address, pattern: Box<[u8]>, bytes: usize },
}

/// A recorded launch, whose scalar arguments [`Graph::update`] can change.
pub struct Node<S: Signature> {
    graph: u64,
    /// A launch of no blocks is no step.
    step: Option<usize>,
    fields: S::Fields,
    /// The bytes of the argument struct that stand for buffers.
    buffers: Vec<Range<usize>>,
}

impl Queue {
    /// Starts to record a [`Graph`] that replays on this queue.
    pub fn record(&self) -> Recorder {
        Recorder::new(self.clone())
    }
}

impl Recorder {
    pub(crate) fn new(queue: Queue) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        let id = NEXT.fetch_add(1, Relaxed);
        let graph = Graph { id, steps: Vec::new(), held: Vec::new(), backend: None, queue };
        Self { graph, seen: HashSet::new() }
    }

    /// The queue that the graph will replay on.
    pub fn queue(&self) -> &Queue {
        &self.graph.queue
    }

    /// Records a [`Queue::launch`], with the same checks.
    pub fn launch<S: Signature>(
        &mut self,
        kernel: &Kernel<S>,
        grid: Grid,
        arguments: impl Arguments<S>,
    ) -> Result<Node<S>> {
        let buffers = buffer_bytes(&arguments);
        let (kernel, (fields, passed)) = (&kernel.loaded, arguments.split_all());
        let passed = passed.all();
        operation!(
            "record_launch",
            [graph = self.graph.id, kernel = kernel.name(), grid = grid],
            || {
                let uses = passed
                    .iter()
                    .filter_map(Passed::used)
                    .chain(kernel.implicit.iter().map(Held::borrow));
                let shape = self
                    .graph
                    .queue
                    .check_launch(kernel, grid, uses.clone())
                    .map_err(|error| kernel.explain(error))?;
                let step = (!shape.is_empty()).then(|| {
                    let arguments = bytes_of::<S::Fields>(&fields.pack()).to_vec();
                    self.push(Recorded::Launch { kernel: kernel.clone(), shape, arguments }, uses)
                });
                Ok(Node { graph: self.graph.id, step, fields, buffers })
            }
        )
    }

    /// Records a [`Queue::copy`] within the device.
    pub fn copy<'a, T: Element>(
        &mut self,
        to: impl Into<ViewMut<'a, T>>,
        from: impl Into<View<'a, T>>,
    ) -> Result<()> {
        let (to, from) = (to.into(), from.into());
        let (lengths, to, from) = ((to.len(), from.len()), to.writing(), from.reading());
        operation!("record_copy", [graph = self.graph.id, to = to, from = from], || {
            check_lengths(lengths.0, lengths.1)?;
            self.push_other(
                Other::Copy { to: to.address(), from: from.address(), bytes: to.bytes() },
                &[to, from],
            )
        })
    }

    /// Records the setting of every byte to zero.
    pub fn zero<'a, T: Element>(&mut self, to: impl Into<ViewMut<'a, T>>) -> Result<()> {
        let to = to.into().writing();
        operation!("record_zero", [graph = self.graph.id, to = to], || {
            self.push_other(Other::Zero { to: to.address(), bytes: to.bytes() }, &[to])
        })
    }

    /// Records a [`Queue::fill`].
    pub fn fill<'a, T: Element>(&mut self, to: impl Into<ViewMut<'a, T>>, value: T) -> Result<()> {
        let pattern = bytemuck::bytes_of(&value);
        if pattern.iter().all(|&byte| byte == 0) {
            return self.zero(to);
        }
        let to = to.into().writing();
        operation!("record_fill", [graph = self.graph.id, to = to], || {
            self.push_other(
                Other::Fill { to: to.address(), pattern: pattern.into(), bytes: to.bytes() },
                &[to],
            )
        })
    }

    fn push_other(&mut self, step: Other, uses: &[Use<'_>]) -> Result<()> {
        self.graph.queue.check_buffers(uses.iter().copied())?;
        if uses[0].bytes() > 0 {
            self.push(Recorded::Other(step), uses.iter().copied());
        }
        Ok(())
    }

    fn push<'a>(&mut self, step: Recorded, uses: impl Iterator<Item = Use<'a>>) -> usize {
        for used in uses {
            if self.seen.insert((Arc::as_ptr(used.allocation).addr(), used.span)) {
                used.allocation.share();
                self.graph.held.push(used.hold());
            }
        }
        self.graph.steps.push(step);
        self.graph.steps.len() - 1
    }

    /// Ends the recording. On a GPU this builds the driver's graph.
    pub fn finish(self) -> Result<Graph> {
        let mut graph = self.graph;
        operation!("finish", [graph = graph], || {
            let steps: Vec<_> = graph.steps.iter().map(Recorded::step).collect();
            if steps.is_empty() || graph.steps.iter().any(Recorded::prints) {
                return Ok(());
            }
            // SAFETY: the steps are checked, and `Prepared` drops their memory and code last.
            let recorded = match unsafe { graph.queue.backend().record(&steps) } {
                Err(error) if error.kind() == ErrorKind::Unsupported => None,
                recorded => recorded?,
            };
            if let Some(backend) = recorded {
                let prepared =
                    Arc::new(Guarded::new(Prepared { graph: backend, _held: graph.held.clone() }));
                let mut life = Allocation::keeping(graph.queue.context, Box::new(prepared.clone()));
                // That makes each replay conflict with every other, so no two calls overlap.
                life.allocation.share();
                life.span.writes = true;
                graph.held.push(life);
                graph.backend = Some(prepared);
            }
            Ok(())
        })?;
        Ok(graph)
    }
}

fn buffer_bytes<S: Signature, A: Arguments<S>>(_: &A) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    A::all_buffer_bytes(0, &mut found);
    found
}

impl Recorded {
    fn prints(&self) -> bool {
        matches!(self, Self::Launch { kernel, .. } if kernel.log.is_some())
    }

    #[inline]
    fn step(&self) -> Step<'_> {
        match *self {
            Self::Launch { ref kernel, shape, ref arguments } => {
                Step::Launch(kernel.backend(), kernel.launch(shape, arguments))
            }
            Self::Other(Other::Copy { to, from, bytes }) => Step::Copy { to, from, bytes },
            Self::Other(Other::Zero { to, bytes }) => Step::Zero { to, bytes },
            Self::Other(Other::Fill { to, ref pattern, bytes }) => {
                Step::Fill { to, pattern, bytes }
            }
        }
    }

    /// # Safety
    ///
    /// The queue must follow all work that conflicts with the step.
    unsafe fn submit(&self, queue: &dyn offload_core::Queue) -> Result<Submission> {
        // SAFETY: the step was checked, and the graph holds all that it uses.
        unsafe {
            match *self {
                Self::Launch { ref kernel, shape, ref arguments } => {
                    kernel.submit(queue, shape, arguments)
                }
                Self::Other(Other::Copy { to, from, bytes }) => queue.copy(to, from, bytes),
                Self::Other(Other::Zero { to, bytes }) => queue.fill(to, &[0], bytes),
                Self::Other(Other::Fill { to, ref pattern, bytes }) => {
                    queue.fill(to, pattern, bytes)
                }
            }
        }
    }
}

impl Graph {
    /// The queue that it replays on.
    pub fn queue(&self) -> &Queue {
        &self.queue
    }

    /// Submits the steps, and returns without waiting for them.
    ///
    /// This fails, and submits nothing, while the host has [mapped](crate::Buffer::map) a buffer
    /// that the graph uses, if either writes it.
    pub fn replay(&self) -> Result<()> {
        let uses = self.held.iter().map(Held::borrow);
        let enqueue = |queue: &dyn offload_core::Queue| {
            uses.clone().try_for_each(check_unmapped)?;
            let activity = || Activity::Replay { graph: self.id, steps: self.steps.len() };
            // SAFETY: `submit` has ordered every use.
            profile::enclose(queue, activity, || unsafe { self.submit(queue) })
        };
        // SAFETY: every use is of this device, and shared.
        operation!("replay", [graph = self], || unsafe { self.queue.submit(uses.clone(), enqueue) }
            .map(drop))
    }

    /// # Safety
    ///
    /// `queue` must be the graph's, and follow all work that conflicts with it.
    #[inline]
    unsafe fn submit(&self, queue: &dyn offload_core::Queue) -> Result<Submission> {
        if let Some(prepared) = &self.backend {
            // SAFETY: this queue recorded the graph, which is among the uses.
            return unsafe { queue.replay(&*prepared.graph) };
        }
        // SAFETY: the caller's promise.
        let submit = |_, step: &Recorded| unsafe { step.submit(queue) };
        let last = self.steps.iter().try_fold(Submission::NONE, submit);
        // The steps before a failure will not be recorded.
        last.inspect_err(|_| _ = queue.wait(queue.submitted()))
    }

    /// Changes a launch's scalar arguments for later replays. `change` is given the tuple of its
    /// arguments, and must leave alone those that stand for buffers. A struct has its fields by name.
    pub fn update<S: Signature>(
        &mut self,
        node: &mut Node<S>,
        change: impl FnOnce(&mut S::Fields),
    ) -> Result<()> {
        let mut fields = node.fields;
        change(&mut fields);
        operation!("update", [graph = self, step = node.step], || {
            let refuse = |reason| Err(Error::new(ErrorKind::InvalidArgument, reason));
            if node.graph != self.id {
                return refuse("the node belongs to another graph".into());
            }
            let packed = [node.fields, fields].map(Fields::pack);
            let [old, new] = packed.each_ref().map(bytes_of::<S::Fields>);
            // SAFETY: the bytes that stand for a buffer have no padding.
            let is_changed = |bytes: &&Range<usize>| unsafe {
                old[(*bytes).clone()].assume_init_ref() != new[(*bytes).clone()].assume_init_ref()
            };
            if let Some(bytes) = node.buffers.iter().find(is_changed) {
                let at = S::Fields::OFFSETS.partition_point(|&offset| offset <= bytes.start) - 1;
                return refuse(format!("argument {at} is a buffer, which cannot be changed"));
            }
            if let Some(index) = node.step
                && let Recorded::Launch { kernel, shape, arguments } = &mut self.steps[index]
            {
                if let Some(prepared) = &self.backend {
                    // SAFETY: only scalars differ, and the graph is borrowed mutably.
                    unsafe {
                        prepared.graph.update(index, kernel.backend(), &kernel.launch(*shape, new))
                    }?;
                }
                arguments.copy_from_slice(new);
            }
            node.fields = fields;
            Ok(())
        })
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "graph {} of {} steps on {:?}", self.id, self.steps.len(), self.queue)
    }
}

impl fmt::Debug for Recorder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Recorder").field(&self.graph).finish()
    }
}

impl<S: Signature> fmt::Debug for Node<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Node").field("graph", &self.graph).field("step", &self.step).finish()
    }
}
