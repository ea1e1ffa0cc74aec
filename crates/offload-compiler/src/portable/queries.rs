//! What a thread can ask about its launch, and the parameters that answer it.

use offload_core::abi::MAX_BLOCK_THREADS;
use offload_core::image::KernelInfo;

use crate::llvm::{Function, Value};

/// The numbers are axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Query {
    ThreadId(usize),
    BlockId(usize),
    NumThreads(usize),
    NumBlocks(usize),
    DynamicSharedBytes,
}

impl Query {
    pub(crate) const COUNT: usize = 13;

    /// In the order of a kernel's last parameters.
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        let kinds = [Self::ThreadId, Self::BlockId, Self::NumThreads, Self::NumBlocks];
        kinds.into_iter().flat_map(|kind| (0..3).map(kind)).chain([Self::DynamicSharedBytes])
    }

    pub(crate) fn intrinsic(self) -> String {
        let (name, axis) = match self {
            Self::ThreadId(axis) => ("thread_id", axis),
            Self::BlockId(axis) => ("block_id", axis),
            Self::NumThreads(axis) => ("num_threads", axis),
            Self::NumBlocks(axis) => ("num_blocks", axis),
            Self::DynamicSharedBytes => return "__gpu_dynamic_shared_size".into(),
        };
        format!("__gpu_{name}_{}", ["x", "y", "z"][axis])
    }

    /// The answers that are possible in a kernel.
    pub(crate) fn range(self, kernel: &KernelInfo) -> std::ops::Range<u64> {
        let most =
            |axis: usize| u64::from(kernel.block.map_or(MAX_BLOCK_THREADS, |block| block[axis]));
        match self {
            Self::ThreadId(axis) => 0..most(axis),
            Self::NumThreads(axis) if kernel.block.is_some() => most(axis)..most(axis) + 1,
            Self::NumThreads(axis) => 1..most(axis) + 1,
            Self::BlockId(_) => 0..u32::MAX.into(),
            Self::NumBlocks(_) => 1..1 << 32,
            Self::DynamicSharedBytes => 0..1 << 32,
        }
    }
}

/// A value for each [`Query`], as an `i64`. The arrays are by axis.
#[derive(Clone, Copy)]
pub(crate) struct Answers {
    pub(crate) thread_id: [Value; 3],
    pub(crate) block_id: [Value; 3],
    pub(crate) num_threads: [Value; 3],
    pub(crate) num_blocks: [Value; 3],
    pub(crate) dynamic_shared_bytes: Value,
}

impl Answers {
    /// Those that a kernel's parameters end with.
    pub(crate) fn of(kernel: Function) -> Self {
        Self::ending(&kernel.params())
    }

    /// The last of `values`, which are in the order of [`Query::all`].
    pub(crate) fn ending(values: &[Value]) -> Self {
        let [by_axis @ .., dynamic_shared_bytes] =
            values.last_chunk::<{ Query::COUNT }>().expect("there is one for each query");
        let &[thread_id, block_id, num_threads, num_blocks] = by_axis.as_chunks().0 else {
            unreachable!("four queries have axes")
        };
        let dynamic_shared_bytes = *dynamic_shared_bytes;
        Self { thread_id, block_id, num_threads, num_blocks, dynamic_shared_bytes }
    }

    pub(crate) fn to(self, query: Query) -> Value {
        match query {
            Query::ThreadId(axis) => self.thread_id[axis],
            Query::BlockId(axis) => self.block_id[axis],
            Query::NumThreads(axis) => self.num_threads[axis],
            Query::NumBlocks(axis) => self.num_blocks[axis],
            Query::DynamicSharedBytes => self.dynamic_shared_bytes,
        }
    }

    /// Whether a kernel looks at its thread's `y`, and so is written for two dimensions.
    pub(crate) fn reads_y(self) -> bool {
        let [_, y, _] = self.thread_id;
        !y.users().is_empty()
    }
}
