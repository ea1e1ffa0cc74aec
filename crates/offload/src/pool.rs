//! Allocates a device's memory, and uses it again once that is safe.
//!
//! Dropping a buffer does not wait. Its block joins the cache with the record of its work, and is
//! handed out again when that work is over, or at once to the queue that all of it is on. Blocks go
//! back to the driver oldest first, when the cache is over its limit or the device is full.
#![allow(unsafe_code)]

use std::any::Any;
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use offload_core::abi::MAX_ALIGN;
use offload_core::{Address, Device, Error, ErrorKind, MemoryKind, Result};

use crate::history::Records;
use crate::lock;
use crate::primitive::{AtomicUsize, Mutex};
use crate::timeline::Timeline;

/// The cache's limit starts as this part of the device's memory.
const CACHE_DIVISOR: u64 = 8;
/// Sizes are rounded up by at most an eighth, and by at most this.
const LARGEST_STEP: usize = 2 << 20;
/// A collection gives up after this many retired owners in a row whose work goes on.
const PATIENCE: usize = 8;

/// What a device's memory pool holds and has done. Bytes are counted after rounding up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PoolStats {
    /// Bytes in live buffers.
    pub used_bytes: usize,
    /// The most that `used_bytes` has been.
    pub peak_used_bytes: usize,
    /// Bytes of dropped buffers that have not gone back to the driver.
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
    bytes: usize,
}

/// What keeps memory or code alive that is not the pool's.
pub(crate) type Owner = Box<dyn Any + Send + Sync>;

pub(crate) struct Pool {
    backend: Arc<dyn Device>,
    capacity: u64,
    cache: Mutex<Cache>,
    /// Held from when a block leaves the cache until the driver has it. So its holder, on finding
    /// the cache empty, knows that no more memory is on its way back.
    evicting: Mutex<()>,
    /// Owners that work still needs, with their sizes, oldest first.
    retired: Mutex<VecDeque<(Owner, usize, Records)>>,
    /// The sum of those sizes. None is 0.
    retired_bytes: AtomicUsize,
}

#[derive(Default)]
struct Cache {
    /// The blocks of each size and kind, oldest first.
    bins: BTreeMap<(usize, u8), VecDeque<Cached>>,
    releases: u64,
    stats: PoolStats,
}

struct Cached {
    block: Block,
    records: Records,
    release: u64,
}

fn round_up(bytes: usize) -> Option<usize> {
    let step = ((1 << bytes.ilog2()) / 8).clamp(MAX_ALIGN, LARGEST_STEP);
    bytes.checked_next_multiple_of(step)
}

impl Cache {
    /// The newest block is the likeliest to be in a cache or on this queue, and the oldest to be idle.
    fn take(&mut self, kind: MemoryKind, bytes: usize, on: Option<&Timeline>) -> Option<Cached> {
        let bin = self.bins.get_mut(&(bytes, kind as u8))?;
        let is_free = |cached: &mut Cached| cached.records.is_free_for(on);
        let cached = bin.pop_back_if(is_free).or_else(|| bin.pop_front_if(is_free))?;
        self.stats.cached_bytes -= bytes;
        self.stats.hits += 1;
        self.note_used(bytes);
        Some(cached)
    }

    fn take_oldest(
        &mut self,
        wanted: impl FnOnce(&PoolStats, &mut Cached) -> bool,
    ) -> Option<Cached> {
        self.bins.retain(|_, bin| !bin.is_empty());
        let bin = self.bins.values_mut().min_by_key(|bin| bin[0].release)?;
        let oldest = bin.pop_front_if(|oldest| wanted(&self.stats, oldest))?;
        self.stats.cached_bytes -= oldest.block.bytes;
        Some(oldest)
    }

    fn note_used(&mut self, bytes: usize) {
        self.stats.used_bytes += bytes;
        self.stats.peak_used_bytes = self.stats.peak_used_bytes.max(self.stats.used_bytes);
    }
}

fn is_over_limit(stats: &PoolStats) -> bool {
    stats.cached_bytes > stats.cache_limit
}

impl Pool {
    pub(crate) fn new(backend: Arc<dyn Device>, capacity: u64) -> Self {
        let mut cache = Cache::default();
        cache.stats.cache_limit = (capacity / CACHE_DIVISOR) as usize;
        let (evicting, retired, retired_bytes) = Default::default();
        Self { backend, capacity, cache: Mutex::new(cache), evicting, retired, retired_bytes }
    }

    /// Allocates uninitialised memory. Any work that still uses it is on `on`, and is returned.
    ///
    /// # Safety
    ///
    /// `bytes` must not be 0, and the device must have memory of this kind.
    pub(crate) unsafe fn allocate(
        &self,
        kind: MemoryKind,
        bytes: usize,
        on: Option<&Timeline>,
    ) -> Result<(Block, Records)> {
        let refuse = |reason| Err(Error::new(ErrorKind::OutOfMemory, reason));
        if kind == MemoryKind::Device && bytes as u64 > self.capacity {
            return refuse(format!("{bytes} bytes are more than the device's {}", self.capacity));
        }
        let Some(rounded) = round_up(bytes) else {
            return refuse(format!("{bytes} bytes cannot be addressed"));
        };
        let mut cache = lock(&self.cache);
        if let Some(Cached { block, mut records, .. }) = cache.take(kind, rounded, on) {
            records.collapse(bytes);
            self.backend.set_used(block.address, bytes);
            return Ok((block, records));
        }
        let over_limit = is_over_limit(&cache.stats);
        drop(cache);

        // Waiting here keeps a loop from running far ahead of its work.
        self.collect();
        if over_limit {
            self.shrink();
        }
        // SAFETY: the caller's promise.
        let ask = || unsafe { self.backend.allocate(kind, rounded) };
        let is_full =
            |result: &Result<_>| matches!(result, Err(e) if e.kind() == ErrorKind::OutOfMemory);
        let mut address = ask();
        if is_full(&address) {
            while self.outlast_oldest_retired() {}
            let _evicting = lock(&self.evicting);
            address = ask();
            while is_full(&address) && self.evict(|_, _| true) {
                address = ask();
            }
        }
        let block = Block { address: address?, kind, bytes: rounded };
        self.backend.set_used(block.address, bytes);
        let mut cache = lock(&self.cache);
        cache.stats.misses += 1;
        cache.note_used(rounded);
        Ok((block, Records::default()))
    }

    /// # Safety
    ///
    /// The block must be a live one of this pool's, and `records` must hold all work that uses it.
    pub(crate) unsafe fn release(&self, block: Block, mut records: Records) {
        self.backend.set_used(block.address, 0);
        records.forget_closed();
        let mut cache = lock(&self.cache);
        cache.releases += 1;
        let cached = Cached { block, records, release: cache.releases };
        cache.bins.entry((block.bytes, block.kind as u8)).or_default().push_back(cached);
        cache.stats.used_bytes -= block.bytes;
        cache.stats.cached_bytes += block.bytes;
        let over_limit = is_over_limit(&cache.stats);
        drop(cache);
        if over_limit && let Ok(_evicting) = self.evicting.try_lock() {
            while self.evict(|stats, oldest| is_over_limit(stats) && oldest.records.is_idle()) {}
        }
    }

    /// Waits for the oldest block's work and frees it, if there is one and it is `wanted`.
    fn evict(&self, wanted: impl FnOnce(&PoolStats, &mut Cached) -> bool) -> bool {
        let oldest = lock(&self.cache).take_oldest(wanted);
        let Some(Cached { block, records, .. }) = oldest else { return false };
        records.outlast();
        // SAFETY: the block is live and its work is over. Only a failed device refuses, and its
        // queues report that.
        let _ = unsafe { self.backend.free(block.kind, block.address, block.bytes) };
        true
    }

    fn shrink(&self) {
        let _evicting = lock(&self.evicting);
        while self.evict(|stats, _| is_over_limit(stats)) {}
    }

    /// Gives the driver all that has been released so far, waiting for work that uses it.
    pub(crate) fn trim(&self) {
        let retired = lock(&self.retired).len();
        (0..retired).for_each(|_| _ = self.outlast_oldest_retired());
        let (_evicting, last) = (lock(&self.evicting), lock(&self.cache).releases);
        while self.evict(|_, oldest| oldest.release <= last) {}
    }

    pub(crate) fn set_limit(&self, bytes: usize) {
        lock(&self.cache).stats.cache_limit = bytes;
        self.shrink();
    }

    pub(crate) fn stats(&self) -> PoolStats {
        lock(&self.cache).stats
    }

    /// Lets go of the queues that have been dropped.
    pub(crate) fn forget_closed(&self) {
        let mut cache = lock(&self.cache);
        cache.bins.values_mut().flatten().for_each(|cached| cached.records.forget_closed());
    }

    /// Drops the owner of `bytes` once its work is over.
    pub(crate) fn retire(&self, owner: Owner, bytes: usize, mut records: Records) {
        if !records.is_idle() {
            let mut retired = lock(&self.retired);
            self.retired_bytes.fetch_add(bytes.max(1), Relaxed);
            retired.push_back((owner, bytes.max(1), records));
        }
    }

    /// Drops retired owners whose work is over.
    #[inline]
    pub(crate) fn collect(&self) {
        if self.retired_bytes.load(Relaxed) > 0 {
            self.collect_some();
        }
    }

    fn collect_some(&self) {
        let (count, mut busy) = (lock(&self.retired).len(), 0);
        for _ in 0..count {
            let Some((owner, bytes, mut records)) = self.take_retired() else { break };
            busy = if records.is_idle() { 0 } else { busy + 1 };
            self.retire(owner, bytes, records);
            if busy == PATIENCE {
                break;
            }
        }
    }

    /// Waits while retired owners hold more than the cache may.
    pub(crate) fn throttle(&self) {
        self.collect();
        while self.retired_bytes.load(Relaxed) > self.stats().cache_limit
            && self.outlast_oldest_retired()
        {}
    }

    fn outlast_oldest_retired(&self) -> bool {
        self.take_retired().map(|(_owner, _, records)| records.outlast()).is_some()
    }

    fn take_retired(&self) -> Option<(Owner, usize, Records)> {
        let oldest = lock(&self.retired).pop_front()?;
        self.retired_bytes.fetch_sub(oldest.1, Relaxed);
        Some(oldest)
    }
}
