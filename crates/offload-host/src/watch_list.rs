//! The streams that the pool watches.
//!
//! The newest few are in slots, which searchers look at again and again. One that loses its slot joins
//! the overflow, whose head a searcher takes up at once. So no step grows with the number of streams.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::primitive::WATCH_SLOTS;
use crate::stream::Stream;

#[derive(Default)]
pub(crate) struct WatchList {
    slots: Vec<Option<Arc<Stream>>>,
    /// The slot to take next, when none is free.
    next_taken: usize,
    overflow: VecDeque<Arc<Stream>>,
}

impl WatchList {
    pub(crate) fn slots(&self) -> &[Option<Arc<Stream>>] {
        &self.slots
    }

    pub(crate) fn has_overflow(&self) -> bool {
        !self.overflow.is_empty()
    }

    pub(crate) fn is_empty(&self) -> bool {
        !self.has_overflow() && self.slots.iter().all(Option::is_none)
    }

    pub(crate) fn insert(&mut self, stream: Arc<Stream>) {
        if let Some(free) = self.slots.iter_mut().find(|slot| slot.is_none()) {
            *free = Some(stream);
        } else if self.slots.len() < WATCH_SLOTS {
            self.slots.push(Some(stream));
        } else {
            self.overflow.extend(self.slots[self.next_taken].replace(stream));
            self.next_taken = (self.next_taken + 1) % self.slots.len();
        }
    }

    /// Takes the head of the overflow. If that has work, it is given a slot and returned.
    pub(crate) fn take_overflow(&mut self) -> Option<Arc<Stream>> {
        let stream = self.overflow.pop_front().filter(|stream| !stream.try_end_watch())?;
        self.insert(stream.clone());
        Some(stream)
    }

    /// Frees each `quiet` slot whose stream has no work. Says whether there was any.
    pub(crate) fn release_if(&mut self, quiet: impl Fn(usize, &Arc<Stream>) -> bool) -> bool {
        let mut has_changed = false;
        for (index, slot) in self.slots.iter_mut().enumerate() {
            has_changed |= slot.take_if(|it| quiet(index, it) && it.try_end_watch()).is_some();
        }
        has_changed
    }
}
