//! The streams that the pool watches.
//!
//! The newest few have *seats*, which searchers look at again and again. One that loses its seat
//! joins a line, whose head a searcher takes up at once. So no step grows with the number of streams.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::primitive::SEATS;
use crate::stream::Stream;

#[derive(Default)]
pub(crate) struct Roster {
    seats: Vec<Option<Arc<Stream>>>,
    /// The seat to take next, when none is free.
    next_taken: usize,
    unseated: VecDeque<Arc<Stream>>,
}

impl Roster {
    pub(crate) fn seats(&self) -> &[Option<Arc<Stream>>] {
        &self.seats
    }

    pub(crate) fn has_unseated(&self) -> bool {
        !self.unseated.is_empty()
    }

    pub(crate) fn is_empty(&self) -> bool {
        !self.has_unseated() && self.seats.iter().all(Option::is_none)
    }

    pub(crate) fn seat(&mut self, stream: Arc<Stream>) {
        if let Some(free) = self.seats.iter_mut().find(|seat| seat.is_none()) {
            *free = Some(stream);
        } else if self.seats.len() < SEATS {
            self.seats.push(Some(stream));
        } else {
            self.unseated.extend(self.seats[self.next_taken].replace(stream));
            self.next_taken = (self.next_taken + 1) % SEATS;
        }
    }

    /// Takes the head of the line. If that has work, it is given a seat and returned.
    pub(crate) fn call_next(&mut self) -> Option<Arc<Stream>> {
        let stream = self.unseated.pop_front().filter(|stream| !stream.try_end_watch())?;
        self.seat(stream.clone());
        Some(stream)
    }

    /// Frees each `quiet` seat whose stream has no work. Says whether there was any.
    pub(crate) fn release_if(&mut self, quiet: impl Fn(usize, &Arc<Stream>) -> bool) -> bool {
        let mut has_changed = false;
        for (index, seat) in self.seats.iter_mut().enumerate() {
            has_changed |= seat.take_if(|it| quiet(index, it) && it.try_end_watch()).is_some();
        }
        has_changed
    }
}
