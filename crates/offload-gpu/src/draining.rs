//! Learns when streams have finished their work, for the queues that have more in a backlog.
//!
//! One thread polls them all. A callback would be quicker, but a driver may run its callbacks one at a
//! time, so another queue's [gate](crate::gates) would hold it up, and its stream with it.

use std::sync::Weak;
use std::time::Instant;
use std::{mem, thread};

use offload_core::sync::{Mutex, Threads, rank};
use offload_core::{Error, ErrorKind, Result, Submission};

use crate::feed::schedule;
use crate::progress::Progress;
use crate::stream;

static POLLER: Threads = Threads::new("offload-poll", 1, 1 << 20);
/// The queues that the thread has yet to take on, if it is polling.
static NEW: Mutex<Option<Vec<Draining>>, { rank::JOBS }> = Mutex::new(None);

/// The thread sleeps this many times as long as it polls, so that many queues do not cost a core.
const REST_FACTOR: u32 = 8;

struct Draining {
    queue: Weak<Progress>,
    /// The last work in its stream.
    issued: Submission,
}

/// Has a queue fed once its work up to `issued` is complete, or its device is lost.
pub(crate) fn watch(queue: Weak<Progress>, issued: Submission) -> Result<()> {
    let mut new = NEW.lock();
    if new.is_none() {
        POLLER.start(poll_all).map_err(|error| {
            Error::new(ErrorKind::OutOfMemory, format!("cannot start a thread: {error}"))
        })?;
    }
    new.get_or_insert_default().push(Draining { queue, issued });
    Ok(())
}

fn poll_all() {
    let (mut all, mut last_added) = (Vec::new(), Instant::now());
    loop {
        let mut new = NEW.lock();
        let added = new.as_mut().map(mem::take).unwrap_or_default();
        if !added.is_empty() {
            last_added = Instant::now();
        } else if all.is_empty() {
            return *new = None;
        }
        drop(new);
        all.extend(added);
        let start = Instant::now();
        all.retain(Draining::goes_on);
        thread::sleep(stream::nap_after(last_added.elapsed()).max(REST_FACTOR * start.elapsed()));
    }
}

impl Draining {
    /// Feeds the queue if that is due. A poll that fails is made again, unless the device is lost.
    fn goes_on(&self) -> bool {
        let Some(queue) = self.queue.upgrade() else { return false };
        let complete =
            if queue.is_known_complete(self.issued) || queue.stream.is_idle().unwrap_or(false) {
                self.issued
            } else if queue.stream.session.check().is_err() {
                Submission::NONE
            } else {
                return true;
            };
        schedule(self.queue.clone(), complete);
        false
    }
}
