//! The memory of dropped buffers, with the work that may still use it.

use std::collections::{BTreeMap, VecDeque};

use offload_core::{Address, MemoryKind};

use crate::ordering::history::Records;
use crate::ordering::timeline::Timeline;

/// Each queue that is dropped pays for a look at this many blocks.
const SWEPT_FOR_EACH_QUEUE: usize = 16;

/// What a device's memory pool holds and has done. Bytes are counted after rounding up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PoolStats {
    /// Bytes in live buffers.
    pub used_bytes: usize,
    /// The most that `used_bytes` has been.
    pub peak_used_bytes: usize,
    /// Bytes of dropped buffers that are not on their way back to the driver.
    pub cached_bytes: usize,
    /// The most that the cache keeps.
    pub cache_limit: usize,
    /// Allocations that the cache served.
    pub hits: u64,
    /// Allocations that the driver served.
    pub misses: u64,
}

/// Memory from the driver.
#[derive(Clone, Copy)]
pub(crate) struct Block {
    pub(crate) address: Address,
    pub(crate) kind: MemoryKind,
    pub(crate) bytes: usize,
}

#[derive(Default)]
pub(crate) struct Cache {
    /// The blocks of each size and kind, oldest first.
    bins: BTreeMap<(usize, u8), VecDeque<Cached>>,
    releases: u64,
    /// The queues that have been dropped since blocks last let go of such.
    closed_queues: usize,
    pub(crate) stats: PoolStats,
}

struct Cached {
    block: Block,
    records: Records,
    release: u64,
}

impl Cached {
    fn is_idle(&mut self) -> bool {
        self.records.is_idle()
    }
}

impl Cache {
    pub(crate) fn add(&mut self, block: Block, records: Records) {
        self.releases += 1;
        let cached = Cached { block, records, release: self.releases };
        self.bins.entry((block.bytes, block.kind as u8)).or_default().push_back(cached);
        self.stats.used_bytes -= block.bytes;
        self.stats.cached_bytes += block.bytes;
    }

    /// A block for a new buffer. The newest is the likeliest to be in a cache or on this queue, and
    /// the oldest to be idle.
    pub(crate) fn reuse(
        &mut self,
        kind: MemoryKind,
        bytes: usize,
        on: Option<&Timeline>,
    ) -> Option<(Block, Records)> {
        let bin = self.bins.get_mut(&(bytes, kind as u8))?;
        let is_free = |cached: &mut Cached| cached.records.is_free_for(on);
        let cached = bin.pop_back_if(is_free).or_else(|| bin.pop_front_if(is_free))?;
        self.stats.cached_bytes -= bytes;
        self.stats.hits += 1;
        self.note_used(bytes);
        Some((cached.block, cached.records))
    }

    pub(crate) fn note_used(&mut self, bytes: usize) {
        self.stats.used_bytes += bytes;
        self.stats.peak_used_bytes = self.stats.peak_used_bytes.max(self.stats.used_bytes);
    }

    /// The bytes over the limit.
    pub(crate) fn excess(&self) -> usize {
        self.stats.cached_bytes.saturating_sub(self.stats.cache_limit)
    }

    fn oldest_bin(&mut self) -> Option<&mut VecDeque<Cached>> {
        self.bins.retain(|_, bin| !bin.is_empty());
        self.bins.values_mut().min_by_key(|bin| bin[0].release)
    }

    pub(crate) fn oldest_work(&mut self) -> Option<Records> {
        self.oldest_bin().map(|bin| bin[0].records.clone())
    }

    pub(crate) fn all_work(&self) -> Vec<Records> {
        self.bins.values().flatten().map(|cached| cached.records.clone()).collect()
    }

    pub(crate) fn take_oldest_if_idle(&mut self) -> Option<Block> {
        let Cached { block, .. } = self.oldest_bin()?.pop_front_if(Cached::is_idle)?;
        self.stats.cached_bytes -= block.bytes;
        Some(block)
    }

    /// Takes idle blocks while the cache is over its limit: the oldest, and if that one is busy,
    /// any at the end of a bin.
    pub(crate) fn take_idle_excess(&mut self) -> Vec<Block> {
        let mut taken = Vec::new();
        while self.excess() > 0
            && let Some(block) = self.take_oldest_if_idle()
        {
            taken.push(block);
        }
        for bin in self.bins.values_mut() {
            while self.stats.cached_bytes > self.stats.cache_limit
                && let Some(Cached { block, .. }) =
                    bin.pop_front_if(Cached::is_idle).or_else(|| bin.pop_back_if(Cached::is_idle))
            {
                self.stats.cached_bytes -= block.bytes;
                taken.push(block);
            }
        }
        taken
    }

    pub(crate) fn take_all_idle(&mut self) -> Vec<Block> {
        let mut taken = Vec::new();
        self.bins.retain(|_, bin| {
            bin.retain_mut(|cached| {
                let is_idle = cached.is_idle();
                taken.extend(is_idle.then_some(cached.block));
                !is_idle
            });
            !bin.is_empty()
        });
        self.stats.cached_bytes -= taken.iter().map(|block| block.bytes).sum::<usize>();
        taken
    }

    /// Lets go of the queues that have been dropped, once there are enough to pay for that.
    pub(crate) fn note_closed_queue(&mut self) {
        self.closed_queues += 1;
        let blocks: usize = self.bins.values().map(VecDeque::len).sum();
        if self.closed_queues * SWEPT_FOR_EACH_QUEUE >= blocks {
            self.closed_queues = 0;
            self.bins.values_mut().flatten().for_each(|cached| cached.records.forget_closed());
        }
    }
}
