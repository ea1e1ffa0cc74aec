//! A kernel with its signature.

use std::collections::{HashMap, VecDeque};
use std::fmt;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::sync::Arc;

use offload_core::abi::{MAX_ALIGN, PanicRecord};
use offload_core::image::{KernelInfo, KernelTable};
use offload_core::sync::Mutex;
use offload_core::{Launch, Submission};

use crate::allocation::{Allocation, Held};
use crate::context::Context;
use crate::grid::{BlockRules, Shape};
use crate::guard::Guarded;
use crate::log::Log;
use crate::trace::operation;
use crate::{Device, Error, ErrorKind, Grid, KernelAttributes, KernelPanic, Result};

/// The largest argument struct that every GPU driver takes.
const MAX_FOREIGN_ARGUMENT_BYTES: usize = 4096;
/// A panic may be collected after its kernel is unloaded, so the last few are remembered.
const MAX_UNLOADED: usize = 64;
/// The name of any other.
const UNLOADED: &str = "<unloaded>";

/// A kernel that is ready to launch on any queue of one device. See [`Device::kernel`].
///
/// `S` is its signature. That of `fn(a: f32, x: &[f32], y: &[Slot<f32>])` is
/// `(f32, In<f32>, Out<f32>)`. Two lookups of one kernel are equal.
pub struct Kernel<S> {
    /// Its code takes the argument struct of `S`, if that is a signature.
    pub(crate) loaded: Arc<Loaded>,
    signature: PhantomData<fn(S) -> S>,
}

/// Stands for the signature of a kernel that only [`Queue::launch_raw`](crate::Queue::launch_raw)
/// can launch.
#[derive(Debug)]
#[non_exhaustive]
pub enum Untyped {}

/// How many blocks of some size a device runs at once. See [`Kernel::occupancy`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Occupancy {
    /// The threads in each block.
    pub block_threads: usize,
    /// Blocks on one compute unit.
    pub blocks_per_unit: usize,
    /// Blocks on the whole device: the smallest grid that fills it.
    pub blocks: usize,
}

impl<S> Kernel<S> {
    pub(crate) fn new(loaded: Arc<Loaded>) -> Self {
        Self { loaded, signature: PhantomData }
    }

    /// The kernel's path, such as `quickstart::saxpy`.
    pub fn name(&self) -> &str {
        self.loaded.name()
    }

    /// The device that has loaded it.
    pub fn device(&self) -> &Device {
        &self.loaded.context.device
    }

    /// The only block shape that it may be launched with, if it declares one.
    pub fn block(&self) -> Option<[usize; 3]> {
        self.loaded.rules.declared.map(|block| block.map(|size| size as usize))
    }

    /// What it needs on this device.
    pub fn attributes(&self) -> KernelAttributes {
        self.loaded.attributes
    }

    /// How many blocks run at once, each with these threads and this much dynamic shared memory.
    pub fn occupancy(
        &self,
        block_threads: usize,
        dynamic_shared_bytes: usize,
    ) -> Result<Occupancy> {
        let Loaded { context, rules, .. } = &*self.loaded;
        operation!("occupancy", kernel = self.name(), threads = block_threads, shared = dynamic_shared_bytes; || {
            let grid = Grid::new(1, block_threads).dynamic_shared_bytes(dynamic_shared_bytes);
            let shape = grid.resolve(BlockRules { declared: None, ..*rules }, &context.info.limits)?;
            let resident = self.loaded.backend().resident_blocks(shape.block[0], shape.dynamic_shared_bytes)?;
            let (blocks_per_unit, units) = (resident as usize, context.info.compute_units as usize);
            Ok(Occupancy { block_threads, blocks_per_unit, blocks: blocks_per_unit * units })
        })
    }

    /// The [`occupancy`](Self::occupancy) of the declared block, or else of the largest block that
    /// keeps the most threads running.
    pub fn best_occupancy(&self, dynamic_shared_bytes: usize) -> Result<Occupancy> {
        let (info, rules) = (&self.loaded.context.info, self.loaded.rules);
        let most =
            rules.max_threads.min(info.limits.block_threads).min(info.limits.block[0]) as usize;
        let (lanes, declared) = (info.lanes.max(1) as usize, self.block());
        let largest = declared.map_or(most, |block| block.iter().product());
        let mut best = self.occupancy(largest, dynamic_shared_bytes)?;
        for threads in (lanes..largest).step_by(lanes).rev().filter(|_| declared.is_none()) {
            let other = self.occupancy(threads, dynamic_shared_bytes)?;
            if other.blocks * threads > best.blocks * best.block_threads {
                best = other;
            }
        }
        Ok(best)
    }
}

pub(crate) struct Loaded {
    pub(crate) context: &'static Context,
    code: Arc<Guarded<Code>>,
    pub(crate) info: KernelInfo,
    attributes: KernelAttributes,
    pub(crate) rules: BlockRules,
    /// What every launch uses besides its arguments: variables, and the code unless that is for good.
    pub(crate) implicit: Vec<Held>,
    /// Where it prints, if it does. That is among the variables.
    pub(crate) log: Option<Log>,
}

struct Code {
    backend: Box<dyn offload_core::Kernel>,
    /// Identifies the kernel in a panic record.
    tag: u64,
    registry: &'static Registry,
}

impl Loaded {
    pub(crate) fn new(
        context: &'static Context,
        backend: Box<dyn offload_core::Kernel>,
        info: KernelInfo,
        table: Arc<KernelTable>,
        globals: Vec<Held>,
    ) -> Self {
        let (attributes, registry) = (backend.attributes(), context.kernels);
        let tag = registry.add(info.name.clone(), table);
        let code = Arc::new(Guarded::disposed_by(&context.pool, Code { backend, tag, registry }));
        let KernelAttributes { max_block_threads: max_threads, shared_bytes, .. } = attributes;
        let rules = BlockRules { declared: info.block, max_threads, shared_bytes };
        Self { context, code, info, attributes, rules, implicit: globals, log: None }
    }

    /// Makes each launch keep the code loaded, and its `program` whole, until it is complete.
    pub(crate) fn track_launches(&mut self, program: impl Send + Sync + 'static) {
        let kept = Box::new((self.code.clone(), program));
        self.implicit.push(Allocation::keeping(self.context, kept));
    }

    #[inline]
    pub(crate) fn name(&self) -> &str {
        &self.info.name
    }

    #[inline]
    pub(crate) fn backend(&self) -> &dyn offload_core::Kernel {
        &*self.code.backend
    }

    #[inline]
    pub(crate) fn launch<'a>(&self, shape: Shape, arguments: &'a [MaybeUninit<u8>]) -> Launch<'a> {
        let mut launch = Launch::new(shape.grid, shape.block, arguments);
        (launch.dynamic_shared_bytes, launch.tag) = (shape.dynamic_shared_bytes, self.code.tag);
        launch
    }

    /// Submits a launch, and then the printing of what the kernel prints, if anything.
    ///
    /// # Safety
    ///
    /// As for the backend's launch. The result must be recorded for the implicit uses.
    #[inline]
    #[allow(unsafe_code)]
    pub(crate) unsafe fn submit(
        &self,
        queue: &dyn offload_core::Queue,
        shape: Shape,
        arguments: &[MaybeUninit<u8>],
    ) -> Result<Submission> {
        // SAFETY: the caller's promise.
        unsafe {
            let launched = queue.launch(self.backend(), &self.launch(shape, arguments))?;
            self.log.as_ref().map_or(Ok(launched), |log| log.drain(queue))
        }
    }

    /// Checks the size of an argument struct, which may have its tail padding.
    pub(crate) fn check_argument_bytes(&self, size: usize) -> Result<()> {
        let expected = match self.attributes.argument_bytes {
            Some(bytes) => {
                // A driver does not tell the alignment, which is at most the size.
                let unknown = bytes.next_power_of_two().min(MAX_ALIGN);
                let align = self.info.fields().map(|field| field.align).max().unwrap_or(unknown);
                bytes..=bytes.next_multiple_of(align.max(1))
            }
            None => 0..=MAX_FOREIGN_ARGUMENT_BYTES,
        };
        let is_taken = self.backend().takes_argument_bytes(size);
        if is_taken.map_err(|error| error.context(format_args!("`{}`", self.name())))?
            || expected.contains(&size)
        {
            return Ok(());
        }
        let takes = self
            .attributes
            .argument_bytes
            .map_or(format!("at most {}", expected.end()), |n| n.to_string());
        let message = format!("`{}` takes {takes} bytes of arguments, not {size}", self.name());
        Err(Error::new(ErrorKind::SignatureMismatch, message))
    }

    #[cold]
    pub(crate) fn explain(&self, error: Error) -> Error {
        error.context(format_args!("launching `{}`", self.name()))
    }
}

/// The names and panic sites of a device's kernels, by tag.
#[derive(Default)]
pub(crate) struct Registry(Mutex<Tags>);

#[derive(Default)]
struct Tags {
    known: HashMap<u64, (String, Arc<KernelTable>)>,
    unloaded: VecDeque<u64>,
    next: u64,
}

impl Registry {
    fn add(&self, name: String, table: Arc<KernelTable>) -> u64 {
        let tags = &mut *self.0.lock();
        tags.next += 1;
        tags.known.insert(tags.next, (name, table));
        tags.next
    }

    pub(crate) fn name(&self, tag: u64) -> String {
        self.0.lock().known.get(&tag).map_or(UNLOADED, |(name, _)| name).into()
    }

    /// The error for a panic of one of these kernels.
    #[cold]
    pub(crate) fn explain(&self, record: &PanicRecord) -> Error {
        match self.0.lock().known.get(&record.kernel) {
            Some((name, table)) => KernelPanic::new(name, table, record).into(),
            None => KernelPanic::new(UNLOADED, &KernelTable::default(), record).into(),
        }
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        let tags = &mut *self.registry.0.lock();
        tags.unloaded.push_back(self.tag);
        if tags.unloaded.len() > MAX_UNLOADED
            && let Some(oldest) = tags.unloaded.pop_front()
        {
            tags.known.remove(&oldest);
        }
    }
}

impl<S> Clone for Kernel<S> {
    fn clone(&self) -> Self {
        Self::new(self.loaded.clone())
    }
}

impl<S> PartialEq for Kernel<S> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.loaded, &other.loaded)
    }
}

impl<S> Eq for Kernel<S> {}

impl<S> fmt::Debug for Kernel<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Kernel")
            .field("device", &self.loaded.context.info.id())
            .field("name", &self.name())
            .finish()
    }
}
