//! Allocates a device's memory, and uses it again once that is safe.
//!
//! Dropping a buffer does not wait. Its block joins the cache with the record of its work, and is
//! handed out again when that work is over, or at once to the queue that all of it is on. Idle
//! blocks go back to the driver when the cache is over its limit or the device is full. A GPU's
//! driver may wait for all its queues before it frees anything, so there that is a chore.
//!
//! A block is always in the cache or in a chore. So a thread that finds the cache empty, and then
//! finishes the chores, knows that no more memory is on its way back.
#![allow(unsafe_code)]

mod cache;

use std::any::Any;
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use offload_core::abi::MAX_ALIGN;
use offload_core::sync::rank;
use offload_core::{Device, DeviceInfo, DeviceKind, Error, ErrorKind, MemoryKind, Result};

pub(crate) use cache::Block;
use cache::Cache;
pub use cache::PoolStats;

use crate::ordering::history::Records;
use crate::ordering::timeline::Timeline;
use crate::ordering::timeline::fence::Fence;
use crate::support::brake::Brake;
use crate::support::chores::Chores;
use crate::support::guard::Dispose;
use crate::support::primitive::{AtomicUsize, Mutex, MutexGuard};

/// The cache's limit starts as this part of the device's memory.
const CACHE_DIVISOR: u64 = 8;
/// Sizes are rounded up by at most an eighth, and by at most this.
const LARGEST_STEP: usize = 2 << 20;
/// No processor addresses more. A driver that overcommits managed memory is not asked to try.
const MOST_BYTES: usize = 1 << 56;
/// A collection gives up after this many retired owners in a row whose work goes on.
const PATIENCE: usize = 8;
/// How often a thread that must have memory looks for some, while the oldest work is stuck.
const POLL_INTERVAL: Duration = Duration::from_millis(1);

/// What keeps memory or code alive that is not the pool's.
pub(crate) type Owner = Box<dyn Any + Send + Sync>;

pub(crate) struct Pool {
    backend: Arc<dyn Device>,
    capacity: u64,
    /// Whether a free or an unload may wait for all the device's work.
    releases_wait: bool,
    cache: Mutex<Cache, { rank::POOL }>,
    retired: Mutex<VecDeque<Retired>, { rank::POOL }>,
    /// The sum of their sizes.
    retired_bytes: AtomicUsize,
    chores: Arc<Chores>,
    brake: Arc<Brake>,
}

/// An owner that work still needs.
struct Retired {
    _owner: Owner,
    /// It is not 0.
    bytes: usize,
    records: Records,
}

fn round_up(bytes: usize) -> usize {
    let step = ((1 << bytes.ilog2()) / 8).clamp(MAX_ALIGN, LARGEST_STEP);
    bytes.next_multiple_of(step)
}

impl Pool {
    pub(crate) fn new(backend: Arc<dyn Device>, info: &DeviceInfo) -> Self {
        let (capacity, releases_wait) = (info.memory_bytes, info.kind != DeviceKind::Cpu);
        let mut cache = Cache::default();
        cache.stats.cache_limit = (capacity / CACHE_DIVISOR) as usize;
        let (cache, (retired, retired_bytes, chores, brake)) =
            (Mutex::new(cache), Default::default());
        Self { backend, capacity, releases_wait, cache, retired, retired_bytes, chores, brake }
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
        if bytes > MOST_BYTES {
            return refuse(format!("{bytes} bytes cannot be addressed"));
        }
        let rounded = round_up(bytes);
        let mut cache = self.cache.lock();
        if let Some((block, mut records)) = cache.reuse(kind, rounded, on) {
            drop(cache);
            records.collapse(bytes);
            self.backend.set_used(block.address, bytes);
            return Ok((block, records));
        }
        let is_over_limit = cache.excess() > 0;
        drop(cache);

        self.collect();
        if is_over_limit {
            self.shrink();
        }
        // SAFETY: the caller's promise.
        let ask = || unsafe { self.backend.allocate(kind, rounded) };
        let (mut address, mut has_hope) = (ask(), true);
        while has_hope && matches!(&address, Err(error) if error.kind() == ErrorKind::OutOfMemory) {
            has_hope = self.make_room();
            address = ask();
        }
        let block = Block { address: address?, kind, bytes: rounded };
        self.backend.set_used(block.address, bytes);
        let mut cache = self.cache.lock();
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
        let mut cache = self.cache.lock();
        cache.add(block, records);
        if cache.excess() > 0 {
            self.evict(cache, Cache::take_idle_excess);
        }
    }

    /// Starts to free the blocks that `take` gives, and says whether there were any.
    fn evict(
        &self,
        mut cache: MutexGuard<'_, Cache>,
        take: impl FnOnce(&mut Cache) -> Vec<Block>,
    ) -> bool {
        let (blocks, backend) = (take(&mut cache), self.backend.clone());
        if blocks.is_empty() {
            return false;
        }
        self.chores.add(move || {
            for Block { address, kind, bytes } in blocks {
                // SAFETY: the block is live and its work is over. Only a failed device refuses, and
                // its queues report that.
                let _ = unsafe { backend.free(kind, address, bytes) };
            }
        });
        drop(cache);
        if self.releases_wait {
            self.chores.start()
        } else {
            _ = self.chores.run()
        }
        true
    }

    /// Brings the cache under its limit, as far as its work keeps ending.
    fn shrink(&self) {
        loop {
            self.evict(self.cache.lock(), Cache::take_idle_excess);
            let mut cache = self.cache.lock();
            let (excess, oldest) = (cache.excess(), cache.oldest_work());
            drop(cache);
            if !self.hold_back(excess, oldest) {
                break;
            }
        }
    }

    /// Keeps a loop from running far ahead of its work, and says whether to look again. Work that
    /// is stuck is waited for only if it holds half the device's memory too much, since the host's
    /// allocator does not say when it is full.
    fn hold_back(&self, excess: usize, oldest: Option<Records>) -> bool {
        match oldest {
            Some(work) if excess as u64 > self.capacity / 2 => self.wait_a_while(work),
            Some(work) if excess > 0 => return self.brake.wait(|| work.outlast()),
            _ => return false,
        }
        true
    }

    /// Returns soon, since other work may end before this does.
    fn wait_a_while(&self, work: Records) {
        if !self.brake.wait(|| work.outlast()) {
            std::thread::sleep(POLL_INTERVAL);
        }
    }

    /// Frees something for a full device, or waits a while. Says whether there may be more to free.
    fn make_room(&self) -> bool {
        self.collect_some(usize::MAX);
        self.chores.finish();
        let take = |cache: &mut Cache| match cache.take_oldest_if_idle() {
            Some(oldest) => vec![oldest],
            None => cache.take_all_idle(),
        };
        if self.evict(self.cache.lock(), take) {
            self.chores.finish();
            return true;
        }
        let cached = self.cache.lock().oldest_work();
        let Some(work) = cached.or_else(|| self.first_retired_work()) else {
            self.chores.finish();
            return false;
        };
        self.wait_a_while(work);
        true
    }

    /// Gives the driver all that has been released so far, waiting for work that uses it.
    pub(crate) fn trim(&self) {
        let retired = Vec::from_iter(self.retired.lock().iter().map(|it| it.records.clone()));
        retired.into_iter().for_each(Records::outlast);
        self.collect_some(usize::MAX);
        // An owner may have buffers of its own.
        self.chores.finish();

        self.evict(self.cache.lock(), Cache::take_all_idle);
        let busy = self.cache.lock().all_work();
        busy.into_iter().for_each(Records::outlast);
        self.evict(self.cache.lock(), Cache::take_all_idle);
        self.chores.finish();
    }

    pub(crate) fn set_limit(&self, bytes: usize) {
        self.cache.lock().stats.cache_limit = bytes;
        self.shrink();
    }

    pub(crate) fn stats(&self) -> PoolStats {
        self.cache.lock().stats
    }

    pub(crate) fn note_closed_queue(&self) {
        self.cache.lock().note_closed_queue();
    }

    /// Drops the owner of `bytes` once its work is over.
    pub(crate) fn retire(&self, owner: Owner, bytes: usize, mut records: Records) {
        if !records.is_idle() {
            let (bytes, mut retired) = (bytes.max(1), self.retired.lock());
            self.retired_bytes.fetch_add(bytes, Relaxed);
            retired.push_back(Retired { _owner: owner, bytes, records });
        }
    }

    /// Drops retired owners whose work is over.
    #[inline]
    pub(crate) fn collect(&self) {
        if self.retired_bytes.load(Relaxed) > 0 {
            self.collect_some(PATIENCE);
        }
    }

    fn collect_some(&self, patience: usize) {
        let (mut idle, mut busy, mut retired) = (Vec::new(), 0, self.retired.lock());
        for _ in 0..retired.len() {
            if let Some(first) = retired.pop_front_if(|first| first.records.is_idle()) {
                self.retired_bytes.fetch_sub(first.bytes, Relaxed);
                idle.push(first);
                busy = 0;
            } else if busy == patience {
                break;
            } else {
                retired.rotate_left(1);
                busy += 1;
            }
        }
        drop(retired);
        drop(idle);
    }

    /// Like [`shrink`](Self::shrink), while retired owners hold more than the cache may.
    pub(crate) fn throttle(&self) {
        loop {
            self.collect();
            let excess = self.retired_bytes.load(Relaxed).saturating_sub(self.stats().cache_limit);
            if excess == 0 || !self.hold_back(excess, self.first_retired_work()) {
                break;
            }
        }
    }

    fn first_retired_work(&self) -> Option<Records> {
        self.retired.lock().front().map(|first| first.records.clone())
    }
}

/// No work may use the value.
impl Dispose for Pool {
    fn dispose(&self, value: Box<dyn Send>) {
        if self.releases_wait && !self.chores.is_in_chore() && Fence::now().is_some() {
            self.chores.add(|| drop(value));
            self.chores.start();
        }
    }
}
