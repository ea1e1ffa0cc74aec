//! `OFFLOAD_PROFILE=FILE`: a trace of each queue's work by its device's clock, and a summary at exit.
//!
//! While it is set, each backend [`queue`] is wrapped in one that puts a timestamp on either side
//! of its work. A [`track`] keeps the pair until the work is complete, and then hands its times to
//! the [`report`]. While it is not, nothing is wrapped, so a launch does not even test for it.

mod clock;
mod exit;
mod queue;
mod report;
mod span;
mod summary;
mod trace_file;
mod track;

use std::any::Any;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Weak};
use std::time::Instant;
use std::{env, process};

use offload_core::sync::Mutex;
use offload_core::{DeviceInfo, Queue, Result, Submission};

use crate::ordering::panics::Registry;
use clock::Clock;
use queue::Profiled;
use report::{Report, say};
pub(crate) use span::Activity;
use track::Track;

static PROFILE: LazyLock<Option<Profile>> = LazyLock::new(|| {
    let path = env::var_os("OFFLOAD_PROFILE").filter(|path| !path.is_empty())?;
    Some(Profile {
        process: process::id(),
        start: Instant::now(),
        is_exiting: AtomicBool::new(false),
        submitted: AtomicU64::new(0),
        tracks: Mutex::default(),
        report: Mutex::new(Some(Report::new(path.as_ref()))),
    })
});

struct Profile {
    /// A forked child inherits the exit handler, and must leave its parent's profile alone.
    process: u32,
    /// Time 0 of the trace.
    start: Instant,
    is_exiting: AtomicBool,
    /// The spans that the report should get.
    submitted: AtomicU64,
    tracks: Mutex<Vec<Weak<Track>>>,
    /// It is taken at exit.
    report: Mutex<Option<Report>>,
}

/// What the tracks of one device share.
pub(crate) struct DeviceProfile {
    profile: &'static Profile,
    number: u64,
    name: String,
    kernels: &'static Registry,
    clock: Option<Clock>,
}

impl DeviceProfile {
    /// Starts to profile a device, if that is asked for. `queue` is an idle one of that device.
    pub(crate) fn start(
        info: &DeviceInfo,
        kernels: &'static Registry,
        queue: &dyn Queue,
    ) -> Option<&'static Self> {
        let profile = PROFILE.as_ref()?;
        let clock = Clock::new(queue, profile.start)
            .inspect_err(|error| say(format_args!("the profile leaves out {info}: {error}")));
        exit::finish_before_drivers_so_far();
        let (number, name, clock) = (next_number(), info.to_string(), clock.ok());
        Some(Box::leak(Box::new(Self { profile, number, name, kernels, clock })))
    }

    /// Gives one of the device's queues a track.
    pub(crate) fn wrap(&'static self, name: String, queue: Box<dyn Queue>) -> Box<dyn Queue> {
        let track = Arc::new(Track::new(self, name, queue));
        let mut tracks = self.profile.tracks.lock();
        if tracks.len() == tracks.capacity() {
            tracks.retain(|track| track.strong_count() > 0);
            // The next sweep waits for as many more.
            let live = tracks.len();
            tracks.reserve(live);
        }
        tracks.push(Arc::downgrade(&track));
        Box::new(Profiled { track })
    }
}

/// Calls `enqueue`, and if the queue is profiled, makes one span around all that it submits.
#[inline]
pub(crate) fn enclose(
    queue: &dyn Queue,
    activity: impl FnOnce() -> Activity,
    enqueue: impl FnOnce() -> Result<Submission>,
) -> Result<Submission> {
    match (queue as &dyn Any).downcast_ref::<Profiled>() {
        Some(profiled) => profiled.track.time_shared(activity(), enqueue),
        None => enqueue(),
    }
}

/// Numbers devices and tracks, which viewers take for processes and threads.
fn next_number() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Relaxed)
}
