//! The events that a queue has left in its stream, so that it can wait for part of its work.

use std::collections::VecDeque;
use std::sync::Arc;

use offload_core::{Result, Submission};

use crate::stream::{Event, Stream};

/// How many events are kept to be recorded again.
const MAX_SPARE: usize = 32;

#[derive(Default)]
pub(crate) struct Marks {
    /// Each event comes straight after its submission. The oldest is first.
    recorded: VecDeque<Mark>,
    spare: Vec<Arc<Event>>,
}

#[derive(Clone)]
pub(crate) struct Mark {
    pub(crate) submission: Submission,
    pub(crate) event: Arc<Event>,
}

impl Marks {
    /// The first mark that is reached no sooner than `submission` is complete.
    pub(crate) fn after(&self, submission: Submission) -> Option<&Mark> {
        self.recorded.get(self.recorded.partition_point(|mark| mark.submission < submission))
    }

    /// Marks the end of the stream, whose last submission is `latest`, unless that is done.
    pub(crate) fn add(&mut self, stream: &Stream, latest: Submission) -> Result<&Mark> {
        if self.recorded.back().is_none_or(|last| last.submission < latest) {
            let event = match self.spare.pop() {
                Some(event) => event,
                None => Arc::new(Event::untimed(&stream.session)?),
            };
            event.record(stream)?;
            self.recorded.push_back(Mark { submission: latest, event });
        }
        Ok(&self.recorded[self.recorded.len() - 1])
    }

    /// Drops the marks that have been reached, and returns the latest submission that is known to
    /// be complete, given that `completed` is.
    pub(crate) fn prune(&mut self, mut completed: Submission) -> Result<Submission> {
        while let Some(oldest) = self.recorded.front() {
            if oldest.submission > completed && !oldest.event.is_reached()? {
                break;
            }
            completed = completed.max(oldest.submission);
            if let Some(Mark { event, .. }) = self.recorded.pop_front()
                && Arc::strong_count(&event) == 1
                && self.spare.len() < MAX_SPARE
            {
                self.spare.push(event);
            }
        }
        Ok(completed)
    }
}
