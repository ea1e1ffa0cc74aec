//! Ends the profile when the process exits, whatever handles are left and whoever calls `exit`.
#![allow(unsafe_code)]

use std::sync::Weak;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};
use std::{process, thread};

use super::{PROFILE, Profile};

/// How long an exit waits for work in flight.
const PATIENCE: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(1);

/// Exit handlers run from the latest to the earliest, and a driver shuts down in one of its own. So
/// this is called again for each device that starts.
pub(super) fn finish_before_drivers_so_far() {
    // SAFETY: the handler may run at any time, on any thread and more than once.
    unsafe { libc::atexit(finish) };
}

extern "C" fn finish() {
    let Some(profile) = &*PROFILE else { return };
    if profile.process != process::id() || profile.is_exiting.swap(true, SeqCst) {
        return;
    }
    // This thread may be in a driver's callback, and the work may never end. So another collects it.
    let deadline = Instant::now() + PATIENCE;
    let collect = move || poll_until(deadline, || collect_all(profile));
    if let Ok(collector) = thread::Builder::new().name("offload-profile".into()).spawn(collect) {
        poll_until(deadline, || collector.is_finished());
    }
    let report = profile.report.lock().take();
    if let Some(report) = report {
        report.finish(profile.submitted.load(SeqCst));
    }
}

/// Says whether no span is left in flight.
fn collect_all(profile: &Profile) -> bool {
    let tracks = Vec::from_iter(profile.tracks.lock().iter().filter_map(Weak::upgrade));
    tracks.iter().filter(|track| !track.collect()).count() == 0
}

fn poll_until(deadline: Instant, is_done: impl Fn() -> bool) {
    while !is_done() && Instant::now() < deadline {
        thread::sleep(POLL);
    }
}
