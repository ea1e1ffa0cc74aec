//! Puts a device's timestamps on the trace's axis, which all devices share.

use std::time::{Duration, Instant};

use offload_core::sync::{Mutex, rank};
use offload_core::{Queue, Result, Timestamp};

/// A GPU's driver gives an interval as an `f32`, which is exact to 0.1 µs only up to about this.
const LONGEST_INTERVAL: Duration = Duration::from_secs(1);

/// A recent timestamp, and its place on the axis.
pub(super) struct Clock(Mutex<(Box<dyn Timestamp>, Duration), { rank::CLOCK }>);

impl Clock {
    /// Sets the clock by the host's, on which the axis begins at `start`. The queue must be idle.
    pub(super) fn new(queue: &dyn Queue, start: Instant) -> Result<Self> {
        let (submission, stamp) = queue.timestamp()?;
        queue.wait(submission)?;
        Ok(Self(Mutex::new((stamp, start.elapsed()))))
    }

    /// The place of a complete timestamp.
    pub(super) fn place(&self, stamp: Box<dyn Timestamp>) -> Result<Duration> {
        let mut anchor = self.0.lock();
        let (known, place) = (&*anchor.0, anchor.1);
        let interval = stamp.since(known)?;
        if interval.is_zero() {
            return Ok(place.saturating_sub(known.since(&*stamp)?));
        }
        if interval > LONGEST_INTERVAL {
            *anchor = (stamp, place + interval);
        }
        Ok(place + interval)
    }
}
