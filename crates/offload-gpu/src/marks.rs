//! The events that a queue has left in its stream, so that it can wait for part of its work.

use std::collections::VecDeque;
use std::sync::Arc;

use offload_core::sync::{Mutex, rank};
use offload_core::{Result, Submission};

use crate::stream::{Event, Stream};

/// How many events are kept to be recorded again.
const MAX_SPARE: usize = 32;

/// They have a lock of their own, so that they can be polled while a submission is blocked.
#[derive(Default)]
pub(crate) struct Marks(Mutex<Events, { rank::MARKS }>);

#[derive(Default)]
struct Events {
    /// Each event comes straight after its submission. The oldest is first.
    recorded: VecDeque<Mark>,
    spare: Vec<Arc<Event>>,
}

#[derive(Clone)]
pub(crate) struct Mark {
    pub(crate) submission: Submission,
    pub(crate) event: Arc<Event>,
}

impl Events {
    fn recycle(&mut self, event: Arc<Event>) {
        if Arc::strong_count(&event) == 1 && self.spare.len() < MAX_SPARE {
            self.spare.push(event);
        }
    }
}

impl Marks {
    /// The first mark that is reached no sooner than `submission` is complete.
    pub(crate) fn after(&self, submission: Submission) -> Option<Mark> {
        let Events { recorded, .. } = &*self.0.lock();
        recorded.get(recorded.partition_point(|mark| mark.submission < submission)).cloned()
    }

    /// Marks the end of the stream, whose last submission is `latest`, unless that is done. The
    /// queue must be locked.
    pub(crate) fn add(&self, stream: &Stream, latest: Submission) -> Result<()> {
        let mut events = self.0.lock();
        if events.recorded.back().is_some_and(|last| last.submission >= latest) {
            return Ok(());
        }
        let spare = events.spare.pop();
        drop(events);
        let event = spare.map_or_else(|| Event::untimed(&stream.session).map(Arc::new), Ok)?;
        event.record(stream)?;
        self.0.lock().recorded.push_back(Mark { submission: latest, event });
        Ok(())
    }

    /// Leaves the last mark to the caller, if it has this event and no other thread has that too.
    pub(crate) fn give_up_last(&self, event: &Arc<Event>) -> bool {
        let is_free =
            |last: &mut Mark| Arc::ptr_eq(&last.event, event) && Arc::strong_count(event) == 2;
        self.0.lock().recorded.pop_back_if(is_free).is_some()
    }

    /// Keeps an event that has been reached, to be recorded again.
    pub(crate) fn recycle(&self, event: Arc<Event>) {
        self.0.lock().recycle(event);
    }

    /// Drops the marks that have been reached, given that `completed` is complete. Each is first
    /// shown to `note_complete`, so a mark that is missing is known to be needless.
    pub(crate) fn prune(
        &self,
        completed: Submission,
        note_complete: impl Fn(Submission),
    ) -> Result<()> {
        let mut events = self.0.lock();
        while let Some(oldest) = events.recorded.front() {
            if oldest.submission > completed && !oldest.event.is_reached()? {
                break;
            }
            note_complete(oldest.submission);
            if let Some(Mark { event, .. }) = events.recorded.pop_front() {
                events.recycle(event);
            }
        }
        Ok(())
    }
}
