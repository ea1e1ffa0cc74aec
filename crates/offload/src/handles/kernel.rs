//! A kernel with its signature.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use offload_core::{KernelAttributes, Result};

use crate::code::kernel::LoadedKernel;
use crate::device::Device;
use crate::grid::{BlockRules, Grid};
use crate::support::trace::operation;

/// A kernel that is ready to launch on any queue of one device. See [`Device::kernel`].
///
/// `S` is its signature. That of `fn(a: f32, x: &[f32], y: &[Slot<f32>])` is
/// `(f32, In<f32>, Out<f32>)`. Two lookups of one kernel are equal.
pub struct Kernel<S> {
    /// Its code takes the argument struct of `S`, if that is a signature.
    pub(crate) loaded: Arc<LoadedKernel>,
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
    pub(crate) fn new(loaded: Arc<LoadedKernel>) -> Self {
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
        let LoadedKernel { context, rules, .. } = &*self.loaded;
        operation!(
            "occupancy",
            [kernel = self.name(), threads = block_threads, shared = dynamic_shared_bytes],
            || {
                let grid = Grid::new(1, block_threads).dynamic_shared_bytes(dynamic_shared_bytes);
                let shape =
                    grid.resolve(BlockRules { declared: None, ..*rules }, &context.info.limits)?;
                let resident = self
                    .loaded
                    .backend()
                    .resident_blocks(shape.block[0], shape.dynamic_shared_bytes)?;
                let (blocks_per_unit, units) =
                    (resident as usize, context.info.compute_units as usize);
                Ok(Occupancy { block_threads, blocks_per_unit, blocks: blocks_per_unit * units })
            }
        )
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
