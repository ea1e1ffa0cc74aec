//! Happens-before: which earlier accesses the running thread is ordered after.
//!
//! Threads are numbered across the grid from 1, and each block has a clock that ticks whenever one
//! of its threads synchronises. An access is in order if it is the thread's own, or its block's from
//! before the last barrier, or if the thread has [learnt](Knowledge) of it. Atomic operations and
//! fences pass knowledge on by the rules of C++20.

use std::collections::HashMap;

use crate::detect::knowledge::{Knowledge, Time};

/// Who did something, when and where. Thread 0 is nobody.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Access {
    pub(crate) thread: u64,
    pub(crate) time: Time,
    pub(crate) site: u32,
}

/// A set of threads that a key of [`Knowledge`] stands for, together with the number of its first.
#[derive(Clone, Copy)]
enum Scope {
    Thread,
    Group,
    Block,
}

impl Scope {
    fn key(self, first: u64) -> u64 {
        first << 2 | self as u64
    }
}

/// Knowledge in transit, by who may take it up.
#[derive(Clone, Default)]
struct Message {
    /// For an acquire with the scope of the grid.
    grid: Knowledge,
    /// For any acquire in the block that released it.
    block: Knowledge,
}

#[derive(Clone, Default)]
struct View {
    known: Knowledge,
    /// What the thread's fences have released, which each later atomic write carries.
    fenced: Message,
    /// What its relaxed reads have met, which a later fence acquires.
    met: Message,
}

/// The release sequences at one address.
#[derive(Default)]
struct Location {
    message: Message,
    /// The first thread of the block that `message.block` is for.
    block: u64,
}

pub(crate) struct Order {
    lanes: u64,
    threads: u64,
    /// Without block fences, a [`Message::block`] would tell nothing more.
    has_block_fences: bool,
    /// The running thread.
    pub(crate) thread: u64,
    /// The first thread of the running block.
    pub(crate) first: u64,
    pub(crate) clock: Time,
    last_barrier: Time,
    /// One for each thread of the block, or none until one of them synchronises.
    views: Vec<View>,
    /// Whether a thread has learnt something since the last barrier.
    has_news: bool,
    global: HashMap<u64, Location>,
    shared: HashMap<u64, Location>,
    /// Whether either map has ever had an entry.
    pub(crate) has_releases: bool,
}

impl Order {
    pub(crate) fn new(threads: usize, lanes: usize, has_block_fences: bool) -> Self {
        Self {
            lanes: lanes as u64,
            threads: threads as u64,
            has_block_fences,
            thread: 0,
            first: 0,
            clock: 0,
            last_barrier: 0,
            views: Vec::new(),
            has_news: false,
            global: HashMap::new(),
            shared: HashMap::new(),
            has_releases: false,
        }
    }

    pub(crate) fn start_block(&mut self, number: u64) {
        (self.first, self.clock, self.last_barrier) = (1 + number * self.threads, 0, 0);
        self.views.clear();
        self.shared.clear();
    }

    /// Whether the clock has run out, after which no answer can be trusted.
    pub(crate) fn is_exhausted(&self) -> bool {
        self.clock == Time::MAX
    }

    fn tick(&mut self) -> Time {
        self.clock = self.clock.saturating_add(1);
        self.clock
    }

    fn views(&mut self) -> &mut [View] {
        self.views.resize_with(self.threads as usize, View::default);
        &mut self.views
    }

    fn view(&mut self) -> &mut View {
        let rank = (self.thread - self.first) as usize;
        &mut self.views()[rank]
    }

    /// Whether the running thread comes after an access by some thread.
    pub(crate) fn follows(&self, earlier: &Access) -> bool {
        let Access { thread, time, .. } = *earlier;
        if thread == self.thread || thread >= self.first && time < self.last_barrier {
            return true;
        }
        let Some(view) = self.views.get((self.thread - self.first) as usize) else { return false };
        let rank = (thread - 1) % self.threads;
        time < view.known.time_of(Scope::Thread.key(thread))
            || time < view.known.time_of(Scope::Group.key(thread - rank % self.lanes))
            || time < view.known.time_of(Scope::Block.key(thread - rank))
    }

    pub(crate) fn barrier(&mut self) {
        self.last_barrier = self.tick();
        if std::mem::take(&mut self.has_news) {
            let mut all = Knowledge::default();
            self.views.iter().for_each(|view| all.join(&view.known));
            self.views.iter_mut().for_each(|view| view.known = all.clone());
        }
    }

    /// A barrier for some lanes of the group that starts at `rank`. `is_whole` if they are all.
    pub(crate) fn sync_lanes(&mut self, rank: usize, lanes: u64, is_whole: bool) {
        let (time, first, mut all) = (self.tick(), self.first + rank as u64, Knowledge::default());
        let views = &mut self.views()[rank..];
        lanes_of(lanes).for_each(|lane| all.join(&views[lane].known));
        if is_whole {
            all.learn(Scope::Group.key(first), time);
        } else {
            let keys = lanes_of(lanes).map(|lane| Scope::Thread.key(first + lane as u64));
            keys.for_each(|key| all.learn(key, time));
        }
        lanes_of(lanes).for_each(|lane| views[lane].known = all.clone());
        self.has_news = true;
    }

    /// All that comes before this point of the running thread.
    fn past(&mut self) -> Knowledge {
        let (time, mut past) = (self.tick(), self.view().known.clone());
        past.learn(Scope::Thread.key(self.thread), time);
        past.learn(Scope::Block.key(self.first), self.last_barrier);
        past
    }

    pub(crate) fn fence(&mut self, for_grid: bool, acquires: bool, releases: bool) {
        if acquires {
            let View { known, met, .. } = self.view();
            known.join(&met.block);
            if for_grid {
                known.join(&met.grid);
            }
            self.has_news = true;
        }
        if releases {
            let past = self.past();
            if self.has_block_fences {
                self.view().fenced.block = past.clone();
            }
            if for_grid {
                self.view().fenced.grid = past;
            }
        }
    }

    fn locations(&mut self, is_shared: bool) -> &mut HashMap<u64, Location> {
        if is_shared { &mut self.shared } else { &mut self.global }
    }

    /// The reading half of an atomic operation.
    pub(crate) fn read(&mut self, address: u64, is_shared: bool, acquires: bool) {
        let first = self.first;
        let Some(location) = self.locations(is_shared).get(&address) else { return };
        let (Message { grid, block }, is_near) =
            (location.message.clone(), location.block == first);
        let block = if is_near { block } else { Knowledge::default() };
        let View { known, met, .. } = self.view();
        if acquires {
            known.join(&grid);
            known.join(&block);
            self.has_news = true;
        } else {
            met.grid.join(&grid);
            met.block.join(&block);
        }
    }

    /// Ends the release sequences at an address, as any write does that is not also a read.
    pub(crate) fn overwrite(&mut self, address: u64, is_shared: bool) {
        self.locations(is_shared).remove(&address);
    }

    /// The writing half of an atomic operation.
    pub(crate) fn write(&mut self, address: u64, is_shared: bool, releases: bool) {
        let sent = if releases {
            let grid = self.past();
            let block = if self.has_block_fences { grid.clone() } else { Knowledge::default() };
            Message { grid, block }
        } else if self.views.is_empty() {
            return;
        } else {
            self.view().fenced.clone()
        };
        if sent.grid.is_empty() && sent.block.is_empty() {
            return;
        }
        self.has_releases = true;
        let first = self.first;
        let location = self.locations(is_shared).entry(address).or_default();
        if std::mem::replace(&mut location.block, first) != first {
            location.message.block = Knowledge::default();
        }
        location.message.grid.join(&sent.grid);
        location.message.block.join(&sent.block);
    }
}

/// The lanes of a mask, from the lowest.
pub(crate) fn lanes_of(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then_some(mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lane
    })
}
